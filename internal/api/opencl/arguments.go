package opencl

import (
	"math/bits"
	"slices"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/handle"
	"vitro/internal/api/opencl/cl"
)

// handleList is an array of handles in the caller's memory.
type handleList struct {
	count uint32
	first *uintptr
}

// consistent reports whether the list has both a count and an array, or neither.
func (l handleList) consistent() bool { return (l.count == 0) == (l.first == nil) }

// lookUpAll returns the objects of a list that must not be empty.
func lookUpAll[T any](table *handle.Table[T], l handleList, invalid cl.Error) ([]*T, error) {
	if l.count == 0 || l.first == nil {
		return nil, cl.INVALID_VALUE
	}
	objects, ok := table.LookupAll(unsafe.Slice(l.first, l.count))
	if !ok {
		return nil, invalid
	}
	return objects, nil
}

// callback is a function of the host program, or none, with its last argument.
type callback struct {
	fn   glue.Func
	data uintptr
}

// consistent reports whether user data comes only with a function.
func (c callback) consistent() bool { return c.fn != 0 || c.data == 0 }

// notify calls the function, if there is one, with an object's handle.
func (c callback) notify(h uintptr) {
	if c.fn != 0 {
		c.fn.Call(h, c.data)
	}
}

// properties is a copy of a list of names and values, with the zero that ends
// it. It is empty if the caller gave none.
type properties []uint64

// readProperties copies a list, and reports whether it has only known names, each once.
func readProperties(first *uint64, known ...uint64) (p properties, ok bool) {
	if first == nil {
		return nil, true
	}
	for {
		name := glue.Element(first, len(p))
		if name == 0 {
			return append(p, 0), true
		}
		if _, repeated := p.get(name); repeated || !slices.Contains(known, name) {
			return nil, false
		}
		p = append(p, name, glue.Element(first, len(p)+1))
	}
}

func (p properties) get(name uint64) (value uint64, ok bool) {
	for i := 0; i+1 < len(p); i += 2 {
		if p[i] == name {
			return p[i+1], true
		}
	}
	return 0, false
}

// bytesAt views the caller's memory.
func bytesAt(p unsafe.Pointer, size uint64) []byte { return unsafe.Slice((*byte)(p), size) }

// within reports whether size bytes from offset fit in limit, without overflow.
func within(offset, size, limit uint64) bool { return size <= limit && offset <= limit-size }

// atMostOne reports whether no two of the flags are set.
func atMostOne(flags uint64) bool { return bits.OnesCount64(flags) <= 1 }
