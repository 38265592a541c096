package opencl

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
)

// enqueueNativeKernel runs a function of the host program on a copy of its
// arguments, in which each of the places holds the address of its buffer.
func enqueueNativeKernel(q *queue, f callback, size uint64, list handleList, places *uintptr, o order) error {
	switch {
	case !q.device.core.Info().HostMemory:
		return cl.INVALID_OPERATION
	case f.fn == 0, (f.data == 0) != (size == 0), !list.consistent(), (places == nil) != (list.count == 0):
		return cl.INVALID_VALUE
	}
	args := slices.Clone(bytesAt(unsafe.Add(nil, f.data), size))
	var used []*core.Memory
	for i, h := range unsafe.Slice(list.first, list.count) {
		m, offset := mems.Lookup(h), uint64(glue.Element(places, i)-f.data)
		switch {
		case m == nil || m.context != q.context:
			return cl.INVALID_MEM_OBJECT
		case !within(offset, 8, size):
			return cl.INVALID_VALUE
		}
		binary.LittleEndian.PutUint64(args[offset:], uint64(m.core.Addr))
		m.core.HostWrites(0, m.core.Size)
		used = append(used, m.core)
	}
	return q.submit(o, false, core.Call(func() error {
		f.fn.Call(uintptr(unsafe.Pointer(unsafe.SliceData(args))))
		return nil
	}, used...))
}
