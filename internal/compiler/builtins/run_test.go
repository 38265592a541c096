package builtins_test

import (
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/interp"
	"vitro/internal/compiler/opt"
	"vitro/internal/compiler/toolchain"
)

// launch is the shape of a run. Only the interpreter can choose the size of a sub-group.
type launch struct {
	global, local, offset [3]int
	subgroup              int
}

func sizes(n [3]int) [3]uint64 { return [3]uint64{uint64(n[0]), uint64(n[1]), uint64(n[2])} }

func newCompiler(tools toolchain.Toolchain) *compiler.Compiler {
	return &compiler.Compiler{Toolchain: tools, Extensions: builtins.Extensions()}
}

// build compiles the body of the kernel k, whose one argument is its memory.
func build(t *testing.T, body string) *compiler.Program {
	t.Helper()
	source := compiler.Source{Text: "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global char *memory) {\n" + body + "\n}"}
	p, err := newCompiler(toolchain.Open("")).Build(source, "-cl-std=CL3.0 -w")
	if err != nil {
		t.Fatal(compiler.Log(p, err))
	}
	return p
}

// expanded returns a valid copy of a function that has no built-ins left.
func expanded(t *testing.T, f *ir.Func) *ir.Func {
	t.Helper()
	m := ir.Slice(f)
	f = m.Funcs[0]
	if err := opt.Inline(f); err != nil {
		t.Fatal(err)
	}
	if err := builtins.Expand(f, builtins.Target{FMA: true}); err != nil {
		t.Fatal(err)
	}
	if err := ir.Verify(m); err != nil {
		t.Fatal(err)
	}
	return f
}

func interpret(t *testing.T, p *compiler.Program, l launch, m memory) {
	t.Helper()
	r := interp.Range{Dims: 3, Global: sizes(l.global), Local: sizes(l.local), Offset: sizes(l.offset), SubgroupSize: l.subgroup}
	if err := interp.New().Run(expanded(t, p.Module.Func("k")), r, interp.Arg{Data: m}); err != nil {
		t.Fatal(err)
	}
}
