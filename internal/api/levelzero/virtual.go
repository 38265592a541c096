package levelzero

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
	"vitro/internal/device"
)

// Virtual memory is the process's own address space, and physical memory an
// anonymous file. That serves the devices that reach all of the host's memory.

// virtualPage is the unit of reserving and mapping. It is larger than the
// processor's page because the system limits the number of mappings.
const virtualPage = 64 << 10

var (
	physicals handle.Table[physicalMemory]

	protections = [...]int{
		ze.MEMORY_ACCESS_ATTRIBUTE_NONE:      unix.PROT_NONE,
		ze.MEMORY_ACCESS_ATTRIBUTE_READWRITE: unix.PROT_READ | unix.PROT_WRITE,
		ze.MEMORY_ACCESS_ATTRIBUTE_READONLY:  unix.PROT_READ,
	}
)

type physicalMemory struct {
	handle uintptr
	file   int
	size   uint64
	device device.Device // nil if it is the host's
}

// span is a run of addresses.
type span struct{ start, end uintptr }

func (s span) holds(t span) bool { return s.start <= t.start && t.end <= s.end }

// region is a part of a reservation in which all pages are alike.
type region struct {
	span
	reservation span
	access      uint32
	mapping     *core.Memory // describes the call that mapped it; nil if none did
}

// addressSpace is a context's reservations.
type addressSpace struct {
	mu      sync.Mutex
	regions []region // by address; together they cover the reservations
}

func physicalMemCreate(_ *context, h uintptr, desc *ze.PhysicalMemDesc, out *uintptr) error {
	d, onHost := devices.Lookup(h), desc.Flags == ze.PHYSICAL_MEM_FLAG_ALLOCATE_ON_HOST
	if h == 0 && onHost {
		d = theDriver.devices[0]
	}
	switch {
	case d == nil:
		return ze.INVALID_NULL_HANDLE
	case !d.Info().HostMemory:
		return ze.UNSUPPORTED_FEATURE
	case desc.Flags > 3:
		return ze.INVALID_ENUMERATION
	case desc.Size == 0 || desc.Size%virtualPage != 0:
		return ze.UNSUPPORTED_SIZE
	case desc.Size > uint64(d.Info().GlobalMemory):
		return ze.OUT_OF_DEVICE_MEMORY
	}
	file, err := unix.MemfdCreate("vitro-physical", unix.MFD_CLOEXEC)
	if err != nil {
		return outOfMemory(err)
	}
	p := &physicalMemory{file: file, size: desc.Size, device: d.Device}
	if onHost {
		p.device = nil
	}
	if err = outOfMemory(unix.Ftruncate(file, int64(desc.Size))); err == nil {
		err = publish(&physicals, p, &p.handle, out)
	}
	if err != nil {
		_ = unix.Close(file) // the first error is the one to report
	}
	return err
}

func physicalMemDestroy(_ *context, p *physicalMemory) error {
	if err := withdraw(&physicals, p.handle); err != nil {
		return err
	}
	return unix.Close(p.file)
}

func outOfMemory(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ze.OUT_OF_HOST_MEMORY, err)
}

// system makes a call whose first arguments are a span, and returns its result.
func system(call uintptr, s span, protection, flags, file int, offset uint64) (uintptr, error) {
	result, _, errno := unix.Syscall6(call, s.start, s.end-s.start, uintptr(protection), uintptr(flags), uintptr(file), uintptr(offset))
	if errno != 0 {
		return 0, outOfMemory(errno)
	}
	return result, nil
}

const reserved = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE

func unmap(s span) {
	_, _ = system(unix.SYS_MUNMAP, s, 0, 0, 0, 0) // it fails only for an empty span
}

func virtualMemQueryPageSize(_ *context, _ *zeDevice, _ uint64, out *uint64) error {
	return give(out, virtualPage)
}

func virtualMemReserve(c *context, hint uintptr, size uint64, out *uintptr) error {
	if size == 0 || size%virtualPage != 0 || size > 1<<56 {
		return ze.UNSUPPORTED_SIZE
	}
	hint &^= virtualPage - 1
	start, err := system(unix.SYS_MMAP, span{hint, hint + uintptr(size)}, unix.PROT_NONE, reserved, -1, 0)
	if err == nil && start%virtualPage != 0 {
		unmap(span{start, start + uintptr(size)})
		start, err = reserveAligned(uintptr(size))
	}
	if err != nil {
		return err
	}
	s, a := span{start, start + uintptr(size)}, &c.virtual
	a.mu.Lock()
	defer a.mu.Unlock()
	a.regions = slices.Insert(a.regions, a.firstEndingAfter(start), region{span: s, reservation: s})
	return give(out, start)
}

func reserveAligned(size uintptr) (uintptr, error) {
	loose, err := system(unix.SYS_MMAP, span{0, size + virtualPage}, unix.PROT_NONE, reserved, -1, 0)
	if err != nil {
		return 0, err
	}
	start := (loose + virtualPage - 1) &^ (virtualPage - 1)
	unmap(span{loose, start})
	unmap(span{start + size, loose + size + virtualPage})
	return start, nil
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
	case address%virtualPage != 0:
		return ze.UNSUPPORTED_ALIGNMENT
	case size%virtualPage != 0 || s.end <= s.start:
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
		a.regions = slices.Delete(a.regions, first, end)
		unmap(s)
		return nil
	})
}

func virtualMemMap(c *context, address uintptr, size uint64, p *physicalMemory, offset uint64, access uint32) error {
	switch {
	case int(access) >= len(protections):
		return ze.INVALID_ENUMERATION
	case offset%virtualPage != 0:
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
		_, err := system(unix.SYS_MMAP, s, protections[access], unix.MAP_SHARED|unix.MAP_FIXED, p.file, offset)
		for i := first; err == nil && i < end; i++ {
			a.regions[i].access, a.regions[i].mapping = access, mapping
		}
		return err
	})
}

func virtualMemUnmap(c *context, address uintptr, size uint64) error {
	a := &c.virtual
	return a.change(address, size, func(s span, first, end int) error {
		_, err := system(unix.SYS_MMAP, s, unix.PROT_NONE, reserved|unix.MAP_FIXED, -1, 0)
		for i := first; err == nil && i < end; i++ {
			a.regions[i].access, a.regions[i].mapping = ze.MEMORY_ACCESS_ATTRIBUTE_NONE, nil
		}
		return err
	})
}

func virtualMemSetAccessAttribute(c *context, address uintptr, size uint64, access uint32) error {
	if int(access) >= len(protections) {
		return ze.INVALID_ENUMERATION
	}
	a := &c.virtual
	return a.change(address, size, func(_ span, first, end int) error {
		for i := first; i < end; i++ {
			r := &a.regions[i]
			if r.mapping != nil {
				if _, err := system(unix.SYS_MPROTECT, r.span, protections[access], 0, 0, 0); err != nil {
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
