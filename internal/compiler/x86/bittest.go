package x86

import (
	"math/bits"

	"vitro/internal/compiler/ir"
)

// blendByBits makes each select that tests one bit of a vector shift that bit to the sign, which
// is all that a blend reads. For 64-bit elements LLVM would pack the test, and unpack it again.
func blendByBits(f *ir.Func) {
	for v := range f.Values() {
		if v.Op != ir.OpSelect || !isMask(v.Arg(0)) || v.Type.Bits != 64 {
			continue
		}
		x, bit, set := testedBit(v.Arg(0))
		if x == nil || x.Type.Bits != 64 {
			continue
		}
		b := ir.Before(v)
		v.SetArg(0, signs(b, b.Op(ir.OpShl, x, b.Int(x.Type, int64(63-bit)))))
		if !set {
			v.SetArgs(v.Arg(0), v.Arg(2), v.Arg(1))
		}
	}
}

// testedBit returns x if cond holds just when one bit of x is set, or is clear.
func testedBit(cond *ir.Value) (x *ir.Value, bit int, set bool) {
	if cond.Op != ir.OpICmp || cond.Pred() != ir.EQ && cond.Pred() != ir.NE {
		return nil, 0, false
	}
	masked := cond.Arg(0)
	width := int(masked.Type.Bits)
	if masked.Op == ir.OpTrunc {
		masked = masked.Arg(0)
	}
	if masked.Op != ir.OpAnd {
		return nil, 0, false
	}
	only, isConstant := masked.Arg(1).ConstBits()
	other, isKnown := cond.Arg(1).ConstBits()
	bit = bits.TrailingZeros64(only)
	if !isConstant || !isKnown || bits.OnesCount64(only) != 1 || bit >= width || other != 0 && other != only {
		return nil, 0, false
	}
	return masked.Arg(0), bit, (cond.Pred() == ir.NE) == (other == 0)
}
