package device

import "vitro/internal/compiler"

// Module is a program loaded on a device. It is safe for concurrent use.
type Module interface {
	// Kernel returns the entry point of that name, which must exist.
	Kernel(name string) (Kernel, error)

	// Derived returns the kernel of a program that compiler.Derive made of the module's.
	// It shares the module's variables, and its code lasts until Unload.
	Derived(p *compiler.Program) (Kernel, error)

	// Variable returns the memory of a writable program-scope variable.
	Variable(name string) (addr uintptr, size int64, ok bool)

	// Unload frees the code and variables, which no launch may be using.
	Unload()
}

// Kernel is an entry point of a loaded module. It is safe for concurrent use.
type Kernel interface {
	Limits() Limits

	// LocalSize suggests a work-group size that divides the global size.
	LocalSize(global [3]uint64) [3]uint64

	// Plan compiles whatever a launch of a valid range needs. If the range has
	// no local size, the device chooses one.
	Plan(r Range) (Plan, error)

	// PlanCounted does the same for a launch that keeps the exact counters. The
	// range has a local size. An error says why the kernel cannot be counted.
	PlanCounted(r Range) (CountedPlan, error)
}

// Tailor is a Kernel whose code depends on its arguments.
type Tailor interface {
	// PlanFor is Plan with the Launch.Args of the plan's first launch. The plan serves any others too.
	PlanFor(r Range, args []byte) (Plan, error)
}

// Limits is what one kernel needs of a device, and allows.
type Limits struct {
	MaxGroupSize  int
	GroupMultiple int // a group whose size is a multiple of this wastes no lane
	SubgroupSize  int
	LocalBytes    int64 // that the kernel declares, without its arguments
	PrivateBytes  int64 // of one work-item
}

// Range is the shape of a launch. Unused dimensions have a size of 1.
type Range struct {
	Dims   int
	Offset [3]uint64
	Global [3]uint64
	Local  [3]uint64 // all zero to leave the choice to the device
}

// HasLocal reports whether the size of the work-groups is given.
func (r *Range) HasLocal() bool { return r.Local != [3]uint64{} }

// Plan is a kernel's machine code and the way in which a range is run with it.
// It may be launched any number of times, on any stream of its root device.
type Plan interface {
	// LocalSize returns the work-group size, as given or as chosen.
	LocalSize() [3]uint64
}
