// Package pages maps memory that Go's collector does not manage.
package pages

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"vitro/internal/device"
)

// Size is the size of a page on x86-64.
const Size = 4096

// RoundUp returns the least multiple of a power of two that is at least n.
func RoundUp[T int | int64 | uint64 | uintptr](n, multiple T) T {
	return (n + multiple - 1) &^ (multiple - 1)
}

// Addr returns the address of a slice's first byte.
func Addr(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// At returns the bytes at an address, which must stay valid while they are used.
func At(addr uintptr, size int64) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&addr)), size)
}

// Map returns zeroed, writable pages, which take memory once they are touched.
func Map(size int) ([]byte, error) { return mapWith(size, unix.PROT_READ|unix.PROT_WRITE) }

func mapWith(size, protection int) ([]byte, error) {
	b, err := unix.Mmap(-1, 0, RoundUp(max(size, 1), Size), protection, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("%w: mapping %d bytes: %w", device.ErrOutOfMemory, size, err)
	}
	return b, nil
}

// Unmap frees what Map returned.
func Unmap(b []byte) {
	_ = unix.Munmap(b) // it fails only for a slice that Map did not return
}

// Protect sets the access to whole pages, as unix.PROT_ flags.
func Protect(b []byte, protection int) error {
	if err := unix.Mprotect(b, protection); err != nil {
		return fmt.Errorf("%w: changing the access to %d bytes: %w", device.ErrOutOfMemory, len(b), err)
	}
	return nil
}

// Guarded is writable pages between inaccessible ones.
type Guarded struct {
	Bytes []byte
	whole []byte
}

// MapGuarded maps at least size bytes, with guard bytes, in whole pages, on either side.
func MapGuarded(size, guard int) (*Guarded, error) {
	size = RoundUp(size, Size)
	whole, err := mapWith(size+2*guard, unix.PROT_NONE)
	if err != nil {
		return nil, err
	}
	g := &Guarded{whole[guard : guard+size : guard+size], whole}
	if err := Protect(g.Bytes, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		g.Unmap()
		return nil, err
	}
	_ = unix.Madvise(g.Bytes, unix.MADV_NOHUGEPAGE) // advice only: little of such memory is ever touched
	return g, nil
}

// Unmap frees the pages.
func (g *Guarded) Unmap() { Unmap(g.whole) }
