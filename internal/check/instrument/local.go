package instrument

import (
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
)

// arena is the local memory that the checks add, and that each group sets up before it starts.
type arena struct {
	zeros *ir.Global
	fills []fill
}

type fill struct {
	memory *ir.Global
	value  byte
}

const arenaAlign = 64

func (r *rewriter) newLocal(value byte) *ir.Global {
	g := &ir.Global{Name: fmt.Sprint("vitro.check.", len(r.fills)), Space: ir.SpaceLocal, Align: arenaAlign, Internal: true}
	r.fills = append(r.fills, fill{g, value})
	return g
}

// zeroed returns local memory that is zero when a group starts.
func (r *rewriter) zeroed(size int64) *ir.Value {
	if r.zeros == nil {
		r.zeros = r.newLocal(0)
	}
	offset := r.zeros.Size
	r.zeros.Size += ir.RoundUp(size, arenaAlign)
	return r.prologue.Offset(r.f.Address(r.zeros), offset)
}

// capacity returns the most bytes that an object in local memory can have.
func (r *rewriter) capacity(t *root) int64 {
	if t.record >= 0 {
		return r.LocalBytes[slices.Index(r.f.Params, t.value)]
	}
	return t.Size
}

func (r *rewriter) localWritten(t *root) *ir.Value {
	g := r.newLocal(^r.originOf(t.Object))
	g.Size = ir.RoundUp(max(r.capacity(t), 1), arenaAlign)
	return r.prologue.Convert(ir.OpSpaceCast, r.f.Address(g), generic)
}

// clearArena shares the setting up among the work-items, in loops that are the same for all of them.
func (r *rewriter) clearArena() {
	b := r.setup
	for _, f := range r.fills {
		words := r.i32(int(f.memory.Size / 8))
		b.While([]*ir.Value{r.i32(0)},
			func(first []*ir.Value) *ir.Value { return b.Cmp(ir.SLT, first[0], words) },
			func(first []*ir.Value) []*ir.Value {
				i := exact(b, ir.OpAdd, ir.I32, first[0], r.local)
				when(b, b.Cmp(ir.SLT, i, words), 0, func() { b.Store(b.Index(r.f.Address(f.memory), i, 8), repeated(r.f, ir.I64, f.value), 8) })
				b.Block().Unroll = ir.UnrollNever
				return []*ir.Value{exact(b, ir.OpAdd, ir.I32, first[0], r.groupSize)}
			})
	}
	if len(r.fills) > 0 {
		b.Emit(ir.OpBarrier, ir.Void, ir.Attrs{Imm: ir.FenceLocal, Scope: ir.ScopeGroup})
	}
}
