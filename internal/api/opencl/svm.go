package opencl

import (
	"fmt"
	"slices"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
	"vitro/internal/device"
)

// sharedMemory is an allocation that the program knows by its address: shared
// virtual memory, or unified shared memory.
type sharedMemory struct {
	*core.Memory
	kind   uint32  // cl_unified_shared_memory_type_intel
	device uintptr // the handle of the device that it was asked of, if any
	flags  uint64  // cl_mem_alloc_flags_intel

	readOnly bool
}

func (c *context) allocShared(d *clDevice, kind device.MemoryKind, size uint64, align uint32, s sharedMemory) (address uintptr, err error) {
	var from device.Device
	if d != nil {
		if !c.has(d) {
			return 0, cl.INVALID_DEVICE
		}
		from, s.device = d.core, d.handle
	}
	if s.Memory, err = c.core.Alloc(from, kind, int64(size), int64(align)); err != nil {
		return 0, err
	}
	s.ReadOnly = s.readOnly
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shared[s.Memory] = s
	return s.Addr, nil
}

// sharedAt returns the allocation that holds an address.
func (c *context) sharedAt(address uintptr) (s sharedMemory, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s, ok = c.shared[c.core.Allocation(address)]
	return s, ok
}

// memFree frees an allocation, once the commands that name it have run.
func memFree(c *context, address uintptr) error {
	if address == 0 {
		return nil
	}
	s, ok := c.sharedAt(address)
	if !ok || s.Addr != address {
		return cl.INVALID_VALUE
	}
	c.mu.Lock()
	delete(c.shared, s.Memory)
	c.mu.Unlock()
	s.Release()
	return nil
}

func svmAlloc(c *context, flags, size uint64, align uint32) (uintptr, error) {
	const grain = cl.MEM_SVM_FINE_GRAIN_BUFFER | cl.MEM_SVM_ATOMICS
	if flags&^(kernelAccess|grain) != 0 || !atMostOne(flags&kernelAccess) || flags&grain == cl.MEM_SVM_ATOMICS {
		return 0, cl.INVALID_VALUE
	}
	if flags&cl.MEM_SVM_ATOMICS != 0 && !slices.ContainsFunc(c.devices, func(d *clDevice) bool { return d.core.Info().HostMemory }) {
		return 0, fmt.Errorf("%w: no device of the context has SVM atomics", cl.INVALID_VALUE)
	}
	return c.allocShared(nil, device.SharedMemory, size, align, sharedMemory{kind: cl.MEM_TYPE_UNKNOWN_INTEL, readOnly: flags&cl.MEM_READ_ONLY != 0})
}

func enqueueSVMFree(q *queue, count uint32, first *uintptr, free callback, o order) error {
	if (count == 0) != (first == nil) {
		return cl.INVALID_VALUE
	}
	addresses := slices.Clone(unsafe.Slice(first, count))
	return q.submit(o, false, core.Call(func() error {
		if free.fn != 0 {
			free.fn.Call(q.handle, uintptr(count), uintptr(unsafe.Pointer(unsafe.SliceData(addresses))), free.data)
			return nil
		}
		for _, address := range addresses {
			_ = memFree(q.context, address) // as clSVMFree, which cannot fail
		}
		return nil
	}))
}

func enqueueMemcpy(q *queue, blocking bool, to, from unsafe.Pointer, size uint64, o order) error {
	if size > 0 && (to == nil || from == nil) {
		return cl.INVALID_VALUE
	}
	if rangesOverlap(uintptr(to), uintptr(from), size) {
		return cl.MEM_COPY_OVERLAP
	}
	return q.copy(o, blocking, q.place(to), q.place(from), size)
}

func enqueueMemFill(q *queue, to, pattern unsafe.Pointer, patternSize, size uint64, o order) error {
	return q.fill(o, q.place(to), uint64(uintptr(to)), size, pattern, patternSize)
}

// touch enqueues a command that has nothing to do, because the host and the
// devices all reach the range as it is.
func (q *queue) touch(o order, blocking bool, address uintptr, size uint64) error {
	if err := q.context.checkShared(address, size); err != nil {
		return err
	}
	return q.submit(o, blocking, core.Call(nil))
}

// checkShared checks that a range does not leave the allocation, if any, in which it starts.
func (c *context) checkShared(address uintptr, size uint64) error {
	m := c.core.Allocation(address)
	if address == 0 || m != nil && !within(uint64(address-m.Addr), size, uint64(m.Size)) {
		return cl.INVALID_VALUE
	}
	return nil
}

func enqueueSVMMap(q *queue, blocking bool, flags uint64, address uintptr, size uint64, o order) error {
	if size == 0 || !validMapFlags(flags) {
		return cl.INVALID_VALUE
	}
	return q.touch(o, blocking, address, size)
}

func enqueueSVMUnmap(q *queue, address uintptr, o order) error { return q.touch(o, false, address, 0) }

func enqueueSVMMigrateMem(q *queue, count uint32, first *uintptr, sizes *uint64, flags uint64, o order) error {
	if count == 0 || first == nil || flags&^migrationFlags != 0 {
		return cl.INVALID_VALUE
	}
	for i, address := range unsafe.Slice(first, count) {
		var size uint64
		if sizes != nil {
			size = glue.Element(sizes, i)
		}
		if err := q.context.checkShared(address, size); err != nil {
			return err
		}
	}
	return q.submit(o, false, core.Call(nil))
}
