// Package difftest holds the differential test of the compiler. It runs random
// kernels in the interpreter, before and after optimisation; as machine code of
// each width, instruction set and specialisation; and through the OpenCL loader,
// on Vitro and on another driver. All must leave the same bytes.
//
//	go test ./internal/difftest -args -first 100 -seeds 50 -every -reduce
//
// tries more kernels, each in every variant, and shrinks those that fail.
package difftest
