package x86

import "vitro/internal/compiler/ir"

// lowerDivision leaves no integer division that can trap, as x86 does for a zero
// divisor and for the lowest number over -1, even in an idle lane. A vector of
// up to 32 bits is divided in floating point, since no instruction divides integers.
func lowerDivision(f *ir.Func) {
	for v := range f.Values() {
		if !v.Op.IsIntDivide() {
			continue
		}
		signed := v.Op == ir.OpSDiv || v.Op == ir.OpSRem
		n, constant := v.Arg(1).ConstInt()
		switch {
		case constant && n != 0 && (n != -1 || !signed):
		case v.Type.IsVector() && v.Type.Bits <= 32:
			v.Replace(divideAsFloats(v, signed))
		default:
			v.SetArg(1, safeDivisor(v, signed))
		}
	}
}

// divideAsFloats is exact: the significand has room for both operands, so a
// quotient that is not whole cannot round up to a whole number.
func divideAsFloats(v *ir.Value, signed bool) *ir.Value {
	b, words := ir.Before(v), v.Type.With(ir.I32)
	floats, extend, toFloat, toInt := v.Type.With(ir.F32), ir.OpZExt, ir.OpSIToFP, ir.OpFPToSI
	if signed {
		extend = ir.OpSExt
	}
	if v.Type == words {
		floats = v.Type.With(ir.F64)
		if !signed {
			toFloat, toInt = ir.OpUIToFP, ir.OpFPToUI
		}
	}
	operand := func(i int) *ir.Value { return b.Convert(toFloat, b.Convert(extend, v.Arg(i), words), floats) }
	quotient := b.Convert(ir.OpTrunc, b.Convert(toInt, b.Op(ir.OpFDiv, operand(0), operand(1)), words), v.Type)
	if v.Op == ir.OpSDiv || v.Op == ir.OpUDiv {
		return quotient
	}
	return b.Op(ir.OpSub, v.Arg(0), b.Op(ir.OpMul, quotient, v.Arg(1)))
}

func safeDivisor(v *ir.Value, signed bool) *ir.Value {
	b, x, y := ir.Before(v), v.Arg(0), v.Arg(1)
	traps := b.Cmp(ir.EQ, y, b.Int(y.Type, 0))
	if signed {
		lowest := b.Func.Const(x.Type, ^(x.Type.Mask() >> 1))
		traps = b.Op(ir.OpOr, traps, b.Op(ir.OpAnd, b.Cmp(ir.EQ, x, lowest), b.Cmp(ir.EQ, y, b.Int(y.Type, -1))))
	}
	return b.Select(traps, b.Int(y.Type, 1), y)
}
