package counters

import (
	"strings"

	"vitro/internal/compiler/ir"
)

// flopsOf returns the floating-point operations of one run of v.
func flopsOf(v *ir.Value) uint64 {
	if !v.Type.IsFloat() {
		return 0
	}
	n := v.Type.Len()
	switch v.Op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpSqrt:
		return uint64(n)
	case ir.OpFMA, ir.OpMulAdd:
		return uint64(2 * n)
	case ir.OpBuiltin:
		if len(v.Args()) > 0 {
			return uint64(builtinFlops(v.Sym, v.Arg(0).Type.Len()))
		}
	}
	return 0
}

// builtinFlops counts a function of vectors of n elements by its defining
// formula, in which a root or a transcendental function is one operation.
// Functions that only compare, round, convert or move bits count nothing.
func builtinFlops(name string, n int) int {
	for _, prefix := range []string{"native_", "half_", "fast_"} {
		name = strings.TrimPrefix(name, prefix)
	}
	switch name {
	case "fma", "mad":
		return 2 * n
	case "cross":
		return 9
	case "dot":
		return 2*n - 1
	case "length":
		return 2 * n
	case "mix", "distance", "normalize":
		return 3 * n
	case "smoothstep":
		return 7 * n
	case "acos", "acosh", "acospi", "asin", "asinh", "asinpi", "atan", "atan2", "atan2pi", "atanh", "atanpi",
		"cbrt", "cos", "cosh", "cospi", "degrees", "divide", "erf", "erfc", "exp", "exp10", "exp2", "expm1",
		"fdim", "fmod", "hypot", "lgamma", "lgamma_r.returned", "log", "log10", "log1p", "log2", "pow", "pown", "powr",
		"radians", "recip", "remainder", "remquo.returned", "rootn", "rsqrt", "sin", "sincos.returned", "sincos.stored",
		"sinh", "sinpi", "sqrt", "tan", "tanh", "tanpi", "tgamma":
		return n
	}
	return 0
}
