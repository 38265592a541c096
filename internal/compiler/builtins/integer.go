package builtins

import "vitro/internal/compiler/ir"

// sign holds the operations that differ between signed and unsigned integers.
type sign struct {
	number                   Number
	min, max, extend, shrink ir.Op
	less                     ir.Pred
}

var (
	signed   = sign{Signed, ir.OpSMin, ir.OpSMax, ir.OpSExt, ir.OpAShr, ir.SLT}
	unsigned = sign{Unsigned, ir.OpUMin, ir.OpUMax, ir.OpZExt, ir.OpLShr, ir.ULT}
	signs    = [...]sign{signed, unsigned}
)

func signOf(n Number) sign {
	if n == Signed {
		return signed
	}
	return unsigned
}

func (s sign) prefix() string { return string(s.number) + "_" }

// limits returns the least and the greatest value of an element of t.
func (s sign) limits(t ir.Type) (least int64, greatest uint64) {
	if s == signed {
		return -1 << (t.Bits - 1), t.Mask() >> 1
	}
	return 0, t.Mask()
}

func addInteger(t table) {
	for name, op := range map[string]ir.Op{"clz": ir.OpClz, "ctz": ir.OpCtz, "popcount": ir.OpPopCount} {
		t.pure(name, ints, "T:T", operation(op))
	}
	t.pure("rotate", ints, "T:TT", operation(ir.OpRotate))
	for _, s := range signs {
		add := func(name, shapes string, emit emitFunc) { t.pure(s.prefix()+name, ints, shapes, emit) }
		add("abs", "T:T", unary(s.abs))
		add("abs_diff", "T:TT", binary(s.absDiff))
		add("add_sat", "T:TT", binary(s.addSat))
		add("sub_sat", "T:TT", binary(s.subSat))
		add("hadd", "T:TT", binary(s.halfAdd))
		add("rhadd", "T:TT", binary(s.roundedHalfAdd))
		add("min", "T:TT", operation(s.min))
		add("max", "T:TT", operation(s.max))
		add("clamp", "T:TTT", ternary(s.clamp))
		add("mul_hi", "T:TT", binary(s.mulHigh))
		add("mad_hi", "T:TTT", ternary(s.madHigh))
		add("mad_sat", "T:TTT", ternary(s.madSat))
		add("mul24", "T:TT", binary(s.mul24))
		add("mad24", "T:TTT", ternary(s.mad24))
		add("upsample", "W:TT", binary(upsample))
	}
}

func (s sign) abs(e *emitter, x *ir.Value) *ir.Value {
	if s == unsigned {
		return x
	}
	return e.Op(ir.OpSMax, x, e.negate(x))
}

func (s sign) absDiff(e *emitter, x, y *ir.Value) *ir.Value {
	return e.sub(e.Op(s.max, x, y), e.Op(s.min, x, y))
}

func (s sign) clamp(e *emitter, x, low, high *ir.Value) *ir.Value {
	return e.Op(s.min, e.Op(s.max, x, low), high)
}

// halfAdd uses x + y = 2(x & y) + (x ^ y), which needs no extra bit.
func (s sign) halfAdd(e *emitter, x, y *ir.Value) *ir.Value {
	return e.add(e.and(x, y), e.opInt(s.shrink, e.xor(x, y), 1))
}

// roundedHalfAdd uses x + y = 2(x | y) - (x ^ y).
func (s sign) roundedHalfAdd(e *emitter, x, y *ir.Value) *ir.Value {
	return e.sub(e.or(x, y), e.opInt(s.shrink, e.xor(x, y), 1))
}

func (s sign) addSat(e *emitter, x, y *ir.Value) *ir.Value {
	if s == unsigned {
		return e.add(x, e.Op(ir.OpUMin, y, e.Not(x)))
	}
	return e.signedSat(ir.OpAdd, ir.SLT, x, y)
}

func (s sign) subSat(e *emitter, x, y *ir.Value) *ir.Value {
	if s == unsigned {
		return e.sub(e.Op(ir.OpUMax, x, y), y)
	}
	return e.signedSat(ir.OpSub, ir.SGT, x, y)
}

// signedSat adds or subtracts. The true result is below x when y has the
// relation lowers to zero, so one on the other side of x has wrapped.
func (e *emitter) signedSat(op ir.Op, lowers ir.Pred, x, y *ir.Value) *ir.Value {
	if x.Type.Bits < 32 { // in this form LLVM finds x86's saturating instructions
		return e.saturate(e.Op(op, signed.widen(e, x), signed.widen(e, y)), signed, signed, x.Type)
	}
	result := e.Op(op, x, y)
	wrapped := e.xor(e.Cmp(ir.SLT, result, x), e.cmpInt(lowers, y, 0))
	return e.Select(wrapped, e.signedLimit(x), result)
}

// signedLimit gives the least number for a negative x, and else the greatest.
func (e *emitter) signedLimit(x *ir.Value) *ir.Value {
	_, greatest := signed.limits(x.Type)
	return e.xor(e.signFill(x), e.Func.Const(x.Type, greatest))
}

// saturate converts an integer to the nearest one of another type.
func (e *emitter) saturate(x *ir.Value, from, to sign, t ir.Type) *ir.Value {
	fromLeast, fromGreatest := from.limits(x.Type)
	least, greatest := to.limits(t)
	if fromLeast < least {
		x = e.opInt(ir.OpSMax, x, least)
	}
	if fromGreatest > greatest {
		x = e.Op(from.min, x, e.Func.Const(x.Type, greatest))
	}
	return e.Resize(from.extend, x, t)
}

func (s sign) widen(e *emitter, x *ir.Value) *ir.Value {
	return e.Convert(s.extend, x, x.Type.With(ir.Int(2*int(x.Type.Bits))))
}

func (s sign) mulHigh(e *emitter, x, y *ir.Value) *ir.Value {
	if x.Type.Bits < 64 {
		product := e.mul(s.widen(e, x), s.widen(e, y))
		return e.Convert(ir.OpTrunc, e.opInt(ir.OpLShr, product, int64(x.Type.Bits)), x.Type)
	}
	low := func(v *ir.Value) *ir.Value { return e.opInt(ir.OpAnd, v, 1<<32-1) }
	high := func(v *ir.Value) *ir.Value { return e.opInt(ir.OpLShr, v, 32) }
	x0, x1, y0, y1 := low(x), high(x), low(y), high(y)
	first := e.add(e.mul(x1, y0), high(e.mul(x0, y0)))
	second := e.add(e.mul(x0, y1), low(first))
	result := e.add(e.add(e.mul(x1, y1), high(first)), high(second))
	if s == signed { // a negative factor was read as 2^64 too much
		result = e.sub(result, e.add(e.and(e.signFill(x), y), e.and(e.signFill(y), x)))
	}
	return result
}

func (s sign) madHigh(e *emitter, x, y, z *ir.Value) *ir.Value { return e.add(s.mulHigh(e, x, y), z) }

func (s sign) madSat(e *emitter, x, y, z *ir.Value) *ir.Value {
	if x.Type.Bits < 64 {
		return e.saturate(e.add(e.mul(s.widen(e, x), s.widen(e, y)), s.widen(e, z)), s, s, x.Type)
	}
	low := e.add(e.mul(x, y), z)
	high := e.add(s.mulHigh(e, x, y), e.Convert(ir.OpZExt, e.Cmp(ir.ULT, low, z), x.Type))
	if s == unsigned {
		return e.Select(e.cmpInt(ir.EQ, high, 0), low, e.Int(x.Type, -1))
	}
	high = e.add(high, e.signFill(z))
	return e.Select(e.Cmp(ir.EQ, high, e.signFill(low)), low, e.signedLimit(high))
}

// indexOp is the arithmetic of mul24 and mad24. Programs compute indexes with
// them, and only one that cannot wrap keeps its stride when it is extended.
// Unsigned arithmetic must wrap: hashes rely on that.
func (s sign) indexOp(e *emitter, op ir.Op, x, y *ir.Value) *ir.Value {
	if s == unsigned {
		return e.Op(op, x, y)
	}
	return e.exact(op, x, y)
}

func (s sign) mul24(e *emitter, x, y *ir.Value) *ir.Value { return s.indexOp(e, ir.OpMul, x, y) }

func (s sign) mad24(e *emitter, x, y, z *ir.Value) *ir.Value {
	return s.indexOp(e, ir.OpAdd, s.mul24(e, x, y), z)
}

func upsample(e *emitter, high, low *ir.Value) *ir.Value {
	return e.or(e.opInt(ir.OpShl, unsigned.widen(e, high), int64(high.Type.Bits)), unsigned.widen(e, low))
}
