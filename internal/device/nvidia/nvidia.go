// Package nvidia is the device that runs kernels as PTX on NVIDIA's GPUs.
package nvidia

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/printf"
	"vitro/internal/compiler/ptx"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/device"
	"vitro/internal/device/nvidia/cuda"
)

// Device implements device.Device.
type Device struct {
	info     device.Info
	compiler *compiler.Compiler
	card     cuda.Device
	arch     ptx.Arch
	room     room
	maxGrid  [3]uint64

	textureAlign, pitchAlign uint64 // of the pixels and rows that the texture units take

	// context is made when first needed, since that takes a quarter of a second and much memory.
	context func() (cuda.Context, error)
	memory  memory
	loads   chan func() // of tailored variants
	meter   func() (*meter, error)

	// turn is shared by the streams that hand over work, and held by one whose launch the meter reads.
	turn sync.RWMutex

	lost     atomic.Pointer[cuda.Error] // what ruined the context
	reported atomic.Bool                // a command has failed with the fault that did
}

const (
	vendorID = 0x10de

	// maxArgBytes leaves room in CUDA's 4 KiB of parameters for a ptx.Launch.
	maxArgBytes = 3840

	// maxPrivateBytes is just under what CUDA allows one thread.
	maxPrivateBytes = 511 << 10
)

// Find starts NVIDIA's driver and returns the cards that can run kernels. If there
// is none, the error says why, and what to do.
func Find(t toolchain.Toolchain, c *cache.Cache) ([]device.Device, error) {
	if err := cuda.Open(); err != nil {
		return nil, err
	}
	cards, err := cuda.Devices()
	if err != nil {
		return nil, fmt.Errorf("NVIDIA's driver cannot list its GPUs: %w", err)
	}
	var found []device.Device
	var refused error
	for _, card := range cards {
		if d, err := newDevice(card, &compiler.Compiler{Toolchain: t, Cache: c, Extensions: builtins.Extensions()}); err != nil {
			refused = errors.Join(refused, err)
		} else {
			found = append(found, d)
		}
	}
	if found == nil {
		return nil, cmp.Or[error](refused, cuda.ErrNoDevice)
	}
	return found, nil
}

func newDevice(card cuda.Device, c *compiler.Compiler) (*Device, error) {
	name, nameErr := card.Name()
	bytes, memoryErr := card.Memory()
	arch, archErr := ptx.ArchFor(ptx.Arch(10*card.Attribute(cuda.CapabilityMajor) + card.Attribute(cuda.CapabilityMinor)))
	if err := cmp.Or(nameErr, memoryErr, archErr); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	d := &Device{compiler: c, card: card, arch: arch, room: roomOf(card), context: sync.OnceValues(card.Context), info: device.Info{
		Type: device.GPU, Name: name, Vendor: "NVIDIA Corporation", VendorID: vendorID, ISA: arch.String(),
		ComputeUnits: card.Attribute(cuda.Multiprocessors), ClockMHz: card.Attribute(cuda.ClockKHz) / 1000,
		VectorBytes: 4 * ir.WarpSize, FMA: true,

		MaxGroupSize: ptx.MaxGroupSize, SubgroupSizes: []int{8, 16, ir.WarpSize},

		GlobalMemory: bytes, MaxAllocation: bytes, ConstantMemory: 128 << 20,
		LocalMemory: int64(card.Attribute(cuda.MaxSharedBytes)), PrivateMemory: maxPrivateBytes,
		MaxArgBytes: maxArgBytes, PrintfBytes: printf.Capacity,
		CacheBytes: int64(card.Attribute(cuda.CacheBytes)), CacheLine: 128,
	}}
	d.meter, d.loads = sync.OnceValues(d.openMeter), make(chan func(), maxWaitingLoads)
	d.textureAlign, d.pitchAlign = uint64(max(card.Attribute(cuda.TextureAlign), 1)), uint64(max(card.Attribute(cuda.TexturePitchAlign), 1))
	d.info.RatedFlops, d.info.RatedBandwidth = ratings(card)
	for i := range cuda.Attribute(3) {
		d.info.MaxGroupSizes[i], d.maxGrid[i] = card.Attribute(cuda.MaxBlockX+i), uint64(card.Attribute(cuda.MaxGridX+i))
	}
	return d, nil
}

// ratings returns a card's peaks at its highest clocks.
func ratings(card cuda.Device) (flops, bandwidth float64) {
	lanes := 128 // of a multiprocessor, each with one multiply-add in a cycle
	if major := card.Attribute(cuda.CapabilityMajor); major < 8 || major == 8 && card.Attribute(cuda.CapabilityMinor) == 0 {
		lanes = 64
	}
	perSecond := func(kHz cuda.Attribute) float64 { return 1000 * float64(card.Attribute(kHz)) }
	flops = float64(2*lanes*card.Attribute(cuda.Multiprocessors)) * perSecond(cuda.ClockKHz)
	return flops, 2 * float64(card.Attribute(cuda.MemoryBusBits)/8) * perSecond(cuda.MemoryClockKHz) // on both edges
}

// Info implements device.Device.
func (d *Device) Info() *device.Info { return &d.info }

// Compiler implements device.Device.
func (d *Device) Compiler() *compiler.Compiler { return d.compiler }

// Part implements device.Device.
func (d *Device) Part(int) (device.Device, error) {
	return nil, fmt.Errorf("%w: a GPU has no sub-devices", device.ErrUnsupported)
}

// ready returns the context, unless the device is lost.
func (d *Device) ready() (cuda.Context, error) {
	if cause := d.lost.Load(); cause != nil {
		return 0, d.explain(*cause)
	}
	c, err := d.context()
	return c, d.explain(err)
}

// explain turns an error of the driver into one of package device, and notes one that loses the device.
func (d *Device) explain(err error) error {
	if err == nil {
		return nil
	}
	switch code, ok := errors.AsType[cuda.Error](err); {
	case !ok:
		return err
	case code == cuda.ErrOutOfMemory:
		return fmt.Errorf("%w on %s", device.ErrOutOfMemory, d.info.Name)
	case code.IsSticky():
		d.lost.CompareAndSwap(nil, &code)
		return fmt.Errorf("%w until the process ends, after a fault: %s", device.ErrLost, code.Error())
	}
	return fmt.Errorf("%w: %s", device.ErrResources, err.Error())
}
