package libm

import "math"

// Each exponential splits its result as 2^k times a number near 1. The argument
// is first clamped to where the result is already zero or infinite, so no input
// needs a branch.

// clampExponent clamps x, where unit is the x that doubles the result.
func clampExponent(x num, unit lit) num {
	return x.atLeast(-lit(x.bias+x.fraction+2) * unit).atMost(lit(x.bias+2) * unit)
}

func exp(x num) num {
	if x.Fast {
		return exp2(x.mul(lit(math.Log2E)))
	}
	return exponential(x, math.Ln2, ln2Parts, expPoly)
}

func exp10(x num) num {
	if x.Fast {
		return exp2(x.mul(lit(math.Ln10 / math.Ln2)))
	}
	return exponential(x, math.Ln2/math.Ln10, log10Of2Parts, exp10Poly)
}

func exponential(x num, unit lit, unitParts, p table) num {
	x = clampExponent(x, unit)
	k, biased := nearest(x, 1/unit, 2*x.bias)
	return scale(onePlus(reduce(x, k, x.row(unitParts)), p), biased)
}

func exp2(x num) num {
	x = clampExponent(x, 1)
	k, biased := nearest(x, 1, 2*x.bias)
	return scale(onePlus(x.sub(k), exp2Poly), biased)
}

func exp2OfPair(p pair) num {
	x := clampExponent(p.hi, 1)
	k, biased := nearest(x, 1, 2*x.bias)
	r := x.sub(k).add(x.eq(p.hi).pick(p.lo, lit(0)))
	return scale(onePlus(r, exp2Poly), biased)
}

// onePlus returns 1 + r P(r).
func onePlus(r num, p table) num { return r.poly(p).mad(r, lit(1)) }

// powerOfTwo returns 2^k, where the low bits of biased hold k plus the bias.
func powerOfTwo(biased word) num { return biased.shl(biased.fraction).asFloat() }

// expParts returns q, and k + offset in the low bits of a word, such that
// exp(x) = 2^k (1+q). The error of q is relative to q itself.
func expParts(x num, offset int) (q num, k word) {
	whole, k := nearest(x, math.Log2E, offset)
	r := reduce(x, whole, x.row(ln2Parts))
	return r.square().mad(r.poly(expm1Poly), r), k
}

// expm1 computes half of the result, because 2^k alone may overflow.
func expm1(x num) num {
	clamped := x.atLeast(-lit(x.fraction+4) * math.Ln2).atMost((lit(x.bias) + 1.25) * math.Ln2)
	q, biased := expParts(clamped, x.bias-1)
	s := powerOfTwo(biased)
	half := s.mad(q, s.sub(lit(0.5)))
	return x.abs().lt(twoTo(-x.fraction-2)).pick(x, half.add(half))
}

// halfExp returns exp(a)/2 for a >= 0, even where exp(a) overflows.
func halfExp(a num) num {
	q, biased := expParts(a.atMost(lit(a.bias+3)*math.Ln2), 2*a.bias-1)
	return scale(q.add(lit(1)), biased)
}

func cosh(x num) num {
	h := halfExp(x.abs())
	return h.add(h.into(lit(0.25)))
}

func sinh(x num) num {
	h := halfExp(x.abs())
	return x.abs().lt(lit(1)).pick(x.oddPoly(sinhPoly), h.sub(h.into(lit(0.25))).withSign(x))
}

// moderateExpm1 is expm1 for an x whose exponential is a normal number. It may
// lose the sign of a zero.
func moderateExpm1(x num) num {
	q, biased := expParts(x, x.bias)
	s := powerOfTwo(biased)
	return s.mad(q, s.sub(lit(1)))
}

// tanh is t/(t+2) for t = expm1(2x).
func tanh(x num) num {
	a := x.abs().atMost(x.either(10, 20))
	t := moderateExpm1(a.add(a))
	return t.div(t.add(lit(2))).withSign(x)
}
