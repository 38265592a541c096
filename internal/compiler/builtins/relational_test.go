package builtins_test

import (
	"math"
	"slices"
)

func comparisonChecks() (checks []check) {
	for i, s := range floatTypes {
		_, maxExponent := s.format()
		for _, c := range []struct {
			name  string
			arity int
			holds func(x []float64) bool
		}{
			{"isequal", 2, func(x []float64) bool { return x[0] == x[1] }},
			{"isnotequal", 2, func(x []float64) bool { return x[0] != x[1] }},
			{"isgreater", 2, func(x []float64) bool { return x[0] > x[1] }},
			{"isgreaterequal", 2, func(x []float64) bool { return x[0] >= x[1] }},
			{"isless", 2, func(x []float64) bool { return x[0] < x[1] }},
			{"islessequal", 2, func(x []float64) bool { return x[0] <= x[1] }},
			{"islessgreater", 2, func(x []float64) bool { return x[0] < x[1] || x[0] > x[1] }},
			{"isordered", 2, func(x []float64) bool { return !slices.ContainsFunc(x, math.IsNaN) }},
			{"isunordered", 2, func(x []float64) bool { return slices.ContainsFunc(x, math.IsNaN) }},
			{"isfinite", 1, func(x []float64) bool { return math.Abs(x[0]) <= math.MaxFloat64 }},
			{"isinf", 1, func(x []float64) bool { return math.IsInf(x[0], 0) }},
			{"isnan", 1, func(x []float64) bool { return math.IsNaN(x[0]) }},
			{"isnormal", 1, func(x []float64) bool { return math.Abs(x[0]) >= math.Ldexp(1, 1-maxExponent) && !math.IsInf(x[0], 0) }},
			{"signbit", 1, func(x []float64) bool { return math.Signbit(x[0]) }},
		} {
			checks = append(checks, comparisonCheck(c.name, s, c.arity, c.holds), comparisonCheck(c.name, s.of(someLength(i)), c.arity, c.holds))
		}
	}
	return checks
}

func comparisonCheck(name string, t ctype, arity int, holds func(x []float64) bool) check {
	result, yes := cint, uint64(1)
	if t.IsVector() {
		result, yes = intType(t.Bits, true).of(t.Len()), t.Mask()
	}
	return elementwise(name, result, slices.Repeat([]ctype{t}, arity), func(x []uint64) expected {
		return expected{bits: yes * bit(holds(t.values(x)))}
	})
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func selectionChecks() (checks []check) {
	for i, s := range allTypes {
		for _, t := range []ctype{s, s.of(someLength(i))} {
			mask := intType(t.Bits, i%2 == 0).of(t.Len())
			checks = append(checks,
				elementwise("bitselect", t, []ctype{t, t, t}, func(x []uint64) expected { return expected{bits: x[0]&^x[2] | x[1]&x[2]} }),
				elementwise("select", t, []ctype{t, t, mask}, func(x []uint64) expected {
					return expected{bits: x[bit(t.Signed(x[2]) < 0 || !t.IsVector() && x[2] != 0)]}
				}))
			if t.IsInt() && t.signed {
				checks = append(checks, signChecks(t)...)
			}
		}
		from, n := s.of(2<<(i%4)), 2<<(i%3)
		mask := intType(s.Bits, false).of(n)
		checks = append(checks,
			check{name: "shuffle", result: s.of(n), args: []ctype{from, mask}, want: shuffled},
			check{name: "shuffle2", result: s.of(n), args: []ctype{from, from, mask}, want: shuffled})
	}
	return checks
}

func signChecks(t ctype) []check {
	negative := func(x uint64) bool { return t.Signed(x) < 0 }
	return []check{
		{name: "any", result: cint, args: []ctype{t}, want: func(args [][]uint64) []expected {
			return []expected{{bits: bit(slices.ContainsFunc(args[0], negative))}}
		}},
		{name: "all", result: cint, args: []ctype{t}, want: func(args [][]uint64) []expected {
			return []expected{{bits: bit(!slices.ContainsFunc(args[0], func(x uint64) bool { return !negative(x) }))}}
		}},
	}
}

func shuffled(args [][]uint64) (want []expected) {
	from := slices.Concat(args[:len(args)-1]...)
	for _, i := range args[len(args)-1] {
		want = append(want, expected{bits: from[i%uint64(len(from))]})
	}
	return want
}
