package levelzero

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
	"vitro/internal/device"
)

var (
	physicals handle.Table[physicalMemory]

	accesses = [...]device.Access{
		ze.MEMORY_ACCESS_ATTRIBUTE_NONE:      device.NoAccess,
		ze.MEMORY_ACCESS_ATTRIBUTE_READWRITE: device.ReadWrite,
		ze.MEMORY_ACCESS_ATTRIBUTE_READONLY:  device.ReadOnly,
	}
)

type physicalMemory struct {
	device.Pages
	handle uintptr
	pager  device.Pager
	size   uint64
	device device.Device // nil if it is the host's
}

// pagerOf returns what maps a device's memory.
func pagerOf(d device.Device) device.Pager {
	if own, ok := d.(device.Pager); ok {
		return own
	}
	return hostPager{}
}

// span is a run of addresses.
type span struct{ start, end uintptr }

func (s span) size() int64 { return int64(s.end - s.start) }

func (s span) holds(t span) bool { return s.start <= t.start && t.end <= s.end }

// region is a part of a reservation in which all pages are alike.
type region struct {
	span
	reservation span
	access      uint32
	mapping     *core.Memory // describes the call that mapped it; nil if none did
}

// addressSpace is a context's reservations. Those name no device, so they are its first one's.
type addressSpace struct {
	device.Pager
	mu      sync.Mutex
	regions []region // by address; together they cover the reservations
}

func physicalMemCreate(c *context, h uintptr, desc *ze.PhysicalMemDesc, out *uintptr) error {
	d, onHost := devices.Lookup(h), desc.Flags == ze.PHYSICAL_MEM_FLAG_ALLOCATE_ON_HOST
	if h == 0 && onHost {
		d = theDriver.devices[0]
	}
	switch {
	case d == nil:
		return ze.INVALID_NULL_HANDLE
	case pagerOf(d.Device) != c.virtual.Pager:
		return fmt.Errorf("%w: a context has virtual memory only on its first device", ze.UNSUPPORTED_FEATURE)
	case onHost && !d.Info().HostMemory:
		return ze.UNSUPPORTED_FEATURE
	case desc.Flags > 3:
		return ze.INVALID_ENUMERATION
	case desc.Size == 0 || desc.Size%c.virtual.page() != 0:
		return ze.UNSUPPORTED_SIZE
	case desc.Size > uint64(d.Info().GlobalMemory):
		return ze.OUT_OF_DEVICE_MEMORY
	}
	pages, err := c.virtual.NewPages(int64(desc.Size))
	if err != nil {
		return err
	}
	p := &physicalMemory{Pages: pages, pager: c.virtual.Pager, size: desc.Size, device: d.Device}
	if onHost {
		p.device = nil
	}
	if err = publish(&physicals, p, &p.handle, out); err != nil {
		p.Free()
	}
	return err
}

func physicalMemDestroy(_ *context, p *physicalMemory) error {
	err := withdraw(&physicals, p.handle)
	if err == nil {
		p.Free()
	}
	return err
}

func (a *addressSpace) page() uint64 { return uint64(a.PageSize()) }

func virtualMemQueryPageSize(c *context, _ *zeDevice, _ uint64, out *uint64) error {
	return give(out, c.virtual.page())
}

func virtualMemReserve(c *context, hint uintptr, size uint64, out *uintptr) error {
	a := &c.virtual
	if size == 0 || size%a.page() != 0 || size > 1<<56 {
		return ze.UNSUPPORTED_SIZE
	}
	start, err := a.Reserve(hint&^uintptr(a.page()-1), int64(size))
	if err != nil {
		return err
	}
	s := span{start, start + uintptr(size)}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.regions = slices.Insert(a.regions, a.firstEndingAfter(start), region{span: s, reservation: s})
	return give(out, start)
}

func (a *addressSpace) firstEndingAfter(address uintptr) int {
	i, _ := slices.BinarySearchFunc(a.regions, address, func(r region, address uintptr) int { return cmp.Compare(r.end-1, address) })
	return i
}

// change calls f, under the lock, with the regions from first up to end. They
// cover exactly the given pages, all of which must be reserved.
func (a *addressSpace) change(address uintptr, size uint64, f func(s span, first, end int) error) error {
	s := span{address, address + uintptr(size)}
	switch {
	case uint64(address)%a.page() != 0:
		return ze.UNSUPPORTED_ALIGNMENT
	case size%a.page() != 0 || s.end <= s.start:
		return ze.UNSUPPORTED_SIZE
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for at, i := s.start, a.firstEndingAfter(s.start); at < s.end; at, i = a.regions[i].end, i+1 {
		if i == len(a.regions) || a.regions[i].start > at {
			return fmt.Errorf("%w: %#x is not reserved", ze.INVALID_ARGUMENT, at)
		}
	}
	first := a.cut(s.start)
	return f(s, first, a.cut(s.end))
}

// cut sees to it that no region lies across an address, and returns the first at or after it.
func (a *addressSpace) cut(address uintptr) int {
	i := a.firstEndingAfter(address)
	if i == len(a.regions) || a.regions[i].start >= address {
		return i
	}
	a.regions = slices.Insert(a.regions, i, a.regions[i])
	a.regions[i].end, a.regions[i+1].start = address, address
	return i + 1
}

// describe returns the mapping that holds an address, or nil.
func (a *addressSpace) describe(address uintptr) *core.Memory {
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := a.firstEndingAfter(address); i < len(a.regions) && a.regions[i].start <= address {
		return a.regions[i].mapping
	}
	return nil
}

func virtualMemFree(c *context, address uintptr, size uint64) error {
	a := &c.virtual
	return a.change(address, size, func(s span, first, end int) error {
		if !s.holds(a.regions[first].reservation) || !s.holds(a.regions[end-1].reservation) {
			return fmt.Errorf("%w: only whole reservations can be freed", ze.INVALID_ARGUMENT)
		}
		if err := a.unmap(a.regions[first:end]); err != nil {
			return err
		}
		for _, r := range a.regions[first:end] {
			if r.end == r.reservation.end {
				a.Unreserve(r.reservation.start, r.reservation.size())
			}
		}
		a.regions = slices.Delete(a.regions, first, end)
		return nil
	})
}

func virtualMemMap(c *context, address uintptr, size uint64, p *physicalMemory, offset uint64, access uint32) error {
	switch {
	case int(access) >= len(accesses):
		return ze.INVALID_ENUMERATION
	case p.pager != c.virtual.Pager:
		return fmt.Errorf("%w: the physical memory is another device's", ze.INVALID_ARGUMENT)
	case offset%c.virtual.page() != 0:
		return ze.UNSUPPORTED_ALIGNMENT
	case size > p.size || offset > p.size-size:
		return ze.INVALID_SIZE
	}
	mapping := &core.Memory{Addr: address, Size: int64(size), Kind: device.DeviceMemory, Device: p.device, ID: uint64(address)}
	if p.device == nil {
		mapping.Kind = device.HostMemory
	}
	a := &c.virtual
	return a.change(address, size, func(s span, first, end int) error {
		if slices.ContainsFunc(a.regions[first:end], func(r region) bool { return r.mapping != nil }) {
			return fmt.Errorf("%w: some of the pages are mapped already", ze.INVALID_ARGUMENT)
		}
		err := p.Map(s.start, s.size(), int64(offset), accesses[access])
		for i := first; err == nil && i < end; i++ {
			a.regions[i].access, a.regions[i].mapping = access, mapping
		}
		return err
	})
}

func virtualMemUnmap(c *context, address uintptr, size uint64) error {
	a := &c.virtual
	return a.change(address, size, func(_ span, first, end int) error { return a.unmap(a.regions[first:end]) })
}

func (a *addressSpace) unmap(regions []region) error {
	for i := range regions {
		r := &regions[i]
		if r.mapping != nil {
			if err := a.Unmap(r.start, r.size()); err != nil {
				return err
			}
		}
		r.access, r.mapping = ze.MEMORY_ACCESS_ATTRIBUTE_NONE, nil
	}
	return nil
}

func virtualMemSetAccessAttribute(c *context, address uintptr, size uint64, access uint32) error {
	if int(access) >= len(accesses) {
		return ze.INVALID_ENUMERATION
	}
	a := &c.virtual
	return a.change(address, size, func(_ span, first, end int) error {
		for i := first; i < end; i++ {
			r := &a.regions[i]
			if r.mapping != nil {
				if err := a.Protect(r.start, r.size(), accesses[access]); err != nil {
					return err
				}
			}
			r.access = access
		}
		return nil
	})
}

func virtualMemGetAccessAttribute(c *context, address uintptr, size uint64, access *uint32, alike *uint64) error {
	a := &c.virtual
	return a.change(address, size, func(_ span, first, end int) error {
		*access = a.regions[first].access
		for _, r := range a.regions[first:end] {
			if r.access != *access {
				break
			}
			*alike = uint64(r.end - address)
		}
		return nil
	})
}
