package cpu

import (
	"math/bits"
	"sync"

	"golang.org/x/sys/unix"

	"vitro/internal/device"
	"vitro/internal/device/cpu/pages"
)

const (
	// A slab has at least this many bytes and blocks. Only those in use take memory.
	minSlabBytes  = 8 << 20
	minSlabBlocks = 16

	// maxIdleBytes bounds the free blocks of one size that keep their pages.
	maxIdleBytes = 8 << 20
)

// slabs holds the memory of small allocations. It lasts as long as the process.
var slabs = slabSet{classes: map[int64]*class{}}

// slabSet cuts blocks from mappings. It keeps its books elsewhere, out of the reach of kernels.
type slabSet struct {
	mu      sync.Mutex
	classes map[int64]*class // by the size of a block
}

// class is the blocks of one size.
type class struct {
	idle, bare []uintptr // free blocks, with and without their pages
	next, end  uintptr   // what is left of the latest slab
}

// blockSize rounds up to one of four sizes for each power of two. The little
// that it adds keeps neighbours from starting at the same offset in a page.
func blockSize(size int64) int64 {
	step := max(int64(1)<<bits.Len64(uint64(size))/8, device.MinAlign)
	return pages.RoundUp(size, step) + device.MinAlign
}

// take returns a block of a size that blockSize gave.
func (s *slabSet) take(size int64) (addr uintptr, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.classes[size]
	if c == nil {
		c = new(class)
		s.classes[size] = c
	}
	for _, free := range []*[]uintptr{&c.idle, &c.bare} {
		if n := len(*free); n > 0 {
			addr, *free = (*free)[n-1], (*free)[:n-1]
			return addr, nil
		}
	}
	if c.end-c.next < uintptr(size) {
		length := max(size*minSlabBlocks, minSlabBytes)
		slab, err := mapApart(int(length) + 2*margin)
		if err != nil {
			return 0, err
		}
		c.next = pages.Addr(slab.Bytes) + margin
		c.end = c.next + uintptr(length)
	}
	addr, c.next = c.next, c.next+uintptr(size)
	return addr, nil
}

func (s *slabSet) put(addr uintptr, size int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.classes[size]
	if int64(len(c.idle))*size < maxIdleBytes {
		c.idle = append(c.idle, addr)
		return
	}
	if first, end := pages.RoundUp(addr, pages.Size), (addr+uintptr(size))&^(pages.Size-1); first < end {
		_ = unix.Madvise(pages.At(first, int64(end-first)), unix.MADV_DONTNEED) // if it fails, the pages stay
	}
	c.bare = append(c.bare, addr)
}
