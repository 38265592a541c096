package libm

import (
	"math"

	"vitro/internal/compiler/ir"
)

// erf is -expm1(log(erfc(x))), which needs only one polynomial for all sizes of x.
func erf(x num) num {
	a := x.abs().atMost(x.either(4, 6))
	return moderateExpm1(a.mul(a.poly(erfPoly))).withSign(x)
}

// erfc is exp(-x^2) times a smooth function. The square is never rounded on its
// own, since the exponential would magnify that error by up to x^2.
func erfc(x num) num {
	a, pole := x.abs().atMost(x.either(10.1, 27.3)), x.either(2, 3)
	inverse := recip(a.add(pole))
	q := a.mul(inverse)
	smooth := q.sub(lit(0.5)).poly(erfcPoly).mad(q, pole).mul(inverse)

	k, biased := nearest(a.square(), -math.Log2E, 2*x.bias)
	ln2 := x.row(ln2Parts)
	r := k.mad(-ln2[1], residual(k.mul(-ln2[0]), a, a))
	y := scale(onePlus(r, expPoly).mul(smooth), biased)
	return x.lt(lit(0)).pick(y.from(lit(2)), y)
}

// gammaSteps returns the product that relates gamma(n+f) to gamma(1+f), times
// first: gamma(n+f) is gamma(1+f) times it for n > 0, and otherwise divided by it.
// Each factor is exact, so no reflection is needed and factorials come out whole.
func gammaSteps(n, f, first num) num {
	rising := n.gt(lit(0))
	i, end := rising.pick(lit(1), n), rising.pick(n, lit(1))
	product := pair{first, lit(0).in(n.emitter)}
	n.while(func() cond { return i.lt(end) }, func() {
		product = product.times(i.add(f))
		i = i.add(lit(1))
	}, &i, &product.hi, &product.lo)
	return product.rounded()
}

// isOdd reports whether the integer n is odd.
func isOdd(n num) cond {
	half := n.mul(lit(0.5))
	return half.trunc().cmp(ir.FONE, half)
}

func tgamma(x num) num {
	// Beyond these ends the result is an infinity, or a zero whose sign alternates.
	low, high := x.either(-46, -190), x.either(36, 172)
	clamped := x.atMost(high)
	n := clamped.rint()
	f := clamped.sub(n)
	n = n.lt(low).pick(isOdd(n).pick(low-1, low), n)

	// A long product would overflow before the result does.
	shrink := n.abs().gt(lit(20)).pick(x.either(0x1p-100, 0x1p-200), lit(1))
	product, inverse := gammaSteps(n, f, shrink), onePlus(f, gammaPoly)
	rising := n.gt(lit(0))
	y := rising.pick(product, shrink).div(rising.pick(shrink, product).mul(inverse))
	y = x.eq(lit(0)).pick(infinity().in(x.emitter).withSign(x), y)
	return x.lt(lit(0)).and(f.eq(lit(0))).pick(notANumber(), y)
}

func lgamma(x num) num {
	const stirlingFrom = 12
	a := x.abs()
	far := a.ge(lit(stirlingFrom))
	near := far.pick(lit(1), x)
	n := near.rint()
	f := near.sub(n)

	// Both ways need one logarithm of each kind: log|gamma(1+f)| is -log1p(f P(f)).
	logarithm := log(far.pick(a, gammaSteps(n, f, lit(1).in(x.emitter)).abs()))
	y := n.gt(lit(0)).pick(logarithm, logarithm.neg()).sub(log1p(f.mul(f.poly(gammaPoly))))
	y = far.pick(stirling(a, logarithm), y.add(lit(0)))
	y = far.and(x.lt(lit(0))).rarely(y, func() num {
		sine := sinpi(a).abs()
		reflected := log(sine.mul(a).mul(lit(1 / math.Pi))).add(y).neg()
		return sine.eq(lit(0)).pick(infinity(), reflected)
	})
	return x.isInf().pick(infinity(), y)
}

// stirling returns log(gamma(a)) for a large a, by the asymptotic series.
func stirling(a, logA num) num {
	const logRootTwoPi = 0.918938533204672741780329736406
	terms := table{
		single: []lit{1.0 / 12, -1.0 / 360},
		double: []lit{1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188, -691.0 / 360360},
	}
	t := recip(a)
	return a.sub(lit(0.5)).mad(logA.sub(lit(1)), t.mad(t.square().poly(terms), lit(logRootTwoPi-0.5)))
}

// lgammaR also returns the sign of gamma(x), which OpenCL C makes 0 at the poles.
func lgammaR(x num) (num, word) {
	whole := x.floor()
	sign := x.integerOf(1).where(x.lt(lit(0)).and(isOdd(whole)), imm(-1))
	return lgamma(x), sign.where(x.le(lit(0)).and(x.eq(whole)), imm(0))
}
