// Package ir is Vitro's intermediate representation: SSA form over scalars,
// short vectors and untyped memory.
//
// It is close to LLVM's, less what every pass would otherwise have to handle.
// There are no aggregate values (a struct lives in memory), no switch (it is a
// tree of branches) and no poison: an operation outside its domain, such as a
// division by zero or too long a shift, gives an unspecified value and never
// traps.
//
// A Module is not safe for concurrent change. Once built it may be read, and
// cloned, from many goroutines.
package ir
