package libm

import (
	"math"

	"vitro/internal/compiler/ir"
)

// This file has the functions whose results are exact, or rounded only once.

func fmin(x, y num) num   { return x.op(ir.OpFMin, y) }
func fmax(x, y num) num   { return x.op(ir.OpFMax, y) }
func fdim(x, y num) num   { return x.le(y).pick(lit(0), x.sub(y)) }
func maxmag(x, y num) num { return byMagnitude(x, y, ir.FOGT, fmax(x, y)) }
func minmag(x, y num) num { return byMagnitude(x, y, ir.FOLT, fmin(x, y)) }

func byMagnitude(x, y num, wins ir.Pred, tie num) num {
	a, b := x.abs(), y.abs()
	return a.cmp(wins, b).pick(x, b.cmp(wins, a).pick(y, tie))
}

func mad(x, y, z num) num { return x.op(ir.OpMulAdd, y, z) }

// fma takes halves by way of double, since float would round some sums twice.
func fma(x, y, z num) num {
	if x.float == ir.F16 {
		return x.to(64).mad(y.to(64), z.to(64)).to(16)
	}
	return x.op(ir.OpFMA, y, z)
}

// round adds just under a half, because adding a half would carry the number
// just under it up to 1.
func round(x num) num { return x.add(x.below(0.5).in(x.emitter).withSign(x)).trunc() }

// fract keeps its result under 1 in the format of x, even if that is half.
func fract(x num) (fraction, whole num) {
	wide := x.to(max(x.float.Bits, 32))
	whole = wide.floor()
	fraction = wide.sub(whole).atMost(x.below(1))
	fraction = wide.isZeroOrInf().pick(lit(0).in(wide.emitter).withSign(wide), fraction)
	return fraction.to(x.float.Bits), whole.to(x.float.Bits)
}

func modf(x num) (fraction, whole num) {
	whole = x.trunc()
	return x.eq(whole).pick(lit(0), x.sub(whole)).withSign(x), whole
}

// nan returns a quiet NaN that holds as much of the code as fits.
func nan(code word) num {
	quiet := imm(1) << (code.fraction - 1)
	return code.and(quiet - 1).or(code.bitsOf(infinity()) | quiet).asFloat()
}

func nextafter(x, y num) num {
	bits := x.bits()
	step := imm(-1).like(bits).where(x.lt(y), imm(1))
	next := bits.add(step).where(x.hasSign(), bits.sub(step))
	next = next.where(x.eq(lit(0)), y.bits().and(x.signBit()).or(imm(1)))
	return x.cmp(ir.FUNO, y).pick(notANumber(), x.eq(y).pick(y, next.asFloat()))
}

// decompose returns m and e such that x is m * 2^e and 1 <= |m| < 2, for a
// finite x other than zero.
func decompose(x num) (m num, e word) {
	tiny := x.abs().lt(x.minNormal())
	bits := tiny.pick(x.mul(twoTo(x.fraction)), x).bits()
	field := x.bitsOf(infinity())
	e = bits.and(field).shr(x.fraction).resize(ir.I32)
	e = e.sub(imm(x.bias).like(e).where(tiny, imm(x.bias+x.fraction)))
	return bits.and(^field).or(x.bitsOf(1)).asFloat(), e
}

// hasNoExponent reports whether x is zero, infinite or a NaN.
func hasNoExponent(x num) cond { return x.add(x).cmp(ir.FUEQ, x) }

func frexp(x num) (num, word) {
	m, e := decompose(x)
	special := hasNoExponent(x)
	return special.pick(x, m.mul(lit(0.5))), e.add(imm(1)).where(special, imm(0))
}

// ilogb gives FP_ILOGB0 and FP_ILOGBNAN the values that clang's header does.
func ilogb(x num) word {
	_, e := decompose(x)
	return e.where(hasNoExponent(x), imm(math.MaxInt32)).where(x.eq(lit(0)), imm(math.MinInt32))
}

func logb(x num) num {
	_, e := decompose(x)
	return x.eq(lit(0)).pick(-infinity(), hasNoExponent(x).pick(x.abs(), e.toFloat()))
}

func ldexp(x num, n word) num {
	biased := n.add(imm(x.bias - 1))
	product := x.mul(biased.add(imm(1)).resize(x.integer()).shl(x.fraction).asFloat())
	return biased.cmp(ir.UGE, imm(2*x.bias)).rarely(product, func() num {
		m, e := decompose(x)
		reach := 2*x.bias - 2
		e = e.add(n.clamp(-2*reach, 2*reach)).clamp(-reach, reach)
		return hasNoExponent(x).pick(x, scale(m, e.add(imm(2*x.bias)).resize(x.integer())))
	})
}

// scale returns x * 2^k, rounded once, for x near 1. The low bits of biased hold
// k plus twice the exponent's bias. Two factors reach from zero to infinity.
func scale(x num, biased word) num {
	first := biased.shr(1).shl(x.fraction)
	second := biased.shl(x.fraction).sub(first)
	return x.mul(first.asFloat()).mul(second.asFloat())
}
