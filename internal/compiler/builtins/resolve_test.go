package builtins_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/toolchain"
)

// declaredCalls returns a call of every overload that clang's header declares for our extensions.
func declaredCalls(t *testing.T, clang *toolchain.Clang, standard string, extensions []string) (calls []string) {
	t.Helper()
	args := []string{
		"-E", "-P", "-x", "cl", "--target=spir64", "-cl-no-stdinc", "-cl-std=" + standard, "-U__SPIR__", "-include", "opencl-c.h",
		"-Xclang", "-cl-ext=-all,+" + strings.Join(extensions, ",+"), "-",
	}
	for _, name := range extensions {
		args = append(args, "-D"+name+"=1")
	}
	header, err := exec.CommandContext(t.Context(), clang.Path, args...).Output()
	if err != nil {
		t.Fatalf("preprocessing opencl-c.h: %v", err)
	}
	declaration := regexp.MustCompile(`(\w+)\s*\(([^()]*)\)$`)
	for text := range strings.SplitSeq(string(header), ";") {
		if !strings.Contains(text, "overloadable") || strings.Contains(text, "image") {
			continue
		}
		if m := declaration.FindStringSubmatch(text[strings.LastIndex(text, "))")+1:]); m != nil {
			calls = append(calls, m[1]+"("+zeros(m[2])+");\n")
		}
	}
	return calls
}

// zeros returns arguments for a list of parameters, which may have names.
func zeros(params string) string {
	var args []string
	for param := range strings.SplitSeq(params, ",") {
		words := slices.DeleteFunc(strings.Fields(param), func(w string) bool { return w == "const" && !strings.Contains(param, "*") })
		if star := strings.LastIndex(param, "*"); star >= 0 {
			args = append(args, "("+param[:star+1]+")0")
		} else if len(words) > 0 && words[0] != "void" {
			args = append(args, "("+strings.Join(words[:1+bit(words[0] == "unsigned")], " ")+")0")
		}
	}
	return strings.Join(args, ", ")
}

// The oldest clang gets OpenCL C 1.2, with its named address spaces, and the newest 3.0.
func TestEveryDeclaredOverloadExpands(t *testing.T) {
	installed := toolchain.Installed()
	if len(installed) == 0 {
		t.Fatal(toolchain.ErrMissing)
	}
	slices.SortFunc(installed, func(a, b *toolchain.Clang) int { return a.Major - b.Major })
	khronos := slices.DeleteFunc(builtins.Extensions(), func(name string) bool { return !strings.Contains(name, "cl_khr_") })
	t.Run("CL1.2", func(t *testing.T) { expandAll(t, installed[0], "CL1.2", khronos) })
	t.Run("CL3.0", func(t *testing.T) { expandAll(t, installed[len(installed)-1], "CL3.0", builtins.Extensions()) })
}

func expandAll(t *testing.T, clang *toolchain.Clang, standard string, extensions []string) {
	t.Helper()
	calls := declaredCalls(t, clang, standard, extensions)
	if len(calls) < 8000 {
		t.Fatalf("found only %d declarations", len(calls))
	}
	text := "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
	for i, some := range slices.Collect(slices.Chunk(calls, 100)) {
		text += fmt.Sprintf("void f%d(void) {\n%s}\n", i, strings.Join(some, ""))
	}
	p, err := newCompiler(clang).Compile(compiler.Source{Text: text}, "-w -cl-std="+standard)
	if err != nil {
		t.Fatal(compiler.Log(p, err))
	}
	for _, f := range p.Module.Funcs {
		if f.IsDeclaration() {
			t.Errorf("%s is not resolved", f.Name)
		} else if !t.Failed() {
			expanded(t, f)
		}
	}
	t.Logf("%s declares %d overloads", clang.Version(), len(calls))
}

func TestAProgramsOwnOverloadsStay(t *testing.T) {
	p, err := newCompiler(toolchain.Open("")).Compile(compiler.Source{Text: `
		float __attribute__((overloadable)) dot(float a, float b, float c);
		int __attribute__((overloadable)) min(int a, int b) { return 7; }
		float f(float x) { return dot(x, x, x) + min(1, 2) + sqrt(x); }`}, "")
	if err != nil {
		t.Fatal(compiler.Log(p, err))
	}
	var names []string
	for _, f := range p.Module.Funcs {
		names = append(names, f.Name)
	}
	if slices.Sort(names); !slices.Equal(names, []string{"_Z3dotfff", "_Z3minii", "f"}) {
		t.Errorf("the functions left are %q", names)
	}
}

func TestOrdersAndScopes(t *testing.T) {
	type sync struct {
		op     ir.Op
		order  ir.Order
		scope  ir.MemScope
		fences int64
	}
	const both = ir.FenceLocal | ir.FenceGlobal
	cases := []struct {
		code string
		want sync
	}{
		{"barrier(CLK_LOCAL_MEM_FENCE)", sync{ir.OpBarrier, 0, ir.ScopeGroup, ir.FenceLocal}},
		{"work_group_barrier(n, memory_scope_work_group)", sync{ir.OpBarrier, 0, ir.ScopeGroup, both}},
		{"work_group_barrier(CLK_IMAGE_MEM_FENCE)", sync{ir.OpBarrier, 0, ir.ScopeGroup, ir.FenceImage | ir.FenceGlobal}},
		{"sub_group_barrier(CLK_GLOBAL_MEM_FENCE)", sync{ir.OpBarrier, 0, ir.ScopeSubgroup, ir.FenceGlobal}},
		{"write_mem_fence(CLK_GLOBAL_MEM_FENCE)", sync{ir.OpFence, ir.Release, ir.ScopeGroup, ir.FenceGlobal}},
		{"atomic_work_item_fence(3, memory_order_seq_cst, memory_scope_sub_group)", sync{ir.OpFence, ir.Sequential, ir.ScopeSubgroup, both}},
		{"atomic_inc((global int *)memory)", sync{ir.OpAtomic, ir.Relaxed, ir.ScopeDevice, 0}},
		{"atomic_load(p)", sync{ir.OpAtomic, ir.Sequential, ir.ScopeDevice, 0}},
		{"atomic_load_explicit(p, memory_order_acq_rel)", sync{ir.OpAtomic, ir.Acquire, ir.ScopeDevice, 0}},
		{"atomic_store_explicit(p, 1, memory_order_release, memory_scope_all_devices)", sync{ir.OpAtomic, ir.Release, ir.ScopeSystem, 0}},
		{"atomic_fetch_or_explicit(p, 1, n, n)", sync{ir.OpAtomic, ir.Sequential, ir.ScopeSystem, 0}},
		{
			"atomic_compare_exchange_weak_explicit(p, &n, 1, memory_order_acquire, memory_order_relaxed, memory_scope_work_group)",
			sync{ir.OpAtomic, ir.Acquire, ir.ScopeGroup, 0},
		},
	}
	body := "global atomic_int *p = (global atomic_int *)memory; int n = *memory;"
	for _, c := range cases {
		body += c.code + ";"
	}
	var got []sync
	for v := range build(t, body).Module.Func("k").Values() {
		switch v.Op {
		case ir.OpAtomic:
			got = append(got, sync{v.Op, v.Order, v.Scope, 0})
		case ir.OpBarrier, ir.OpFence:
			got = append(got, sync{v.Op, v.Order, v.Scope, v.Imm})
		}
	}
	if len(got) != len(cases) {
		t.Fatalf("%d calls gave %v", len(cases), got)
	}
	for i, c := range cases {
		if got[i] != c.want {
			t.Errorf("%s gives %v, want %v", c.code, got[i], c.want)
		}
	}
}
