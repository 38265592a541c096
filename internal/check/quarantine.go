package check

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"vitro/internal/core"
	"vitro/internal/device"
)

// These bound the freed allocations whose addresses are kept from being used again.
const (
	maxFreed          = 1024
	maxFreedBytes     = 64 << 20
	maxFreedAddresses = 16 << 30
)

// quarantine lets a stale pointer be told from one into a new allocation.
type quarantine struct {
	freed            []freed // oldest first
	bytes, addresses int64
}

type freed struct {
	*core.Memory
	free  func()
	bytes int64 // that it still takes
}

func (s *memory) freeing(m *core.Memory, free func()) {
	s.mu.Lock()
	var due []freed
	switch {
	case m.Parent != nil:
	case m.Kind == device.WrappedMemory:
		s.wrapped[m].release()
		delete(s.wrapped, m)
		due = []freed{{free: free}}
	default:
		s.forget(m.Addr)
		due = s.admit(freed{m, free, m.Size - dropPages(m)})
	}
	s.mu.Unlock()
	for _, f := range due {
		f.free()
	}
}

// admit returns the allocations that must make room, which may include the new one.
func (q *quarantine) admit(f freed) (due []freed) {
	if f.bytes > maxFreedBytes {
		return []freed{f}
	}
	q.freed, q.bytes, q.addresses = append(q.freed, f), q.bytes+f.bytes, q.addresses+f.Size
	for len(q.freed) > maxFreed || q.bytes > maxFreedBytes || q.addresses > maxFreedAddresses {
		oldest := q.freed[0]
		q.freed, q.bytes, q.addresses = q.freed[1:], q.bytes-oldest.bytes, q.addresses-oldest.Size
		due = append(due, oldest)
	}
	return due
}

// dropPages gives the system the whole pages of a large allocation on the host, and returns their bytes.
func dropPages(m *core.Memory) int64 {
	page := uintptr(unix.Getpagesize())
	start, end := (m.Addr+page-1)&^(page-1), (m.Addr+uintptr(m.Size))&^(page-1)
	if !m.IsOnHost() || m.Size < mapFrom || unix.Madvise(unsafe.Slice((*byte)(unsafe.Add(nil, start)), end-start), unix.MADV_DONTNEED) != nil {
		return 0
	}
	return int64(end - start)
}
