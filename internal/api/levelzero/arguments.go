package levelzero

import (
	"fmt"
	"math"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"vitro/internal/api/levelzero/ze"
)

// give answers a query.
func give[T any](out *T, value T) error {
	*out = value
	return nil
}

// counted is the caller's array and its length. A length of zero, or no array, asks how many there are.
type counted[T any] struct {
	count *uint32
	first *T
}

func countedAt[T any](count *uint32, first unsafe.Pointer) *counted[T] {
	if count == nil {
		return nil
	}
	return &counted[T]{count, (*T)(first)}
}

// room returns the elements to fill of a total, and tells the caller their number.
func (c *counted[T]) room(total int) []T {
	if *c.count == 0 || c.first == nil {
		*c.count = uint32(total)
		return nil
	}
	*c.count = min(*c.count, uint32(total))
	return unsafe.Slice(c.first, *c.count)
}

func (c *counted[T]) give(values ...T) error {
	copy(c.room(len(values)), values)
	return nil
}

// sized is the caller's buffer and its size. A size of zero, or no buffer, asks for the size.
type sized struct {
	size  *uint64
	first *byte
}

func sizedAt(size *uint64, first *byte) *sized {
	if size == nil {
		return nil
	}
	return &sized{size, first}
}

func (s *sized) room(total int) []byte {
	if *s.size == 0 || s.first == nil {
		*s.size = uint64(total)
		return nil
	}
	*s.size = min(*s.size, uint64(total))
	return unsafe.Slice(s.first, *s.size)
}

// whole is room for data that is of no use in part.
func (s *sized) whole(total int) ([]byte, error) {
	if s.first != nil && *s.size != 0 && *s.size < uint64(total) {
		return nil, fmt.Errorf("%w: room for %d of %d bytes", ze.INVALID_SIZE, *s.size, total)
	}
	return s.room(total), nil
}

// giveText answers with as much of a string as fits.
func (s *sized) giveText(text string) error {
	putText(s.room(len(text)+1), text)
	return nil
}

// putText fills a C array with a string, cut to leave room for its terminator.
func putText(array []byte, text string) {
	if len(array) > 0 {
		clear(array[copy(array[:len(array)-1], text):])
	}
}

// textAt copies a C string. Null is empty.
func textAt(first *byte) string { return unix.BytePtrToString(first) }

func addressOf[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// timeoutOf converts nanoseconds. The largest, and so all beyond 292 years, mean for ever.
func timeoutOf(ns uint64) time.Duration { return time.Duration(min(ns, math.MaxInt64)) }

func flagIf(holds bool, flag uint32) uint32 {
	if holds {
		return flag
	}
	return 0
}
