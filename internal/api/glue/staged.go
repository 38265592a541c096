package glue

import (
	"runtime"
	"unsafe"

	"vitro/internal/api/handle"
	"vitro/internal/calls"
)

// Staged lets the C front set a kernel's arguments without entering Go. It
// writes their bytes here, and each launch takes them over.
type Staged struct {
	Values [][]byte // nil where the front leaves the argument to Go

	table  []uintptr // struct vitro_arguments: a count, then an address and a size for each
	pinner runtime.Pinner
}

// Place returns the bytes of one of a kernel's count arguments, which the front may write from now on.
func (s *Staged) Place(kernel uintptr, count, index, size int) []byte {
	if s.Values == nil {
		s.Values, s.table = make([][]byte, count), make([]uintptr, 1+2*count)
		s.table[0] = uintptr(count)
		s.pinner.Pin(&s.table[0])
		if !calls.Observed() {
			handle.Share(kernel, unsafe.Pointer(&s.table[0]))
		}
	}
	if s.Values[index] == nil {
		value := make([]byte, size)
		s.pinner.Pin(unsafe.SliceData(value))
		s.Values[index] = value
		s.table[1+2*index], s.table[2+2*index] = uintptr(unsafe.Pointer(unsafe.SliceData(value))), uintptr(size)
	}
	return s.Values[index]
}

// Free ends the front's access, after the kernel's handle has been removed.
func (s *Staged) Free() { s.pinner.Unpin() }
