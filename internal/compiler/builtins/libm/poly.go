package libm

//go:generate go run ./fit coefficients.go

// table is a list of constants for each format.
type table struct{ single, double []lit }

func (f format) row(t table) []lit {
	if f.isDouble() {
		return t.double
	}
	return t.single
}

// poly evaluates the polynomial whose coefficients, from the constant up, are in t.
func (x num) poly(t table) num {
	const longestChain = 8
	c := x.row(t)
	if len(c) <= longestChain {
		return x.horner(c)
	}
	// Adding the constant last keeps the error near that of Horner's rule.
	return x.hornerByTwos(x.square(), c[1:]).mad(x, c[0])
}

func (x num) horner(c []lit) num {
	if len(c) == 1 {
		return c[0].in(x.emitter)
	}
	return x.horner(c[1:]).mad(x, c[0])
}

// hornerByTwos has half the latency of horner, given z = x*x: it is the first
// level of Estrin's scheme.
func (x num) hornerByTwos(z num, c []lit) num {
	if len(c) <= 2 {
		return x.horner(c)
	}
	return x.hornerByTwos(z, c[2:]).mad(z, x.horner(c[:2]))
}

// oddPoly returns x + x^3 P(x^2). The sum with +0 keeps the sign of a zero x.
func (x num) oddPoly(t table) num {
	z := x.square()
	return x.mad(z.mad(z.poly(t), lit(0)), x)
}

// nearest returns the integer k that is nearest to x*factor, and a word whose low
// bits hold k + offset. It adds a number so large that the fraction is lost.
func nearest(x num, factor lit, offset int) (k num, low word) {
	magic := 1.5*twoTo(x.fraction) + lit(offset)
	var sum num
	if factor == 1 {
		sum = x.add(magic)
	} else {
		sum = x.mad(factor, magic)
	}
	return sum.sub(magic), sum.bits()
}

// reduce returns x - k*c, where the parts sum to c (Cody and Waite).
func reduce(x, k num, parts []lit) num {
	for _, part := range parts {
		x = k.mad(-part, x)
	}
	return x
}
