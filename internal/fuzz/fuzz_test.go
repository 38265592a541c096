package fuzz

import (
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/llvmtext"
	"vitro/internal/compiler/printf"
	"vitro/internal/compiler/spirv"
	"vitro/internal/compiler/spirv/spirvtest"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/device/cpu/loader"
	"vitro/internal/must"
)

// The seeds are small, so that most changes of them matter.
var sources = []string{
	`kernel void k(global float4 *a, local float *t) {
		t[get_local_id(0)] = sqrt(a->y);
		barrier(CLK_LOCAL_MEM_FENCE);
		a[1] = a->wzyx * t[1];
	}`,
	`typedef struct { char c; long l[2]; } S;
	constant S s = {1, {2, 3}};
	constant long *constant p = &s.l[1];
	S f(S x) { x.c++; return x; }
	kernel void k(global long *a) { *a = f(s).l[*a] + *p; }`,
	`kernel void k(global int *a) {
		for (int i = 0; i < a[0]; i++)
			switch (a[i]) { case 1: atomic_add(a, 2); break; case 5: printf("%d", i); }
	}`,
}

func clang() toolchain.Toolchain { return toolchain.Open(os.Getenv("VITRO_CLANG")) }

// wantStorable checks that a module which a reader accepted can be stored and loaded again.
func wantStorable(t *testing.T, m *ir.Module) {
	again, err := ir.Parse(m.Clone().String())
	must.Do(t, err)
	must.Do(t, ir.Verify(again))
}

// wantUsable takes a module through the next stage too.
func wantUsable(t *testing.T, m *ir.Module) {
	wantStorable(t, m)
	builtins.Resolve(m)
	wantStorable(t, m)
}

func FuzzLLVM(f *testing.F) {
	for _, source := range sources {
		for _, detail := range []string{"line-tables-only", "limited"} {
			out, err := clang().Frontend(toolchain.Source{Text: source, Standard: 120, Flags: []string{"-debug-info-kind=" + detail}})
			must.Do(f, err)
			f.Add(out.LLVM)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := llvmtext.Read(text); err == nil {
			wantUsable(t, m)
		}
	})
}

func FuzzSPIRV(f *testing.F) {
	spirvtest.Require(f)
	for _, source := range sources {
		for _, flags := range [][]string{{"-O1"}, {"-O0", "-g"}} {
			code, err := spirvtest.Compile(source, flags...)
			must.Do(f, err)
			f.Add(code)
		}
	}
	f.Fuzz(func(t *testing.T, code []byte) {
		_, _ = spirv.ConstantSizes(code) // only a panic matters
		if m, err := spirv.Read(code, nil); err == nil {
			wantUsable(t, m)
		}
	})
}

func FuzzIR(f *testing.F) {
	sample, err := os.ReadFile("../compiler/ir/testdata/version1.ir")
	must.Do(f, err)
	f.Add(string(sample))
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := ir.Parse(text); err == nil && ir.Verify(m) == nil {
			wantStorable(t, m)
		}
	})
}

// The input is a binary less its checksum, which would stop every change at the door.
func FuzzBinary(f *testing.F) {
	sample, err := os.ReadFile("../compiler/testdata/version1.bin")
	must.Do(f, err)
	f.Add(sample[:len(sample)-sha256.Size])
	f.Fuzz(func(t *testing.T, data []byte) {
		sum := sha256.Sum256(data)
		p, err := compiler.Load(append(data[:len(data):len(data)], sum[:]...))
		if err != nil {
			if !errors.Is(err, compiler.ErrBinary) {
				t.Fatal(err)
			}
			return
		}
		if p, err = compiler.Finish(p, ""); err == nil {
			wantStorable(t, p.Module)
		}
	})
}

func FuzzOptions(f *testing.F) {
	f.Add(`-D A=1 -DB='c' -I "a b" -Ix\ y -cl-std=CL2.0 -w -Werror -cl-mad-enable -cl-nv-arch sm_90 -O3 -g`)
	f.Fuzz(func(t *testing.T, text string) {
		err := compiler.CheckOptions(text)
		if _, ok := errors.AsType[*compiler.OptionError](err); err != nil && !ok {
			t.Fatal(err)
		}
	})
}

func FuzzObject(f *testing.F) {
	object, err := clang().Backend(`
		@number = internal constant i32 7
		@table = constant [2 x ptr] [ptr @number, ptr @outside]
		@outside = external global i32
		declare void @callee(ptr, ptr, ptr)
		define void @f() { call void @callee(ptr @number, ptr @table, ptr @outside) ret void }`, toolchain.Target{Triple: toolchain.X86})
	must.Do(f, err)
	f.Add(object)
	f.Fuzz(func(_ *testing.T, object []byte) {
		if image, err := loader.Load(object, func(string) (uintptr, bool) { return 0x1000, true }); err == nil {
			image.Unload()
		}
	})
}

// A kernel chooses its format, and may have overwritten its buffer with anything.
func FuzzPrintf(f *testing.F) {
	record := append([]byte{80, 0, 0, 0, 0, 0, 0, 0, 80}, make([]byte, 71)...)
	f.Add([]byte("%+08.3d %#a %v4hlx %.*s"), record)
	f.Fuzz(func(t *testing.T, format, buffer []byte) {
		table := printf.Table{Sites: []printf.Site{{Args: []printf.Arg{
			{Storage: printf.Literal, Text: format}, {Type: ir.I32}, {Type: ir.F64}, {Type: ir.I32.Vector(4)}, {Type: ir.I64},
			{Storage: printf.Copied, Type: ir.Ptr(ir.SpaceGlobal)},
		}}}}
		if err := table.Write(io.Discard, buffer); err != nil && !errors.Is(err, printf.ErrCorrupt) {
			t.Fatal(err)
		}
	})
}
