package opencl

import (
	"cmp"
	"unsafe"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/device"
)

// This file has what cl_intel_unified_shared_memory adds to shared virtual memory.

func hostMemAlloc(c *context, first *uint64, size uint64, align uint32) (uintptr, error) {
	flags, err := allocationFlags(first, 0)
	if err != nil {
		return 0, err
	}
	return c.allocShared(nil, device.HostMemory, size, align, sharedMemory{kind: cl.MEM_TYPE_HOST_INTEL, flags: flags})
}

func deviceMemAlloc(c *context, d *clDevice, first *uint64, size uint64, align uint32) (uintptr, error) {
	flags, err := allocationFlags(first, 0)
	if err != nil {
		return 0, err
	}
	return c.allocShared(d, device.DeviceMemory, size, align, sharedMemory{kind: cl.MEM_TYPE_DEVICE_INTEL, flags: flags})
}

func sharedMemAlloc(c *context, h uintptr, first *uint64, size uint64, align uint32) (uintptr, error) {
	d := devices.Lookup(h)
	if d == nil && h != 0 {
		return 0, cl.INVALID_DEVICE
	}
	flags, err := allocationFlags(first, cl.MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL|cl.MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL)
	if err != nil {
		return 0, err
	}
	return c.allocShared(d, device.SharedMemory, size, align, sharedMemory{kind: cl.MEM_TYPE_SHARED_INTEL, flags: flags})
}

// allocationFlags reads the properties of an allocation that may have one of the given placements.
func allocationFlags(first *uint64, placements uint64) (uint64, error) {
	p, ok := readProperties(first, cl.MEM_ALLOC_FLAGS_INTEL)
	flags, _ := p.get(cl.MEM_ALLOC_FLAGS_INTEL)
	if !ok || flags&^(placements|cl.MEM_ALLOC_WRITE_COMBINED_INTEL) != 0 || !atMostOne(flags&placements) {
		return 0, cl.INVALID_PROPERTY
	}
	return flags, nil
}

// memBlockingFree waits for all of the context's queues, since any kernel may
// reach the allocation through a pointer in other memory.
func memBlockingFree(c *context, address uintptr) error {
	var failure error
	if _, ok := c.sharedAt(address); ok {
		for _, q := range c.openQueues() {
			failure = cmp.Or(failure, finish(q))
		}
	}
	return cmp.Or(memFree(c, address), failure)
}

func getMemAllocInfo(c *context, address uintptr, name uint32, a answer) error {
	s, ok := c.sharedAt(address)
	var base, size uint64
	if ok && s.kind != cl.MEM_TYPE_UNKNOWN_INTEL {
		base, size = uint64(s.Addr), uint64(s.Size)
	}
	switch name {
	case cl.MEM_ALLOC_TYPE_INTEL:
		return a.uint32(cmp.Or(s.kind, cl.MEM_TYPE_UNKNOWN_INTEL))
	case cl.MEM_ALLOC_BASE_PTR_INTEL:
		return a.uint64(base)
	case cl.MEM_ALLOC_SIZE_INTEL:
		return a.uint64(size)
	case cl.MEM_ALLOC_DEVICE_INTEL:
		return a.address(s.device)
	case cl.MEM_ALLOC_FLAGS_INTEL:
		return a.uint64(s.flags)
	}
	return cl.INVALID_VALUE
}

func enqueueMemset(q *queue, to unsafe.Pointer, value int32, size uint64, o order) error {
	pattern := byte(value)
	return enqueueMemFill(q, to, unsafe.Pointer(&pattern), 1, size, o)
}

func enqueueMigrateMem(q *queue, address uintptr, size, flags uint64, o order) error {
	if flags&^migrationFlags != 0 {
		return cl.INVALID_VALUE
	}
	return q.touch(o, false, address, size)
}

func enqueueMemAdvise(q *queue, address uintptr, size uint64, advice uint32, o order) error {
	if advice != 0 { // the extension defines no advice yet
		return cl.INVALID_VALUE
	}
	return q.touch(o, false, address, size)
}
