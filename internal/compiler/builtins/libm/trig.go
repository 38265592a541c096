package libm

import (
	"math"

	"vitro/internal/compiler/ir"
)

// angle is r plus some quarter turns, where |r| is at most about pi/4.
type angle struct {
	r        num
	quarters word // only the low two bits count
}

// circle returns the sine and cosine of r.
func (a angle) circle() (sin, cos num) {
	return a.r.oddPoly(sinPoly), onePlus(a.r.square(), cosPoly)
}

// isOdd tests the sign bit, because that is what a vector blend reads.
func (a angle) isOdd() cond { return a.quarters.shl(a.r.width()-1).cmp(ir.SLT, imm(0)) }

func (a angle) sin() num {
	s, c := a.circle()
	return a.isOdd().pick(c, s).flip(a.quarters.shl(s.width() - 2))
}

func (a angle) cos() num { return angle{a.r, a.quarters.add(imm(1))}.sin() }

func (a angle) tan() num {
	s, c := a.circle()
	odd := a.isOdd()
	return odd.pick(c, s).div(odd.pick(s.neg(), c))
}

// ofRadians returns f of the angle x. Huge angles get a second copy of f, so that
// the first stays in one block with that of any other function of the same x, and
// the optimiser can share their common steps.
func ofRadians(x num, f func(angle) num) num {
	parts, limit := halfPiParts, x.either(0x1p17, 0x1p40)
	if !x.FMA {
		parts, limit = shortHalfPiParts, x.either(0x1p12, 0x1p20)
	}
	k, quarters := nearest(x, 2/math.Pi, 0)
	usual := f(angle{reduce(x, k, x.row(parts)), quarters})
	if x.Fast {
		return usual
	}
	return x.abs().gt(limit).rarely(usual, func() num { return f(reduceHuge(x)) })
}

func sin(x num) num {
	if x.Fast {
		k, halfTurns := nearest(x, 1/math.Pi, 0)
		return fastSin(x, k, halfTurns)
	}
	return ofRadians(x, angle.sin)
}

func cos(x num) num {
	if x.Fast {
		k, halfTurns := nearest(x.mad(lit(1/math.Pi), lit(0.5)), 1, 0)
		return fastSin(x, k.sub(lit(0.5)), halfTurns)
	}
	return ofRadians(x, angle.cos)
}

// fastSin returns sin(x - k*pi), negated for an odd number of half turns. One
// polynomial covers the whole half turn, at the price of exactness near 1. The
// clamp keeps the result bounded where x is too large to reduce.
func fastSin(x, k num, halfTurns word) num {
	first := 2 * x.row(shortHalfPiParts)[0]
	if x.FMA {
		first = 2 * x.row(halfPiParts)[0]
	}
	r := reduce(x, k, []lit{first, math.Pi - first}).atLeast(lit(-2)).atMost(lit(2))
	return r.oddPoly(wideSinPoly).flip(halfTurns.shl(x.width() - 1))
}

func tan(x num) num           { return ofRadians(x, angle.tan) }
func sincos(x num) (num, num) { return sin(x), cos(x) }

// halfTurns returns the angle |x|*pi. Only the last product is inexact.
func halfTurns(x num) angle {
	a := x.abs()
	a = a.mul(lit(0.5)).rint().mad(lit(-2), a)
	k, quarters := nearest(a, 2, 0)
	r, halfPi := a.mad(lit(2), k.neg()), x.row(halfPiParts)
	return angle{r.mad(halfPi[0], r.mul(halfPi[1])), quarters}
}

// The sums with +0 give each zero the sign that OpenCL C asks for, and tanpi's
// zeros and infinities follow from those.

func sinpi(x num) num { return halfTurns(x).sin().add(lit(0)).flip(x.bits()) }
func cospi(x num) num { return halfTurns(x).cos().add(lit(0)) }
func tanpi(x num) num { return sinpi(x).div(cospi(x)) }
