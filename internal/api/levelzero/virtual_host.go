package levelzero

import (
	"fmt"

	"golang.org/x/sys/unix"

	"vitro/internal/api/levelzero/ze"
	"vitro/internal/device"
	"vitro/internal/room"
)

// hostPager serves the devices that reach all of the host's memory. Its addresses
// are the process's own, and its pages are anonymous files.
type hostPager struct{}

// hostPage is larger than the processor's because the system limits the number of mappings.
const hostPage = 64 << 10

const reserved = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE

var protections = [...]int{device.NoAccess: unix.PROT_NONE, device.ReadWrite: unix.PROT_READ | unix.PROT_WRITE, device.ReadOnly: unix.PROT_READ}

func outOfMemory(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ze.OUT_OF_HOST_MEMORY, err)
}

// system makes a call whose first arguments are a run of addresses, and returns its result.
func system(call, addr uintptr, size int64, protection, flags, file int, offset int64) (uintptr, error) {
	result, _, errno := unix.Syscall6(call, addr, uintptr(size), uintptr(protection), uintptr(flags), uintptr(file), uintptr(offset))
	if errno != 0 {
		return 0, outOfMemory(errno)
	}
	return result, nil
}

func (hostPager) PageSize() int64 { return hostPage }

func (h hostPager) Reserve(hint uintptr, size int64) (uintptr, error) {
	start, err := system(unix.SYS_MMAP, hint, size, unix.PROT_NONE, reserved, -1, 0)
	if err != nil || start%hostPage == 0 {
		return start, err
	}
	h.Unreserve(start, size)
	loose, err := system(unix.SYS_MMAP, 0, size+hostPage, unix.PROT_NONE, reserved, -1, 0)
	if err != nil {
		return 0, err
	}
	start = (loose + hostPage - 1) &^ (hostPage - 1)
	h.Unreserve(loose, int64(start-loose))
	h.Unreserve(start+uintptr(size), int64(loose+hostPage-start))
	return start, nil
}

func (hostPager) Unreserve(addr uintptr, size int64) {
	_, _ = system(unix.SYS_MUNMAP, addr, size, 0, 0, 0, 0) // it fails only for a size of zero
}

func (hostPager) Protect(addr uintptr, size int64, access device.Access) error {
	_, err := system(unix.SYS_MPROTECT, addr, size, protections[access], 0, 0, 0)
	return err
}

func (hostPager) Unmap(addr uintptr, size int64) error {
	_, err := system(unix.SYS_MMAP, addr, size, unix.PROT_NONE, reserved|unix.MAP_FIXED, -1, 0)
	return err
}

// hostPages is a file's descriptor.
type hostPages int

func (hostPager) NewPages(size int64) (device.Pages, error) {
	if err := room.ForFile(size); err != nil {
		return nil, outOfMemory(err)
	}
	file, err := unix.MemfdCreate("vitro-physical", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, outOfMemory(err)
	}
	if err := unix.Ftruncate(file, size); err != nil {
		hostPages(file).Free()
		return nil, outOfMemory(err)
	}
	return hostPages(file), nil
}

func (p hostPages) Map(addr uintptr, size, offset int64, access device.Access) error {
	_, err := system(unix.SYS_MMAP, addr, size, protections[access], unix.MAP_SHARED|unix.MAP_FIXED, int(p), offset)
	return err
}

func (p hostPages) Free() { _ = unix.Close(int(p)) } // nothing was written through the descriptor
