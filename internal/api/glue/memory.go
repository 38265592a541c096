package glue

import (
	"math"
	"unsafe"
)

// Element reads from an array of the caller's. One that is null has zeros.
func Element[T any](first *T, i int) (element T) {
	if first == nil {
		return element
	}
	return unsafe.Slice(first, i+1)[i]
}

// Store writes an output that the caller may decline with a null pointer.
func Store[T any](out *T, value T) {
	if out != nil {
		*out = value
	}
}

// Size converts a size_t. One that does not fit stays too large for anything.
func Size(size uint64) int64 { return int64(min(size, math.MaxInt64)) }
