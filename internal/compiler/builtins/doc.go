// Package builtins is OpenCL's library of functions, as Go code that emits IR.
//
// One table stands for every overload. Its names are those of SPIR-V's
// OpenCL.std set where that has the function, and otherwise OpenCL C's, with
// "s_", "u_" or "f_" in front where the kind of number matters.
//
// A call becomes IR in two stages. Call, which Resolve applies to what clang
// declared, at once emits whatever touches memory or asks about the work-item,
// so that tools see it. Arithmetic and work-group collectives become one
// OpBuiltin, whose Sym is stored in program binaries and must keep its meaning.
// Expand later replaces that with code for one target. The vectorizer widens
// this code across work-items, so it selects where scalar code would branch.
// The OpBuiltins of images are left to package images, and printf to package printf.
package builtins
