package libm

import (
	"math"

	"vitro/internal/compiler/ir"
)

// Each logarithm splits its argument as m * 2^e, with m within a factor sqrt(2)
// of 1. For a special argument e is itself the result: an infinity or a NaN.

// splitNormal splits a positive normal number. Any other gets a finite m.
func splitNormal(x num) (m, e num) {
	exponent := exponentNearOne(x)
	return x.bits().sub(exponent).asFloat(), exponentValue(exponent)
}

// exponentNearOne returns e in the place of the exponent field, with no bias.
func exponentNearOne(x num) word {
	return x.bits().sub(x.bitsOf(math.Sqrt2 / 2)).and(imm(-1) << x.fraction)
}

// exponentValue converts what exponentNearOne returns. For doubles it avoids the
// signed shift and the conversion that AVX2 lacks.
func exponentValue(exponent word) num {
	if !exponent.isDouble() {
		return exponent.op(ir.OpAShr, imm(exponent.fraction)).toFloat()
	}
	const zero = lit(1<<52 + 1<<11)
	return exponent.shr(exponent.fraction).xor(exponent.bitsOf(zero)).asFloat().sub(zero)
}

// splitUnusual splits any number.
func splitUnusual(x num) (m, e num) {
	tiny := x.lt(x.minNormal())
	m, e = splitNormal(tiny.pick(x.mul(twoTo(x.fraction)), x))
	e = e.sub(tiny.pick(lit(x.fraction), lit(0)))
	return m, x.gt(lit(0)).and(x.lt(infinity())).pick(e, specialLog(x))
}

// specialLog returns the logarithm of an x that is not both positive and finite.
func specialLog(x num) num {
	return x.eq(lit(0)).pick(-infinity(), x.lt(lit(0)).pick(notANumber(), x))
}

func isNotPositiveNormal(x num) cond { return x.outside(x.minNormal(), infinity()) }

func split(x num) (m, e num) {
	m, e = splitNormal(x)
	isNotPositiveNormal(x).rarelyUpdate(func() { m, e = splitUnusual(x) }, &m, &e)
	return m, e
}

// log1pTail returns two numbers whose product is log1p(f) - f, for f = m - 1.
// In double, one division saves a dozen coefficients.
func log1pTail(f num) (num, num) {
	if !f.isDouble() {
		return f.square(), f.poly(log1pPoly)
	}
	s := f.div(f.add(lit(2)))
	z := s.square()
	return s, z.add(z).mad(z.poly(atanhPoly), f.neg())
}

// logOfParts returns log(1+f) + e*ln(2).
func logOfParts(f, e num) num {
	a, b := log1pTail(f)
	return e.mad(lit(math.Ln2), a.mad(b, f))
}

func log(x num) num {
	m, e := split(x)
	return logOfParts(m.sub(lit(1)), e)
}

func log2(x num) num { return log2OfParts(split(x)) }

func log2OfParts(m, e num) num {
	f := m.sub(lit(1))
	a, b := log1pTail(f)
	return a.mad(b, f).mad(lit(math.Log2E), e)
}

// log10 adds its largest term last and exactly, so powers of ten give integers.
func log10(x num) num {
	m, e := split(x)
	f := m.sub(lit(1))
	a, b := log1pTail(f)
	unit := x.row(log10Of2Parts)
	small := a.mul(b).mad(lit(math.Log10E), e.mul(unit[1]))
	return e.mad(unit[0], f.mad(lit(math.Log10E), small))
}

// log1p takes ln(2) in two parts, because its bound is tighter than log's.
func log1p(x num) num {
	f, e := splitOnePlus(x)
	a, b := log1pTail(f)
	ln2 := x.row(ln2Parts)
	return x.eq(lit(0)).pick(x, e.mad(ln2[0], a.mad(b, e.mul(ln2[1])).add(f)))
}

// splitOnePlus splits 1+x as (1+f) * 2^e. It finds f from x itself, since 1+x
// has lost bits. The factor 2^-e may be subnormal, so 4 * 2^-e stands in for it.
func splitOnePlus(x num) (f, e num) {
	sum := x.add(lit(1))
	exponent := exponentNearOne(sum)
	offset := exponent.from(x.bitsOf(4)).asFloat().mad(lit(0.25), lit(-1))
	f, e = x.bits().sub(exponent).asFloat().add(offset), exponentValue(exponent)
	isNotPositiveNormal(sum).rarelyUpdate(func() { f, e = lit(0).in(x.emitter), specialLog(sum) }, &f, &e)
	return f, e
}

// logOfTwice returns log1p(near), or where a is so large that its square might
// overflow, log(2a).
func logOfTwice(a, near num) num {
	large := a.gt(twoTo(60))
	f, e := splitOnePlus(large.pick(a, near))
	return logOfParts(f, e.add(large.pick(lit(1), lit(0))))
}

func asinh(x num) num {
	a, z := x.abs(), x.square()
	return logOfTwice(a, a.add(z.div(z.add(lit(1)).sqrt().add(lit(1))))).withSign(x)
}

func acosh(x num) num {
	t := x.lt(lit(1)).pick(notANumber(), x.sub(lit(1)))
	return logOfTwice(x, t.add(t.mad(t, t.add(t)).sqrt()))
}

func atanh(x num) num {
	a := x.abs()
	return logOfParts(splitOnePlus(a.add(a).div(a.from(lit(1))))).mul(lit(0.5)).withSign(x)
}
