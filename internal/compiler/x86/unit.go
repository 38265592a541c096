package x86

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/llvmtext"
	"vitro/internal/compiler/opt"
	"vitro/internal/compiler/printf"
	"vitro/internal/compiler/simt"
	"vitro/internal/compiler/toolchain"
)

// unit is one kernel and all that it reaches, on the way to one variant.
type unit struct {
	spec     Spec
	module   *ir.Module
	kernel   *ir.Func
	outlined []*ir.Func // what a huge kernel calls instead of inlining
	printf   *printf.Table
	counters *counters.Table
	result   *simt.Result
	small    bool // enough for LLVM's optimiser
}

// newUnit copies a kernel out of its program and leaves it no built-in, and no call but of outlined functions.
func newUnit(p *compiler.Program, kernel string, spec Spec) (*unit, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	f := p.Module.Func(kernel)
	if f == nil || f.Kernel == nil {
		return nil, errors.New("the program has no such kernel")
	}
	u := &unit{spec: spec, module: ir.Slice(f)}
	u.kernel = u.module.Funcs[0]
	if !spec.Counted { // the counters have to see every instruction
		u.outlined = opt.Outline(u.kernel)
	}
	if err := opt.Inline(u.kernel); err != nil {
		return nil, err
	}
	opt.Clean(u.kernel)
	var err error
	if spec.Counted {
		if u.counters, err = counters.Instrument(u.kernel); err != nil {
			return nil, err
		}
	}
	if spec.Quick {
		u.spec.Width = 1
		for _, b := range u.kernel.Blocks {
			b.Unroll = ir.UnrollNever
		}
	}
	opt.Hoist(u.kernel) // a built-in is one instruction now, and may have branches once expanded
	if u.printf, err = printf.Lower(u.kernel); err != nil {
		return nil, err
	}
	err = Expand(u.kernel, spec.ISA)
	simt.Turn(u.kernel, spec.Axis)
	return u, err
}

// Expand replaces a function's built-ins with arithmetic that suits an instruction set.
func Expand(f *ir.Func, isa ISA) error {
	images.Expand(f)
	return builtins.Expand(f, builtins.Target{FMA: isa.HasFMA(), RsqrtEstimate: rsqrtEstimate})
}

func (s Spec) check() error {
	if s.Width < 0 || s.Width > simt.MaxWidth || s.Width&(s.Width-1) != 0 {
		return fmt.Errorf("a width of %d is not a power of two up to %d", s.Width, simt.MaxWidth)
	}
	size := s.LocalSize
	if size != [3]int{} && (slices.Min(size[:]) < 1 || slices.Max(size[:]) > simt.MaxGroupSize || size[0]*size[1]*size[2] > simt.MaxGroupSize) {
		return fmt.Errorf("a local size of %v is not from 1 to %d work-items", size, simt.MaxGroupSize)
	}
	return nil
}

// has reports whether some instruction of the kernel passes a test.
func (u *unit) has(test func(*ir.Value) bool) bool {
	for v := range u.kernel.Values() {
		if test(v) {
			return true
		}
	}
	return false
}

func (u *unit) config() simt.Config {
	s := u.spec
	config := simt.Config{Machine: isaTable[s.ISA].machine, LocalSize: s.LocalSize, Small: s.Small, Streaming: s.Streaming, Width: s.Width}
	if testing.Testing() {
		config.Dump = mustVerify
	}
	return config
}

func mustVerify(stage string, f *ir.Func) {
	if err := ir.VerifyFunc(f); err != nil {
		panic(fmt.Sprintf("after %s: %v", stage, err))
	}
}

// vectorize makes the module that LLVM is to generate code for.
func vectorize(p *compiler.Program, kernel string, spec Spec) (*unit, error) {
	u, err := newUnit(p, kernel, spec)
	if err != nil {
		return nil, err
	}
	publishes := u.has(releases) // the vectorizer drops some fences
	if u.result, err = simt.Vectorize(u.kernel, u.config()); err != nil {
		return nil, err
	}
	for _, f := range u.outlined {
		if err := finishOutlined(f, spec.ISA); err != nil {
			return nil, err
		}
	}
	f := u.result.Func
	legalize(f, spec.ISA)
	if !publishes {
		skipIdleAtomics(f)
	}
	if spec.ISA != AVX512 {
		blendByBits(f)
		widenMasks(f)
	}
	opt.MergeCommon(f)
	opt.DeadCode(f)
	if u.result.Report.Gang.Width() == 1 {
		keepRaggedLoops(f)
	}
	cutLongBlocks(f)
	// The prefix keeps a kernel named memcpy from standing in for the C library's.
	f.Name = "kernel." + f.Name
	u.small = f.Size() <= maxOptimized && len(u.outlined) == 0
	cutIntoPieces(f)
	u.module = isolate(f)
	if testing.Testing() {
		for _, f := range u.module.Funcs {
			mustVerify("legalizing", f)
		}
	}
	return u, nil
}

// finishOutlined makes a function that bypasses the vectorizer fit for LLVM.
func finishOutlined(f *ir.Func, isa ISA) error {
	if err := Expand(f, isa); err != nil {
		return err
	}
	opt.Optimize(f)
	legalize(f, isa)
	cutLongBlocks(f)
	f.Name = "function." + f.Name // as for a kernel
	return nil
}

// legalize rewrites what the processor would trap on, or has an instruction of its own for.
func legalize(f *ir.Func, isa ISA) {
	lowerDivision(f)
	forgiveMisalignment(f)
	lowerEstimates(f, isa)
}

// isolate returns a module of f that leaves writable variables to the loader.
func isolate(f *ir.Func) *ir.Module {
	m := ir.Slice(f)
	for _, g := range m.Globals {
		g.Internal, g.Weak = g.ReadOnly, false
		if !g.ReadOnly {
			g.External, g.Init, g.Relocs = true, nil, nil
		}
	}
	return m
}

// forgiveMisalignment keeps LLVM from the vector moves that fault on an address
// that a program has misaligned. The others are just as fast.
func forgiveMisalignment(f *ir.Func) {
	for v := range f.Values() {
		if (v.Op == ir.OpLoad || v.Op == ir.OpStore || v.Op == ir.OpCopy || v.Op == ir.OpFill) && !v.Flags.Has(ir.FlagStreaming) {
			v.Align = min(v.Align, 8)
		}
	}
}

func (u *unit) llvm() (string, error) {
	return llvmtext.Write(u.module, u.spec.ISA.target())
}

func (isa ISA) target() llvmtext.Target {
	return llvmtext.Target{Triple: toolchain.X86, Attributes: isa.attributes(), OneThread: ir.ScopeGroup}
}

// maxOptimized is the most instructions that LLVM's optimiser is given, since its time grows faster than they do.
const maxOptimized = 5000

// generate runs LLVM's code generator. For a gang it does not run the optimiser, which would cost as
// much time again and undo widenMasks. A single work-item needs it, to unroll and vectorize its own loops.
func (u *unit) generate(t toolchain.Toolchain, assembly bool) ([]byte, error) {
	text, err := u.llvm()
	if err != nil {
		return nil, err
	}
	alone := u.result.Report.Gang.Width() == 1 && u.small && !u.spec.Quick
	return t.Backend(text, toolchain.Target{Triple: toolchain.X86, Optimize: alone, Unroll: alone, Vectorize: alone, Quick: u.spec.Quick, Assembly: assembly})
}
