package opencl

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
	"vitro/internal/device"
)

// mem is a buffer, a sub-buffer or an image. Its handle ends with its last reference, and
// its memory with the last command that uses it.
type mem struct {
	object
	core       *core.Memory
	context    *context
	parent     *mem        // of a sub-buffer, or of an image that was made from it
	image      *core.Image // nil for a buffer
	flags      uint64
	properties properties
	overShared bool    // its host pointer is to shared virtual memory
	host       uintptr // where the host sees it; zero if it has a mirror

	mu       sync.Mutex
	mirror   *core.Memory // see hostPlace
	mappings []mapping
}

// The groups of a buffer's flags.
const (
	kernelAccess = cl.MEM_READ_WRITE | cl.MEM_WRITE_ONLY | cl.MEM_READ_ONLY
	hostAccess   = cl.MEM_HOST_WRITE_ONLY | cl.MEM_HOST_READ_ONLY | cl.MEM_HOST_NO_ACCESS
	hostPointer  = cl.MEM_USE_HOST_PTR | cl.MEM_ALLOC_HOST_PTR | cl.MEM_COPY_HOST_PTR
)

func validBufferFlags(flags uint64) bool {
	return flags&^(kernelAccess|hostAccess|hostPointer) == 0 && atMostOne(flags&kernelAccess) && atMostOne(flags&hostAccess) &&
		(flags&cl.MEM_USE_HOST_PTR == 0 || atMostOne(flags&hostPointer))
}

func createBuffer(c *context, flags, size uint64, host unsafe.Pointer) (uintptr, error) {
	return createBufferWithProperties(c, nil, flags, size, host)
}

func createBufferWithProperties(c *context, first *uint64, flags, size uint64, host unsafe.Pointer) (uintptr, error) {
	p, ok := readProperties(first)
	switch {
	case !ok:
		return 0, cl.INVALID_PROPERTY
	case !validBufferFlags(flags):
		return 0, cl.INVALID_VALUE
	case size == 0 || size > uint64(c.devices[0].core.Info().MaxAllocation):
		return 0, cl.INVALID_BUFFER_SIZE
	case (host != nil) != (flags&(cl.MEM_USE_HOST_PTR|cl.MEM_COPY_HOST_PTR) != 0):
		return 0, fmt.Errorf("%w: a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only with them", cl.INVALID_HOST_PTR)
	}
	if flags == 0 {
		flags = cl.MEM_READ_WRITE
	}
	m := &mem{context: c, flags: flags, properties: p}
	if err := m.allocate(int64(size), uintptr(host)); err != nil {
		return 0, err
	}
	if err := m.initialize(core.Rect{Place: m.at(0)}, core.Rect{Place: c.core.At(uintptr(host))}, device.Extent{int64(size), 1, 1}); err != nil {
		return 0, err
	}
	return m.publish()
}

// allocate puts a buffer where kernels run fastest. If that is apart from the host's
// memory, the program's own memory only serves to map it, as OpenCL allows.
func (m *mem) allocate(size int64, host uintptr) (err error) {
	c, usesHost := m.context.core, m.flags&cl.MEM_USE_HOST_PTR != 0
	apart := slices.ContainsFunc(c.Devices, func(d device.Device) bool { return !d.Info().HostMemory })
	switch shared, isShared := m.context.sharedAt(host); {
	case usesHost && isShared:
		if !shared.Contains(host + uintptr(size) - 1) {
			return cl.INVALID_BUFFER_SIZE
		}
		m.overShared = true
		m.core, err = shared.Part(int64(host-shared.Addr), size)
	case usesHost && !apart:
		m.core, err = c.Wrap(host, size)
	case m.flags&cl.MEM_ALLOC_HOST_PTR != 0 && !apart:
		m.core, err = c.Alloc(nil, device.HostMemory, size, 0)
	default:
		m.core, err = c.Alloc(nil, device.DeviceMemory, size, 0)
	}
	if usesHost {
		m.host = host
	} else if err == nil && !apart {
		m.host = m.core.Addr
	}
	return err
}

// initialize copies a new object's contents from the host, if there are any. On failure it frees the memory.
func (m *mem) initialize(to, from core.Rect, extent device.Extent) (err error) {
	switch {
	case from.Addr == 0 || from.Addr == to.Addr:
	case m.host == m.core.Addr:
		m.core.HostWrites(0, m.core.Size)
		for n := range extent[1] * extent[2] {
			row := func(r core.Rect) []byte {
				return bytesAt(unsafe.Add(unsafe.Add(nil, r.Addr), n%extent[1]*r.RowPitch+n/extent[1]*r.SlicePitch), uint64(extent[0]))
			}
			copy(row(to), row(from))
		}
	default:
		if err = copyNow(m.context.core, to, from, extent); err != nil {
			m.core.Release()
		}
	}
	return err
}

func copyNow(c *core.Context, to, from core.Rect, extent device.Extent) error {
	command, err := core.CopyRect(to, from, extent)
	if err != nil {
		return err
	}
	q, err := c.NewQueue(c.Allocator(nil), core.QueueOptions{})
	if err != nil {
		return err
	}
	defer q.Close()
	return cmp.Or(q.Enqueue(command, nil, nil), q.Finish(core.Forever))
}

func createSubBuffer(parent *mem, flags uint64, kind uint32, info unsafe.Pointer) (uintptr, error) {
	if parent.parent != nil || parent.image != nil {
		return 0, cl.INVALID_MEM_OBJECT
	}
	flags, ok := inheritFlags(flags, parent.flags)
	if !ok || kind != cl.BUFFER_CREATE_TYPE_REGION || info == nil {
		return 0, cl.INVALID_VALUE
	}
	region := (*struct{ origin, size uint64 })(info)
	switch {
	case region.size == 0:
		return 0, cl.INVALID_BUFFER_SIZE
	case !within(region.origin, region.size, parent.size()):
		return 0, cl.INVALID_VALUE
	case region.origin%largestType != 0:
		return 0, fmt.Errorf("%w: %d is not a multiple of %d", cl.MISALIGNED_SUB_BUFFER_OFFSET, region.origin, largestType)
	}
	part, err := parent.core.Part(int64(region.origin), int64(region.size))
	if err != nil {
		return 0, err
	}
	parent.hold()
	m := &mem{core: part, context: parent.context, parent: parent, flags: flags, overShared: parent.overShared}
	if parent.host != 0 {
		m.host = parent.host + uintptr(region.origin)
	}
	return m.publish()
}

// inheritFlags completes a sub-buffer's flags, and reports whether they allow no more than its parent's.
func inheritFlags(flags, parent uint64) (uint64, bool) {
	if !validBufferFlags(flags) || flags&hostPointer != 0 {
		return 0, false
	}
	for _, group := range []uint64{kernelAccess, hostAccess, hostPointer} {
		own, inherited := flags&group, parent&group
		if own == 0 {
			flags |= inherited
		} else if own != inherited && own != cl.MEM_HOST_NO_ACCESS && inherited&^cl.MEM_READ_WRITE != 0 {
			return 0, false
		}
	}
	return flags, true
}

func (m *mem) publish() (uintptr, error) {
	m.core.ReadOnly = m.flags&cl.MEM_READ_ONLY != 0
	m.context.hold()
	m.core.OnFree(func() { drop(m.context) })
	return publish(&mems, m)
}

func (m *mem) destroy() {
	mems.Remove(m.handle)
	m.core.Release()
	if m.parent != nil {
		drop(m.parent)
	}
}

func setMemObjectDestructorCallback(m *mem, c callback) error {
	if c.fn == 0 {
		return cl.INVALID_VALUE
	}
	m.core.OnFree(func() { c.notify(m.handle) })
	return nil
}

func (m *mem) size() uint64                { return uint64(m.core.Size) }
func (m *mem) at(offset uint64) core.Place { return m.core.At(int64(offset)) }

func getMemObjectInfo(m *mem, name uint32, a answer) error {
	var host, parent, offset uintptr
	if m.flags&cl.MEM_USE_HOST_PTR != 0 {
		host = m.host
	}
	if m.parent != nil {
		parent, offset = m.parent.handle, m.core.Addr-m.parent.core.Addr
	}
	switch name {
	case cl.MEM_TYPE:
		if m.image != nil {
			return a.uint32(imageTypes[m.image.Kind])
		}
		return a.uint32(cl.MEM_OBJECT_BUFFER)
	case cl.MEM_FLAGS:
		return a.uint64(m.flags)
	case cl.MEM_PROPERTIES:
		return list(a, m.properties)
	case cl.MEM_SIZE:
		return a.uint64(m.size())
	case cl.MEM_HOST_PTR:
		return a.address(host)
	case cl.MEM_ASSOCIATED_MEMOBJECT:
		return a.address(parent)
	case cl.MEM_OFFSET:
		return a.address(offset)
	case cl.MEM_CONTEXT:
		return a.address(m.context.handle)
	case cl.MEM_REFERENCE_COUNT:
		return a.uint32(m.count())
	case cl.MEM_USES_SVM_POINTER, cl.MEM_USES_SVM_POINTER_ARM:
		return a.bool(m.overShared)
	case cl.MEM_MAP_COUNT:
		m.mu.Lock()
		defer m.mu.Unlock()
		return a.uint32(uint32(len(m.mappings)))
	}
	return cl.INVALID_VALUE
}
