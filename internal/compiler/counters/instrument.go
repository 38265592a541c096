package counters

import (
	"fmt"

	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

type instrumenter struct {
	table Table
	lines map[Line]int
	terms map[Term]int // by all but the factor
	line  int          // of the instruction at hand

	images []imageAccess
}

// maxSize is the most instructions that are counted. Larger kernels would take minutes to build, and seem to hang.
const maxSize = 200_000

// Instrument adds ir.OpCount instructions to a kernel that has no calls left.
func Instrument(f *ir.Func) (*Table, error) {
	if f.Size() > maxSize {
		return nil, fmt.Errorf("with its calls inlined it is over the limit of %d instructions for counting", maxSize)
	}
	opt.MakeReducible(f) // lanes meet by their iterations of loops, so every cycle has to be one
	in := &instrumenter{lines: map[Line]int{}, terms: map[Term]int{}}
	start := FirstLine(f)
	for _, block := range f.ReversePostorder() {
		first := block.FirstNonPhi()
		b := ir.Before(first)
		runs := in.count(b, ir.CountLanes, b.Int(ir.Bool, 1))
		in.setLine(start)
		if block == f.Entry() {
			in.add(runs, WorkItems, 1)
			in.add(runs+1, Warps, 1)
		}
		for v := first; v != nil; v = v.Next() {
			if v.Op == ir.OpAlloca || v.Op == ir.OpDeclare {
				continue
			}
			// An instruction that the compiler made belongs with the one before it.
			if file, line := v.Pos.UsersLine(); line != 0 {
				in.setLine(Line{file, line})
			}
			in.instruction(v, runs)
		}
	}
	in.expandImages()
	alignVariables(f)
	return &in.table, nil
}

// alignVariables starts each variable at a sector, so that no device's layout shows in the counters.
func alignVariables(f *ir.Func) {
	for v := range f.Values() {
		for _, arg := range v.Args() {
			if arg.Global != nil {
				arg.Global.Align = max(arg.Global.Align, ir.SectorBytes)
			}
		}
	}
}

func (in *instrumenter) setLine(line Line) {
	index, ok := in.lines[line]
	if !ok {
		index = len(in.table.Lines)
		in.lines[line], in.table.Lines = index, append(in.table.Lines, line)
	}
	in.line = index
}

// count emits an instruction that adds to a new slot, and returns that slot.
func (in *instrumenter) count(b *ir.Builder, what ir.Count, args ...*ir.Value) (slot int) {
	slot = in.table.Slots
	in.table.Slots += what.Slots()
	b.Emit(ir.OpCount, ir.Void, ir.Attrs{Imm: int64(what)}, append([]*ir.Value{b.Int(ir.I32, int64(slot))}, args...)...)
	return slot
}

func (in *instrumenter) add(slot int, c Counter, factor uint64) {
	if factor == 0 {
		return
	}
	key := Term{Slot: slot, Line: in.line, Counter: c}
	index, ok := in.terms[key]
	if !ok {
		index = len(in.table.Terms)
		in.terms[key], in.table.Terms = index, append(in.table.Terms, key)
	}
	in.table.Terms[index].Factor += factor
}

// instruction accounts for v, whose block's work-items are in the slot runs.
func (in *instrumenter) instruction(v *ir.Value, runs int) {
	in.add(runs, Instructions, 1)
	in.add(runs+1, WarpInstructions, 1)
	in.add(runs, Flops, flopsOf(v))
	b := ir.Before(v)
	size := func(t ir.Type) *ir.Value { return b.Int(ir.I64, int64(t.Size())) }
	switch v.Op {
	case ir.OpLoad:
		in.access(v, runs, v.Arg(0), size(v.Type), false)
	case ir.OpStore:
		in.access(v, runs, v.Arg(0), size(v.Arg(1).Type), true)
	case ir.OpCopy:
		in.access(v, runs, v.Arg(1), v.Arg(2), false)
		in.access(v, runs, v.Arg(0), v.Arg(2), true)
	case ir.OpFill:
		in.access(v, runs, v.Arg(0), v.Arg(2), true)
	case ir.OpBuiltin:
		if images.AccessOf(v) != nil {
			in.images = append(in.images, imageAccess{v, in.line})
		}
	case ir.OpAtomic:
		in.add(runs, Atomics, 1)
	case ir.OpBarrier:
		if v.Scope != ir.ScopeSubgroup {
			in.add(in.count(b, ir.CountLanes, isFirstItem(b)), Barriers, 1)
		}
	case ir.OpBranch:
		in.add(runs+1, Branches, 1)
		in.add(in.count(b, ir.CountSplits, v.Arg(0)), DivergentBranches, 1)
	}
}

func isFirstItem(b *ir.Builder) *ir.Value {
	first := b.Int(ir.Bool, 1)
	for dim := range 3 {
		first = b.Op(ir.OpAnd, first, b.Cmp(ir.EQ, b.Query(ir.QueryLocalID, dim), b.Int(ir.I64, 0)))
	}
	return first
}

// spaces holds what is counted in each address space that has counters.
var spaces = []struct {
	space                            ir.Space
	loads, stores, requests, pattern Counter
	count                            ir.Count
}{
	{ir.SpaceGlobal, GlobalLoadBytes, GlobalStoreBytes, GlobalRequests, GlobalSectors, ir.CountSectors},
	{ir.SpaceLocal, LocalLoadBytes, LocalStoreBytes, LocalRequests, BankConflicts, ir.CountConflicts},
}

// access accounts for size bytes at ptr. A generic pointer, or a size that may
// be zero, leaves it to run time which work-items take part.
func (in *instrumenter) access(v *ir.Value, runs int, ptr, size *ir.Value, store bool) {
	b := ir.Before(v)
	bytes, fixed := size.ConstInt()
	if !fixed {
		bytes = 0
	}
	if ptr.Type.Space == ir.SpaceConstant {
		in.table.Accesses = append(in.table.Accesses, Access{Slot: runs, Line: in.line, Space: ir.SpaceConstant, Store: store, Bytes: bytes})
	}
	for _, s := range spaces {
		if ptr.Type.Space != s.space && ptr.Type.Space != ir.SpaceGeneric {
			continue
		}
		takesPart, slot := b.Int(ir.Bool, 1), runs
		if ptr.Type.Space == ir.SpaceGeneric {
			takesPart = b.Emit(ir.OpInSpace, ir.Bool, ir.Attrs{Imm: int64(s.space)}, ptr)
		}
		if bytes == 0 {
			takesPart = b.Op(ir.OpAnd, takesPart, b.Cmp(ir.NE, size, b.Int(ir.I64, 0)))
		}
		if !takesPart.IsAllOnes() {
			slot = in.count(b, ir.CountLanes, takesPart)
		}
		moved := s.loads
		if store {
			moved = s.stores
		}
		a := Access{Slot: slot, Line: in.line, Space: s.space, Store: store, Bytes: bytes}
		if bytes != 0 {
			in.add(slot, moved, uint64(bytes))
		} else {
			a.BytesSlot = in.count(b, ir.CountSum, takesPart, size)
			in.add(a.BytesSlot, moved, 1)
		}
		a.CostSlot = in.count(b, s.count, takesPart, ptr, size)
		v.Prev().Align = v.Align
		in.add(slot+1, s.requests, 1)
		in.add(a.CostSlot, s.pattern, 1)
		in.table.Accesses = append(in.table.Accesses, a)
	}
}
