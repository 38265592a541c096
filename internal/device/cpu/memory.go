package cpu

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"vitro/internal/device"
	"vitro/internal/device/cpu/pages"
	"vitro/internal/room"
)

const (
	hugePage = 2 << 20

	// Large buffers would all start at the same offset in a page, so that a[i] and
	// b[i] would compete for a cache set and look alike to the store buffer.
	// Each starts a step further on than the one before.
	staggerFrom  = 32 << 10
	staggerStep  = pages.Size + 512
	staggerSteps = 8

	// Freed mappings are kept up to these bounds, since programs make and drop
	// temporaries of one size, and fresh pages cost more than a kernel that fills them.
	maxKeptBytes    = 256 << 20
	maxKeptMappings = 8

	// Buffers lie apart from the host's memory, which a kernel that overruns one would
	// otherwise destroy before it faults. A margin at each end of a mapping forgives
	// small excursions, as a GPU does. Inaccessible addresses follow, and they are
	// many, because each thread starts in the middle of a range.
	margin = 256 << 10
	moat   = 1 << 30

	// Where addresses are rationed, buffers leave this many to the Go runtime, which ends the process if it runs out.
	reservedAddresses = 256 << 20
)

var staggered atomic.Int64

// allocation is a block of a slab or, if large, a mapping of its own.
type allocation struct {
	addr       uintptr
	block      uintptr
	blockBytes int64
	mapping    *pages.Guarded
}

// Alloc implements device.Device. All kinds of memory are the same here.
func (*Device) Alloc(_ device.MemoryKind, size, align int64) (device.Allocation, error) {
	align = max(align, device.MinAlign)
	var offset, slack int64
	if size >= staggerFrom {
		offset, slack = staggered.Add(1)%staggerSteps*staggerStep&^(align-1), staggerSteps*staggerStep
	}
	// The rounding forgives kernels that read a whole vector at a buffer's end.
	size = pages.RoundUp(size, device.MinAlign)
	if max(size, align) >= hugePage {
		return mapLarge(size+slack, offset, max(align, hugePage))
	}
	blockBytes := blockSize(size + slack + align - device.MinAlign)
	block, err := slabs.take(blockBytes)
	if err != nil {
		return nil, err
	}
	return &allocation{addr: pages.RoundUp(block, uintptr(align)) + uintptr(offset), block: block, blockBytes: blockBytes}, nil
}

// mapApart maps memory within a moat, which is one page wide if the process's addresses are rationed.
func mapApart(length int) (*pages.Guarded, error) {
	limit, rationed := room.Tightest()
	switch {
	case !rationed:
		return pages.MapGuarded(length, moat)
	case int64(length)+reservedAddresses > limit.Free:
		return nil, fmt.Errorf("%w: ulimit %s leaves no room for %d bytes", device.ErrOutOfMemory, limit.Option, length)
	}
	return pages.MapGuarded(length, pages.Size)
}

func mapLarge(size, offset, align int64) (device.Allocation, error) {
	length := pages.RoundUp(int(size+align)+2*margin, pages.Size)
	mapping := kept.take(length)
	if mapping == nil {
		var err error
		if mapping, err = mapApart(length); err != nil {
			return nil, err
		}
	}
	start := pages.RoundUp(pages.Addr(mapping.Bytes)+margin, uintptr(align))
	_ = unix.Madvise(pages.At(start, size), unix.MADV_HUGEPAGE) // advice only
	return &allocation{addr: start + uintptr(offset), mapping: mapping}, nil
}

func (a *allocation) Addr() uintptr { return a.addr }

func (a *allocation) Free() {
	if a.mapping != nil {
		kept.put(a.mapping)
	} else if a.block != 0 {
		slabs.put(a.block, a.blockBytes)
	}
}

// Wrap implements device.Device. Kernels reach the host's memory as it is.
func (*Device) Wrap(addr uintptr, _ int64) (device.Allocation, error) {
	return &allocation{addr: addr}, nil
}

var kept keptMappings

// keptMappings is the most recently freed mappings, oldest first.
type keptMappings struct {
	mu       sync.Mutex
	mappings []*pages.Guarded
	bytes    int
}

// take returns a mapping of that length. If there is none, the program has
// moved on to other sizes, and the rest are freed so as not to add to its peak.
func (k *keptMappings) take(length int) *pages.Guarded {
	k.mu.Lock()
	defer k.mu.Unlock()
	for i, m := range slices.Backward(k.mappings) {
		if len(m.Bytes) == length {
			k.mappings, k.bytes = slices.Delete(k.mappings, i, i+1), k.bytes-length
			return m
		}
	}
	k.shrink(0)
	return nil
}

func (k *keptMappings) put(mapping *pages.Guarded) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.mappings, k.bytes = append(k.mappings, mapping), k.bytes+len(mapping.Bytes)
	k.shrink(maxKeptMappings)
}

func (k *keptMappings) shrink(most int) {
	for len(k.mappings) > most || k.bytes > maxKeptBytes {
		k.mappings[0].Unmap()
		k.mappings, k.bytes = k.mappings[1:], k.bytes-len(k.mappings[0].Bytes)
	}
}
