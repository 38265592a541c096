// Package fuzz has no code. Its tests are fuzz targets for the readers of programs, of machine code and of
// what kernels print. A plain run tries their seeds, and the inputs in testdata that once failed.
package fuzz
