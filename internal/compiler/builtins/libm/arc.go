package libm

import "math"

// unit is a unit of angle, given as the measure of half a turn.
type unit lit

const (
	radians unit = math.Pi
	pis     unit = 1
)

func (u unit) halfTurn() lit { return lit(u) }

func (u unit) ofRadians(r num) num {
	if u == radians {
		return r
	}
	return r.mul(lit(1 / math.Pi))
}

// arcsineCore returns asin(|x|), or where |x| is over a half, acos(|x|)/2.
func arcsineCore(x num) (r num, large cond) {
	a := x.abs()
	large = a.gt(lit(0.5))
	z := large.pick(a.mad(lit(-0.5), lit(0.5)), a.square())
	s := large.pick(z.sqrt(), a)
	return s.mul(z).mad(z.poly(asinPoly), s), large
}

func (u unit) asin(x num) num {
	r, large := arcsineCore(x)
	halfPi := x.row(halfPiParts)
	return u.ofRadians(large.pick(r.mad(lit(-2), halfPi[0]).add(halfPi[1]), r)).withSign(x)
}

func (u unit) acos(x num) num {
	r, large := arcsineCore(x)
	r = u.ofRadians(r).withSign(x)
	nearEnd := r.mad(lit(2), x.lt(lit(0)).pick(u.halfTurn(), lit(0)))
	return large.pick(nearEnd, r.from(u.halfTurn()/2))
}

// firstQuadrant returns the angle whose tangent is t, or 1/t where steep holds,
// for t up to 1.
func (u unit) firstQuadrant(t num, steep cond) num {
	r := u.ofRadians(t.oddPoly(atanPoly))
	r = t.eq(lit(1)).pick(u.halfTurn()/4, r)
	return steep.pick(r.from(u.halfTurn()/2), r)
}

func (u unit) atan(x num) num {
	a := x.abs()
	steep := a.gt(lit(1))
	return u.firstQuadrant(steep.pick(recip(a), a), steep).withSign(x)
}

func (u unit) atan2(y, x num) num {
	a, b := y.abs(), x.abs()
	steep := a.gt(b)
	t := steep.pick(b, a).div(steep.pick(a, b))
	// Two zeros or two infinities have no quotient, but do have an angle.
	t = a.eq(b).pick(a.eq(lit(0)).pick(lit(0), lit(1)), t)
	r := u.firstQuadrant(t, steep)
	return x.hasSign().pick(r.from(u.halfTurn()), r).withSign(y)
}
