package interp

import (
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/eval"
)

// runSubgroup runs lanes until each is done or waits at a barrier of the group.
// Of those that wait at sub-group operations, the earliest go on first, so lanes
// meet whenever they reach one instruction in the same iteration of each loop.
func (m *Machine) runSubgroup(lanes []*item) error {
	for active := lanes; active != nil; {
		for _, it := range active {
			if it == nil {
				continue
			}
			if err := m.resume(it); err != nil {
				return err
			}
		}
		if active = earliest(lanes); active != nil {
			m.meet(active)
		}
	}
	return nil
}

// earliest returns the lanes that are least far on among those that wait at a
// sub-group operation, with nil in place of the others; or nil if there are none.
func earliest(lanes []*item) (active []*item) {
	var least []uint64
	for i, it := range lanes {
		if it.done() {
			continue
		}
		if in, _ := it.current(); in.value.Op == ir.OpBarrier && in.value.Scope == ir.ScopeGroup {
			continue
		}
		progress := it.progress()
		if active == nil || slices.Compare(progress, least) < 0 {
			active, least = make([]*item, len(lanes)), progress
		}
		if slices.Equal(progress, least) {
			active[i] = it
		}
	}
	return active
}

// progress returns a key that grows as an item runs. For each frame it holds the
// header and iteration of each enclosing loop, then the block and instruction.
func (it *item) progress() (key []uint64) {
	for _, f := range it.frames {
		block, start := f.fn.code[f.pc].value.Block, len(key)
		key = append(key, uint64(f.pc), uint64(f.fn.dom.Rank(block)))
		for loop := f.fn.loops.Of(block); loop != nil; loop = loop.Parent {
			key = append(key, it.regs[f.regs+int(f.fn.counters[loop])], uint64(f.fn.dom.Rank(loop.Header)))
		}
		slices.Reverse(key[start:])
	}
	return key
}

// meet runs the instruction at which the active lanes wait. Idle lanes are nil.
func (m *Machine) meet(lanes []*item) {
	var in *instr
	inputs := make([][]uint64, len(lanes))
	for i, it := range lanes {
		if it != nil {
			var regs []uint64
			in, regs = it.current()
			inputs[i] = slices.Clone(m.gather(in.args, regs))
		}
	}
	if in.value.Op == ir.OpCount {
		count(in.value, inputs, m.launch.Counts)
	}
	size := m.launch.SubgroupSize
	for i, it := range lanes {
		if it == nil {
			continue
		}
		if _, regs := it.current(); in.value.Op.IsLaneOp() {
			regs[in.result.first] = eval.Lane(in.value, inputs[i/size*size:min(i/size*size+size, len(inputs))], i%size)
		}
		it.top().pc++
	}
}
