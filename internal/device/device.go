// Package device is what the core needs of a piece of hardware: its
// properties, memory, machine code, and streams on which work runs.
package device

import (
	"io"
	"time"

	"vitro/internal/compiler"
)

// Device is a processor or a part of one. It is safe for concurrent use.
type Device interface {
	// Info returns the device's properties, which never change.
	Info() *Info

	// Compiler returns the compiler of the device's programs.
	Compiler() *compiler.Compiler

	// Part returns a sub-device with some of the compute units, from 1 to
	// Info.ComputeUnits. It shares the memory and modules of its parent.
	Part(units int) (Device, error)

	// Alloc returns memory aligned to align, a power of two, and at least to MinAlign.
	Alloc(kind MemoryKind, size, align int64) (Allocation, error)

	// Wrap makes the caller's own memory reachable by kernels, at the same address.
	Wrap(addr uintptr, size int64) (Allocation, error)

	// Load readies an executable program and allocates its variables. Machine
	// code comes later, when a launch first needs it; compiled is then told.
	Load(p *compiler.Program, compiled func(kernel string, took time.Duration)) (Module, error)

	// NewStream returns a stream whose kernels print to out.
	NewStream(out io.Writer) (Stream, error)
}

// Type is the class of a device.
type Type uint8

// The types of device.
const (
	CPU Type = iota + 1
	GPU
)

func (t Type) String() string {
	if t == GPU {
		return "gpu"
	}
	return "cpu"
}

// Info is the properties of a device. Sizes are in bytes.
type Info struct {
	Type     Type
	Name     string
	Vendor   string
	VendorID uint32 // as PCI numbers vendors
	ISA      string // that kernels are compiled for, such as "avx2"
	Parent   Device // nil unless this is a sub-device

	ComputeUnits int
	Divisible    bool // whether Part works
	ClockMHz     int
	VectorBytes  int // of the registers that hold several work-items' values
	FMA          bool

	// The single-precision flops and the bytes of main memory in a second that the hardware is built for; zero if unknown.
	RatedFlops, RatedBandwidth float64

	MaxGroupSize  int
	MaxGroupSizes [3]int
	SubgroupSizes []int // that a kernel may require, rising

	GlobalMemory   int64
	MaxAllocation  int64
	LocalMemory    int64 // of one work-group
	PrivateMemory  int64 // of one work-item
	ConstantMemory int64
	MaxArgBytes    int
	PrintfBytes    int64
	CacheBytes     int64 // of the last level
	CacheLine      int
	HostMemory     bool // kernels reach all of the process's memory, and the host all of the device's
}

// Root returns the whole device of which d is a part, or d itself.
func Root(d Device) Device {
	for d.Info().Parent != nil {
		d = d.Info().Parent
	}
	return d
}

// MemoryKind says where an allocation lives.
type MemoryKind uint8

// The kinds of memory.
const (
	HostMemory    MemoryKind = iota + 1 // on the host, and reachable by devices
	DeviceMemory                        // on one device; the host reaches it only if Info.HostMemory
	SharedMemory                        // wherever it is being used
	WrappedMemory                       // the caller's own, from Device.Wrap
)

// MinAlign is the least alignment of an allocation: that of the largest type.
const MinAlign = 128

// Allocation is a run of addresses that kernels can reach.
type Allocation interface {
	Addr() uintptr
	Free()
}
