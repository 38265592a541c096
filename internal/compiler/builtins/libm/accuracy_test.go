package libm_test

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"vitro/internal/compiler/builtins/libm"
	"vitro/internal/compiler/builtins/libm/reference"
	"vitro/internal/compiler/ir"
)

var (
	depth = flag.Int("depth", 1, "multiplies the number of random inputs")
	seed  = flag.Uint64("seed", 1, "chooses the random inputs")
)

// types returns the floating-point types that f takes.
func (f function) types() []ir.Type {
	if f.singleOnly {
		return []ir.Type{ir.F32}
	}
	return []ir.Type{ir.F16, ir.F32, ir.F64}
}

// truths returns the names of the references of f's results.
func (f function) truths() []string {
	names := []string{f.name}
	if f.truth != "" {
		names[0] = f.truth
	}
	if f.second != "" {
		names = append(names, f.second)
	}
	return names
}

func returnsInt(truth string) bool {
	return truth == "ilogb" || truth == "frexp_exponent" || truth == "gamma_sign" || truth == "quotient"
}

// trial is some calls of a function, and their true results.
type trial struct {
	function
	t     ir.Type
	calls []reference.Args
	want  [][]reference.Real // for each result and call
}

func newTrial(t *testing.T, f function, typ ir.Type, count int) trial {
	t.Helper()
	tr := trial{function: f, t: typ, calls: inputs(f, typ, count**depth)}
	for _, name := range f.truths() {
		want, err := reference.Apply(name, tr.calls)
		if err != nil {
			t.Fatal(err)
		}
		tr.want = append(tr.want, want)
	}
	return tr
}

// check compares each result of each call with the truth, and logs the worst error.
func (tr trial) check(t *testing.T, label string, got [][]float64) {
	t.Helper()
	for result, name := range tr.truths() {
		worst, at := 0.0, 0
		for i, y := range got[result] {
			if err := tr.errorOf(result, i, y); !(err <= worst) && !math.IsNaN(worst) {
				worst, at = err, i
			}
		}
		bound := tr.boundOf(result)
		t.Logf("%s: %s is within %.2f ulp", label, name, worst)
		if !(worst <= bound) {
			args := tr.calls[at][:len(tr.args)]
			t.Errorf("%s: %s%v (%x) is %v, want %v: %.2f ulp, over %v",
				label, name, args, args, got[result][at], tr.want[result][at].Float(), worst, bound)
		}
	}
}

func (tr trial) boundOf(result int) float64 {
	switch {
	case result == 1 && tr.name != "sincos":
		return exact
	case tr.t == ir.F16:
		return tr.halfBound
	}
	return tr.bound
}

func (tr trial) errorOf(result, call int, got float64) float64 {
	want := tr.want[result][call]
	if returnsInt(tr.truths()[result]) {
		return math.Abs(got - want.Float())
	}
	ulps := want.ULPs(got, precision(tr.t), maxExponent(tr.t))
	if result == 0 && tr.allowance != nil {
		return tr.allowance(ulps, got, want, tr.calls[call], tr.t)
	}
	return ulps
}

// encode returns the type and the bits of argument i of a call.
func (tr trial) encode(call reference.Args, i int) (ir.Type, uint64) {
	if tr.args[i] == 'i' {
		return ir.I32, uint64(uint32(int32(call[i])))
	}
	return tr.t, tr.t.FloatBits(call[i])
}

func decode(t ir.Type, bits uint64) float64 {
	if t.IsInt() {
		return float64(t.Signed(bits))
	}
	return t.FloatValue(bits)
}

// interpret returns each result of each call.
func (tr trial) interpret(t *testing.T, target libm.Target) [][]float64 {
	t.Helper()
	types, args := make([]ir.Type, len(tr.args)), make([]uint64, len(tr.args))
	for i := range types {
		types[i], _ = tr.encode(reference.Args{}, i)
	}
	got := make([][]float64, len(tr.want))
	for result := range got {
		f := emit(t, tr.name, target, result, types...)
		run := interpreter(t, f)
		for _, call := range tr.calls {
			for i := range args {
				_, args[i] = tr.encode(call, i)
			}
			got[result] = append(got[result], decode(f.Result, run(args...)))
		}
	}
	return got
}

func eachTrial(t *testing.T, list []function, count int, test func(*testing.T, trial)) {
	t.Helper()
	for _, f := range list {
		for _, typ := range f.types() {
			t.Run(fmt.Sprint(f.name, "/", typ), func(t *testing.T) { test(t, newTrial(t, f, typ, count)) })
		}
	}
}

func TestBounds(t *testing.T) {
	eachTrial(t, functions, 1000, func(t *testing.T, tr trial) {
		tr.check(t, "fused", tr.interpret(t, libm.Target{FMA: true}))
		tr.check(t, "unfused", tr.interpret(t, libm.Target{}))
	})
}

func TestRelaxedBounds(t *testing.T) {
	eachTrial(t, relaxedFunctions, 1000, func(t *testing.T, tr trial) {
		tr.check(t, "fused", tr.interpret(t, libm.Target{FMA: true, Fast: true}))
		tr.check(t, "unfused", tr.interpret(t, libm.Target{Fast: true}))
	})
}
