package libm

import (
	"math/bits"

	"vitro/internal/compiler/ir"
)

// reduceHuge reduces an angle of at least 2^12 radians, as Payne and Hanek do: it
// multiplies the significand by just those bits of 1/(2 pi) that decide the
// fraction of a turn. An infinity gives a NaN.
func reduceHuge(x num) angle {
	wide := x.to(64)
	high, low := fractionOfTurn(wide.abs(), x.format)

	// With an eighth of a turn added, the top bits are the nearest quarter, and
	// the rest, less a half, is the way from there.
	high = high.add(imm(1) << 61)
	one := wide.bitsOf(1)
	fractionOf := func(w word) num { return w.shr(12).or(one).asFloat() }
	first := fractionOf(high.shl(2)).sub(lit(1.5))
	second := fractionOf(high.shl(54).or(low.shr(10))).sub(lit(1)).mul(lit(0x1p-52))
	rest := exactSum(first, second)

	var r num
	if x.isDouble() {
		rest.lo = fractionOf(low.shl(42)).sub(lit(1)).mad(lit(0x1p-104), rest.lo)
		r = rest.timesPair(x.pairOf(halfPiParts)).rounded()
	} else {
		r = rest.hi.mul(halfPiParts.double[0]).to(32)
	}
	quarters := word{x.emitter, high.shr(62).resize(x.integer()).v}
	return angle{
		r:        num{x.emitter, r.v}.flip(x.bits()).add(x.sub(x)),
		quarters: quarters.where(x.hasSign(), quarters.from(imm(0))),
	}
}

// fractionOfTurn returns the first 128 bits of the fraction of a/(2 pi), where the
// double a holds a number of format f. A float needs, and gets, only the first 64.
func fractionOfTurn(a num, f format) (high, low word) {
	implicit := imm(1) << a.fraction
	significand := a.bits().and(implicit - 1).or(implicit)
	start := a.bits().shr(a.fraction).add(imm(64 - a.bias - a.fraction))
	lastStart := 64 + f.bias - a.fraction

	if !f.isDouble() {
		w := turnWindow(start, lastStart, 2)
		return significand.mul(w[0]).add(highProduct(significand, w[1])), imm(0).like(start)
	}
	w := turnWindow(start, lastStart, 3)
	middle := significand.mul(w[1])
	low = middle.add(highProduct(significand, w[2]))
	high = significand.mul(w[0]).add(highProduct(significand, w[1]))
	return high.where(low.cmp(ir.ULT, middle), high.add(imm(1))), low
}

// turnWindow returns n words of turnsPerRadian, from the bit that start numbers.
// It shifts the whole constant by selects, since a table would need gathers.
func turnWindow(start word, lastStart, n int) []word {
	words := make([]word, lastStart/64+n+1)
	for i := range words {
		words[i] = imm(turnsPerRadian[i]).like(start)
	}
	for step := 1 << (bits.Len(uint(lastStart/64)) - 1); step > 0; step /= 2 {
		skip := start.has(imm(64 * step))
		for i := 0; i < n+step && i+step < len(words); i++ {
			words[i] = words[i].where(skip, words[i+step])
		}
		words = words[:min(len(words), n+step)]
	}
	left := start.and(imm(63))
	right := left.xor(imm(63))
	for i := range n {
		words[i] = words[i].op(ir.OpShl, left).or(words[i+1].shr(1).op(ir.OpLShr, right))
	}
	return words[:n]
}

// highProduct returns the top 64 bits of x*y, from products of 32-bit halves.
func highProduct(x, y word) word {
	const lowHalf = imm(1<<32 - 1)
	x0, x1, y0, y1 := x.and(lowHalf), x.shr(32), y.and(lowHalf), y.shr(32)
	inner := x1.mul(y0).add(x0.mul(y0).shr(32))
	outer := x0.mul(y1).add(inner.and(lowHalf))
	return x1.mul(y1).add(inner.shr(32)).add(outer.shr(32))
}
