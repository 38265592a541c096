package nvidia

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"vitro/internal/device"
	"vitro/internal/device/nvidia/cuda"
)

// maxSpareBytes bounds the freed memory that is kept for reuse. The driver takes
// long to allocate, and to free it waits for all kernels.
const maxSpareBytes = 1 << 30

// memory is a device's allocations.
type memory struct {
	mu         sync.RWMutex
	live       []*allocation // by address
	spare      []*allocation // the latest freed last
	spareBytes int64
}

// allocation is a block from the driver, and the part of it that its user has.
type allocation struct {
	device  *Device
	context cuda.Context
	kind    device.MemoryKind
	base    uintptr
	size    int64
	addr    uintptr

	textures textures
}

func (a *allocation) Addr() uintptr { return a.addr }

// bytes returns the start of an allocation that the host reaches.
func (a *allocation) bytes(size int) []byte { return bytesAt(a.addr, size) }

// Alloc implements device.Device.
func (d *Device) Alloc(kind device.MemoryKind, size, align int64) (device.Allocation, error) {
	a, err := d.alloc(kind, size, align)
	if err != nil {
		return nil, err
	}
	return a, nil
}

// Wrap implements device.Device.
func (d *Device) Wrap(uintptr, int64) (device.Allocation, error) {
	return nil, fmt.Errorf("%w: a GPU reaches only memory that was allocated for it", device.ErrUnsupported)
}

func (d *Device) alloc(kind device.MemoryKind, size, align int64) (*allocation, error) {
	c, err := d.ready()
	if err != nil {
		return nil, err
	}
	align = max(align, cuda.Align)
	size = sizeClass(size + align - cuda.Align)
	a := d.memory.reuse(kind, size)
	if a == nil {
		a = &allocation{device: d, context: c, kind: kind, size: size}
		if err = a.obtain(); errors.Is(err, cuda.ErrOutOfMemory) {
			d.memory.trim(0)
			err = a.obtain()
		}
		if err != nil {
			return nil, d.explain(err)
		}
	}
	a.addr = (a.base + uintptr(align) - 1) &^ (uintptr(align) - 1)
	d.memory.add(a)
	return a, nil
}

// sizeClass rounds a size up by at most an eighth or 2 MiB, so that freed blocks fit later requests.
func sizeClass(size int64) int64 {
	step := min(max(int64(1)<<bits.Len64(uint64(size))/16, cuda.Align), 2<<20)
	return (size + step - 1) &^ (step - 1)
}

func (a *allocation) obtain() (err error) {
	switch c := a.context; a.kind {
	case device.HostMemory:
		a.base, err = c.AllocPinned(a.size)
	case device.SharedMemory:
		a.base, err = c.AllocManaged(a.size)
	default:
		a.base, err = c.AllocDevice(a.size)
	}
	return err
}

// giveBack frees the block. That fails only on a lost device, where nothing is left to free.
func (a *allocation) giveBack() {
	if a.kind == device.HostMemory {
		_ = a.context.FreePinned(a.base)
	} else {
		_ = a.context.Free(a.base)
	}
}

func (a *allocation) Free() {
	a.textures.destroy(a.context)
	m := &a.device.memory
	m.mu.Lock()
	i, _ := m.search(a.base)
	m.live = slices.Delete(m.live, i, i+1)
	m.spare, m.spareBytes = append(m.spare, a), m.spareBytes+a.size
	m.mu.Unlock()
	m.trim(maxSpareBytes)
}

func (m *memory) search(addr uintptr) (index int, found bool) {
	return slices.BinarySearchFunc(m.live, addr, func(a *allocation, addr uintptr) int {
		if addr-a.base < uintptr(a.size) {
			return 0
		}
		return cmp.Compare(a.base, addr)
	})
}

func (m *memory) add(a *allocation) {
	m.mu.Lock()
	defer m.mu.Unlock()
	i, _ := m.search(a.base)
	m.live = slices.Insert(m.live, i, a)
}

// find returns the allocation that holds an address, or nil.
func (m *memory) find(addr uintptr) *allocation {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if i, ok := m.search(addr); ok {
		return m.live[i]
	}
	return nil
}

func (m *memory) reuse(kind device.MemoryKind, size int64) *allocation {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, a := range slices.Backward(m.spare) {
		if a.kind == kind && a.size == size {
			m.spare, m.spareBytes = slices.Delete(m.spare, i, i+1), m.spareBytes-size
			return a
		}
	}
	return nil
}

// trim gives back the oldest spare blocks, until few are left, of at most that many bytes.
func (m *memory) trim(bytes int64) {
	const maxSpareBlocks = 1024
	m.mu.Lock()
	var surplus []*allocation
	for m.spareBytes > bytes || len(m.spare) > maxSpareBlocks {
		surplus, m.spareBytes, m.spare = append(surplus, m.spare[0]), m.spareBytes-m.spare[0].size, m.spare[1:]
	}
	m.mu.Unlock()
	for _, a := range surplus {
		a.giveBack()
	}
}
