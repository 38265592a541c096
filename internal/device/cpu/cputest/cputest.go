// Package cputest runs kernels natively on Go slices, for tests.
//
//	p := cputest.Build(t, cputest.Target{ISA: x86.AVX2, Width: 8}, source, "")
//	p.Run("saxpy", cputest.Range1D(n, 64), cputest.Buffer(y), cputest.Buffer(x), cputest.Value(float32(2)))
package cputest

import (
	"strings"
	"testing"
	"unsafe"

	"vitro/internal/compiler"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/compiler/x86"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu"
	"vitro/internal/device/cpu/pages"
	"vitro/internal/settings"
)

// Target says how kernels are compiled and run. Without a Toolchain it uses the installed clang.
type Target = cpu.Config

// ISAs returns the instruction sets that this machine can run.
func ISAs() []x86.ISA { return []x86.ISA{x86.SSE2, x86.AVX2, x86.AVX512}[:x86.HostISA()+1] }

// NewContext returns a context whose one device is the CPU. It skips the test if the machine lacks the ISA.
func NewContext(tb testing.TB, target Target) *core.Context {
	tb.Helper()
	if target.ISA > x86.HostISA() {
		tb.Skipf("this processor lacks %v", target.ISA)
	}
	if target.Toolchain == nil {
		target.Toolchain = toolchain.Open(settings.Clang.Get())
	}
	runtime := &core.Runtime{Devices: []device.Device{cpu.New(target)}}
	return runtime.NewContext(runtime.Devices...)
}

// Program is a loaded program, which lasts as long as the test.
type Program struct {
	Module *core.Module
	Queue  *core.Queue
	Output strings.Builder // what its kernels have printed

	tb testing.TB
}

// Build compiles and loads OpenCL C.
func Build(tb testing.TB, target Target, source, options string) *Program {
	tb.Helper()
	c := NewContext(tb, target)
	program, err := c.Runtime.Build(c.Devices[0], compiler.Source{Text: source}, options)
	if err != nil {
		tb.Fatal(err)
	}
	return load(tb, c, program)
}

// Load loads a program that exists already, which spares clang's front end when it is tried on many targets.
func Load(tb testing.TB, target Target, program *compiler.Program) *Program {
	tb.Helper()
	return load(tb, NewContext(tb, target), program)
}

func load(tb testing.TB, c *core.Context, program *compiler.Program) *Program {
	tb.Helper()
	p := &Program{tb: tb}
	c.Runtime.Stdout = &p.Output
	var err error
	if p.Module, err = c.Load(c.Devices[0], program); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(p.Module.Release)
	if p.Queue, err = c.NewQueue(c.Devices[0], core.QueueOptions{}); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(p.Queue.Close)
	return p
}

// Range1D returns a range of one dimension. A local size of zero leaves the choice to the device.
func Range1D(global, local int) device.Range {
	return device.Range{Dims: 1, Global: [3]uint64{uint64(global)}, Local: [3]uint64{uint64(local)}}
}

// Arg is an argument of a kernel.
type Arg struct {
	kind  core.ArgKind
	bytes []byte
	local int64
}

// Buffer passes a copy of a slice that ends at an inaccessible page, and copies it back after the launch.
// A nil slice is the null pointer.
func Buffer[S ~[]E, E comparable](elements S) Arg {
	return Arg{kind: core.PointerArg, bytes: bytesOf(elements)}
}

// Value passes a scalar, or an array or struct that is laid out as the kernel's type is.
func Value[T comparable](value T) Arg { return Arg{kind: core.ValueArg, bytes: bytesOf([]T{value})} }

// Bytes passes a value that is laid out already.
func Bytes(value []byte) Arg { return Arg{kind: core.ValueArg, bytes: value} }

// Local passes that many bytes of local memory.
func Local(size int) Arg { return Arg{kind: core.LocalArg, local: int64(size)} }

func bytesOf[E comparable](elements []E) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(elements))), len(elements)*int(unsafe.Sizeof(elements[0])))
}

// Run launches a kernel and waits for it. Any error ends the test.
func (p *Program) Run(kernel string, r device.Range, args ...Arg) {
	p.tb.Helper()
	if err := p.Try(kernel, r, args...); err != nil {
		p.tb.Fatal(err)
	}
}

// Try is Run, but returns the error.
func (p *Program) Try(kernel string, r device.Range, args ...Arg) error {
	return p.try(kernel, r, args, func(c core.Command) core.Command { return c })
}

// Count is Run for a launch that is counted in so many parts. A buffer starts
// at a sector only if its size is a multiple of one.
func (p *Program) Count(kernel string, r device.Range, parts int, args ...Arg) (record *core.LaunchRecord) {
	p.tb.Helper()
	err := p.try(kernel, r, args, func(c core.Command) core.Command {
		return core.Measured(c, core.Interest{Count: true, Parts: parts}, func(l *core.LaunchRecord) { record = l })
	})
	if err != nil {
		p.tb.Fatal(err)
	}
	return record
}

func (p *Program) try(kernel string, r device.Range, args []Arg, wrap func(core.Command) core.Command) error {
	k, err := p.Module.Kernel(kernel)
	if err != nil {
		return err
	}
	defer k.Release()
	for i, arg := range args {
		switch arg.kind {
		case core.ValueArg:
			err = k.SetValue(i, arg.bytes)
		case core.LocalArg:
			err = k.SetLocal(i, arg.local)
		case core.PointerArg:
			if arg.bytes == nil {
				err = k.SetMemory(i, nil)
				break
			}
			var memory *pages.Guarded
			if memory, err = pages.MapGuarded(len(arg.bytes)+1, pages.Size); err != nil {
				return err
			}
			defer memory.Unmap()
			buffer := memory.Bytes[len(memory.Bytes)-len(arg.bytes):]
			copy(buffer, arg.bytes)
			defer copy(arg.bytes, buffer)
			err = k.SetPointer(i, pages.Addr(memory.Bytes)+uintptr(len(memory.Bytes)-len(buffer)))
		}
		if err != nil {
			return err
		}
	}
	launch, err := k.Launch(r)
	if err != nil {
		return err
	}
	if err := p.Queue.Enqueue(wrap(launch), nil, nil); err != nil {
		return err
	}
	return p.Queue.Finish(core.Forever)
}
