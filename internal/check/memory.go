package check

import (
	"sync"

	"vitro/internal/check/instrument"
	"vitro/internal/core"
	"vitro/internal/device"
)

// written is the shadow of a byte that has been written. That of any other is zero.
const written = 0xff

// leastStampBytes may be spent on any buffer's logs, beside instrument.MaxRatio times its size.
const leastStampBytes = 32 << 20

// memory keeps the shadows of allocations from one launch to the next.
type memory struct {
	followsWrites bool

	mu          sync.Mutex
	allocations map[uintptr]*allocation // of owned memory and variables, by address
	wrapped     map[*core.Memory]*allocation
	quarantine
}

// allocation has no shadow of what was written while that is all of it, or none.
type allocation struct {
	size    int64
	whole   bool
	written *block
	checked int64 // a prefix that is known to be written

	logs [instrument.NumLogs]*block
	era  uint64
}

func wholeOf(m *core.Memory) *core.Memory {
	for m.Parent != nil {
		m = m.Parent
	}
	return m
}

// memoryAt returns the whole allocation or wrapped memory that an address is in or just behind, or nil.
func memoryAt(context *core.Context, addr uintptr) *core.Memory {
	if addr < firstValidAddress {
		return nil
	}
	m := context.Find(addr)
	if m == nil {
		m = context.Allocation(addr - 1)
	}
	if m == nil {
		return nil
	}
	return wholeOf(m)
}

// of returns the allocation that m is, or is a part of, and m's offset in it. The caller holds the lock.
func (s *memory) of(m *core.Memory) (a *allocation, offset int64) {
	whole := wholeOf(m)
	offset = int64(m.Addr - whole.Addr)
	if whole.Kind != device.WrappedMemory {
		return s.at(whole.Addr, whole.Size, whole.Kind != device.DeviceMemory), offset
	}
	if s.wrapped[whole] == nil {
		s.wrapped[whole] = &allocation{size: whole.Size, whole: true}
	}
	return s.wrapped[whole], offset
}

func (s *memory) at(addr uintptr, size int64, hostWrites bool) *allocation {
	if s.allocations[addr] == nil {
		s.allocations[addr] = &allocation{size: size, whole: hostWrites || !s.followsWrites}
	}
	return s.allocations[addr]
}

func (s *memory) forget(addr uintptr) {
	s.allocations[addr].release()
	delete(s.allocations, addr)
}

func (a *allocation) release() {
	if a != nil {
		a.setWhole()
		a.dropLogs(func(instrument.Log) bool { return true })
	}
}

func (a *allocation) setWhole() {
	a.written.drop()
	a.whole, a.written = true, nil
}

func (a *allocation) dropLogs(unwanted func(instrument.Log) bool) {
	for log := range instrument.NumLogs {
		if unwanted(log) {
			a.logs[log].drop()
			a.logs[log] = nil
		}
	}
}

// settle drops the shadow once all is written.
func (a *allocation) settle() {
	if a.written != nil {
		if a.checked += int64(prefixOf(a.written.bytes[a.checked:])); a.checked == a.size {
			a.setWhole()
		}
	}
}

// shadow returns the shadow of what was written. If there is no memory for one, all counts as written, and it is nil.
func (a *allocation) shadow() []byte {
	if a.written == nil {
		b, err := newBlock(a.size)
		if err != nil {
			a.whole = true
			return nil
		}
		if a.whole {
			fill(b.bytes, written)
		}
		a.whole, a.written, a.checked = false, b, 0
	}
	return a.written.bytes
}

func (a *allocation) markWritten(offset, size int64) {
	if size == a.size {
		a.setWhole()
	}
	if !a.whole && a.shadow() != nil {
		fill(a.written.bytes[offset:][:size], written)
	}
}

// copyFrom gives some bytes the state of another allocation's.
func (a *allocation) copyFrom(offset int64, from *allocation, fromOffset, size int64) {
	switch {
	case from.whole || from.written != nil && int64(prefixOf(from.written.bytes[fromOffset:][:size])) == size:
		a.markWritten(offset, size)
	case !a.whole && a.written == nil && from.written == nil, a.shadow() == nil:
	case from.written == nil:
		clear(a.written.bytes[offset:][:size])
		a.checked = min(a.checked, offset)
	default:
		copy(a.written.bytes[offset:][:size], from.written.bytes[fromOffset:])
		a.checked = min(a.checked, offset)
	}
}

// readyLogs returns how many bytes at the start have the logs that a launch of an era needs.
func (a *allocation) readyLogs(need *instrument.Shadows, era uint64) (tracked int64) {
	ratio := need.Ratio()
	if ratio == 0 {
		return 0
	}
	budget := max(instrument.MaxRatio*a.size, leastStampBytes)
	tracked = min(a.size, budget/ratio)
	size := tracked * need.Scale()
	var total int64
	for log, b := range a.logs {
		if total += b.size(); need.Logs[log] {
			total += max(size-b.size(), 0)
		}
	}
	a.dropLogs(func(log instrument.Log) bool {
		have := a.logs[log].size()
		return a.era != era || need.Logs[log] && have < size || total > budget && (!need.Logs[log] || have > size)
	})
	a.era = era
	for log, wanted := range need.Logs {
		if wanted && a.logs[log] == nil {
			var err error
			if a.logs[log], err = newBlock(size); err != nil {
				return 0
			}
		}
	}
	return tracked
}

func (s *memory) hostWrote(m *core.Memory, offset, size int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	a, start := s.of(m)
	a.markWritten(start+offset, size)
}

// assumeWritten allows for writes that were not followed, or were skipped.
func (s *memory) assumeWritten(all []*core.Memory) {
	if !s.followsWrites || len(all) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range all {
		a, _ := s.of(m)
		a.setWhole()
	}
}

// transferred follows a copy or a fill.
func (s *memory) transferred(t *core.TransferRecord) {
	to, from := t.To, t.From
	if !s.followsWrites || t.Bytes == 0 || to.Memory == nil || to.Memory.Kind != device.DeviceMemory || to.Memory.IsFreed() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	offsetOf := func(r core.Rect, y, z int64) int64 {
		return int64(r.Addr-wholeOf(r.Memory).Addr) + y*r.RowPitch + z*r.SlicePitch
	}
	target, _ := s.of(to.Memory)
	var source *allocation
	if from.Memory != nil && !from.Memory.IsFreed() {
		source, _ = s.of(from.Memory)
	}
	if target.whole && (source == nil || source.whole) {
		return
	}
	for z := range t.Extent[2] {
		for y := range t.Extent[1] {
			if source == nil {
				target.markWritten(offsetOf(to, y, z), t.Extent[0])
			} else {
				target.copyFrom(offsetOf(to, y, z), source, offsetOf(from, y, z), t.Extent[0])
			}
		}
	}
	target.settle()
}
