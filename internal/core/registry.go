package core

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	"vitro/internal/device"
)

// registry maps addresses to the memory of a context that has not been freed.
type registry struct {
	mu     sync.RWMutex
	lastID uint64
	owned  []*Memory // allocations, which never overlap, by address
	views  []*Memory // parts and wrapped memory, which may, by address and then ID
	widest int64     // no view is larger
}

// Allocation returns the unreleased result of Alloc that holds addr, or nil.
func (c *Context) Allocation(addr uintptr) *Memory {
	r := &c.registry
	r.mu.RLock()
	defer r.mu.RUnlock()
	if m := r.owner(addr); m != nil && !m.released.Load() {
		return m
	}
	return nil
}

// Allocations returns the unreleased results of Alloc, by address.
func (c *Context) Allocations() []*Memory {
	r := &c.registry
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.DeleteFunc(slices.Clone(r.owned), func(m *Memory) bool { return m.released.Load() })
}

// Find returns the smallest memory of any sort that holds addr, or nil. That
// includes released memory which commands are still using.
func (c *Context) Find(addr uintptr) *Memory {
	r := &c.registry
	r.mu.RLock()
	defer r.mu.RUnlock()
	best := r.owner(addr)
	for i := lastAtOrBelow(r.views, addr); i >= 0 && addr-r.views[i].Addr < uintptr(r.widest); i-- {
		if m := r.views[i]; m.Contains(addr) && (best == nil || m.Size <= best.Size) {
			best = m
		}
	}
	return best
}

func (r *registry) owner(addr uintptr) *Memory {
	if i := lastAtOrBelow(r.owned, addr); i >= 0 && r.owned[i].Contains(addr) {
		return r.owned[i]
	}
	return nil
}

func lastAtOrBelow(list []*Memory, addr uintptr) int {
	return sort.Search(len(list), func(i int) bool { return list[i].Addr > addr }) - 1
}

func (r *registry) add(m *Memory) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastID++
	m.ID = r.lastID
	list, i := r.placeOf(m)
	*list = slices.Insert(*list, i, m)
	if list == &r.views {
		r.widest = max(r.widest, m.Size)
	}
}

func (r *registry) remove(m *Memory) {
	r.mu.Lock()
	defer r.mu.Unlock()
	list, i := r.placeOf(m)
	*list = slices.Delete(*list, i, i+1)
}

func (r *registry) placeOf(m *Memory) (list *[]*Memory, index int) {
	list = &r.owned
	if m.Parent != nil || m.Kind == device.WrappedMemory {
		list = &r.views
	}
	index, _ = slices.BinarySearchFunc(*list, m, func(a, b *Memory) int {
		return cmp.Or(cmp.Compare(a.Addr, b.Addr), cmp.Compare(a.ID, b.ID))
	})
	return list, index
}
