package main

import "math/big"

// precision is the bits in a number: enough for the ill-conditioned normal
// equations of the longest polynomial.
const precision = 320

// number is an immutable real number. An operation keeps the precision of its
// more precise operand.
type number struct{ f *big.Float }

func of(x float64) number { return number{big.NewFloat(x).SetPrec(precision)} }

func (x number) add(y number) number { return number{new(big.Float).Add(x.f, y.f)} }
func (x number) sub(y number) number { return number{new(big.Float).Sub(x.f, y.f)} }
func (x number) mul(y number) number { return number{new(big.Float).Mul(x.f, y.f)} }
func (x number) div(y number) number { return number{new(big.Float).Quo(x.f, y.f)} }
func (x number) neg() number         { return number{new(big.Float).Neg(x.f)} }
func (x number) sqrt() number        { return number{new(big.Float).Sqrt(x.f)} }
func (x number) shift(n int) number  { return number{new(big.Float).SetMantExp(x.f, n)} }
func (x number) exponent() int       { return x.f.MantExp(nil) }

func (x number) float() float64 {
	f, _ := x.f.Float64()
	return f
}

// rounded returns x with the given number of bits, at most 53.
func (x number) rounded(bits uint, mode big.RoundingMode) float64 {
	return number{new(big.Float).SetPrec(bits).SetMode(mode).Set(x.f)}.float()
}

// series sums terms, from first, until they no longer matter. Term k is the one
// before it times x times the fraction that ratio returns.
func series(first, x number, ratio func(k float64) (over, under float64)) number {
	sum, term := first, first
	for k := 1.0; term.f.Sign() != 0 && term.exponent() > sum.exponent()-int(sum.f.Prec()); k++ {
		over, under := ratio(k)
		term = term.mul(x).mul(of(over)).div(of(under))
		sum = sum.add(term)
	}
	return sum
}

func exp(x number) number {
	return series(of(1), x, func(k float64) (_, _ float64) { return 1, k })
}

// atanhOver returns atanh(x)/x for z = x*x, and so atan(x)/x for z = -x*x.
func atanhOver(z number) number {
	one := number{big.NewFloat(1).SetPrec(z.f.Prec())}
	return series(one, z, func(k float64) (_, _ float64) { return 2*k - 1, 2*k + 1 })
}

// sinhOver returns sinh(x)/x for z = x*x, and so sin(x)/x for z = -x*x.
func sinhOver(z number) number {
	return series(of(1), z, func(k float64) (_, _ float64) { return 1, 2 * k * (2*k + 1) })
}

// cosOfRoot returns cos(x) for z = x*x.
func cosOfRoot(z number) number {
	return series(of(1), z, func(k float64) (_, _ float64) { return -1, 2 * k * (2*k - 1) })
}

// asinOver returns asin(x)/x for z = x*x.
func asinOver(z number) number {
	return series(of(1), z, func(k float64) (_, _ float64) { return (2*k - 1) * (2*k - 1), 2 * k * (2*k + 1) })
}

// atanOver returns atan(x)/x for z = x*x, by Euler's series, which converges
// quickly up to 1.
func atanOver(z number) number {
	first := of(1).div(of(1).add(z))
	return series(first, z.mul(first), func(k float64) (_, _ float64) { return 2 * k, 2*k + 1 })
}

// logNearOne converges quickly between 0.5 and 2.
func logNearOne(x number) number {
	s := x.sub(of(1)).div(x.add(of(1)))
	return atanhOver(s.mul(s)).mul(s).shift(1)
}

func log(x number) number {
	e := x.exponent()
	return logNearOne(x.shift(-e)).add(ln2.mul(of(float64(e))))
}

// piTo computes pi to the given precision, by Machin's formula.
func piTo(bits uint) number {
	acot := func(n float64) number {
		x := number{big.NewFloat(1).SetPrec(bits)}.div(of(n))
		return atanhOver(x.mul(x).neg()).mul(x)
	}
	return acot(5).shift(4).sub(acot(239).shift(2))
}

var (
	pi   = piTo(precision)
	ln2  = logNearOne(of(2))
	ln10 = log(of(10))
)

// erfOver returns erf(x)/x for z = x*x.
func erfOver(z number) number {
	sum := series(of(2), z, func(k float64) (_, _ float64) { return 2, 2*k + 1 })
	return sum.div(exp(z)).div(pi.sqrt())
}

// scaledErfc returns erfc(x) * exp(x*x). Where the series would cancel too much,
// it uses Laplace's continued fraction.
func scaledErfc(x number) number {
	if z := x.mul(x); x.float() < 7 {
		return of(1).sub(erfOver(z).mul(x)).mul(exp(z))
	}
	tail := x
	for k := 100.0; k > 0; k-- {
		tail = x.add(of(k / 2).div(tail))
	}
	return of(1).div(tail.mul(pi.sqrt()))
}

// gamma is right to 100 bits for s near 1: it sums the lower incomplete gamma
// function at a point where the upper one has vanished.
func gamma(s number) number {
	n := of(80)
	term := of(1).div(s)
	sum := term
	for k := 1.0; k < 260; k++ {
		term = term.mul(n).div(s.add(of(k)))
		sum = sum.add(term)
	}
	return sum.div(exp(n.sub(s.mul(log(n)))))
}
