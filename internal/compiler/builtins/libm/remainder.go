package libm

import "vitro/internal/compiler/ir"

// keptQuotientBits is how many low bits of the quotient remquo returns.
const keptQuotientBits = 7

// stepBits returns how long a quotient divideStep can handle.
func (e *emitter) stepBits() int {
	if e.FMA {
		return e.fraction - 2
	}
	return e.fraction/2 - 1
}

// divideStep returns the exact remainder and the quotient of a/b, for a >= 0 and a
// finite b > 0. The rounded quotient is too large by at most one.
func divideStep(a, b num) (r, q num) {
	q = a.div(b).trunc()
	if a.FMA {
		r = q.neg().mad(b, a)
	} else {
		parts := halves(b)
		r = a.sub(q.mul(parts.hi)).sub(q.mul(parts.lo))
	}
	over := r.lt(lit(0))
	return r.add(over.pick(b, lit(0))), q.sub(over.pick(lit(1), lit(0)))
}

// longDivide returns the remainder of a/b, for magnitudes a and b, and a number
// that has the low bits of the quotient. While the quotient is too long for one
// step, it divides by b times a power of two.
func longDivide(a, b num) (r, q num) {
	limit := b.mul(twoTo(a.stepBits()))
	tooLong := func() cond { return a.gt(limit) }
	tooLong().rarelyUpdate(func() {
		a = b.eq(lit(0)).or(a.eq(infinity())).pick(notANumber(), a)
		significand, _ := decompose(b)
		least := b.mul(twoTo(keptQuotientBits))
		a.while(tooLong, func() {
			binade := a.bits().and(a.bitsOf(infinity())).asFloat()
			a, _ = divideStep(a, significand.mul(binade).mul(twoTo(1-a.stepBits())).atLeast(least))
		}, &a)
	}, &a)
	r, q = divideStep(a, b)
	return a.lt(b).pick(a, r), q
}

func fmod(x, y num) num {
	r, _ := longDivide(x.abs(), y.abs())
	return r.withSign(x)
}

func remquo(x, y num) (num, word) {
	b := y.abs()
	r, q := longDivide(x.abs(), b)
	_, low := nearest(q, 1, 0)
	quotient := low.resize(ir.I32)

	rest := b.sub(r)
	up := r.gt(rest).or(r.eq(rest).and(quotient.has(1)))
	quotient = quotient.where(up, quotient.add(imm(1))).and(imm(1<<keptQuotientBits - 1))
	quotient = quotient.where(x.flip(y.bits()).hasSign(), quotient.from(imm(0)))
	return up.pick(rest.neg(), r).flip(x.bits()), quotient.where(r.isNaN(), imm(0))
}

func remainder(x, y num) num {
	r, _ := remquo(x, y)
	return r
}
