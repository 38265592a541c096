package libm_test

import (
	"math"
	"math/rand/v2"
	"strings"

	"vitro/internal/compiler/builtins/libm/reference"
	"vitro/internal/compiler/ir"
)

func precision(t ir.Type) int   { return map[uint8]int{16: 11, 32: 24, 64: 53}[t.Bits] }
func maxExponent(t ir.Type) int { return 1<<(int(t.Bits)-precision(t)-1) - 1 }

// source makes arguments of one type. An argument that a function lacks is 1.
type source struct {
	*rand.Rand
	t ir.Type
}

// inputs returns every combination of special values, then count random calls.
func inputs(f function, t ir.Type, count int) []reference.Args {
	s := source{rand.New(rand.NewPCG(*seed, uint64(t.Bits))), t}
	calls := []reference.Args{{1, 1, 1}}
	for i, kind := range f.args {
		values := s.specials(len(f.args))
		if kind == 'i' {
			values = specialInts
		}
		var combined []reference.Args
		for _, call := range calls {
			for _, call[i] = range values {
				combined = append(combined, call)
			}
		}
		calls = combined
	}
	for range count {
		calls = append(calls, s.call(f))
	}
	return calls
}

var specialInts = []float64{
	0, 1, -1, 2, -2, 3, -3, 127, 128, -126, -127, -149, -150, 277, -278, 1023, 1024, -1022, -1023, -1075, 2097, -2098,
	1<<24 + 1, -(1<<24 + 1), math.MaxInt32, math.MinInt32,
}

// specials returns fewer values for a function with more arguments.
func (s source) specials(arity int) []float64 {
	p, e := float64(precision(s.t)), float64(maxExponent(s.t))
	magnitudes := []float64{0, math.Inf(1), 1, s.step(0, 1), s.step(math.Inf(1), -1)}
	if arity <= 2 {
		magnitudes = append(magnitudes, 0.5, 2, 2.5, 3, s.step(1, 1), s.step(1, -1), math.Exp2(1-e), math.Exp2(p)-1, math.Exp2(p))
	}
	if arity == 1 {
		edges := []float64{0.25, 0.5, 1.5, 2, 12, 20.5, math.Sqrt2, math.Pi / 2, math.Pi, math.Exp2(1 - e), math.Exp2(p - 1), 0x1p12, 0x1p17, 0x1p20, 0x1p40, 0x1p60}
		for _, unit := range []float64{1, math.Ln2, math.Log10(2)} {
			edges = append(edges, (e+1)*unit, (e+2)*unit, (e-1)*unit, (e+p-1)*unit)
		}
		for _, x := range edges {
			magnitudes = append(magnitudes, s.step(x, -1), s.step(x, 0), s.step(x, 1))
		}
		// The float and the double that are nearest to a multiple of pi/2.
		magnitudes = append(magnitudes, 16367173*0x1p72, 6381956970095103*0x1p797)
	}
	values := []float64{math.NaN()}
	for _, x := range magnitudes {
		values = append(values, s.step(x, 0), -s.step(x, 0))
	}
	return values
}

// step rounds x to the type, and moves it n numbers away from zero.
func (s source) step(x float64, n int) float64 {
	return s.t.FloatValue((s.t.FloatBits(x) + uint64(n)) & s.t.Mask())
}

func (s source) signed() float64 { return 2*s.Float64() - 1 }

// anySize returns a number of either sign, about as often of one size as of any
// other, between 2^low and 2^high.
func (s source) anySize(low, high int) float64 {
	return math.Copysign(math.Ldexp(1+s.Float64(), low+s.IntN(high-low)), s.signed())
}

func (s source) number(reach float64) float64 {
	switch s.IntN(10) {
	case 0, 1:
		return s.t.FloatValue(s.Uint64() & s.t.Mask())
	case 2:
		return s.anySize(-precision(s.t), precision(s.t))
	case 3:
		return math.Round(s.signed()*8)/2 + s.anySize(-precision(s.t), -1)
	case 4:
		return s.step(math.Round(s.anySize(0, 42))*math.Pi/2, s.IntN(3)-1)
	case 5:
		return math.Round(s.signed()*reach*2) / 2
	case 6:
		return s.signed() * reach
	case 7:
		return s.signed() * 2
	}
	return reach * s.anySize(-9, 0)
}

func (s source) call(f function) reference.Args {
	call := reference.Args{1, 1, 1}
	for i, kind := range f.args {
		call[i] = s.step(s.number(f.reach), 0)
		if kind == 'i' {
			call[i] = math.Trunc(s.anySize(0, 1+s.IntN(31)))
		}
	}
	if len(f.args) > 1 && s.IntN(2) == 0 {
		s.relate(f, &call)
	}
	return call
}

// relate makes the last argument one that is hard, given the others.
func (s source) relate(f function, call *reference.Args) {
	switch {
	case strings.Contains(f.name, "pow"):
		call[0] = s.step(math.Abs(call[0]), 0)
		y := s.signed() * float64(maxExponent(s.t)+precision(s.t)) / math.Log2(call[0])
		if f.args[1] == 'f' {
			call[1] = s.step(y, 0)
		} else if math.Abs(y) < math.MaxInt32 {
			call[1] = math.Trunc(y)
		}
	case f.args == "fff":
		call[2] = s.step(-call[0]*call[1], s.IntN(3))
	case f.args == "ff":
		call[1] = s.step(call[0]*2/math.Round(s.anySize(0, 1+s.IntN(30))), s.IntN(3)-1)
	}
}
