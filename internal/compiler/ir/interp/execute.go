package interp

import (
	"fmt"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/eval"
)

// execute runs an instruction that involves no other work-item and no control flow.
func (m *Machine) execute(it *item, in *instr, regs []uint64) (err error) {
	if in.each != nil {
		return eachElement(in, regs)
	}
	v, result := in.value, in.result.of(regs)
	switch v.Op {
	case ir.OpLoad, ir.OpStore:
		return m.loadOrStore(in, regs)
	case ir.OpCopy, ir.OpFill:
		return m.copyOrFill(v, m.gather(in.args, regs))
	case ir.OpAtomic:
		return m.atomic(v, m.gather(in.args, regs), result)
	case ir.OpAlloca:
		result[0], err = m.allocatePrivate(it, v)
	case ir.OpQuery:
		result[0], err = m.launch.answer(v.Query(), v.Dim, it.localID)
	case ir.OpInSpace:
		for i, address := range in.args[0].of(regs) {
			result[i] = 0
			if o := m.objectAt(address); o.live && o.space == ir.Space(v.Imm) {
				result[i] = 1
			}
		}
	case ir.OpUnreachable:
		return ErrUndefined
	default:
		return rearrange(in, regs)
	}
	return err
}

func eachElement(in *instr, regs []uint64) error {
	element := func(arg int, i int32) uint64 { return regs[min(in.args[arg].first+i, in.args[arg].end-1)] }
	for i := range in.result.end - in.result.first {
		x, y := element(0, i), element(1, i)
		if in.domain != nil && !in.domain(x, y) {
			return fmt.Errorf("%w: the arguments are %#x and %#x", ErrUndefined, x, y)
		}
		regs[in.result.first+i] = in.each(x, y, element(2, i))
	}
	return nil
}

func rearrange(in *instr, regs []uint64) error {
	args := make([][]uint64, len(in.args))
	for i, s := range in.args {
		args[i] = s.of(regs)
	}
	result, ok := eval.Pure(in.value, args)
	if !ok {
		return ErrUnsupported
	}
	copy(in.result.of(regs), result)
	return nil
}

func (m *Machine) loadOrStore(in *instr, regs []uint64) error {
	v := in.value
	t, write := v.Type, v.Op == ir.OpStore
	if write {
		t = v.Arg(1).Type
	}
	data, err := m.bytes(regs[in.args[0].first], access{v.Arg(0).Type.Space, uint64(t.Size()), v.Align, write})
	switch {
	case err != nil:
	case write:
		encode(data, in.args[1].of(regs))
	default:
		decode(in.result.of(regs), data)
	}
	return err
}

func (m *Machine) copyOrFill(v *ir.Value, args []uint64) error {
	if args[2] == 0 {
		return nil
	}
	to, err := m.bytes(args[0], access{v.Arg(0).Type.Space, args[2], v.Align, true})
	if err != nil {
		return err
	}
	if v.Op == ir.OpFill {
		fill(to, byte(args[1]))
		return nil
	}
	from, err := m.bytes(args[1], access{v.Arg(1).Type.Space, args[2], v.Align, false})
	copy(to, from)
	return err
}

func (m *Machine) atomic(v *ir.Value, args, result []uint64) error {
	op, t := v.Atomic(), v.Type
	if op == ir.AtomicStore {
		t = v.Arg(1).Type
	}
	data, err := m.bytes(args[0], access{v.Arg(0).Type.Space, uint64(t.Size()), uint32(t.Size()), op != ir.AtomicLoad})
	if err != nil {
		return err
	}
	word := make([]uint64, 1)
	decode(word, data)
	copy(result, word)
	switch op {
	case ir.AtomicLoad:
		return nil
	case ir.AtomicStore, ir.AtomicExchange:
		word[0] = args[1]
	case ir.AtomicCompareExchange:
		if word[0] == args[1] {
			word[0] = args[2]
		}
	default:
		word[0] = eval.Arithmetic(op.Combine(), t)(word[0], args[1], 0)
	}
	encode(data, word)
	return nil
}
