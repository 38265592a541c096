package libm_test

import (
	"math"

	"vitro/internal/compiler/builtins/libm/reference"
	"vitro/internal/compiler/ir"
)

// The bounds that are not plain numbers of ulps.
const (
	exact   = 0
	rounded = 0.501 // with room for the reference's own rounding
)

// function says how to test one function. The bounds are those of the full
// profile, as the conformance suite's math_brute_force lists them.
type function struct {
	name       string
	args       string // f for a floating-point argument and i for an int
	bound      float64
	halfBound  float64
	reach      float64 // inputs are dense within this distance of zero
	truth      string  // the reference, if it has another name
	second     string  // the reference of a second result, which is exact
	allowance  allowance
	singleOnly bool
}

// allowance turns an error in ulps into one to compare with the bound.
type allowance func(ulps, got float64, want reference.Real, args reference.Args, t ir.Type) float64

var functions = []function{
	{name: "acos", args: "f", bound: 4, halfBound: 2, reach: 1},
	{name: "acosh", args: "f", bound: 4, halfBound: 2, reach: 4},
	{name: "acospi", args: "f", bound: 5, halfBound: 2, reach: 1},
	{name: "asin", args: "f", bound: 4, halfBound: 2, reach: 1},
	{name: "asinh", args: "f", bound: 4, halfBound: 2, reach: 4},
	{name: "asinpi", args: "f", bound: 5, halfBound: 2, reach: 1},
	{name: "atan", args: "f", bound: 5, halfBound: 2, reach: 4},
	{name: "atan2", args: "ff", bound: 6, halfBound: 2, reach: 4},
	{name: "atan2pi", args: "ff", bound: 6, halfBound: 2, reach: 4},
	{name: "atanh", args: "f", bound: 5, halfBound: 2, reach: 1},
	{name: "atanpi", args: "f", bound: 5, halfBound: 2, reach: 4},
	{name: "cbrt", args: "f", bound: 2, halfBound: 2, reach: 8},
	{name: "ceil", args: "f", reach: 8},
	{name: "copysign", args: "ff", reach: 8, allowance: unlessSecondIsNaN},
	{name: "cos", args: "f", bound: 4, halfBound: 2, reach: 5000},
	{name: "cosh", args: "f", bound: 4, halfBound: 2, reach: 715},
	{name: "cospi", args: "f", bound: 4, halfBound: 2, reach: 8},
	{name: "erf", args: "f", bound: 16, halfBound: 4, reach: 7},
	{name: "erfc", args: "f", bound: 16, halfBound: 4, reach: 28},
	{name: "exp", args: "f", bound: 3, halfBound: 2, reach: 750},
	{name: "exp10", args: "f", bound: 3, halfBound: 2, reach: 330},
	{name: "exp2", args: "f", bound: 3, halfBound: 2, reach: 1080},
	{name: "expm1", args: "f", bound: 3, halfBound: 2, reach: 715},
	{name: "fabs", args: "f", reach: 8},
	{name: "fdim", args: "ff", bound: rounded, halfBound: rounded, reach: 8},
	{name: "floor", args: "f", reach: 8},
	{name: "fma", args: "fff", bound: rounded, halfBound: rounded, reach: 8},
	{name: "fmax", args: "ff", reach: 8, allowance: eitherZero},
	{name: "fmin", args: "ff", reach: 8, allowance: eitherZero},
	{name: "fmod", args: "ff", reach: 1e4},
	{name: "fract", args: "f", bound: rounded, halfBound: rounded, reach: 8, second: "floor", allowance: underOne},
	{name: "frexp", args: "f", reach: 8, second: "frexp_exponent"},
	{name: "hypot", args: "ff", bound: 4, halfBound: 2, reach: 8},
	{name: "ilogb", args: "f", reach: 8},
	{name: "ldexp", args: "fi", bound: rounded, halfBound: rounded, reach: 8},
	{name: "lgamma", args: "f", bound: 32, halfBound: 4, reach: 40, allowance: absoluteNearNegativeZeros},
	{name: "lgamma_r", args: "f", bound: 32, halfBound: 4, reach: 40, truth: "lgamma", second: "gamma_sign", allowance: absoluteNearNegativeZeros},
	{name: "log", args: "f", bound: 3, halfBound: 2, reach: 4},
	{name: "log10", args: "f", bound: 3, halfBound: 2, reach: 4},
	{name: "log1p", args: "f", bound: 2, halfBound: 2, reach: 4},
	{name: "log2", args: "f", bound: 3, halfBound: 2, reach: 4},
	{name: "logb", args: "f", reach: 8},
	{name: "maxmag", args: "ff", reach: 8, allowance: eitherZero},
	{name: "minmag", args: "ff", reach: 8, allowance: eitherZero},
	{name: "modf", args: "f", reach: 8, second: "trunc"},
	{name: "pow", args: "ff", bound: 16, halfBound: 4, reach: 20},
	{name: "pown", args: "fi", bound: 16, halfBound: 4, reach: 4, truth: "pow"},
	{name: "powr", args: "ff", bound: 16, halfBound: 4, reach: 20},
	{name: "remainder", args: "ff", reach: 1e4},
	{name: "remquo", args: "ff", reach: 1e4, truth: "remainder", second: "quotient"},
	{name: "rint", args: "f", reach: 8},
	{name: "rootn", args: "fi", bound: 16, halfBound: 4, reach: 8},
	{name: "round", args: "f", reach: 8},
	{name: "rsqrt", args: "f", bound: 2, halfBound: 1, reach: 4},
	{name: "sin", args: "f", bound: 4, halfBound: 2, reach: 5000},
	{name: "sincos", args: "f", bound: 4, halfBound: 2, reach: 5000, truth: "sin", second: "cos"},
	{name: "sinh", args: "f", bound: 4, halfBound: 2, reach: 715},
	{name: "sinpi", args: "f", bound: 4, halfBound: 2, reach: 8},
	{name: "sqrt", args: "f", bound: rounded, halfBound: rounded, reach: 4},
	{name: "tan", args: "f", bound: 5, halfBound: 2, reach: 5000},
	{name: "tanh", args: "f", bound: 5, halfBound: 2, reach: 22},
	{name: "tanpi", args: "f", bound: 6, halfBound: 2, reach: 8},
	{name: "tgamma", args: "f", bound: 16, halfBound: 4, reach: 195},
	{name: "trunc", args: "f", reach: 8},

	loose("half_cos", "f", "cos", nil),
	loose("half_divide", "ff", "divide", nil),
	loose("half_exp", "f", "exp", nil),
	loose("half_exp10", "f", "exp10", nil),
	loose("half_exp2", "f", "exp2", nil),
	loose("half_log", "f", "log", nil),
	loose("half_log10", "f", "log10", nil),
	loose("half_log2", "f", "log2", nil),
	loose("half_powr", "ff", "powr", nil),
	loose("half_recip", "f", "recip", nil),
	loose("half_rsqrt", "f", "rsqrt", nil),
	loose("half_sin", "f", "sin", nil),
	loose("half_sqrt", "f", "sqrt", nil),
	loose("half_tan", "f", "tan", nil),

	// OpenCL C sets no bound for these. Ours is that of half_, on moderate numbers.
	loose("native_cos", "f", "cos", absoluteUpTo(1000)),
	loose("native_divide", "ff", "divide", moderate),
	loose("native_exp", "f", "exp", nil),
	loose("native_exp10", "f", "exp10", nil),
	loose("native_exp2", "f", "exp2", nil),
	loose("native_log", "f", "log", nil),
	loose("native_log10", "f", "log10", nil),
	loose("native_log2", "f", "log2", nil),
	loose("native_powr", "ff", "powr", nil),
	loose("native_recip", "f", "recip", moderate),
	loose("native_rsqrt", "f", "rsqrt", moderate),
	loose("native_sin", "f", "sin", absoluteUpTo(1000)),
	loose("native_sqrt", "f", "sqrt", moderate),
	loose("native_tan", "f", "tan", upTo(1000)),
}

// relaxedFunctions are those that -cl-fast-relaxed-math changes, with its bounds.
var relaxedFunctions = []function{
	loose("cos", "f", "", absoluteUpTo(math.Pi)),
	{name: "exp", args: "f", bound: 3, reach: 110, allowance: twoMoreForEachUnit, singleOnly: true},
	loose("exp10", "f", "", nil),
	loose("pow", "ff", "", nil),
	loose("pown", "fi", "pow", nil),
	loose("powr", "ff", "", nil),
	loose("rootn", "fi", "", nil),
	loose("sin", "f", "", absoluteUpTo(math.Pi)),
	loose("tan", "f", "", upTo(1000)),
}

func loose(name, args, truth string, a allowance) function {
	return function{name: name, args: args, bound: 8192, reach: 150, truth: truth, allowance: a, singleOnly: true}
}

func unless(excused bool, ulps float64) float64 {
	if excused {
		return 0
	}
	return ulps
}

// A NaN need not keep its sign on the way to the reference.
func unlessSecondIsNaN(ulps, _ float64, _ reference.Real, args reference.Args, _ ir.Type) float64 {
	return unless(math.IsNaN(args[1]), ulps)
}

func eitherZero(ulps, got float64, _ reference.Real, args reference.Args, _ ir.Type) float64 {
	return unless(args[0] == 0 && args[1] == 0 && got == 0, ulps)
}

func underOne(ulps, got float64, want reference.Real, _ reference.Args, t ir.Type) float64 {
	limit := t.FloatValue(t.FloatBits(1) - 1)
	if got > limit {
		return math.Inf(1)
	}
	return unless(got == limit && want.Float() >= limit, ulps)
}

// OpenCL C sets no bound for lgamma. Ours is absolute where a negative argument
// gives a result under 1.
func absoluteNearNegativeZeros(ulps, got float64, want reference.Real, args reference.Args, t ir.Type) float64 {
	if args[0] < 0 && math.Abs(want.Float()) < 1 {
		return math.Ldexp(math.Abs(got-want.Float()), precision(t)-1)
	}
	return ulps
}

// absoluteUpTo counts in units of 2^-24, of which relaxed math allows 8192.
func absoluteUpTo(limit float64) allowance {
	return func(_, got float64, want reference.Real, args reference.Args, _ ir.Type) float64 {
		return unless(!(math.Abs(args[0]) <= limit), math.Abs(got-want.Float())*0x1p24)
	}
}

func upTo(limit float64) allowance {
	return func(ulps, _ float64, _ reference.Real, args reference.Args, _ ir.Type) float64 {
		return unless(!(math.Abs(args[0]) <= limit), ulps)
	}
}

func moderate(ulps, _ float64, _ reference.Real, args reference.Args, _ ir.Type) float64 {
	ok := func(x float64) bool { return x > 0x1p-60 && x < 0x1p60 }
	return unless(!ok(args[0]) || !ok(math.Abs(args[1])), ulps)
}

func twoMoreForEachUnit(ulps, _ float64, _ reference.Real, args reference.Args, _ ir.Type) float64 {
	if ulps == 0 {
		return 0
	}
	return ulps - math.Floor(math.Abs(2*args[0]))
}
