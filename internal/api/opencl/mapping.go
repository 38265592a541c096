package opencl

import (
	"slices"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
	"vitro/internal/device"
)

// mapping is a block of a buffer or an image that the host has been given.
type mapping struct {
	host, own core.Rect
	extent    device.Extent
	writable  bool
}

func validMapFlags(flags uint64) bool {
	return flags == cl.MAP_WRITE_INVALIDATE_REGION || flags&^(cl.MAP_READ|cl.MAP_WRITE) == 0
}

// forbidsMapping returns the flags of the objects that cannot be mapped in that way.
func forbidsMapping(flags uint64) (forbidden uint64) {
	if flags&cl.MAP_READ != 0 {
		forbidden |= noHostRead
	}
	if flags&^cl.MAP_READ != 0 {
		forbidden |= noHostWrite
	}
	return forbidden
}

func enqueueMapBuffer(q *queue, m *mem, blocking bool, flags, offset, size uint64, o order) (uintptr, error) {
	if size == 0 || !validMapFlags(flags) {
		return 0, cl.INVALID_VALUE
	}
	if err := q.checkRange(m, offset, size, forbidsMapping(flags)); err != nil {
		return 0, err
	}
	return q.mapRect(o, blocking, m, flags, core.Rect{Place: m.at(offset)}, device.Extent{int64(size), 1, 1})
}

// mapRect gives the host a block of m's own memory, and returns where it sees the first byte.
func (q *queue) mapRect(o order, blocking bool, m *mem, flags uint64, own core.Rect, extent device.Extent) (_ uintptr, err error) {
	host := own
	if host.Place, err = m.hostPlace(uint64(own.Addr - m.core.Addr)); err != nil {
		return 0, err
	}
	if err := q.update(o, blocking, m, host, own, extent, flags != cl.MAP_WRITE_INVALIDATE_REGION); err != nil {
		return 0, err
	}
	if flags != cl.MAP_READ {
		m.core.HostWrites(int64(own.Addr-m.core.Addr), extent[0]+(extent[1]-1)*own.RowPitch+(extent[2]-1)*own.SlicePitch)
	}
	m.addMapping(mapping{host, own, extent, flags != cl.MAP_READ})
	return host.Addr, nil
}

func enqueueUnmapMemObject(q *queue, m *mem, address uintptr, o order) error {
	if m.context != q.context {
		return cl.INVALID_CONTEXT
	}
	mapped, ok := m.removeMapping(address)
	if !ok {
		return cl.INVALID_VALUE
	}
	err := q.update(o, false, m, mapped.own, mapped.host, mapped.extent, mapped.writable)
	if err != nil {
		m.addMapping(mapped)
	}
	return err
}

// update copies between an object and the host's view of it, if that is needed and they are not one.
func (q *queue) update(o order, blocking bool, m *mem, to, from core.Rect, extent device.Extent, needed bool) error {
	if !needed || to.Addr == from.Addr {
		return q.submit(o, blocking, core.Call(nil, m.core))
	}
	return q.copyRect(o, blocking, to, from, extent)
}

// hostPlace returns where the host sees a byte. A buffer that it cannot reach gets a
// mirror in pinned memory when it is first mapped, which its sub-buffers share.
func (m *mem) hostPlace(offset uint64) (core.Place, error) {
	switch {
	case m.host != 0:
		return core.Place{Addr: m.host + uintptr(offset)}, nil
	case m.parent != nil:
		return m.parent.hostPlace(offset + uint64(m.core.Addr-m.parent.core.Addr))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.mirror == nil {
		mirror, err := m.context.core.Alloc(nil, device.HostMemory, m.core.Size, 0)
		if err != nil {
			return core.Place{}, err
		}
		m.mirror = mirror
		m.core.OnFree(mirror.Release)
	}
	return m.mirror.At(int64(offset)), nil
}

func (m *mem) addMapping(mapped mapping) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.mappings = append(m.mappings, mapped)
}

// removeMapping reports whether there was one at that address.
func (m *mem) removeMapping(address uintptr) (mapping, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.IndexFunc(m.mappings, func(mapped mapping) bool { return mapped.host.Addr == address })
	if i < 0 {
		return mapping{}, false
	}
	mapped := m.mappings[i]
	m.mappings = slices.Delete(m.mappings, i, i+1)
	return mapped, true
}
