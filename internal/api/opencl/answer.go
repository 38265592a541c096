package opencl

import (
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
)

// answer is where a Get*Info function puts what it was asked for.
type answer struct {
	room  uint64
	value unsafe.Pointer // may be nil
	size  *uint64        // may be nil
}

// reserve checks that there is room for n elements and returns their place,
// which is empty if the caller only wants the size.
func reserve[T any](a answer, n int) ([]T, error) {
	var element T
	size := uint64(n) * uint64(unsafe.Sizeof(element))
	if a.value != nil && a.room < size {
		return nil, cl.INVALID_VALUE
	}
	glue.Store(a.size, size)
	if a.value == nil {
		return nil, nil
	}
	return unsafe.Slice((*T)(a.value), n), nil
}

// list answers with an array, whose elements have the layout of their C type.
func list[T any](a answer, values []T) error {
	place, err := reserve[T](a, len(values))
	copy(place, values)
	return err
}

func (a answer) uint32(v uint32) error { return list(a, []uint32{v}) }
func (a answer) int32(v int32) error   { return list(a, []int32{v}) }

// uint64 serves for size_t and for bit fields too.
func (a answer) uint64(v uint64) error { return list(a, []uint64{v}) }

func (a answer) address(v uintptr) error { return list(a, []uintptr{v}) }
func (a answer) text(s string) error     { return list(a, append([]byte(s), 0)) }

func (a answer) bool(v bool) error {
	if v {
		return a.uint32(1)
	}
	return a.uint32(0)
}
