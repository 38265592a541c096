package libm

import (
	"math"

	"vitro/internal/compiler/ir"
)

// log2Pair returns log2(m * 2^e) with the extra bits that a power needs: an error
// here is multiplied by up to the largest exponent. It sums 2 atanh(s) / ln(2) for
// s = (m-1)/(m+1).
func log2Pair(m, e num) pair {
	f, inverse := m.sub(lit(1)), m.add(lit(1)).into(lit(1))
	s := f.mul(inverse)
	z := s.square()
	lost := residual(s.mad(lit(-2), f), s, f).mul(inverse)
	lost = lost.mad(z, lost)

	var atanh pair
	if m.isDouble() {
		third := m.pairOf(thirdParts)
		factor := exactSum(third.hi, z.mad(z.poly(atanhTailPoly), third.lo))
		atanh = exactProduct(s, s).times(s).timesPair(factor).addedTo(s)
		atanh.lo = atanh.lo.add(lost)
	} else {
		atanh = exactSum(s, s.mul(z).mad(z.poly(atanhPoly), lost))
	}
	return atanh.timesPair(m.pairOf(twoLog2EParts)).addedTo(e)
}

// exponent is the second operand of a power: a number, and what rounding it lost.
type exponent struct {
	y    num
	lost *num // nil if nothing
}

// raise returns (m * 2^e)^y. Special values follow from the product y * log2(x).
func raise(m, e num, p exponent) num {
	switch {
	case m.Fast:
		return exp2(log2OfParts(m, e).mul(p.y))
	case p.lost != nil:
		return exp2OfPair(log2Pair(m, e).timesPair(pair{p.y, *p.lost}))
	}
	return exp2OfPair(log2Pair(m, e).times(p.y))
}

func powr(x, y num) num {
	m, e := split(x)
	return raise(m, e, exponent{y: y})
}

// exceptions says where x^y is not |x|^y as raise computes it.
type exceptions struct {
	one     cond // the result is 1
	odd     cond // the result has the sign of x
	invalid cond // the result is a NaN
}

// signedPower is raise for any x. Its exceptions matter only where unusual holds,
// which must include every x that is not positive and normal.
func signedPower(x num, p exponent, unusual cond, find func() exceptions) num {
	m, e := splitNormal(x)
	factor := lit(1).in(x.emitter)
	unusual.rarelyUpdate(func() {
		is := find()
		m, e = splitUnusual(is.one.pick(lit(1), x.abs()))
		p.y = is.one.pick(lit(0), p.y)
		factor = is.invalid.pick(notANumber(), is.odd.pick(factor.withSign(x), factor))
	}, &m, &e, &p.y, &factor)
	return raise(m, e, p).mul(factor)
}

func pow(x, y num) num {
	if bits, ok := y.v.ConstBits(); ok {
		if result, ok := constantPower(x, y.float.FloatValue(bits)); ok {
			return result
		}
	}
	unusual := isNotPositiveNormal(x).or(y.abs().cmp(ir.FUEQ, infinity()))
	return signedPower(x, exponent{y: y}, unusual, func() exceptions {
		return exceptions{
			one:     y.eq(lit(0)).or(x.eq(lit(1))).or(x.eq(lit(-1)).and(y.isInf())),
			odd:     y.trunc().eq(y).and(isOdd(y)),
			invalid: x.lt(lit(0)).and(x.gt(-infinity())).and(y.trunc().cmp(ir.FONE, y)),
		}
	})
}

// constantPower handles the exponents for which a few products or a square root
// stay within pow's bound.
func constantPower(x num, y float64) (result num, ok bool) {
	switch {
	case y == 0.5:
		return x.eq(-infinity()).pick(infinity(), x.add(lit(0)).sqrt()), true
	case y != math.Trunc(y) || y == 0 || y < -4 || y > 8:
		return num{}, false
	case y < 0:
		return repeatedProduct(x.into(lit(1)), int(-y)), true
	}
	return repeatedProduct(x, int(y)), true
}

func repeatedProduct(x num, n int) num {
	switch {
	case n == 1:
		return x
	case n%2 == 1:
		return repeatedProduct(x, n-1).mul(x)
	}
	return repeatedProduct(x, n/2).square()
}

// integerExponent converts an int, which may have more bits than a float.
func integerExponent(n word) exponent {
	if n.isDouble() {
		return exponent{y: n.toFloat()}
	}
	sum := exactSum(n.and(imm(-256)).toFloat(), n.and(imm(255)).toFloat())
	return exponent{sum.hi, &sum.lo}
}

func pown(x num, n word) num {
	if y, ok := n.v.ConstInt(); ok {
		if result, ok := constantPower(x, float64(y)); ok {
			return result
		}
	}
	return signedPower(x, integerExponent(n), isNotPositiveNormal(x), func() exceptions {
		return exceptions{one: n.cmp(ir.EQ, imm(0)), odd: n.has(1), invalid: x.never()}
	})
}

// rootn may round n: a root of so high a degree is very near 1.
func rootn(x num, n word) num {
	degree, zero := n.toFloat(), n.cmp(ir.EQ, imm(0))
	y := degree.into(lit(1))
	lost := residual(lit(1).in(x.emitter), y, degree).mul(y)
	return signedPower(x, exponent{y, &lost}, isNotPositiveNormal(x).or(zero), func() exceptions {
		return exceptions{one: x.never(), odd: n.has(1), invalid: zero.or(x.lt(lit(0)).and(n.has(1).not()))}
	})
}
