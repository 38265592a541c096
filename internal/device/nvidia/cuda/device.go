package cuda

import (
	"errors"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

var (
	deviceGetCount     = declare("cuDeviceGetCount")
	deviceGet          = declare("cuDeviceGet")
	deviceGetName      = declare("cuDeviceGetName")
	deviceGetAttribute = declare("cuDeviceGetAttribute")
	deviceTotalMem     = declare("cuDeviceTotalMem_v2")
	primaryCtxRetain   = declare("cuDevicePrimaryCtxRetain")
	ctxPush            = declare("cuCtxPushCurrent_v2")
	ctxPop             = declare("cuCtxPopCurrent_v2")
	ctxSynchronize     = declare("cuCtxSynchronize")

	memAlloc         = declare("cuMemAlloc_v2")
	memAllocManaged  = declare("cuMemAllocManaged")
	memHostAlloc     = declare("cuMemHostAlloc")
	memFree          = declare("cuMemFree_v2")
	memFreeHost      = declare("cuMemFreeHost")
	pointerAttribute = declare("cuPointerGetAttribute")
)

// Device is a card.
type Device int32

// Devices returns the cards that CUDA_VISIBLE_DEVICES leaves, in its order.
func Devices() ([]Device, error) {
	var count int32
	err := deviceGetCount.call(0, uintptr(unsafe.Pointer(&count)))
	devices := make([]Device, count)
	for i := 0; i < len(devices) && err == nil; i++ {
		err = deviceGet.call(0, uintptr(unsafe.Pointer(&devices[i])), uintptr(i))
	}
	return devices, err
}

// Name returns the card's model.
func (d Device) Name() (string, error) {
	var name [256]byte
	err := deviceGetName.call(0, uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(d))
	return unix.ByteSliceToString(name[:]), err
}

// Memory returns the bytes that the card has.
func (d Device) Memory() (bytes int64, err error) {
	err = deviceTotalMem.call(0, uintptr(unsafe.Pointer(&bytes)), uintptr(d))
	return bytes, err
}

// Attribute names a property of a card.
type Attribute uintptr

// The attributes. Those of X are followed by those of Y and Z.
const (
	MaxBlockX           Attribute = 2
	MaxGridX            Attribute = 5
	ClockKHz            Attribute = 13
	TextureAlign        Attribute = 14
	Multiprocessors     Attribute = 16
	MemoryClockKHz      Attribute = 36
	MemoryBusBits       Attribute = 37
	CacheBytes          Attribute = 38
	UnitThreads         Attribute = 39 // this and the others of a unit are what one multiprocessor holds at once
	TexturePitchAlign   Attribute = 51
	CapabilityMajor     Attribute = 75
	CapabilityMinor     Attribute = 76
	UnitSharedBytes     Attribute = 81
	UnitRegisters       Attribute = 82
	MaxSharedBytes      Attribute = 97 // of a block, once its function has opted in
	UnitBlocks          Attribute = 106
	ReservedSharedBytes Attribute = 111 // that the driver adds to each block's
)

// Attribute returns a property, or zero if the driver does not know it.
func (d Device) Attribute(a Attribute) int {
	var value int32
	_ = deviceGetAttribute.call(0, uintptr(unsafe.Pointer(&value)), uintptr(a), uintptr(d))
	return int(value)
}

// Context is the state of one card in this process.
type Context uintptr

// Context returns the card's primary context, which the program's own CUDA code shares.
func (d Device) Context() (c Context, err error) {
	err = primaryCtxRetain.call(0, uintptr(unsafe.Pointer(&c)), uintptr(d))
	return c, err
}

// Run calls f with the context current to its thread, for another library to find.
func (c Context) Run(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := ctxPush.call(0, uintptr(c)); err != nil {
		return err
	}
	var popped Context
	defer func() { _ = ctxPop.call(0, uintptr(unsafe.Pointer(&popped))) }() // it has just been pushed
	return f()
}

// Wait returns when none of the context's streams has work left.
func (c Context) Wait() error { return ctxSynchronize.call(c) }

// IsPageable reports whether an address is in ordinary memory of the host, of which the driver knows nothing.
func (c Context) IsPageable(addr uintptr) bool {
	const memoryType = 2
	var kind uint32
	return errors.Is(pointerAttribute.call(c, uintptr(unsafe.Pointer(&kind)), memoryType, addr), ErrInvalidValue)
}

// Align is the least alignment of any allocation.
const Align = 256

// AllocDevice returns memory on the card.
func (c Context) AllocDevice(size int64) (addr uintptr, err error) {
	err = memAlloc.call(c, uintptr(unsafe.Pointer(&addr)), uintptr(size))
	return addr, err
}

// AllocManaged returns memory that moves to whoever touches it.
func (c Context) AllocManaged(size int64) (addr uintptr, err error) {
	const attachGlobal = 1
	err = memAllocManaged.call(c, uintptr(unsafe.Pointer(&addr)), uintptr(size), attachGlobal)
	return addr, err
}

// AllocPinned returns memory of the host that every card reaches at the same address.
func (c Context) AllocPinned(size int64) (addr uintptr, err error) {
	const portable, mapped = 1, 2
	err = memHostAlloc.call(c, uintptr(unsafe.Pointer(&addr)), uintptr(size), portable|mapped)
	return addr, err
}

// Free frees device or managed memory. It may wait for all of the card's work.
func (c Context) Free(addr uintptr) error { return memFree.call(c, addr) }

// FreePinned is Free for pinned memory.
func (c Context) FreePinned(addr uintptr) error { return memFreeHost.call(c, addr) }
