package levelzero

import (
	"sync"
	"unsafe"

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
	objects, ok := table.LookupAll(unsafe.Slice(l.first, l.count))
	if !ok {
		return nil, ze.INVALID_NULL_HANDLE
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

// lazyTable is for objects of another package, which get a handle when a program first sees them.
type lazyTable[T any] struct {
	handle.Table[T]
	mu      sync.Mutex
	handles map[*T]uintptr
}

// give answers with an object's handle.
func (t *lazyTable[T]) give(out *uintptr, object *T) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	h, ok := t.handles[object]
	if ok {
		return give(out, h)
	}
	if err := publish(&t.Table, object, &h, out); err != nil {
		return err
	}
	if t.handles == nil {
		t.handles = map[*T]uintptr{}
	}
	t.handles[object] = h
	return nil
}

// fill answers with the handles of as many objects as there is room for.
func (t *lazyTable[T]) fill(room []uintptr, objects []*T) error {
	for i := range room {
		if err := t.give(&room[i], objects[i]); err != nil {
			return err
		}
	}
	return nil
}

func (t *lazyTable[T]) giveAll(out *counted[uintptr], objects []*T) error {
	return t.fill(out.room(len(objects)), objects)
}

func (t *lazyTable[T]) withdraw(object *T) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.handles[object]
	delete(t.handles, object)
	return withdraw(&t.Table, h)
}
