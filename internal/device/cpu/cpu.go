// Package cpu is the device that runs kernels as vector code on the host's own cores.
package cpu

import (
	"fmt"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/printf"
	"vitro/internal/compiler/simt"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/compiler/x86"
	"vitro/internal/device"
	"vitro/internal/device/cpu/host"
)

// Config says how the device compiles and runs kernels.
type Config struct {
	Toolchain toolchain.Toolchain
	Cache     *cache.Cache  // may be nil
	ISA       x86.ISA       // one that the processor has
	Threads   int           // 0 for as many as the process may keep busy
	Width     int           // as in x86.Spec
	TuneAfter time.Duration // that threads spend in a kernel before other variants are tried; 0 for never
	Generic   bool          // never specialise, and run the work-groups as given
}

// Device implements device.Device.
type Device struct {
	info     device.Info
	config   Config
	compiler *compiler.Compiler
	pool     *pool
}

// localMemory is the limit for one work-group. It is ordinary memory, so the limit serves only to refuse mistakes.
const localMemory = 1 << 20

// New returns the device. It starts no thread and no process.
func New(config Config) *Device {
	facts := host.Read()
	if config.Threads == 0 {
		config.Threads = facts.Cores
	}
	return &Device{
		config:   config,
		compiler: &compiler.Compiler{Toolchain: config.Toolchain, Cache: config.Cache, Extensions: builtins.Extensions()},
		pool:     &pool{size: config.Threads - 1},
		info: device.Info{
			Type: device.CPU, Name: facts.Name, Vendor: facts.Vendor, VendorID: facts.VendorID, ISA: config.ISA.String(),
			ComputeUnits: config.Threads, Divisible: config.Threads > 1, ClockMHz: facts.ClockMHz,
			VectorBytes: 4 * config.ISA.Lanes(), FMA: config.ISA.HasFMA(),

			MaxGroupSize:  simt.MaxGroupSize,
			MaxGroupSizes: [3]int{simt.MaxGroupSize, simt.MaxGroupSize, simt.MaxGroupSize},
			SubgroupSizes: []int{8, 16, 32},

			GlobalMemory: facts.Memory, MaxAllocation: facts.Memory / 2,
			LocalMemory: localMemory, PrivateMemory: simt.MaxPrivateBytes, ConstantMemory: min(facts.Memory/2, 128<<20),
			MaxArgBytes: statedArgBytes, PrintfBytes: printf.Capacity,
			CacheBytes: facts.CacheBytes, CacheLine: facts.CacheLine, HostMemory: true,
		},
	}
}

// Info implements device.Device.
func (d *Device) Info() *device.Info { return &d.info }

// Compiler implements device.Device.
func (d *Device) Compiler() *compiler.Compiler { return d.compiler }

// Part implements device.Device. A part is a share of the threads, and is not tied to particular cores.
func (d *Device) Part(units int) (device.Device, error) {
	if units < 1 || units > d.info.ComputeUnits {
		return nil, fmt.Errorf("%w: a part with %d of %d compute units", device.ErrUnsupported, units, d.info.ComputeUnits)
	}
	part := *d
	part.info.Parent, part.info.ComputeUnits, part.info.Divisible = d, units, units > 1
	return &part, nil
}
