package builtins_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
)

func (t ctype) values(bits []uint64) []float64 {
	x := make([]float64, len(bits))
	for i, b := range bits {
		x[i] = t.FloatValue(b)
	}
	return x
}

// within expects x in type t, give or take some units in its last place.
func (t ctype) within(ulps, x float64) expected {
	return expected{bits: t.FloatBits(x), slack: ulps * t.ulp(x)}
}

func onFloats(name string, args []ctype, f func(x []float64) expected) check {
	result := slices.MaxFunc(args, func(a, b ctype) int { return a.Len() - b.Len() })
	return elementwise(name, result, args, func(x []uint64) expected { return f(result.values(x)) })
}

func commonChecks() (checks []check) {
	for i, s := range floatTypes {
		for _, t := range []ctype{s, s.of(someLength(i))} {
			checks = append(checks, commonChecksOf(t, s)...)
		}
	}
	return checks
}

func commonChecksOf(t, s ctype) []check {
	either := func(cond bool, x, y float64) float64 { return map[bool]float64{true: x, false: y}[cond] }
	near := func(x float64) expected { return expected{bits: t.FloatBits(x), slack: 4 * t.ulp(8)} }
	finite := between(-8, 8)
	return []check{
		onFloats("clamp", []ctype{t, s, s}, func(x []float64) expected {
			return t.within(0, either(math.IsNaN(x[0]), x[1], min(max(x[0], x[1]), x[2])))
		}).on(nil, between(-4, -1), between(1, 4)),
		onFloats("max", []ctype{t, s}, func(x []float64) expected { return t.within(0, either(x[0] < x[1], x[1], x[0])) }),
		onFloats("min", []ctype{t, t}, func(x []float64) expected { return t.within(0, either(x[1] < x[0], x[1], x[0])) }),
		onFloats("degrees", []ctype{t}, func(x []float64) expected { return t.within(2, x[0]/(math.Pi/180)) }),
		onFloats("radians", []ctype{t}, func(x []float64) expected { return t.within(2, x[0]/(180/math.Pi)) }),
		onFloats("step", []ctype{s, t}, func(x []float64) expected { return t.within(0, either(x[1] < x[0], 0, 1)) }),
		onFloats("sign", []ctype{t}, func(x []float64) expected {
			return t.within(0, either(x[0] > 0, 1, either(x[0] < 0, -1, either(x[0] == 0, x[0], 0))))
		}),
		onFloats("mix", []ctype{t, t, s}, func(x []float64) expected { return near(x[0]*(1-x[2]) + x[1]*x[2]) }).on(finite, finite, between(0, 1)),
		onFloats("smoothstep", []ctype{s, s, t}, func(x []float64) expected {
			u := min(max((x[2]-x[0])/(x[1]-x[0]), 0), 1)
			return near(3*u*u - 2*u*u*u)
		}).on(between(-4, -1), between(1, 4), finite),
	}
}

// mathChecks covers what surrounds package libm: vectors, scalar operands and second results.
func mathChecks() (checks []check) {
	finite := between(-40, 40)
	for i, s := range floatTypes {
		t := s.of(someLength(i + 1))
		n := cint.of(t.Len())
		second := func(name string, result ctype, args []ctype, f func(x []float64) expected) check {
			c := elementwise(name, result, args, func(x []uint64) expected { return f(t.values(x)) })
			c.code = fmt.Sprintf("%s(%s, &r);", name, argumentList(len(args)))
			return c.on(finite, between(1, 2))
		}
		checks = append(checks,
			onFloats("fmax", []ctype{t, s}, func(x []float64) expected { return t.within(0, max(x[0], x[1])) }).on(finite, finite),
			onFloats("sin", []ctype{t}, func(x []float64) expected { return t.within(5, math.Sin(x[0])) }).on(between(-3, 3)),
			elementwise("ldexp", t, []ctype{t, cint}, func(x []uint64) expected {
				return t.within(0, math.Ldexp(t.FloatValue(x[0]), int(x[1])))
			}).on(finite, below(8)),
			elementwise("ilogb", n, []ctype{t}, func(x []uint64) expected {
				return expected{bits: uint64(uint32(math.Ilogb(t.FloatValue(x[0]))))}
			}).on(finite),
			second("fract", t, []ctype{t}, func(x []float64) expected { return t.within(0, math.Floor(x[0])) }),
			second("modf", t, []ctype{t}, func(x []float64) expected { return t.within(0, math.Trunc(x[0])) }),
			second("sincos", t, []ctype{t}, func(x []float64) expected { return expected{bits: t.FloatBits(math.Cos(x[0])), slack: 4 * t.ulp(1)} }),
			second("frexp", n, []ctype{t}, func(x []float64) expected { return expected{bits: uint64(uint32(math.Ilogb(x[0]) + 1))} }),
			second("remquo", n, []ctype{t, t}, func(x []float64) expected {
				return expected{bits: uint64(uint32(int32(math.RoundToEven(x[0] / x[1]))))}
			}))
		both := onFloats("modf", []ctype{t}, func(x []float64) expected { return t.within(0, x[0]) }).on(between(1, 40))
		both.code = fmt.Sprintf("%v whole; r = modf(a, &whole); r += whole;", t)
		checks = append(checks, both)
	}
	return checks
}

func geometricChecks() (checks []check) {
	for _, s := range floatTypes {
		for n := 1; n <= 4; n++ {
			checks = slices.Concat(checks, productChecks(s.of(n)), lengthChecks(s.of(n), "", ctype.sample), lengthChecks(s.of(n), "", extreme))
			if s == float {
				checks = append(checks, lengthChecks(s.of(n), "fast_", between(-100, 100))...)
			}
		}
	}
	return checks
}

// extreme samples numbers whose squares overflow or underflow, and zeros.
func extreme(t ctype, r *rand.Rand) uint64 {
	digits, maxExponent := t.format()
	exponent := []int{maxExponent - 2, -maxExponent, -maxExponent - digits + 4, -2 * maxExponent}[r.IntN(4)]
	return t.FloatBits(math.Ldexp(r.Float64()*2-1, exponent))
}

func productChecks(t ctype) []check {
	finite := between(-8, 8)
	near := func(x float64) expected { return expected{bits: t.FloatBits(x), slack: 8 * t.ulp(64)} }
	checks := []check{check{name: "dot", result: t.of(1), args: []ctype{t, t}, want: func(args [][]uint64) []expected {
		total, y := 0.0, t.values(args[1])
		for i, x := range t.values(args[0]) {
			total += x * y[i]
		}
		return []expected{near(total)}
	}}.on(finite, finite)}
	if t.Len() < 3 {
		return checks
	}
	return append(checks, check{name: "cross", result: t, args: []ctype{t, t}, want: func(args [][]uint64) []expected {
		x, y := t.values(args[0]), t.values(args[1])
		return []expected{near(x[1]*y[2] - x[2]*y[1]), near(x[2]*y[0] - x[0]*y[2]), near(x[0]*y[1] - x[1]*y[0]), {}}[:t.Len()]
	}}.on(finite, finite))
}

// norm returns the length of a vector that has no NaN.
func norm(x []float64) *big.Float {
	total := new(big.Float).SetPrec(100)
	for _, e := range x {
		total.Add(total, new(big.Float).SetPrec(100).Mul(big.NewFloat(e), big.NewFloat(e)))
	}
	return total.Sqrt(total)
}

func lengthChecks(t ctype, prefix string, input sampler) []check {
	length := func(x []float64) []expected {
		size := math.NaN()
		if !slices.ContainsFunc(x, math.IsNaN) {
			size, _ = norm(x).Float64()
		}
		return []expected{t.within(3, size)}
	}
	return []check{
		check{name: prefix + "length", result: t.of(1), args: []ctype{t}, want: func(args [][]uint64) []expected {
			return length(t.values(args[0]))
		}}.on(input),
		check{name: prefix + "distance", result: t.of(1), args: []ctype{t, t}, want: func(args [][]uint64) []expected {
			x := t.values(args[0])
			for i, y := range t.values(args[1]) {
				x[i] -= y
			}
			return length(x)
		}}.on(input, input),
		check{name: prefix + "normalize", result: t, args: []ctype{t}, want: func(args [][]uint64) (want []expected) {
			for _, x := range normalized(t.values(args[0])) {
				want = append(want, t.within(3, x))
			}
			return want
		}}.on(input),
	}
}

func normalized(x []float64) []float64 {
	if slices.ContainsFunc(x, math.IsNaN) {
		return slices.Repeat([]float64{math.NaN()}, len(x))
	}
	if norm(x).IsInf() {
		for i := range x {
			if math.IsInf(x[i], 0) {
				x[i] = math.Copysign(1, x[i])
			} else {
				x[i] *= 0
			}
		}
	}
	if size := norm(x); size.Sign() != 0 {
		for i := range x {
			x[i], _ = new(big.Float).Quo(big.NewFloat(x[i]), size).Float64()
		}
	}
	return x
}
