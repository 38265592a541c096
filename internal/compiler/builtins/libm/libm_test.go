package libm_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"vitro/internal/compiler/builtins/libm"
	"vitro/internal/compiler/builtins/libm/reference"
	"vitro/internal/compiler/ir"
)

var floatTypes = []ir.Type{ir.F16, ir.F32, ir.F64}

func find(name string) function {
	return functions[slices.IndexFunc(functions, func(f function) bool { return f.name == name })]
}

func call(t *testing.T, name string, target libm.Target, typ ir.Type, args ...float64) float64 {
	t.Helper()
	bits := make([]uint64, len(args))
	for i, x := range args {
		bits[i] = typ.FloatBits(x)
	}
	f := emit(t, name, target, 0, slices.Repeat([]ir.Type{typ}, len(args))...)
	return typ.FloatValue(interpreter(t, f)(bits...))
}

func TestLookupRejectsOtherNames(t *testing.T) {
	for _, name := range []string{"", "expf", "native_erf", "clamp"} {
		if _, ok := libm.Lookup(name); ok {
			t.Errorf("found %q", name)
		}
	}
}

// Programs truncate or compare these results, so being within the bound is not enough.
func TestWholeResultsAreExact(t *testing.T) {
	type example struct {
		name string
		args []float64
		want float64
	}
	var examples []example
	add := func(name string, want float64, args ...float64) {
		examples = append(examples, example{name, args, want})
	}
	for _, name := range []string{"cos", "cosh", "cospi", "erfc", "exp", "exp10", "exp2"} {
		add(name, 1, 0)
	}
	for n, factorial := 1.0, 1.0; n <= 10; n, factorial = n+1, factorial*n {
		add("tgamma", factorial, n)
		add("log10", n, math.Pow(10, n))
		add("log2", -n, math.Exp2(-n))
		add("exp2", math.Exp2(n), n)
		add("pow", math.Exp2(n), 2, n)
		add("cbrt", -n, -n*n*n)
		add("hypot", 5*n, 3*n, 4*n)
	}
	for _, name := range []string{"erf", "tanh"} {
		add(name, 1, math.Inf(1))
	}
	add("asinpi", 0.5, 1)
	add("acospi", 1, -1)
	add("atanpi", -0.5, math.Inf(-1))
	add("atan2pi", 0.75, math.Inf(1), math.Inf(-1))
	add("mad", 7, 2, 3, 1)
	for _, e := range examples {
		for _, typ := range floatTypes[1:] {
			for _, target := range []libm.Target{{}, {FMA: true}} {
				if got := call(t, e.name, target, typ, e.args...); got != e.want {
					t.Errorf("%v %s%v with FMA %v is %v, want %v", typ, e.name, e.args, target.FMA, got, e.want)
				}
			}
		}
	}
}

func TestNextAfter(t *testing.T) {
	for _, typ := range floatTypes {
		run := interpreter(t, emit(t, "nextafter", libm.Target{}, 0, typ, typ))
		for _, args := range inputs(function{args: "ff", reach: 8}, typ, 500) {
			x, y := args[0], args[1]
			got, want := typ.FloatValue(run(typ.FloatBits(x), typ.FloatBits(y))), neighbour(typ, x, y)
			if typ.FloatBits(got) != typ.FloatBits(want) && !(math.IsNaN(got) && math.IsNaN(want)) {
				t.Fatalf("%v nextafter(%v, %v) is %v, want %v", typ, x, y, got, want)
			}
		}
	}
}

func neighbour(typ ir.Type, x, y float64) float64 {
	s := source{t: typ}
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return math.NaN()
	case x == y:
		return y
	case x == 0:
		return math.Copysign(s.step(0, 1), y)
	case (y > x) == (x > 0):
		return s.step(x, 1)
	}
	return s.step(x, -1)
}

func TestNaNIsQuietAndKeepsItsCode(t *testing.T) {
	for typ, quiet := range map[ir.Type]uint64{ir.F16: 0x7e00, ir.F32: 0x7fc00000, ir.F64: 0x7ff8 << 48} {
		run := interpreter(t, emit(t, "nan", libm.Target{}, 0, ir.Int(int(typ.Bits))))
		for code, want := range map[uint64]uint64{0: quiet, 0x123: quiet | 0x123, typ.Mask(): typ.Mask() >> 1} {
			if got := run(code); got != want {
				t.Errorf("%v nan(%#x) is %#x, want %#x", typ, code, got, want)
			}
		}
	}
}

func TestConstantExponents(t *testing.T) {
	for _, y := range []float64{-5, -4, -3, -2, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9} {
		for _, typ := range floatTypes[1:] {
			checkConstantExponent(t, "pow", typ, y, func(f *ir.Func) *ir.Value { return f.Const(typ, typ.FloatBits(y)) })
			if y == math.Trunc(y) {
				checkConstantExponent(t, "pown", typ, y, func(f *ir.Func) *ir.Value { return f.Const(ir.I32, uint64(int64(y))) })
			}
		}
	}
}

func checkConstantExponent(t *testing.T, name string, typ ir.Type, y float64, constant func(*ir.Func) *ir.Value) {
	t.Helper()
	f := &ir.Func{Name: name}
	finish(t, f, libm.Target{FMA: true}, 0, f.NewParam("x", typ), constant(f))
	run := interpreter(t, f)

	tr := trial{function: find(name), t: typ, calls: inputs(function{args: "f", reach: 8}, typ, 200)}
	got := make([]float64, len(tr.calls))
	for i := range tr.calls {
		tr.calls[i][1] = y
		got[i] = typ.FloatValue(run(typ.FloatBits(tr.calls[i][0])))
	}
	want, err := reference.Apply("pow", tr.calls)
	if err != nil {
		t.Fatal(err)
	}
	tr.want = append(tr.want, want)
	tr.check(t, fmt.Sprint(typ, " ", name, " by ", y), [][]float64{got})
}

// The estimates here are as bad as Target allows.
func TestRsqrtFromEstimate(t *testing.T) {
	tr := newTrial(t, find("rsqrt"), ir.F32, 5000)
	for _, off := range []float64{-1.5 * 0x1p-12, 0x1p-15, 1.5 * 0x1p-12} {
		estimate := func(b *ir.Builder, x *ir.Value) *ir.Value {
			zero := b.Op(ir.OpCopySign, b.Float(ir.F32, 0), x)
			x = b.Select(b.Cmp(ir.FOLT, b.Op(ir.OpFAbs, x), b.Float(ir.F32, 0x1p-126)), zero, x)
			return b.Op(ir.OpFDiv, b.Float(ir.F32, 1+off), b.Op(ir.OpSqrt, x))
		}
		tr.check(t, fmt.Sprint("off by ", off), tr.interpret(t, libm.Target{FMA: true, RsqrtEstimate: estimate}))
	}
}

// TestCommonPaths keeps the hot functions short and fit for AVX2.
func TestCommonPaths(t *testing.T) {
	budgets := []struct {
		name           string
		single, double int
	}{
		{"atan2", 28, 41}, {"cbrt", 29, 37}, {"cos", 24, 31}, {"erf", 25, 45}, {"erfc", 38, 59}, {"exp", 19, 26}, {"exp2", 18, 25},
		{"hypot", 6, 6}, {"log", 19, 24}, {"log2", 19, 24}, {"pow", 63, 91}, {"sin", 23, 30}, {"tan", 23, 30}, {"tanh", 20, 26},
	}
	for _, budget := range budgets {
		for typ, most := range map[ir.Type]int{ir.F32: budget.single, ir.F64: budget.double} {
			params := slices.Repeat([]ir.Type{typ}, len(find(budget.name).args))
			path := commonPath(emit(t, budget.name, libm.Target{FMA: true}, 0, params...))
			if len(path) > most {
				t.Errorf("%v %s takes %d instructions, over %d", typ, budget.name, len(path), most)
			}
			if i := slices.IndexFunc(path, isSlowInAVX2); i >= 0 {
				t.Errorf("%v %s has a %v", typ, budget.name, path[i].Op)
			}
		}
	}
}

// commonPath returns the instructions that cost time when no unlikely branch is taken.
func commonPath(f *ir.Func) (path []*ir.Value) {
	for b := f.Entry(); ; b = b.Succs[len(b.Succs)-1] {
		for v := range b.Values() {
			if !slices.Contains([]ir.Op{ir.OpBitcast, ir.OpPhi, ir.OpJump, ir.OpReturn}, v.Op) {
				path = append(path, v)
			}
		}
		if len(b.Succs) == 0 {
			return path
		}
	}
}

func isSlowInAVX2(v *ir.Value) bool {
	switch v.Op {
	case ir.OpBranch:
		return !v.Flags.Has(ir.FlagUnlikely)
	case ir.OpSIToFP, ir.OpAShr:
		return v.Arg(0).Type == ir.I64
	default:
		return v.ReadsMemory() || v.Op.IsIntDivide()
	}
}
