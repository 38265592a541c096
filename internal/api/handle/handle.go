// Package handle gives Go objects names that C programs can hold.
//
// A handle is the address of a cell outside the Go heap. The cell begins with
// the pointer through which an ICD loader dispatches, and stays readable for
// ever, so that even a stale handle reaches the driver. Looking a handle up
// never reads through it: any bit pattern is safe.
package handle

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ErrExhausted says that no more handles can be made.
var ErrExhausted = errors.New("too many live objects")

// cell is struct vitro_handle of the C front.
type cell struct {
	dispatch uintptr
	data     atomic.Uintptr
}

const (
	cellBytes  = unsafe.Sizeof(cell{})
	chunkCells = 1 << 12
	chunkBytes = chunkCells * cellBytes
	maxChunks  = 1 << 12

	// quarantine is how many other handles of its table are removed before one
	// is used again. Until then, its use is sure to be noticed.
	quarantine = chunkCells
)

// arena is the range of addresses that all tables share, a chunk at a time.
var arena struct {
	base   atomic.Uintptr
	mu     sync.Mutex
	memory []byte
	chunks uintptr // handed out so far
}

// newChunk makes the next chunk of the arena writable and returns its index.
func newChunk() (uintptr, error) {
	arena.mu.Lock()
	defer arena.mu.Unlock()
	if arena.memory == nil {
		memory, err := unix.Mmap(-1, 0, int(maxChunks*chunkBytes), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
		if err != nil {
			return 0, fmt.Errorf("%w: %w", ErrExhausted, err)
		}
		arena.memory = memory
		arena.base.Store(uintptr(unsafe.Pointer(&memory[0])))
	}
	if arena.chunks == maxChunks {
		return 0, ErrExhausted
	}
	chunk := arena.memory[arena.chunks*chunkBytes:][:chunkBytes]
	if err := unix.Mprotect(chunk, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return 0, fmt.Errorf("%w: %w", ErrExhausted, err)
	}
	arena.chunks++
	return arena.chunks - 1, nil
}

func cellOf(h uintptr) *cell {
	return (*cell)(unsafe.Pointer(&arena.memory[h-arena.base.Load()]))
}

// Share puts an address in the cell of a live handle, where the C front can
// read it until the handle is removed. The memory must stay in place so long.
func Share(h uintptr, data unsafe.Pointer) { cellOf(h).data.Store(uintptr(data)) }

// Table holds the live objects of one type. Its zero value is empty, and it is
// safe for concurrent use.
type Table[T any] struct {
	chunks [maxChunks]atomic.Pointer[[chunkCells]atomic.Pointer[T]] // nil where the chunk is not this table's

	mu        sync.Mutex
	next, end uintptr   // the cells never used
	removed   []uintptr // oldest first
}

// Add returns a new handle for object, whose cell begins with dispatch.
func (t *Table[T]) Add(object *T, dispatch uintptr) (uintptr, error) {
	h, err := t.take()
	if err != nil {
		return 0, err
	}
	cellOf(h).dispatch = dispatch
	t.entry(h).Store(object)
	return h, nil
}

func (t *Table[T]) take() (h uintptr, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.removed) > quarantine {
		h, t.removed = t.removed[0], t.removed[1:]
		return h, nil
	}
	if t.next == t.end {
		chunk, err := newChunk()
		if err != nil {
			return 0, err
		}
		t.chunks[chunk].Store(new([chunkCells]atomic.Pointer[T]))
		t.next = arena.base.Load() + chunk*chunkBytes
		t.end = t.next + chunkBytes
	}
	h = t.next
	t.next += cellBytes
	return h, nil
}

// Lookup returns the object that h names, or nil if h is not a live handle of
// this table. It takes no lock.
func (t *Table[T]) Lookup(h uintptr) *T {
	if entry := t.entry(h); entry != nil {
		return entry.Load()
	}
	return nil
}

// LookupAll returns the objects of some handles, unless one is not live.
func (t *Table[T]) LookupAll(handles []uintptr) (objects []*T, ok bool) {
	for _, h := range handles {
		object := t.Lookup(h)
		if object == nil {
			return nil, false
		}
		objects = append(objects, object)
	}
	return objects, true
}

// Remove ends the life of h, and reports whether it was live.
func (t *Table[T]) Remove(h uintptr) bool {
	entry := t.entry(h)
	if entry == nil || entry.Swap(nil) == nil {
		return false
	}
	Share(h, nil)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.removed = append(t.removed, h)
	return true
}

func (t *Table[T]) entry(h uintptr) *atomic.Pointer[T] {
	offset := h - arena.base.Load()
	if offset >= maxChunks*chunkBytes || offset%cellBytes != 0 {
		return nil
	}
	chunk := t.chunks[offset/chunkBytes].Load()
	if chunk == nil {
		return nil
	}
	return &chunk[offset%chunkBytes/cellBytes]
}
