package opt

import (
	"math"

	"vitro/internal/compiler/ir"
)

// floatConstant returns the number in every element of a literal.
func floatConstant(v *ir.Value) (x float64, ok bool) {
	bits, ok := v.ConstBits()
	return v.Type.FloatValue(bits), ok
}

func isFloat(v *ir.Value, want float64) bool {
	bits, ok := v.ConstBits()
	return ok && bits == v.Type.FloatBits(want)
}

// addsNothing reports whether x + v is x. Positive zero turns -0 into +0.
func addsNothing(v *ir.Value, flags ir.Flags) bool {
	bits, ok := v.ConstBits()
	return ok && (bits == signBit(v.Type) || bits == 0 && flags.Has(ir.FlagFast))
}

// float simplifies floating-point arithmetic.
func (fo *folder) float(v *ir.Value) *ir.Value {
	x := v.Arg(0)
	switch v.Op {
	case ir.OpFAdd:
		return fo.floatSum(v, x, v.Arg(1))
	case ir.OpFSub:
		return fo.floatDifference(v, x, v.Arg(1))
	case ir.OpFMul:
		return fo.floatProduct(v, x, v.Arg(1))
	case ir.OpFDiv:
		return fo.floatQuotient(v, x, v.Arg(1))
	case ir.OpFMA, ir.OpMulAdd:
		return fo.multiplyAdd(v, x, v.Arg(1), v.Arg(2))
	case ir.OpFNeg:
		if x.Op == ir.OpFNeg {
			return x.Arg(0)
		}
	case ir.OpFAbs:
		if x.Op == ir.OpFNeg || x.Op == ir.OpFAbs || x.Op == ir.OpCopySign {
			return fo.flagged(ir.OpFAbs, v.Flags, x.Arg(0))
		}
	}
	return nil
}

// fuses reports whether the sum or difference v may absorb product.
func fuses(v, product *ir.Value) bool {
	const allowed = ir.FlagContract | ir.FlagFast
	return product.Op == ir.OpFMul && usedOnce(product) && v.Flags.Has(allowed) && product.Flags.Has(allowed)
}

// regroupFloats joins the constants of (a op c) op d under relaxed math, unless
// that makes an infinity, a zero or a subnormal number of them.
func (fo *folder) regroupFloats(v, x, d *ir.Value) *ir.Value {
	if x.Op != v.Op || !(v.Flags & x.Flags).Has(ir.FlagFast) || d.Op != ir.OpConst || x.Arg(1).Op != ir.OpConst {
		return nil
	}
	if joined := evaluate(fo.Func, v, []*ir.Value{x.Arg(1), d}); isNormal(joined) {
		return fo.flagged(v.Op, v.Flags&x.Flags, x.Arg(0), joined)
	}
	return nil
}

// isNormal reports whether v is a literal with one normal number in every element.
func isNormal(v *ir.Value) bool {
	bits, ok := v.ConstBits()
	infinity := v.Type.FloatBits(math.Inf(1))
	return ok && bits&infinity != 0 && bits&infinity != infinity
}

func (fo *folder) floatSum(v, x, y *ir.Value) *ir.Value {
	if addsNothing(y, v.Flags) {
		return x
	}
	if w := fo.regroupFloats(v, x, y); w != nil {
		return w
	}
	return eitherOrder(x, y, func(x, y *ir.Value) *ir.Value {
		switch {
		case fuses(v, x):
			return fo.flagged(ir.OpMulAdd, v.Flags&x.Flags&ir.FlagFast, x.Arg(0), x.Arg(1), y)
		case y.Op == ir.OpFNeg:
			return fo.flagged(ir.OpFSub, v.Flags, x, y.Arg(0))
		}
		return nil
	})
}

func (fo *folder) floatDifference(v, x, y *ir.Value) *ir.Value {
	switch {
	case y.Op == ir.OpConst || y.Op == ir.OpFNeg:
		return fo.flagged(ir.OpFAdd, v.Flags, x, fo.Op(ir.OpFNeg, y))
	case addsNothing(x, v.Flags):
		return fo.Op(ir.OpFNeg, y)
	case x == y && v.Flags.Has(ir.FlagFast):
		return fo.Float(v.Type, 0)
	case fuses(v, x):
		return fo.flagged(ir.OpMulAdd, v.Flags&x.Flags&ir.FlagFast, x.Arg(0), x.Arg(1), fo.Op(ir.OpFNeg, y))
	case fuses(v, y):
		return fo.flagged(ir.OpMulAdd, v.Flags&y.Flags&ir.FlagFast, fo.Op(ir.OpFNeg, y.Arg(0)), y.Arg(1), x)
	}
	return nil
}

func (fo *folder) floatProduct(v, x, y *ir.Value) *ir.Value {
	switch {
	case isFloat(y, 1):
		return x
	case isFloat(y, -1):
		return fo.Op(ir.OpFNeg, x)
	case y.IsZero() && v.Flags.Has(ir.FlagFast):
		return y
	case x.Op == ir.OpFNeg && (y.Op == ir.OpFNeg || y.Op == ir.OpConst):
		return fo.flagged(ir.OpFMul, v.Flags, x.Arg(0), fo.Op(ir.OpFNeg, y))
	}
	return fo.regroupFloats(v, x, y)
}

// floatQuotient multiplies by the reciprocal of a constant, which is exact for a
// power of two.
func (fo *folder) floatQuotient(v, x, y *ir.Value) *ir.Value {
	if !isNormal(y) {
		return nil
	}
	divisor, _ := floatConstant(y)
	fraction, _ := math.Frexp(math.Abs(divisor))
	if reciprocal := fo.Float(v.Type, 1/divisor); isNormal(reciprocal) && (fraction == 0.5 || v.Flags.Has(ir.FlagFast)) {
		return fo.flagged(ir.OpFMul, v.Flags, x, reciprocal)
	}
	return nil
}

func (fo *folder) multiplyAdd(v, x, y, z *ir.Value) *ir.Value {
	flags := v.Flags & ir.FlagFast
	switch {
	case isFloat(y, 1):
		return fo.flagged(ir.OpFAdd, flags, x, z)
	case isFloat(y, -1):
		return fo.flagged(ir.OpFSub, flags, z, x)
	case addsNothing(z, flags):
		return fo.flagged(ir.OpFMul, flags, x, y)
	case y.IsZero() && flags != 0:
		return z
	}
	return nil
}

// unwidened returns the value of the narrower type t that is exactly v, or nil.
func (fo *folder) unwidened(v *ir.Value, t ir.Type) *ir.Value {
	if v.Op == ir.OpFPExt && v.Arg(0).Type == t {
		return v.Arg(0)
	}
	if x, ok := floatConstant(v); ok && t.FloatValue(t.FloatBits(x)) == x {
		return fo.Float(t, x)
	}
	return nil
}

// narrowFloat does in the narrow type one operation that was done in a wide one
// and rounded, as a literal such as 0.5 causes. Each type has more than twice
// the digits of the one below, so rounding twice gives the same result.
func (fo *folder) narrowFloat(v, x *ir.Value) *ir.Value {
	switch x.Op {
	case ir.OpFPExt:
		return fo.unwidened(x, v.Type)
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpSqrt, ir.OpFNeg, ir.OpFAbs:
		args := make([]*ir.Value, len(x.Args()))
		for i, arg := range x.Args() {
			if args[i] = fo.unwidened(arg, v.Type); args[i] == nil {
				return nil
			}
		}
		return fo.flagged(x.Op, x.Flags&^ir.FlagContract, args...)
	}
	return nil
}

func (fo *folder) compareFloats(v *ir.Value) *ir.Value {
	if x := v.Arg(0); x.Op == ir.OpFPExt {
		if y := fo.unwidened(v.Arg(1), x.Arg(0).Type); y != nil {
			return fo.Emit(ir.OpFCmp, v.Type, v.Attrs, x.Arg(0), y)
		}
	}
	return nil
}

// chooseFloats finds an absolute value, where relaxed math lets the sign of
// zero go. Minima stay selects, which x86 does faster than OpFMin.
func (fo *folder) chooseFloats(cond, x, y *ir.Value) *ir.Value {
	if cond.Op != ir.OpFCmp || !cond.Flags.Has(ir.FlagFast) || !cond.Arg(1).IsZero() {
		return nil
	}
	switch cond.Pred() {
	case ir.FOLT, ir.FOLE, ir.FULT, ir.FULE:
	case ir.FOGT, ir.FOGE, ir.FUGT, ir.FUGE:
		x, y = y, x
	default:
		return nil
	}
	if y == cond.Arg(0) && x.Op == ir.OpFNeg && x.Arg(0) == y {
		return fo.Op(ir.OpFAbs, y)
	}
	return nil
}
