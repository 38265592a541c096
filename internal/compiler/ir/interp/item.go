package interp

import (
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
)

// maxDepth ends a recursion before it has taken all memory.
const maxDepth = 1000

// item is a work-item that can be suspended.
type item struct {
	localID [3]uint64
	frames  []frame
	regs    []uint64 // of all frames
	owned   []uint64 // addresses of the private objects of all frames
	result  []uint64
}

type frame struct {
	fn          *function
	pc          int // stays at a call, or at what the item waits for, until that is over
	regs, owned int // where its share of the item's starts
}

func (it *item) done() bool  { return len(it.frames) == 0 }
func (it *item) top() *frame { return &it.frames[len(it.frames)-1] }

// current returns the instruction that is to run, and the registers of its frame.
func (it *item) current() (*instr, []uint64) {
	f := it.top()
	return &f.fn.code[f.pc], it.regs[f.regs:]
}

// start returns an item that must be retired, even with an error.
func (m *Machine) start(fn *function, args []uint64, localID [3]uint64) (*item, error) {
	if len(m.idle) == 0 {
		m.idle = append(m.idle, &item{})
	}
	it := m.idle[len(m.idle)-1]
	m.idle = m.idle[:len(m.idle)-1]
	it.localID = localID
	return it, m.push(it, fn, args)
}

func (m *Machine) retire(it *item) {
	for !it.done() {
		m.pop(it)
	}
	m.idle = append(m.idle, it)
}

func (m *Machine) push(it *item, fn *function, args []uint64) error {
	if len(it.frames) == maxDepth {
		return fmt.Errorf("%w: calls are nested %d deep", ErrSteps, maxDepth)
	}
	base := len(it.regs)
	it.frames = append(it.frames, frame{fn: fn, regs: base, owned: len(it.owned)})
	it.regs = slices.Grow(it.regs, int(fn.size))[:base+int(fn.size)]
	copy(it.regs[base:], fn.constants)
	params := fn.params.of(it.regs[base:])
	copy(params, args)
	for _, p := range fn.source.Params {
		params[0] &= p.Type.Mask()
		if p.Flags.Has(ir.FlagByValue) {
			if err := m.passByValue(it, p, &params[0]); err != nil {
				return err
			}
		}
		params = params[p.Type.Len():]
	}
	return nil
}

func (m *Machine) passByValue(it *item, p *ir.Value, address *uint64) error {
	original, err := m.bytes(*address, access{space: ir.SpaceGeneric, size: uint64(p.Imm), align: 1})
	if err != nil {
		return err
	}
	*address, err = m.allocatePrivate(it, p)
	copy(m.objectAt(*address).data, original)
	return err
}

func (m *Machine) allocatePrivate(it *item, v *ir.Value) (uint64, error) {
	address, err := m.allocate(ir.SpacePrivate, v.Imm, v.Align)
	if err == nil {
		it.owned = append(it.owned, address)
	}
	return address, err
}

func (m *Machine) pop(it *item) {
	f := it.top()
	for _, address := range it.owned[f.owned:] {
		m.release(address)
	}
	it.owned, it.regs, it.frames = it.owned[:f.owned], it.regs[:f.regs], it.frames[:len(it.frames)-1]
}

// resume runs an item until it ends, or has to wait for others.
func (m *Machine) resume(it *item) error {
	for !it.done() {
		err := m.runFrame(it)
		in, regs := it.current()
		switch {
		case err != nil:
		case in.value.Op == ir.OpCall:
			err = m.call(it, in, regs)
		case in.value.Op == ir.OpReturn:
			m.leave(it, in, regs)
		default:
			return nil
		}
		if err != nil {
			return m.locate(it, in.value, err)
		}
	}
	return nil
}

func (m *Machine) locate(it *item, v *ir.Value, err error) error {
	where := "@" + v.Block.Func.Name
	if v.Pos != nil {
		where += fmt.Sprintf(" (%s:%d)", v.Pos.File(), v.Pos.Line)
	}
	return fmt.Errorf("%s: %v: work-item %v of group %v: %w", where, v, it.localID, m.launch.group, err)
}

func (m *Machine) call(it *item, in *instr, regs []uint64) error {
	callee, err := m.compile(in.value.Callee)
	if err != nil {
		return err
	}
	return m.push(it, callee, m.gather(in.args, regs))
}

func (m *Machine) leave(it *item, in *instr, regs []uint64) {
	it.result = append(it.result[:0], m.gather(in.args, regs)...)
	if m.pop(it); !it.done() {
		call, regs := it.current()
		copy(call.result.of(regs), it.result)
		it.top().pc++
	}
}

// gather returns the elements of values, in scratch memory.
func (m *Machine) gather(values []span, regs []uint64) []uint64 {
	m.moving = m.moving[:0]
	for _, s := range values {
		m.moving = append(m.moving, s.of(regs)...)
	}
	return m.moving
}

// runFrame runs up to a call, a return, a barrier or a sub-group operation.
func (m *Machine) runFrame(it *item) error {
	f := it.top()
	code, regs := f.fn.code, it.regs[f.regs:]
	for {
		pc := f.pc
		in := &code[pc]
		for ; in.scalar != nil; in = &code[pc] {
			regs[in.dst] = in.scalar(regs[in.x], regs[in.y], regs[in.z])
			pc++
		}
		m.stepsLeft -= int64(pc-f.pc) + 1
		if f.pc = pc; m.stepsLeft < 0 {
			return ErrSteps
		}
		switch op := in.value.Op; {
		case op == ir.OpJump:
			f.pc = m.follow(&in.edges[0], regs)
		case op == ir.OpBranch:
			f.pc = m.follow(&in.edges[1-regs[in.args[0].first]], regs)
		case op == ir.OpCall || op == ir.OpReturn || op == ir.OpBarrier || op == ir.OpCount || op.IsLaneOp():
			return nil
		default:
			if err := m.execute(it, in, regs); err != nil {
				return err
			}
			f.pc++
		}
	}
}

func (m *Machine) follow(e *edge, regs []uint64) (pc int) {
	incoming := m.gather(e.sources, regs)
	for _, phi := range e.phis {
		incoming = incoming[copy(phi.of(regs), incoming):]
	}
	if e.back {
		regs[e.counter]++
	} else if e.counter >= 0 {
		regs[e.counter] = 0
	}
	return e.pc
}
