package ptx

import (
	"strings"

	"vitro/internal/compiler/ir"
)

// The hardware's roots take no subnormal numbers, so each has three more instructions
// that scale one. A sum of squares and a positive number, as in a softened distance, needs none.

// rootOf returns the name of an instruction from approximate that is a root, and otherwise "".
func rootOf(v *ir.Value) string {
	for _, name := range []string{"rsqrt", "sqrt"} {
		if v.Op == ir.OpIntrinsic && strings.Contains(v.Sym, " "+name+".approx.f32 ") {
			return name
		}
	}
	return ""
}

func shortenRoots(f *ir.Func) {
	const depth, leastNormal = 8, 0x1p-126
	for v := range f.Values() {
		if name := rootOf(v); name != "" && lowerBound(v.Arg(0), depth) >= leastNormal {
			v.Replace(instruction(name+".approx.ftz")(ir.Before(v), v.Args()))
		}
	}
}

// lowerBound returns a number that a scalar v is at least, unless v is a NaN. A negative one means that it knows none.
func lowerBound(v *ir.Value, depth int) float64 {
	const unknown = -1
	if v.Op == ir.OpConst {
		if x := v.Type.FloatValue(v.Bits(0)); x >= 0 {
			return x
		}
	}
	if depth == 0 {
		return unknown
	}
	arg := func(i int) float64 { return lowerBound(v.Arg(i), depth-1) }
	sum := func(x, y float64) float64 {
		if min(x, y) < 0 {
			return unknown
		}
		return max(x, y) // which rounding cannot go below
	}
	product := func() float64 {
		if v.Arg(0) == v.Arg(1) {
			return 0
		}
		return min(arg(0), arg(1), 0)
	}
	switch v.Op {
	case ir.OpFAbs, ir.OpUIToFP:
		return 0
	case ir.OpFMul:
		return product()
	case ir.OpFAdd:
		return sum(arg(0), arg(1))
	case ir.OpMulAdd, ir.OpFMA:
		return sum(product(), arg(2))
	}
	return unknown
}
