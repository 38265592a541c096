package eval

import (
	"math"
	"math/bits"

	"vitro/internal/compiler/ir"
)

// Domain returns a test of whether elements of v's first two arguments give a
// specified result and keep the promises of v's flags, or nil if all do.
func Domain(v *ir.Value) func(x, y uint64) bool {
	t := v.Type
	switch v.Op {
	case ir.OpUDiv, ir.OpURem:
		return func(_, y uint64) bool { return y != 0 }
	case ir.OpSDiv, ir.OpSRem:
		return func(x, y uint64) bool { return y != 0 && (y != t.Mask() || x != 1<<(t.Bits-1)) }
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return func(x, n uint64) bool { return n < uint64(t.Bits) && (v.Op != ir.OpShl || keepsPromises(v, x, n)) }
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpTrunc:
		if v.Flags.Has(ir.FlagNoSignedWrap | ir.FlagNoUnsignedWrap) {
			return func(x, y uint64) bool { return keepsPromises(v, x, y) }
		}
	case ir.OpFPToSI, ir.OpFPToUI:
		from, op := v.Arg(0).Type, v.Op
		return func(x, _ uint64) bool { return fitsInt(op, from.FloatValue(x), t) }
	}
	return nil
}

func keepsPromises(v *ir.Value, x, y uint64) bool {
	signed, unsigned := wraps(v.Op, v.Arg(0).Type, v.Type, x, y)
	return (!signed || !v.Flags.Has(ir.FlagNoSignedWrap)) && (!unsigned || !v.Flags.Has(ir.FlagNoUnsignedWrap))
}

// wraps reports whether the exact result differs from the one of type t, when
// the arguments are read as signed and as unsigned.
func wraps(op ir.Op, from, t ir.Type, x, y uint64) (signed, unsigned bool) {
	a, b := from.Signed(x), from.Signed(y)
	switch op {
	case ir.OpAdd:
		sum := t.Signed(x + y)
		return (a^sum)&(b^sum) < 0, (x+y)&t.Mask() < x
	case ir.OpSub:
		return (a^b)&(a^t.Signed(x-y)) < 0, x < y
	case ir.OpMul:
		product := t.Signed(x * y)
		high, low := bits.Mul64(x, y)
		return a != 0 && (product/a != b || (a == -1 && b == math.MinInt64)), high != 0 || low > t.Mask()
	case ir.OpShl:
		return t.Signed(x<<y)>>y != a, x<<y&t.Mask()>>y != x
	}
	return t.Signed(x) != a, x > t.Mask()
}

// fitsInt reports whether OpFPToSI or OpFPToUI can represent the whole part of x.
func fitsInt(op ir.Op, x float64, t ir.Type) bool {
	half := float64(uint64(1) << (t.Bits - 1))
	if x = math.Trunc(x); op == ir.OpFPToSI {
		return x >= -half && x < half
	}
	return x >= 0 && x < 2*half
}
