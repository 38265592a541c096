package core

import (
	"slices"
	"sync"

	"vitro/internal/device"
)

// Memory is an allocation, the caller's own memory wrapped, or a part of
// either. It lasts until it is released and no command or part uses it.
// Its exported fields never change.
type Memory struct {
	Addr   uintptr
	Size   int64
	Kind   device.MemoryKind
	Device device.Device // that it was asked of, if any
	Parent *Memory       // of a part
	ID     uint64        // unique in its context

	ReadOnly bool // kernels must not write it; only its maker sets this, before anything uses it

	count
	context    *Context
	allocation device.Allocation // nil for a part

	mu     sync.Mutex
	onFree []func()
}

// Alloc allocates memory of unspecified contents. With a nil device, it serves
// all of the context's. An alignment of zero means device.MinAlign.
func (c *Context) Alloc(d device.Device, kind device.MemoryKind, size, align int64) (*Memory, error) {
	from := c.Allocator(d)
	if most := from.Info().MaxAllocation; size <= 0 || size > most {
		return nil, errorf(ErrSize, "%d bytes, where the device allows 1 to %d", size, most)
	}
	if align < 0 || align&(align-1) != 0 {
		return nil, errorf(ErrAlignment, "%d is not a power of two", align)
	}
	placed := kind
	if d == nil && kind == device.DeviceMemory && !c.hasOneRoot() {
		placed = device.SharedMemory
	}
	a, err := from.Alloc(placed, size+c.Runtime.Gap, align)
	if err != nil {
		return nil, err
	}
	return c.adopt(&Memory{Addr: a.Addr(), Size: size, Kind: kind, Device: d, allocation: a}), nil
}

// Wrap makes memory that stays the caller's usable by the context's kernels.
func (c *Context) Wrap(addr uintptr, size int64) (*Memory, error) {
	if addr == 0 || size <= 0 || addr+uintptr(size) < addr {
		return nil, errorf(ErrSize, "%d bytes at %#x", size, addr)
	}
	a, err := c.Allocator(nil).Wrap(addr, size)
	if err != nil {
		return nil, err
	}
	return c.adopt(&Memory{Addr: addr, Size: size, Kind: device.WrappedMemory, allocation: a}), nil
}

// Allocator returns d or, for nil, a device whose host and shared memory all the others reach.
func (c *Context) Allocator(d device.Device) device.Device {
	if d != nil {
		return d
	}
	for _, d := range c.Devices {
		if !d.Info().HostMemory {
			return d
		}
	}
	return c.Devices[0]
}

func (c *Context) hasOneRoot() bool {
	for _, d := range c.Devices[1:] {
		if device.Root(d) != device.Root(c.Devices[0]) {
			return false
		}
	}
	return true
}

func (c *Context) adopt(m *Memory) *Memory {
	m.context = c
	m.n.Store(1)
	c.registry.add(m)
	return m
}

// Part returns a sub-buffer, which keeps m alive.
func (m *Memory) Part(offset, size int64) (*Memory, error) {
	if size <= 0 {
		return nil, errorf(ErrSize, "a part of %d bytes", size)
	}
	if offset < 0 || offset > m.Size-size {
		return nil, errorf(ErrBounds, "%d bytes at offset %d of %d", size, offset, m.Size)
	}
	if !m.hold() {
		return nil, ErrReleased
	}
	return m.context.adopt(&Memory{Addr: m.Addr + uintptr(offset), Size: size, Kind: m.Kind, Device: m.Device, Parent: m}), nil
}

// Contains reports whether the byte at addr is in m.
func (m *Memory) Contains(addr uintptr) bool { return addr-m.Addr < uintptr(m.Size) }

// OnFree has f called once nothing uses m any more, before the functions that
// were given earlier. It may call back into the core.
func (m *Memory) OnFree(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.onFree = append(m.onFree, f)
}

// Release gives up the owner's reference. A second call does nothing.
func (m *Memory) Release() {
	if !m.released.Swap(true) {
		callEach(m.letGo())
	}
}

// A queue must not wait for the program's own functions, which may be waiting for it.
// They go as one, so that none overtakes another.
func (m *Memory) drop() {
	if due := m.letGo(); len(due) > 0 {
		callbacks.post(func() { callEach(due) })
	}
}

// letGo drops a reference, and returns the functions to call, in order, for what that has freed.
func (m *Memory) letGo() (due []func()) {
	for ; m != nil && m.n.Add(-1) == 0; m = m.Parent {
		m.context.registry.remove(m)
		m.free()
		m.mu.Lock()
		onFree := m.onFree
		m.mu.Unlock()
		for _, f := range slices.Backward(onFree) {
			due = append(due, f)
		}
	}
	return due
}

// free gives the addresses back, unless a tool keeps them.
func (m *Memory) free() {
	for _, h := range m.context.Runtime.observers.Load().list() {
		if h.Freeing != nil {
			m.n.Store(keptCount)
			h.Freeing(m, m.giveBack)
			return
		}
	}
	m.giveBack()
}

// keptCount lets a kernel whose argument was freed still be launched, for the tool to see, and frees nothing twice.
const keptCount = 1 << 62

func (m *Memory) giveBack() {
	if m.allocation != nil {
		m.allocation.Free()
	}
}

// IsFreed reports whether a Freeing hook has been told of m.
func (m *Memory) IsFreed() bool { return m.n.Load() > keptCount/2 }

// HostWrites tells the tools of bytes that the host writes, or may write, with no transfer.
func (m *Memory) HostWrites(offset, size int64) {
	for _, h := range m.context.Runtime.observers.Load().list() {
		if h.HostWrote != nil {
			h.HostWrote(m, offset, size)
		}
	}
}

func callEach(functions []func()) {
	for _, f := range functions {
		call(f)
	}
}

// IsOnHost reports whether m is ordinary memory of the process, which no GPU's driver manages.
func (m *Memory) IsOnHost() bool { return m.context.Allocator(m.Device).Info().HostMemory }

// Borrow keeps m from being freed until giveBack is called, for a tool that reads memory which no
// command names. It fails if m is gone already.
func (m *Memory) Borrow() (giveBack func(), ok bool) { return m.drop, m.hold() }
