package cpu

import (
	"sync"
	"time"
	"unsafe"

	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/simt"
	"vitro/internal/compiler/x86"
	"vitro/internal/device"
)

func (p *plan) Table() *counters.Table { return p.variant.counters }

// PlanCounted never tiles the range, since warps follow from the work-groups as given.
func (k *kernel) PlanCounted(r device.Range) (device.CountedPlan, error) {
	if err := k.uncountable.Load(); err != nil {
		return nil, *err
	}
	config := &k.module.device.config
	spec := x86.Spec{ISA: config.ISA, Counted: true, Small: !config.Generic && isSmall(&r), Streaming: k.outgrowsCache(&r)}
	p, err := k.newPlan(r, r.Local, k.specialize(spec, r.Local, r.Global))
	if err != nil {
		k.uncountable.Store(&err)
		return nil, err
	}
	return p, nil
}

// sums gathers the slots of the threads that run one part of a counted launch.
type sums struct {
	mu    sync.Mutex
	slots []uint64
}

// runParts runs the parts of a counted launch one after another, each on all
// threads. Without counts, it runs the launch as a whole.
func (s *stream) runParts(p *plan, counts *device.Counts) error {
	if counts == nil {
		return s.runGroups(p, 0, p.groups)
	}
	for i := range counts.Parts {
		first, end := counts.Groups(i, p.groups)
		if first == end {
			continue
		}
		part, start := &counts.Parts[i], time.Now()
		s.launch.sums = &sums{slots: part.Slots}
		if err := s.runGroups(p, first, end); err != nil {
			return err
		}
		part.Time = time.Since(start)
	}
	return nil
}

// slots returns the totals that counted code keeps at the start of scratch memory.
func (w *workspace) slots(v *variant) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(&w.scratch.Bytes[simt.ScratchMargin])), v.countSlots)
}

// collect adds what a thread has counted to the launch's sums, if it has any.
func (l *launch) collect(w *workspace) {
	if l.sums == nil {
		return
	}
	l.sums.mu.Lock()
	defer l.sums.mu.Unlock()
	for i, n := range w.slots(l.plan.variant) {
		l.sums.slots[i] += n
	}
}
