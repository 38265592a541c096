package levelzero

import (
	"math"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
)

// publish gives a new object its handle, which it and the caller both get.
func publish[T any](table *handle.Table[T], object *T, own, out *uintptr) (err error) {
	*own, err = table.Add(object, theDriver.tag)
	*out = *own
	return err
}

// withdraw ends a handle. Of two threads that destroy one object, only one succeeds.
func withdraw[T any](table *handle.Table[T], h uintptr) error {
	if !table.Remove(h) {
		return ze.INVALID_NULL_HANDLE
	}
	return nil
}

// give answers a query.
func give[T any](out *T, value T) error {
	*out = value
	return nil
}

// giveIfAsked answers through a pointer that may be null.
func giveIfAsked[T any](out *T, value T) {
	if out != nil {
		*out = value
	}
}

// handleList is an array of handles in the caller's memory.
type handleList struct {
	count uint32
	first *uintptr
}

// lookUpAll returns the objects of a list, which may be empty.
func lookUpAll[T any](table *handle.Table[T], l handleList) ([]*T, error) {
	if l.first == nil && l.count > 0 {
		return nil, ze.INVALID_SIZE
	}
	var objects []*T
	for _, h := range unsafe.Slice(l.first, l.count) {
		o := table.Lookup(h)
		if o == nil {
			return nil, ze.INVALID_NULL_HANDLE
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// lookUpRequired is lookUpAll for an array that must not be null.
func lookUpRequired[T any](table *handle.Table[T], l handleList) ([]*T, error) {
	if l.first == nil {
		return nil, ze.INVALID_NULL_POINTER
	}
	return lookUpAll(table, l)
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

// sizeOf converts a size. One that does not fit stays too large for anything.
func sizeOf(size uint64) int64 { return int64(min(size, math.MaxInt64)) }
