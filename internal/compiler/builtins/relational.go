package builtins

import (
	"math"

	"vitro/internal/compiler/ir"
)

func addRelational(t table) {
	for name, p := range map[string]ir.Pred{
		"isequal": ir.FOEQ, "isnotequal": ir.FUNE, "islessgreater": ir.FONE, "isordered": ir.FORD, "isunordered": ir.FUNO,
		"isgreater": ir.FOGT, "isgreaterequal": ir.FOGE, "isless": ir.FOLT, "islessequal": ir.FOLE,
	} {
		t.pure(name, floats, "R:TT", binary(func(e *emitter, x, y *ir.Value) *ir.Value { return e.truth(e.Cmp(p, x, y)) }))
	}
	for name, test := range map[string]func(e *emitter, x *ir.Value) *ir.Value{
		"isfinite": isFinite, "isinf": isInfinite, "isnan": isNaN, "isnormal": isNormal, "signbit": hasSignBit,
	} {
		t.pure(name, floats, "R:T", unary(func(e *emitter, x *ir.Value) *ir.Value { return e.truth(test(e, x)) }))
	}
	for name, op := range map[string]ir.Op{"any": ir.OpOr, "all": ir.OpAnd} {
		t.pure(name, ints, "i:T", unary(func(e *emitter, x *ir.Value) *ir.Value { return e.truth(e.isNegative(e.fold(op, x))) }))
	}
	t.pure("bitselect", numbers, "T:TTT", ternary(bitSelect))
	t.pure("select", numbers, "T:TTI", ternary(choose))
	t.pure("shuffle", numbers, "T:VI", binary(shuffle))
	t.pure("shuffle2", numbers, "T:VVI", ternary(shuffle2))
}

// cmpInfinity compares the magnitude of x with infinity, as bits: those of a
// NaN are greater, and relaxed math cannot assume the answer.
func (e *emitter) cmpInfinity(p ir.Pred, x *ir.Value) *ir.Value {
	magnitude := e.opInt(ir.OpAnd, e.bitsOf(x), int64(x.Type.Mask()>>1))
	return e.cmpInt(p, magnitude, int64(x.Type.FloatBits(math.Inf(1))))
}

func isFinite(e *emitter, x *ir.Value) *ir.Value   { return e.cmpInfinity(ir.SLT, x) }
func isInfinite(e *emitter, x *ir.Value) *ir.Value { return e.cmpInfinity(ir.EQ, x) }
func isNaN(e *emitter, x *ir.Value) *ir.Value      { return e.cmpInfinity(ir.SGT, x) }
func hasSignBit(e *emitter, x *ir.Value) *ir.Value { return e.isNegative(e.bitsOf(x)) }

func isNormal(e *emitter, x *ir.Value) *ir.Value {
	exponent := e.opInt(ir.OpAnd, e.bitsOf(x), int64(x.Type.FloatBits(math.Inf(1))))
	return e.and(e.cmpInt(ir.NE, exponent, 0), isFinite(e, x))
}

func bitSelect(e *emitter, ifClear, ifSet, mask *ir.Value) *ir.Value {
	base := e.bitsOf(ifClear)
	return e.Convert(ir.OpBitcast, e.xor(base, e.and(e.xor(base, e.bitsOf(ifSet)), e.bitsOf(mask))), ifClear.Type)
}

// choose tests the top bit of a vector's elements, but the whole of a scalar.
func choose(e *emitter, ifFalse, ifTrue, cond *ir.Value) *ir.Value {
	if cond.Type.IsVector() {
		return e.Select(e.isNegative(cond), ifTrue, ifFalse)
	}
	return e.Select(e.cmpInt(ir.NE, cond, 0), ifTrue, ifFalse)
}

// pick reads the element of x that the low bits of index name.
func (e *emitter) pick(x, index *ir.Value) *ir.Value {
	index = e.opInt(ir.OpAnd, e.Resize(ir.OpZExt, index, ir.I32), int64(x.Type.Len()-1))
	return e.Emit(ir.OpExtract, x.Type.Elem(), ir.Attrs{}, x, index)
}

func shuffle(e *emitter, x, mask *ir.Value) *ir.Value {
	return e.eachElement(mask, func(index *ir.Value) *ir.Value { return e.pick(x, index) })
}

func shuffle2(e *emitter, x, y, mask *ir.Value) *ir.Value {
	fromX := e.cmpInt(ir.EQ, e.opInt(ir.OpAnd, mask, int64(x.Type.Len())), 0)
	return e.Select(fromX, shuffle(e, x, mask), shuffle(e, y, mask))
}
