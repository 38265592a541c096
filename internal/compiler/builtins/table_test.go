package builtins

import (
	"os"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler/ir"
)

func TestDemangle(t *testing.T) {
	i32, none := param{Signed, ir.I32}, param{}
	float4 := param{Float, ir.F32.Vector(4)}
	for symbol, want := range map[string][]param{
		"_Z12get_work_dimv":                                   {none},
		"_Z3fmaDv4_DhS_S_":                                    slices.Repeat([]param{{Float, ir.F16.Vector(4)}}, 3),
		"_Z6remquoDv4_fS_PU3AS4Dv4_i":                         {float4, float4, {Signed, ir.I32.Vector(4)}},
		"_Z6selectDv2_cDv2_hS0_":                              {{Signed, ir.I8.Vector(2)}, {Unsigned, ir.I8.Vector(2)}, {Unsigned, ir.I8.Vector(2)}},
		"_Z4copyPU3AS3Dv4_fPU3AS1KS_9ocl_event":               {float4, float4, none},
		"_Z3casPU3AS4VU7_AtomiciPU3AS4ii12memory_orderS4_S3_": {i32, i32, i32, none, none, i32},
	} {
		if _, got, ok := demangle(symbol); !ok || !slices.Equal(got, want) {
			t.Errorf("demangle(%q) = %v, %t, want %v", symbol, got, ok, want)
		}
	}
}

func TestOtherSymbolsAreLeftAlone(t *testing.T) {
	for _, symbol := range []string{
		"", "max", "_Z", "_Z3max", "_Z9maxi", "_Z3maxS_", "_Z3maxDv0_i", "_Z3maxDv4_", "_Z3maxP", "_Z3maxiSZZZZZZZZZZZZZZ_",
		"_Z99999999999999999999a", "_Z3max" + strings.Repeat("P", 1<<20) + "i",
		"_Z5s_maxii", "_Z6fclampfff", "_Z6vloadnmPf", "_Z12convert_voidi", "_Z9intel_sinf", "_Z4minei",
	} {
		if o, ok := overloadOf(symbol); ok {
			t.Errorf("%.40q resolves to %q", symbol, o.name)
		}
	}
}

// Program binaries hold the names of OpBuiltins, so none may go away or change its shape.
func TestStoredNamesStillExpand(t *testing.T) {
	sample, err := os.ReadFile("testdata/names1.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(sample)) {
		name, shapes, _ := strings.Cut(strings.TrimSpace(line), " ")
		if fn, ok := library()[name]; !ok || fn.stage == stageNative || !strings.HasPrefix(fn.shapes, shapes) {
			t.Errorf("%s with the shapes %q no longer expands", name, shapes)
		}
	}
}

// A damaged binary can hold any call. Each must fail with an error, or expand to valid code.
func TestCallsWithAnyTypes(t *testing.T) {
	types := []ir.Type{
		ir.Void, ir.Bool, ir.I8, ir.I32, ir.I64, ir.F16, ir.F32, ir.F64.Vector(2), ir.I64.Vector(2), ir.I32.Vector(4), ir.Ptr(ir.SpaceLocal),
	}
	accepted := 0
	for name := range library() {
		for _, result := range types {
			for _, first := range types[1:] {
				for n := range 4 {
					if tryCall(t, name, result, []ir.Type{first, first, first}[:n]) {
						accepted++
					}
				}
			}
		}
	}
	if accepted < len(library()) {
		t.Errorf("only %d calls were accepted", accepted)
	}
}

func tryCall(t *testing.T, name string, result ir.Type, params []ir.Type) (accepted bool) {
	t.Helper()
	f := &ir.Func{Name: "f"}
	m, b := &ir.Module{Funcs: []*ir.Func{f}}, ir.AtEnd(f.NewBlock())
	for _, p := range params {
		f.NewParam("", p)
	}
	v, err := Call(m, b, name, result, f.Params...)
	if err != nil {
		if f.Entry().First() != nil {
			t.Fatalf("%v, but code was emitted", err)
		}
		return false
	}
	if f.Result = result; result == ir.Void {
		b.Return()
	} else {
		b.Return(v)
	}
	if !slices.ContainsFunc(slices.Collect(f.Values()), IsImageCall) { // which package images expands
		err = Expand(f, Target{})
	}
	if err == nil {
		err = ir.Verify(m)
	}
	if err != nil {
		t.Errorf("%s from %v to %v: %v", name, params, result, err)
	}
	return true
}

func TestExpandRejects(t *testing.T) {
	for _, c := range []struct{ name, want string }{
		{"printf", `no built-in function "printf"`}, {"barrier", "no built-in"},
		{"sin", "no overload from [i32] to i32"}, {"work_group_reduce_add", "lacks its local memory"},
	} {
		f := &ir.Func{Name: "f", Result: ir.I32}
		b := ir.AtEnd(f.NewBlock())
		b.Return(b.Emit(ir.OpBuiltin, ir.I32, ir.Attrs{Sym: c.name}, f.NewParam("x", ir.I32)))
		if err := Expand(f, Target{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got the error %v, want one with %q", c.name, err, c.want)
		}
	}
}

func TestTwoResultsShareTheirCode(t *testing.T) {
	size := func(names ...string) (n int) {
		f := &ir.Func{Name: "f"}
		b, x := ir.AtEnd(f.NewBlock()), f.NewParam("x", ir.F32)
		for _, name := range names {
			b.Emit(ir.OpBuiltin, ir.F32, ir.Attrs{Sym: name, Flags: ir.FlagPure}, x)
		}
		b.Return()
		if err := Expand(f, Target{}); err != nil {
			t.Fatal(err)
		}
		return f.NumValues() - len(names)
	}
	if one, both := size("sincos.returned"), size("sincos.returned", "sincos.stored"); both != one {
		t.Errorf("sincos takes %d values for one result, and %d for both", one, both)
	}
}
