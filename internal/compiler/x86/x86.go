// Package x86 compiles one kernel of a program for the CPU device.
package x86

import (
	"fmt"

	"vitro/internal/compiler"
	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/printf"
	"vitro/internal/compiler/simt"
)

// Spec names one variant of a kernel's machine code.
type Spec struct {
	ISA       ISA
	LocalSize [3]int // of every work-group; zero for any, uneven groups too
	Small     bool   // the global offset is zero and each global size is below 2^31
	Counted   bool   // keep the exact counters
	Streaming bool   // Traits.OutputBytes for all work-items is more than the caches hold
	Axis      int    // that takes the place of x, here and in the launch: see simt.Turn
	Width     int    // work-items in a gang, a power of two up to simt.MaxWidth; 0 to choose
	Quick     bool   // build in a tenth of the time or less, and run that much slower: no unrolling, and no gang that can be done without
}

// Traits is what a device needs to know of a kernel before it picks a variant.
type Traits struct {
	// GroupBlind says that the kernel cannot tell how its range is cut into
	// work-groups, so that the device may cut it as it likes: the variant for
	// any local size then takes groups of up to 2^30 work-items in each dimension.
	GroupBlind bool

	HasLoops     bool   // so that even a few work-items may take long
	Tile         [3]int // a local size that is a multiple of this leaves no lane idle
	LocalBytes   int64  // that the kernel declares
	PrivateBytes int64  // of one work-item
	OutputBytes  int64  // of one work-item that are worth streaming: see simt.Usage
	SubgroupSize int
	Axis         int // along which its accesses lie best
}

// AxisFor returns the axis to turn a launch to. It is 0 if too few work-items lie along the best one.
func (t Traits) AxisFor(global, local [3]uint64) int {
	const fewest = 4
	if t.GroupBlind {
		local = global
	}
	if local[t.Axis] < fewest {
		return 0
	}
	return t.Axis
}

// Code is a variant, ready to be loaded.
type Code struct {
	// Object is a relocatable ELF file. It leaves undefined the program's writable
	// variables, by name, and some functions of the C library and the compiler's runtime.
	Object       []byte
	Symbol       string // of the function that simt.Launch describes
	ScratchBytes int64
	Printf       *printf.Table   // nil if the kernel prints nothing
	Counters     *counters.Table // nil unless Spec.Counted
	CountSlots   int             // 64-bit totals at the start of scratch memory, to be cleared before a thread runs the code
	Report       simt.Report
}

// Inspect returns the traits on this processor of a kernel that is turned to an axis. It starts no process.
func Inspect(c *compiler.Compiler, p *compiler.Program, kernel string, axis int) (Traits, error) {
	spec := Spec{ISA: HostISA(), Small: true, Axis: axis}
	return compiler.Variant(c, p, kernel, fmt.Sprint("x86 traits ", spec), func() (Traits, error) {
		u, err := newUnit(p, kernel, spec)
		if err != nil {
			return Traits{}, err
		}
		// Traits hold for every launch, so code that runs only with an offset counts.
		u.spec.Small = !u.has(func(v *ir.Value) bool { return v.Op == ir.OpQuery && v.Query() == ir.QueryGlobalOffset })
		subgroup := simt.SubgroupSize(u.kernel)
		outlook, err := simt.Plan(u.kernel, u.config())
		return Traits{
			GroupBlind:   !outlook.SeesGroups,
			HasLoops:     outlook.HasLoops,
			Tile:         outlook.Gang.Tile(),
			LocalBytes:   outlook.LocalBytes,
			PrivateBytes: outlook.PrivateBytes,
			OutputBytes:  outlook.OutputBytes,
			SubgroupSize: subgroup,
			Axis:         outlook.Axis,
		}, err
	})
}

// Build returns a variant, from the cache if it is there.
func Build(c *compiler.Compiler, p *compiler.Program, kernel string, spec Spec) (*Code, error) {
	return compiler.Variant(c, p, kernel, fmt.Sprint("x86 code ", spec), func() (*Code, error) {
		u, err := vectorize(p, kernel, spec)
		if err != nil {
			return nil, err
		}
		object, err := u.generate(c.Toolchain, false)
		return &Code{object, u.result.Func.Name, u.result.ScratchBytes, u.printf, u.counters, u.result.CountSlots, u.result.Report}, err
	})
}

// Emit returns a variant as text.
func Emit(c *compiler.Compiler, p *compiler.Program, kernel string, spec Spec, form compiler.Form) (text string, report simt.Report, err error) {
	defer compiler.Explain(kernel, &err)
	u, err := vectorize(p, kernel, spec)
	if err != nil {
		return "", simt.Report{}, err
	}
	switch form {
	case compiler.IR:
		text = u.module.String()
	case compiler.LLVM:
		text, err = u.llvm()
	case compiler.Assembly:
		var assembly []byte
		assembly, err = u.generate(c.Toolchain, true)
		text = string(assembly)
	}
	return text, u.result.Report, err
}
