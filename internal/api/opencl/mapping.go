package opencl

import (
	"slices"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
	"vitro/internal/device"
)

// mapping is a range of a buffer that the host has been given.
type mapping struct {
	host         core.Place
	offset, size uint64
	writable     bool
}

func validMapFlags(flags uint64) bool {
	return flags == cl.MAP_WRITE_INVALIDATE_REGION || flags&^(cl.MAP_READ|cl.MAP_WRITE) == 0
}

func enqueueMapBuffer(q *queue, m *mem, blocking bool, flags, offset, size uint64, o order) (uintptr, error) {
	var forbidden uint64
	if flags&cl.MAP_READ != 0 {
		forbidden |= noHostRead
	}
	if flags&^cl.MAP_READ != 0 {
		forbidden |= noHostWrite
	}
	if size == 0 || !validMapFlags(flags) {
		return 0, cl.INVALID_VALUE
	}
	if err := q.checkRange(m, offset, size, forbidden); err != nil {
		return 0, err
	}
	host, err := m.hostPlace(offset)
	if err != nil {
		return 0, err
	}
	if err := q.update(o, blocking, m, host, m.at(offset), size, flags != cl.MAP_WRITE_INVALIDATE_REGION); err != nil {
		return 0, err
	}
	if flags != cl.MAP_READ {
		m.core.HostWrites(int64(offset), int64(size))
	}
	m.addMapping(mapping{host, offset, size, flags != cl.MAP_READ})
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
	err := q.update(o, false, m, m.at(mapped.offset), mapped.host, mapped.size, mapped.writable)
	if err != nil {
		m.addMapping(mapped)
	}
	return err
}

// update copies between a buffer and the host's view of it, if that is needed and they are not one.
func (q *queue) update(o order, blocking bool, m *mem, to, from core.Place, size uint64, needed bool) error {
	if !needed || to.Addr == from.Addr {
		return q.submit(o, blocking, core.Call(nil, m.core))
	}
	return q.copy(o, blocking, to, from, size)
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
