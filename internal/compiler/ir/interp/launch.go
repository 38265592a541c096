package interp

import (
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
)

// Range is the shape of a launch. A size of zero counts as one.
type Range struct {
	Dims          int // if zero, up to the last global size that is given
	Global, Local [3]uint64
	Offset        [3]uint64
	SubgroupSize  int      // at most 32
	Printf        []byte   // what ir.QueryPrintfBuffer points to
	Counts        []uint64 // the slots of ir.OpCount
}

// Arg is an argument of a kernel.
type Arg struct {
	// Data is the bytes of a value or struct, or the buffer itself for a pointer
	// to global or constant memory. A nil buffer is the null pointer.
	Data []byte

	// LocalBytes is the size of what a pointer to local memory points to.
	LocalBytes int64
}

// launch is a Range with nothing left out, and the group that is running.
type launch struct {
	Range
	printf           uint64
	group, groupSize [3]uint64
}

var soleItem = newLaunch(Range{})

func newLaunch(r Range) launch {
	for d := 2; d >= 0; d-- {
		if r.Dims == 0 && (r.Global[d] != 0 || d == 0) {
			r.Dims = d + 1
		}
		r.Global[d], r.Local[d] = max(r.Global[d], 1), max(r.Local[d], 1)
	}
	r.SubgroupSize = max(r.SubgroupSize, 1)
	return launch{Range: r, groupSize: r.Local}
}

// lockstep returns how many work-items must wait for each other at lane operations.
func (l *launch) lockstep() int {
	if l.Counts != nil {
		return ir.WarpSize
	}
	return l.SubgroupSize
}

func (l *launch) numGroups(d int) uint64 { return (l.Global[d]-1)/l.Local[d] + 1 }

func (l *launch) answer(q ir.Query, d uint8, localID [3]uint64) (uint64, error) {
	answers := [...]uint64{
		ir.QueryGlobalID:          l.Offset[d] + l.group[d]*l.Local[d] + localID[d],
		ir.QueryLocalID:           localID[d],
		ir.QueryGroupID:           l.group[d],
		ir.QueryGlobalSize:        l.Global[d],
		ir.QueryLocalSize:         l.groupSize[d],
		ir.QueryEnqueuedLocalSize: l.Local[d],
		ir.QueryNumGroups:         l.numGroups(int(d)),
		ir.QueryGlobalOffset:      l.Offset[d],
		ir.QueryWorkDim:           uint64(l.Dims),
		ir.QueryMaxSubgroupSize:   uint64(l.SubgroupSize),
		ir.QueryPrintfBuffer:      l.printf,
	}
	if int(q) >= len(answers) {
		return 0, ErrUnsupported
	}
	return answers[q], nil
}

// points yields every point below size, with x changing fastest.
func points(size [3]uint64) func(yield func([3]uint64) bool) {
	return func(yield func([3]uint64) bool) {
		for i := range size[0] * size[1] * size[2] {
			if !yield([3]uint64{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}) {
				return
			}
		}
	}
}

// Run runs a kernel over a range. Groups run one after another, and so do the
// work-items of a group from one barrier to the next. A work-item that has
// returned is not waited for.
func (m *Machine) Run(kernel *ir.Func, r Range, args ...Arg) error {
	fn, err := m.compile(kernel)
	if err != nil {
		return err
	}
	var mapped []uint64
	defer func() {
		for _, address := range mapped {
			m.unmap(address)
		}
	}()
	place := func(space ir.Space, data []byte) uint64 {
		if data == nil {
			return 0
		}
		mapped = append(mapped, m.Map(space, data))
		return mapped[len(mapped)-1]
	}
	elems, err := bindArgs(kernel, args, place)
	if err != nil {
		return err
	}
	m.launch, m.stepsLeft = newLaunch(r), m.MaxSteps
	l := &m.launch
	l.printf = place(ir.SpaceGlobal, r.Printf)
	for l.group = range points([3]uint64{l.numGroups(0), l.numGroups(1), l.numGroups(2)}) {
		for d := range 3 {
			l.groupSize[d] = min(l.Local[d], l.Global[d]-l.group[d]*l.Local[d])
		}
		if err := m.runGroup(fn, elems); err != nil {
			return err
		}
	}
	return nil
}

func bindArgs(kernel *ir.Func, args []Arg, place func(ir.Space, []byte) uint64) (elems []uint64, err error) {
	if len(args) != len(kernel.Params) {
		return nil, fmt.Errorf("@%s takes %d arguments, not %d", kernel.Name, len(kernel.Params), len(args))
	}
	for i, p := range kernel.Params {
		switch t, data := p.Type, args[i].Data; {
		case t == ir.Ptr(ir.SpaceLocal):
			elems = append(elems, place(t.Space, make([]byte, args[i].LocalBytes)))
		case t.IsPtr():
			elems = append(elems, place(t.Space, data))
		case len(data) < t.Size():
			return nil, fmt.Errorf("argument %d of @%s has %d bytes, too few for %v", i, kernel.Name, len(data), t)
		default:
			value := make([]uint64, t.Len())
			decode(value, data[:t.Size()])
			elems = append(elems, value...)
		}
	}
	return elems, nil
}

func (m *Machine) runGroup(fn *function, args []uint64) error {
	m.forgetLocal()
	var waiting []*item // at a barrier of the group
	defer func() {
		for _, it := range waiting {
			m.retire(it)
		}
	}()
	// Starting one sub-group at a time lets a kernel without barriers reuse its items.
	for ids := range slices.Chunk(slices.Collect(points(m.launch.groupSize)), m.launch.lockstep()) {
		first := len(waiting)
		for _, id := range ids {
			it, err := m.start(fn, args, id)
			if waiting = append(waiting, it); err != nil {
				return err
			}
		}
		if err := m.runSubgroup(waiting[first:]); err != nil {
			return err
		}
		if !slices.ContainsFunc(waiting[first:], (*item).alive) {
			for _, it := range waiting[first:] {
				m.retire(it)
			}
			waiting = waiting[:first]
		}
	}
	return m.runPastBarriers(waiting)
}

func (it *item) alive() bool { return !it.done() }

// runPastBarriers finishes whole sub-groups, all of whose items wait or are done.
func (m *Machine) runPastBarriers(items []*item) error {
	for slices.ContainsFunc(items, (*item).alive) {
		if err := m.openBarrier(items); err != nil {
			return err
		}
		for lanes := range slices.Chunk(items, m.launch.lockstep()) {
			if err := m.runSubgroup(lanes); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Machine) openBarrier(items []*item) error {
	leader := items[slices.IndexFunc(items, (*item).alive)]
	for _, it := range items {
		if it.alive() && !slices.EqualFunc(it.frames, leader.frames, func(a, b frame) bool { return a.fn == b.fn && a.pc == b.pc }) {
			in, _ := it.current()
			return m.locate(it, in.value, fmt.Errorf("%w: work-item %v waits at another barrier", ErrUndefined, leader.localID))
		}
	}
	for _, it := range items {
		if it.alive() {
			it.top().pc++
		}
	}
	return nil
}
