package ptx

import (
	"math"

	"vitro/internal/compiler/ir"
)

// These floats come from the hardware's 2^x and 1/x, and keep the bounds of OpenCL's full profile.

// exponential returns 2^(x*scale + shift) as 2^(k+shift) times the hardware's 2^r, for r = x*scale - k. The whole
// number k stays where 2^k is normal, and beyond that r takes the result to zero or infinity.
// The float nearest to scale must be below it, so that an infinite x makes no NaN.
func exponential(b *ir.Builder, x *ir.Value, scale float64, shift int) *ir.Value {
	const (
		limit = 126
		base  = 3 << 22 // floats near it are whole, and its low bits are zero
	)
	c := func(n float64) *ir.Value { return b.Float(ir.F32, n) }
	high, zero := float64(float32(scale)), float64(base+127+shift)
	share := compute(b, ir.F32, "fma.rn.sat.f32 $0, $1, $2, $3;", x, c(scale/(2*limit)), c(0.5))
	biased := b.Op(ir.OpFMA, share, c(2*limit), c(zero-limit))
	r := b.Op(ir.OpFMA, x, c(scale-high), b.Op(ir.OpFMA, x, c(high), b.Op(ir.OpFSub, c(zero), biased)))
	power := b.Convert(ir.OpBitcast, with(b, ir.OpShl, b.Convert(ir.OpBitcast, biased, ir.I32), 23), ir.F32)
	return b.Op(ir.OpFMul, instruction("ex2.approx.ftz")(b, []*ir.Value{r}), power)
}

// reciprocal is for an x of at least a half. Its result may be flushed to zero.
func reciprocal(b *ir.Builder, x *ir.Value) *ir.Value {
	return instruction("rcp.approx.ftz")(b, []*ir.Value{x})
}

// hyperbolic returns (e^|x| + sign * e^-|x|) / 2.
func hyperbolic(b *ir.Builder, x *ir.Value, sign float64) *ir.Value {
	half := exponential(b, b.Op(ir.OpFAbs, x), math.Log2E, -1)
	return b.Op(ir.OpFMA, reciprocal(b, half), b.Float(ir.F32, sign/4), half)
}

func cosh(b *ir.Builder, args []*ir.Value) *ir.Value { return hyperbolic(b, args[0], 1) }

func sinh(b *ir.Builder, args []*ir.Value) *ir.Value {
	return odd(b, args[0], hyperbolic(b, args[0], -1), 1, 1.0/362880, 1.0/5040, 1.0/120, 1.0/6)
}

// tanh is 1 - 2/(e^2x + 1), and a minimax polynomial near zero.
func tanh(b *ir.Builder, args []*ir.Value) *ir.Value {
	one := b.Float(ir.F32, 1)
	power := instruction("ex2.approx.ftz")(b, []*ir.Value{times(b, b.Op(ir.OpFAbs, args[0]), 2*math.Log2E)})
	far := b.Op(ir.OpFMA, reciprocal(b, b.Op(ir.OpFAdd, power, one)), b.Float(ir.F32, -2), one)
	return odd(b, args[0], far, 0.6, 0.015612310, -0.052211612, 0.13313113, -0.33332597)
}

// odd gives far the sign of x. Below near, where far has cancelled, it takes
// a polynomial instead: x, and odd powers with these coefficients, the highest first.
func odd(b *ir.Builder, x, far *ir.Value, near float64, coefficients ...float64) *ir.Value {
	size, square, sum := b.Op(ir.OpFAbs, x), b.Op(ir.OpFMul, x, x), b.Float(ir.F32, coefficients[0])
	for _, c := range coefficients[1:] {
		sum = b.Op(ir.OpFMA, sum, square, b.Float(ir.F32, c))
	}
	sum = b.Op(ir.OpFMA, b.Op(ir.OpFMul, sum, square), size, size)
	return b.Op(ir.OpCopySign, b.Select(b.Cmp(ir.FOLT, size, b.Float(ir.F32, near)), sum, far), x)
}
