package levelzero

import (
	"cmp"
	"fmt"
	"os"

	"vitro/internal/api/glue"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
	"vitro/internal/device"
)

const (
	deviceAllocationFlags = 1<<3 - 1
	hostAllocationFlags   = 1<<5 - 1
	freePolicies          = ze.DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE | ze.DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE
)

func memAllocHost(c *context, desc *ze.HostMemAllocDesc, size, align uint64, out *uintptr) error {
	if desc.Flags > hostAllocationFlags {
		return ze.INVALID_ENUMERATION
	}
	return c.alloc(nil, device.HostMemory, size, align, out)
}

func memAllocDevice(c *context, desc *ze.DeviceMemAllocDesc, size, align uint64, d *zeDevice, out *uintptr) error {
	if desc.Flags > deviceAllocationFlags {
		return ze.INVALID_ENUMERATION
	}
	return c.alloc(d.Device, device.DeviceMemory, size, align, out)
}

func memAllocShared(c *context, desc *ze.DeviceMemAllocDesc, hostDesc *ze.HostMemAllocDesc, size, align uint64, h uintptr, out *uintptr) error {
	if desc.Flags > deviceAllocationFlags || hostDesc.Flags > hostAllocationFlags {
		return ze.INVALID_ENUMERATION
	}
	if h == 0 {
		return c.alloc(nil, device.SharedMemory, size, align, out)
	}
	d := devices.Lookup(h)
	if d == nil {
		return ze.INVALID_NULL_HANDLE
	}
	return c.alloc(d.Device, device.SharedMemory, size, align, out)
}

func (c *context) alloc(d device.Device, kind device.MemoryKind, size, align uint64, out *uintptr) error {
	*out = 0
	// Other drivers allocate whole pages, and programs that overrun a small
	// allocation get away with it there. Here they would corrupt the host's heap.
	if page := uint64(os.Getpagesize()); size < page && align&(align-1) == 0 {
		align = max(align, page)
	}
	m, err := c.Alloc(d, kind, glue.Size(size), glue.Size(align))
	if err != nil {
		return err
	}
	c.changes.Add(1)
	return give(out, m.Addr)
}

func memFree(c *context, address uintptr) error {
	return memFreeExt(c, &ze.MemoryFreeExtDesc{}, address)
}

// Both policies concern all of the context's queues, since any kernel may reach
// the allocation through a pointer in other memory.
func memFreeExt(c *context, desc *ze.MemoryFreeExtDesc, address uintptr) error {
	m := c.Allocation(address)
	switch {
	case desc.FreePolicy > freePolicies:
		return ze.INVALID_ENUMERATION
	case m == nil || m.Addr != address:
		return fmt.Errorf("%w: no allocation of the context starts at %#x", ze.INVALID_ARGUMENT, address)
	case desc.FreePolicy == ze.DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE:
		c.freeAfterQueues(m)
		return nil
	}
	var failure error
	if desc.FreePolicy != 0 {
		for _, q := range c.openQueues() {
			failure = cmp.Or(failure, q.Finish(core.Forever))
		}
	}
	c.free(m)
	return failure
}

func (c *context) free(m *core.Memory) {
	c.mu.Lock()
	delete(c.atomicAccess, m.Addr)
	c.mu.Unlock()
	m.Release()
	c.changes.Add(1)
}

func (c *context) freeAfterQueues(m *core.Memory) {
	for _, q := range c.openQueues() {
		_ = q.Enqueue(core.Call(nil, m), nil, nil) // it fails only if the queue has just been closed
	}
	c.free(m)
}

var memoryTypes = [...]uint32{
	device.HostMemory: ze.MEMORY_TYPE_HOST, device.DeviceMemory: ze.MEMORY_TYPE_DEVICE, device.SharedMemory: ze.MEMORY_TYPE_SHARED,
}

// memoryAt returns the allocation, or the mapping of physical memory, that holds an address, or nil.
func (c *context) memoryAt(address uintptr) *core.Memory {
	if m := c.Allocation(address); m != nil {
		return m
	}
	return c.virtual.describe(address)
}

func memGetAllocProperties(c *context, address uintptr, p *ze.MemoryAllocationProperties, owner *uintptr) error {
	*p = ze.MemoryAllocationProperties{Base: p.Base, Type: ze.MEMORY_TYPE_UNKNOWN}
	glue.Store(owner, 0)
	if m := c.memoryAt(address); m != nil {
		p.Type, p.ID, p.PageSize = memoryTypes[m.Kind], m.ID, uint64(os.Getpagesize())
		if d := deviceOf(m.Device); d != nil {
			glue.Store(owner, d.handle)
		}
	}
	return nil
}

func memGetAddressRange(c *context, address uintptr, base *uintptr, size *uint64) error {
	m := c.memoryAt(address)
	if m == nil {
		return fmt.Errorf("%w: no allocation of the context holds %#x", ze.INVALID_ARGUMENT, address)
	}
	glue.Store(base, m.Addr)
	glue.Store(size, uint64(m.Size))
	return nil
}

// Atomics work on all memory whatever is asked for, so the flags are only kept.
func memSetAtomicAccessAttributeExp(c *context, _ *zeDevice, address uintptr, _ uint64, flags uint32) error {
	const all = 1<<7 - 1
	if flags > all {
		return ze.INVALID_ENUMERATION
	}
	if m := c.Allocation(address); m != nil && m.Kind != device.SharedMemory {
		return fmt.Errorf("%w: only shared memory has this attribute", ze.INVALID_ARGUMENT)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.atomicAccess[c.startOf(address)] = flags
	return nil
}

func memGetAtomicAccessAttributeExp(c *context, _ *zeDevice, address uintptr, _ uint64, flags *uint32) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return give(flags, c.atomicAccess[c.startOf(address)])
}

// startOf returns the start of the allocation that holds an address or, outside any, the address.
func (c *context) startOf(address uintptr) uintptr {
	if m := c.Allocation(address); m != nil {
		return m.Addr
	}
	return address
}
