package main

import "math"

// polynomial asks for a fit in each format that has a span.
type polynomial struct {
	name, doc      string
	single, double span
}

// span is a curve to fit between low and high with n coefficients.
type span struct {
	curve     curve
	low, high float64
	n         int
}

// both returns a polynomial whose formats differ only in length.
func both(name, doc string, c curve, low, high float64, single, double int) polynomial {
	return polynomial{name, doc, span{c, low, high, single}, span{c, low, high, double}}
}

// The ends of the reduced arguments, with room for the reductions' own errors.
const (
	halfLn2      = 0.3467
	atanhSquared = 0.02944 // of (m-1)/(m+1), for m within a factor sqrt(2) of 1
	eighthTurn   = 0.792
	quarterTurn  = 1.571
)

var polynomials = []polynomial{
	both("expPoly", "exp(r) = 1 + r P(r)", afterOne(exp), -halfLn2, halfLn2, 5, 11),
	both("exp2Poly", "exp2(r) = 1 + r P(r)", afterOne(expOf(ln2)), -0.5001, 0.5001, 5, 11),
	both("exp10Poly", "exp10(r) = 1 + r P(r)", afterOne(expOf(ln10)), -0.1506, 0.1506, 6, 11),
	both("expm1Poly", "expm1(r) = r + r^2 P(r)", afterOne(expm1Over), -halfLn2, halfLn2, 5, 10),
	both("sinhPoly", "sinh(x) = x + x^3 P(x^2)", afterOne(sinhOver), 0, 1, 3, 7),
	both("log1pPoly", "log1p(f) = f + f^2 P(f)", afterOne(log1pOver), -0.293, 0.4143, 8, 0),
	both("atanhPoly", "atanh(s) = s + s^3 P(s^2)", afterOne(atanhOver), 0, atanhSquared, 3, 7),
	both("atanhTailPoly", "atanh(s) = s + s^3/3 + s^5 P(s^2)", atanhTail, 0, atanhSquared, 0, 7),
	both("sinPoly", "sin(r) = r + r^3 P(r^2)", afterOne(sinOver), 0, eighthTurn*eighthTurn, 3, 6),
	both("cosPoly", "cos(r) = 1 + r^2 P(r^2)", afterOne(cosOfRoot), 0, eighthTurn*eighthTurn, 3, 7),
	both("wideSinPoly", "sin(r) = r + r^3 P(r^2)", afterOne(sinOver), 0, quarterTurn*quarterTurn, 4, 0),
	both("asinPoly", "asin(s) = s + s^3 P(s^2)", afterOne(asinOver), 0, 0.25, 5, 12),
	both("atanPoly", "atan(t) = t + t^3 P(t^2)", afterOne(atanOver), 0, 1, 8, 20),
	{"erfPoly", "log(erfc(x)) = x P(x)", span{erfCurve(1e-6), 0, 4, 8}, span{erfCurve(1e-14), 0, 6, 21}},
	{
		"erfcPoly", "erfc(x) = exp(-x^2) (K + q P(q - 1/2)) / (x+K), for q = x/(x+K) and K = 2 or 3",
		span{erfcCurve(2), -0.5, 10.1/12.1 - 0.5, 8},
		span{erfcCurve(3), -0.5, 27.3/30.3 - 0.5, 21},
	},
	both("gammaPoly", "1/gamma(1+f) = 1 + f P(f)", afterOne(inverseGamma), -0.5, 0.5, 8, 15),
}

// afterOne fits P in f(x) = 1 + x P(x), which keeps f exact at zero.
func afterOne(f func(number) number) curve {
	return func(x number) (number, float64) {
		y := f(x)
		return y.sub(of(1)).div(x), x.div(y).float()
	}
}

func expOf(lnBase number) func(number) number {
	return func(x number) number { return exp(x.mul(lnBase)) }
}

func expm1Over(x number) number    { return exp(x).sub(of(1)).div(x) }
func log1pOver(x number) number    { return logNearOne(x.add(of(1))).div(x) }
func sinOver(z number) number      { return sinhOver(z.neg()) }
func inverseGamma(f number) number { return of(1).div(gamma(f.add(of(1)))) }

func atanhTail(z number) (number, float64) {
	y, weight := afterOne(atanhOver)(z)
	return y.sub(of(1).div(of(3))).div(z), weight * z.float()
}

// erfCurve keeps the weight above a floor, so that erf does reach 1 at the end.
func erfCurve(floor float64) curve {
	return func(x number) (number, float64) {
		logErfc, f := log(scaledErfc(x)).sub(x.mul(x)), x.float()
		return logErfc.div(x), max(f*math.Erfc(f)/math.Erf(f), floor)
	}
}

func erfcCurve(k float64) curve {
	return func(centred number) (number, float64) {
		q := centred.add(of(0.5))
		x := q.mul(of(k)).div(of(1).sub(q))
		y := scaledErfc(x).mul(x.add(of(k)))
		return y.sub(of(k)).div(q), q.div(y).float()
	}
}

// constant asks for a number as a sum of parts, with the given bits in each.
type constant struct {
	name, doc      string
	value          number
	single, double []uint
}

var constants = []constant{
	{"ln2Parts", "ln(2), with a first part whose product with any exponent is exact", ln2, []uint{15, 24}, []uint{41, 53}},
	{"log10Of2Parts", "log10(2), split as ln2Parts is", ln2.div(ln10), []uint{15, 24}, []uint{41, 53}},
	{"twoLog2EParts", "2/ln(2)", of(2).div(ln2), []uint{24, 24}, []uint{53, 53}},
	{"thirdParts", "1/3", of(1).div(of(3)), nil, []uint{53, 53}},
	{"halfPiParts", "pi/2", pi.shift(-1), []uint{24, 24, 24}, []uint{53, 53, 53}},
	{
		"shortHalfPiParts", "pi/2, in parts whose products with a small integer are exact", pi.shift(-1),
		[]uint{12, 12, 12, 12, 24},
		[]uint{33, 33, 33, 53},
	},
}
