package libm

import "vitro/internal/compiler/ir"

func rsqrt(x num) num {
	exact := func() num { return x.sqrt().into(lit(1)) }
	if x.RsqrtEstimate == nil || x.isDouble() || !x.FMA {
		return exact()
	}
	// One step of third order. For an x that the estimate does not handle, root is
	// infinite or a NaN.
	r := num{x.emitter, x.RsqrtEstimate(x.b, x.v)}
	root := x.mul(r)
	h := root.neg().mad(r, lit(1))
	refined := r.mul(h).mad(h.mad(lit(3.0/8), lit(0.5)), r)
	return root.cmp(ir.FUEQ, infinity()).rarely(refined, exact)
}

// cbrt refines an estimate r of 1/cbrt(x), which needs no division, and corrects
// x*r*r once more. Scaling x toward 1 keeps every step among the normal numbers.
func cbrt(x num) num {
	small := x.abs().lt(lit(1))
	a := x.abs().mul(small.pick(twoTo(3*x.fraction), twoTo(-3*x.fraction)))
	r := refineInverseCbrt(a, estimateInverseCbrt(a))
	if x.isDouble() {
		r = refineInverseCbrt(a, r)
	}
	z := r.square()
	y := a.mul(z)
	y = y.square().mad(y, a.neg()).mad(z.mul(lit(-1.0/3)), y)
	y = y.mul(small.pick(twoTo(-x.fraction), twoTo(x.fraction)))
	return hasNoExponent(x).pick(x, y.withSign(x))
}

// estimateInverseCbrt is within 4%: the bits of a number are nearly its logarithm.
func estimateInverseCbrt(a num) num {
	const centring = 0.05
	half := a.width() / 2
	third := a.bits().shr(half).mul(imm(1) << half / 3)
	return third.from(imm(4.0 / 3 * (lit(a.bias) - centring) * twoTo(a.fraction))).asFloat()
}

// refineInverseCbrt multiplies r by four terms of (1-h)^(-1/3), for h = 1 - a*r^3.
func refineInverseCbrt(a, r num) num {
	h := a.mul(r).neg().mad(r.square(), lit(1))
	return r.mul(h).mad(h.horner([]lit{1.0 / 3, 2.0 / 9, 14.0 / 81}), r)
}

func hypot(x, y num) num {
	sum := x.mad(x, y.square())
	return sum.outside(x.minNormal()*twoTo(x.fraction), infinity()).rarely(sum.sqrt(), func() num {
		up, down := twoTo(x.bias*3/4), twoTo(-x.bias*3/4)
		small := sum.lt(lit(1))
		factor := small.pick(up, down)
		a, b := x.mul(factor), y.mul(factor)
		length := a.mad(a, b.square()).sqrt().mul(small.pick(down, up))
		return x.isInf().or(y.isInf()).pick(infinity(), length)
	})
}

func divide(x, y num) num { return x.div(y) }
func recip(x num) num     { return x.into(lit(1)) }

// loosely lets the back end compute x, a quotient or a root, from an estimate.
func loosely(x num) num {
	x.v.Flags |= ir.FlagFast
	return x
}

func nativeDivide(x, y num) num { return loosely(x.div(y)) }
func nativeRecip(x num) num     { return loosely(recip(x)) }
func nativeSqrt(x num) num      { return loosely(x.sqrt()) }
func nativeRsqrt(x num) num     { return nativeRecip(nativeSqrt(x)) }
