package spirv_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/opt"
	"vitro/internal/compiler/spirv/spirvtest"
	"vitro/internal/must"
)

func translate(t *testing.T, source string, options ...string) []byte {
	t.Helper()
	spirvtest.Require(t)
	code, err := spirvtest.Compile(source, append(options, "-cl-std=CL2.0")...)
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func TestAgreesWithOpenCLC(t *testing.T) {
	r := interp.Range{Global: [3]uint64{16}, Local: [3]uint64{8}, SubgroupSize: 4}
	for _, path := range must.Get(filepath.Glob("testdata/*.cl")) {
		source := string(must.Get(os.ReadFile(path)))
		want := must.Get(newCompiler().Build(compiler.Source{Text: source}, "-cl-std=CL2.0"))
		for _, level := range []string{"-O0", "-O2"} {
			t.Run(filepath.Base(path)+level, func(t *testing.T) {
				got := build(t, translate(t, source, level, "-cl-no-stdinc", "-Xclang", "-finclude-default-header"), nil)
				for i, kernel := range want.Kernels() {
					a, b := interp.Values[int32](run(t, got.Kernels()[i], r)), interp.Values[int32](run(t, kernel, r))
					for at := range a {
						if a[at] != b[at] {
							t.Fatalf("%s: word %d is %#x, and %#x from OpenCL C", kernel.Name, at, a[at], b[at])
						}
					}
				}
			})
		}
	}
}

func TestKernelDescription(t *testing.T) {
	const source = `typedef struct { int a; double b; } S;
		__attribute__((reqd_work_group_size(4, 2, 1), work_group_size_hint(8, 1, 1), vec_type_hint(float4), intel_reqd_sub_group_size(8)))
		kernel void k(global const uint *restrict a, local float4 *b, S s, char c) { b[0] = a[0] + s.b + c; }`
	f := build(t, translate(t, source, "-O2", "-fno-discard-value-names"), nil).Module.Func("k")
	want := &ir.Kernel{
		Args: []ir.KernelArg{
			{Name: "a", TypeName: "int*", Qualifiers: "const restrict", Access: "none"}, {Name: "b", TypeName: "float4*", Access: "none"},
			{Name: "s", TypeName: "struct S", Access: "none"}, {Name: "c", TypeName: "char", Access: "none"},
		},
		GroupSize: [3]int{4, 2, 1}, GroupSizeHint: [3]int{8, 1, 1}, SubgroupSize: 8, VectorHint: "float4", UnevenGroups: true,
	}
	if !reflect.DeepEqual(f.Kernel, want) || f.Params[2].Imm != 16 || !f.Params[0].Flags.Has(ir.FlagRestrict) {
		t.Errorf("got %v", f)
	}
}

// inlined returns the kernel "k" of a source, with no call left.
func inlined(t *testing.T, source string, options ...string) *ir.Func {
	t.Helper()
	f := ir.Slice(build(t, translate(t, source, options...), nil).Module.Func("k")).Funcs[0]
	if err := opt.Inline(f); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestPromisesAreKept(t *testing.T) {
	text := inlined(t, `kernel void k(global int *p, volatile global int *q) {
			#pragma unroll 4
			for (int i = 0; i < p[0]; i++) *q = p[1] * i;
			atomic_inc(p);
			atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_all_svm_devices);
			work_group_barrier(CLK_IMAGE_MEM_FENCE);
			printf("%d", p[2]);
		}`, "-O2", "-Xclang", "-disable-llvm-passes").String()
	for _, want := range []string{"nsw", "volatile", "unroll=4", "scope=device", "seq_cst", "scope=system", "barrier fence=2", "builtin printf"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
}

func TestDebugInformation(t *testing.T) {
	f := inlined(t, `typedef struct { enum { A, B = 5 } n; float v[2][3]; } S;
		void put(global float *p, float x) {
			{ *p = x; }
		}
		kernel void k(global float *p) {
			S s = {1};
			put(p, s.v[1][2]);
		}`, "-O0", "-g")
	values := slices.Collect(f.Values())
	store := values[slices.IndexFunc(values, func(v *ir.Value) bool { return v.Op == ir.OpStore && v.Arg(0).Type.Space == ir.SpaceGlobal })]
	if p := store.Pos; p.Line != 3 || p.Scope.Parent.Name != "put" || p.InlinedAt.Line != 7 || p.InlinedAt.Scope.Name != "k" {
		t.Errorf("the store is at %+v", p)
	}
	s := values[slices.IndexFunc(values, func(v *ir.Value) bool { return v.Op == ir.OpDeclare && v.Var.Name == "s" })].Var
	if n := s.Type.Elem.Fields[0].Type; n.Kind != ir.SourceEnum || n.Fields[1] != (ir.Field{Name: "B", Offset: 5}) {
		t.Errorf("s.n has the type %+v", n)
	}
	v := s.Type.Elem.Fields[1]
	if s.Line != 6 || s.Type.Size != 28 || v.Name != "v" || v.Offset != 4 || v.Type.Count != 2 || v.Type.Elem.Count != 3 || v.Type.Elem.Elem.Kind != ir.SourceFloat {
		t.Errorf("s is %+v, with %+v", s, v.Type)
	}
}

func TestLinking(t *testing.T) {
	c := newCompiler()
	object := func(source string) *compiler.Program {
		return must.Get(c.CompileIL(compiler.IL{Code: translate(t, source, "-O0")}, ""))
	}
	user := object(`extern global int v; int f(int), g(void); kernel void k(global long *p) { *p = f(v) + g(); }`)
	provider := object(`global int v = 20; static int twice(int x) { return 2 * x; } int f(int x) { return twice(x); }`)
	if got, want := user.Imports(), []string{"f", "g", "v"}; !slices.Equal(got, want) {
		t.Errorf("the imports are %v, want %v", got, want)
	}
	if got, want := provider.Exports(), []string{"f", "v"}; !slices.Equal(got, want) {
		t.Errorf("the exports are %v, want %v", got, want)
	}
	if _, err := compiler.Link([]*compiler.Program{user, provider}, ""); err == nil || !strings.Contains(err.Error(), "'g' is not defined") {
		t.Errorf("got %v", err)
	}
	source := must.Get(c.Compile(compiler.Source{Text: "int g(void) { return 2; }"}, ""))
	if got := answer(t, must.Get(compiler.Link([]*compiler.Program{user, provider, source}, ""))); got != 42 {
		t.Errorf("got %d", got)
	}
}
