package libm

// pair is the unevaluated sum of two numbers, which has twice the precision of
// one. The operations are Dekker's. If hi overflows, lo means nothing.
type pair struct{ hi, lo num }

func (e *emitter) pairOf(t table) pair { return pair{e.row(t)[0].in(e), e.row(t)[1].in(e)} }

// exactSum needs an x that is zero or no smaller than y.
func exactSum(x, y num) pair {
	sum := x.add(y)
	return pair{sum, x.sub(sum).add(y)}
}

func exactProduct(x, y num) pair {
	product := x.mul(y)
	if x.FMA {
		return pair{product, x.mad(y, product.neg())}
	}
	a, b := halves(x), halves(y)
	lo := a.hi.mad(b.hi, product.neg())
	lo = a.lo.mad(b.hi, a.hi.mad(b.lo, lo))
	return pair{product, a.lo.mad(b.lo, lo)}
}

// halves splits the significand of x in two. Masking it cannot overflow.
func halves(x num) pair {
	hi := x.bits().and(imm(-1) << (x.fraction/2 + 1)).asFloat()
	return pair{hi, x.sub(hi)}
}

// residual returns z - x*y for a z that is near the product. Unlike mad, it uses
// all of the product's bits on any target.
func residual(z, x, y num) num {
	if x.FMA {
		return x.neg().mad(y, z)
	}
	product := exactProduct(x, y)
	return z.sub(product.hi).sub(product.lo)
}

func (p pair) times(y num) pair {
	product := exactProduct(p.hi, y)
	return pair{product.hi, p.lo.mad(y, product.lo)}
}

func (p pair) timesPair(q pair) pair {
	product := p.times(q.hi)
	return pair{product.hi, p.hi.mad(q.lo, product.lo)}
}

// addedTo returns x + p, for an x that is zero or no smaller than p.
func (p pair) addedTo(x num) pair {
	sum := exactSum(x, p.hi)
	return pair{sum.hi, sum.lo.add(p.lo)}
}

func (p pair) rounded() num { return p.hi.add(p.lo) }
