package builtins

import (
	"math"

	"vitro/internal/compiler/ir"
)

func addGeometric(t table) {
	t.inSingle("dot", "E:TT", binary(dot))
	t.inSingle("cross", "T:TT", binary(cross))
	t.inSingle("length", "E:T", unary(length))
	t.inSingle("distance", "E:TT", distanceBy(length))
	t.inSingle("normalize", "T:T", unary(normalize))
	t.inSingle("fast_length", "E:T", unary(fastLength))
	t.inSingle("fast_distance", "E:TT", distanceBy(fastLength))
	t.inSingle("fast_normalize", "T:T", unary(fastNormalize))
}

func dot(e *emitter, x, y *ir.Value) *ir.Value {
	sum := e.Op(ir.OpFMul, e.Extract(x, 0), e.Extract(y, 0))
	for i := 1; i < x.Type.Len(); i++ {
		sum = e.Op(ir.OpMulAdd, e.Extract(x, i), e.Extract(y, i), sum)
	}
	return sum
}

// cross fuses nothing, so that the product of a vector with itself is zero.
func cross(e *emitter, x, y *ir.Value) *ir.Value {
	product := func(i, j int) *ir.Value { return e.Op(ir.OpFMul, e.Extract(x, i%3), e.Extract(y, j%3)) }
	return e.build(x.Type.Len(), func(i int) *ir.Value {
		if i >= 3 || x.Type.Len() < 3 {
			return e.Float(x.Type.Elem(), 0)
		}
		return e.Op(ir.OpFSub, product(i+1, i+2), product(i+2, i+1))
	})
}

func distanceBy(length func(e *emitter, x *ir.Value) *ir.Value) emitFunc {
	return binary(func(e *emitter, x, y *ir.Value) *ir.Value { return length(e, e.Op(ir.OpFSub, x, y)) })
}

func (e *emitter) scaled(x, factor *ir.Value) *ir.Value {
	return e.Op(ir.OpFMul, x, e.Splat(factor, x.Type.Len()))
}

func fastLength(e *emitter, x *ir.Value) *ir.Value {
	if !x.Type.IsVector() {
		return e.Op(ir.OpFAbs, x)
	}
	return e.Op(ir.OpSqrt, dot(e, x, x))
}

func fastNormalize(e *emitter, x *ir.Value) *ir.Value {
	size := fastLength(e, x)
	one := e.Float(size.Type, 1)
	return e.scaled(x, e.Op(ir.OpFDiv, one, e.Select(e.cmpFloat(ir.FOEQ, size, 0), one, size)))
}

// magnitude gives a power of two near the largest element of x, and its
// reciprocal. Scaled by that, no square overflows, and none that matters
// underflows. Finite says whether every element is.
func (e *emitter) magnitude(x *ir.Value) (power, reciprocal, finite *ir.Value) {
	t := x.Type.Elem()
	infinity, one := int64(t.FloatBits(math.Inf(1))), int64(t.FloatBits(1))
	leastNormal := infinity & -infinity
	exponent := e.fold(ir.OpSMax, e.opInt(ir.OpAnd, e.bitsOf(x), infinity))
	bits := e.opInt(ir.OpSMin, e.opInt(ir.OpSMax, exponent, leastNormal), 2*one-leastNormal)
	inverse := e.sub(e.Int(bits.Type, 2*one), bits)
	return e.Convert(ir.OpBitcast, bits, t), e.Convert(ir.OpBitcast, inverse, t), e.cmpInt(ir.NE, exponent, infinity)
}

func length(e *emitter, x *ir.Value) *ir.Value {
	if e.target.Fast || !x.Type.IsVector() {
		return fastLength(e, x)
	}
	power, reciprocal, _ := e.magnitude(x)
	return e.Op(ir.OpFMul, fastLength(e, e.scaled(x, reciprocal)), power)
}

// normalize counts infinite elements as 1, and those beside them as 0.
func normalize(e *emitter, x *ir.Value) *ir.Value {
	if e.target.Fast {
		return fastNormalize(e, x)
	}
	_, reciprocal, finite := e.magnitude(x)
	others := e.scaled(x, e.Select(finite, reciprocal, e.Float(reciprocal.Type, 0)))
	return fastNormalize(e, e.Select(isInfinite(e, x), e.Op(ir.OpCopySign, e.Float(x.Type, 1), x), others))
}
