package llvmtext

import (
	"errors"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/ir/irtest"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/must"
)

// eachClang runs a test with every supported version that is installed.
func eachClang(t *testing.T, test func(t *testing.T, c *toolchain.Clang)) {
	must.Get(toolchain.Find(""))
	for _, c := range toolchain.Installed() {
		t.Run(c.Version(), func(t *testing.T) { test(t, c) })
	}
}

func translate(c *toolchain.Clang, standard int, source string, flags ...string) string {
	return must.Get(c.Frontend(toolchain.Source{
		Name: "test.cl", Text: source, Standard: standard, Flags: flags,
		Extensions: []string{"cl_khr_fp16", "cl_khr_fp64", "__opencl_c_fp64"},
	})).LLVM
}

func testdata(name string) string { return string(must.Get(os.ReadFile("testdata/" + name))) }

// language gives the program of testdata/language.cl, ready to run.
func language(t *testing.T, c *toolchain.Clang) *ir.Module {
	m := must.Get(Read(translate(c, 200, testdata("language.cl"))))
	irtest.Verify(t, m)
	for _, f := range m.Funcs {
		if err := builtins.Expand(f, builtins.Target{}); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func checkLanguage(t *testing.T, memory []byte) {
	t.Helper()
	out := interp.Values[int32](memory)
	if ran, failed := out[0], out[2:2+out[1]]; ran < 40 || len(failed) > 0 {
		t.Errorf("%d checks ran; those on lines %v failed", ran, failed)
	}
}

func TestReadLanguage(t *testing.T) {
	eachClang(t, func(t *testing.T, c *toolchain.Clang) {
		memory := make([]byte, 1024)
		if err := interp.New().Run(language(t, c).Func("run"), interp.Range{Dims: 1}, interp.Arg{Data: memory}); err != nil {
			t.Fatal(err)
		}
		checkLanguage(t, memory)
	})
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func valuesOf(f *ir.Func, op ir.Op) []*ir.Value {
	return slices.DeleteFunc(slices.Collect(f.Values()), func(v *ir.Value) bool { return v.Op != op })
}

func TestReadDescriptions(t *testing.T) {
	eachClang(t, func(t *testing.T, c *toolchain.Clang) {
		m := must.Get(Read(translate(c, 120, testdata("described.cl"))))
		f := m.Func("described")
		equal(t, "kernel", *f.Kernel, ir.Kernel{
			Args: []ir.KernelArg{
				{Name: "in", TypeName: "float4*", Qualifiers: "restrict const", Access: "none"},
				{Name: "tmp", TypeName: "int*", Qualifiers: "volatile", Access: "none"},
				{Name: "count", TypeName: "uint", Access: "none"},
				{Name: "image", TypeName: "image2d_t", Access: "read_only", Opaque: "image2d_t"},
				{Name: "sampler", TypeName: "sampler_t", Access: "none", Opaque: "sampler_t"},
			},
			GroupSize: [3]int{4, 2, 1}, GroupSizeHint: [3]int{8, 1, 1}, VectorHint: "uint4",
		})
		equal(t, "restrict", f.Params[0].Flags, ir.FlagRestrict)
		equal(t, "handles", []ir.Space{f.Params[3].Type.Space, f.Params[4].Type.Space}, []ir.Space{ir.SpaceGlobal, ir.SpaceConstant})
		equal(t, "functions", len(m.Funcs), 3)
		equal(t, "static", m.Func("scale").Internal, true)
		equal(t, "parameter", m.Func("scale").Params[0].Name, "x")
		equal(t, "fused", len(valuesOf(m.Func("scale"), ir.OpMulAdd)), 1)
		equal(t, "printf", valuesOf(f, ir.OpBuiltin)[0].Sym, "printf")
		equal(t, "i++", valuesOf(f, ir.OpAdd)[0].Flags, ir.FlagNoSignedWrap)

		var requests []ir.Unroll
		for _, b := range f.Blocks {
			if b.Unroll != ir.UnrollDefault {
				requests = append(requests, b.Unroll)
			}
		}
		equal(t, "unrolling", requests, []ir.Unroll{4, ir.UnrollNever})
		checkDebugInfo(t, m, f)
	})
}

func checkDebugInfo(t *testing.T, m *ir.Module, f *ir.Func) {
	equal(t, "scope", *f.Scope, ir.Scope{Name: "described", File: "test.cl", Line: 8})
	call := valuesOf(f, ir.OpCall)[0].Pos
	equal(t, "position", [2]int32{call.Line, call.Column}, [2]int32{14, 15})
	tile := m.Global("described.tile")
	if tile.Space != ir.SpaceLocal || tile.Size != 16 || tile.Var.Name != "tile" || tile.Var.Scope != f.Scope {
		t.Errorf("tile = %+v, %+v", tile, tile.Var)
	}
	vars := map[string]*ir.Variable{}
	for _, v := range valuesOf(f, ir.OpDeclare) {
		vars[v.Var.Name] = v.Var
	}
	equal(t, "place of count", vars["count"].Arg, 3)
	equal(t, "scope around i", vars["i"].Scope.Parent, f.Scope)
	equal(t, "enumerators", vars["sign"].Type.Fields, []ir.Field{{Name: "MINUS", Offset: -1}, {Name: "PLUS", Offset: 1}})
	link := vars["link"].Type.Elem
	next, v, grid := link.Fields[0], link.Fields[1], link.Fields[2]
	equal(t, "a cycle", next.Type.Elem == link, true)
	equal(t, "layout", []int64{vars["link"].Type.Size, v.Offset, v.Type.Elem.Count, grid.Offset}, []int64{48, 16, 3, 32})
	equal(t, "grid", []int64{grid.Type.Count, grid.Type.Elem.Count, grid.Type.Elem.Size}, []int64{3, 2, 4})
}

func TestReadKernelsSkipsWhatNoneReaches(t *testing.T) {
	const source = `void unused(void) { __asm__("nop"); } void deep(void) {} void used(void) { deep(); } kernel void k(void) { used(); }`
	eachClang(t, func(t *testing.T, c *toolchain.Clang) {
		var names []string
		for _, f := range must.Get(ReadKernels(translate(c, 120, source))).Funcs {
			names = append(names, f.Name)
		}
		equal(t, "functions", names, []string{"deep", "used", "k"})
	})
}

func TestReadOptions(t *testing.T) {
	const source = "kernel void k(global float *p) { p[0] = p[1] / p[2]; }"
	eachClang(t, func(t *testing.T, c *toolchain.Clang) {
		plain := must.Get(Read(translate(c, 300, source))).Func("k")
		tuned := must.Get(Read(translate(c, 300, source, "-cl-fast-relaxed-math", "-cl-uniform-work-group-size"))).Func("k")
		equal(t, "uneven", []bool{plain.Kernel.UnevenGroups, tuned.Kernel.UnevenGroups}, []bool{true, false})
		equal(t, "flags", []ir.Flags{valuesOf(plain, ir.OpFDiv)[0].Flags, valuesOf(tuned, ir.OpFDiv)[0].Flags}, []ir.Flags{0, ir.FlagFast})
	})
}

func TestReadUnsupported(t *testing.T) {
	cases := []struct{ statement, what string }{
		{`__asm__ volatile("nop");`, "inline assembly"},
		{`int (^b)(void) = ^{ return 1; }; *p = b();`, "blocks"},
		{`_BitInt(37) x = *p; *p = x * x;`, "the type i37"},
		{`*p = (long)&&here; here:;`, "the address of a label"},
	}
	eachClang(t, func(t *testing.T, c *toolchain.Clang) {
		for _, test := range cases {
			_, err := Read(translate(c, 200, "kernel void k(global int *p) {\n"+test.statement+"\n}"))
			fault, ok := errors.AsType[*ir.SourceError](err)
			if !ok || fault.Pos == nil || fault.Pos.Line > 2 || !strings.Contains(fault.Message, test.what) {
				t.Errorf("%s: got %v, want %s with its line", test.statement, err, test.what)
			}
		}
	})
}

func TestReadAggregatesAndForwardUses(t *testing.T) {
	m := must.Get(Read(`%pair = type { i8, [2 x i32] }
define i32 @f(i32 %x) {
entry:
  %p = alloca %pair, align 4
  br label %"de f"
use:
  %v = load %pair, ptr %p, align 4
  %inner = extractvalue %pair %v, 1
  %a = extractvalue [2 x i32] %inner, 0
  %b = extractvalue %pair %v, 1, 1
  %sum = add i32 %a, %b
  %r = add i32 %sum, %later
  ret i32 %r
"de f":
  %later = mul i32 %x, 100
  %s = insertvalue %pair { i8 1, [2 x i32] [i32 20, i32 0] }, i32 %x, 1, 1
  store %pair %s, ptr %p, align 4
  br label %use
}
`))
	equal(t, "f(3)", must.Get(interp.New().Call(m.Func("f"), 3))[0], 323)
}

// Read verifies what it returns, so any outcome but a panic is right.
func TestReadSurvivesDamage(t *testing.T) {
	c, random := must.Get(toolchain.Find("")), rand.New(rand.NewPCG(1, 2))
	var refused int
	for _, text := range []string{translate(c, 120, testdata("described.cl")), translate(c, 200, testdata("language.cl"), "-debug-info-kind=line-tables-only")} {
		words := strings.Split(text, " ")
		for range 10_000_000 / len(text) {
			damaged := slices.Clone(words)
			for range 1 + random.IntN(3) {
				i, other := random.IntN(len(words)), words[random.IntN(len(words))]
				damaged[i] = []string{"", other, words[i][:random.IntN(len(words[i])+1)], "0", "-1,", "void"}[random.IntN(6)]
			}
			if _, err := Read(strings.Join(damaged, " ")); err != nil {
				refused++
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func BenchmarkRead(b *testing.B) {
	text := translate(must.Get(toolchain.Find("")), 200, testdata("language.cl"))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		must.Get(Read(text))
	}
}
