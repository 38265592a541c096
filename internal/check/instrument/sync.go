package instrument

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// This file recognises the idioms with which kernels put their accesses in order.

// findSynchronisation treats as atomic the plain accesses that OpenCL C 1 makes do with: a load that
// polls or that starts a compare-and-swap, and a volatile store to an object that has atomics.
func (r *rewriter) findSynchronisation(accesses []*access) {
	updated := map[*pool]bool{}
	for _, a := range accesses {
		if a.kind == atomicWrite && a.pool != nil {
			updated[a.pool.find()] = true
		}
	}
	if len(updated) == 0 {
		return
	}
	loops := ir.FindLoops(ir.Dominators(r.f))
	for _, a := range accesses {
		if a.pool == nil || !updated[a.pool.find()] {
			continue
		}
		v := a.inst
		volatile, loop := v.Flags.Has(ir.FlagVolatile), loops.Of(v.Block)
		switch {
		case v.Op == ir.OpLoad && (volatile && loop != nil && !loop.Contains(v.Arg(0).Block) || isExpected(v, maxExpectedDepth)):
			a.kind = atomicRead
		case v.Op == ir.OpStore && volatile && fenceBefore(v) != nil:
			a.kind = atomicWrite
		}
	}
}

// findTold marks the accesses behind a branch on an atomic's result, which may have come through local or private memory.
func (r *rewriter) findTold(accesses []*access) {
	var news []*ir.Value
	carries := map[*ir.Value]bool{}
	for _, a := range accesses {
		if a.kind.isAtomic() || a.kind == plainRead && slices.ContainsFunc(a.roots, func(t *root) bool { return !isShared(t.Space) }) {
			news, carries[a.inst] = append(news, a.inst), true
		}
	}
	for i := 0; i < len(news); i++ {
		for _, use := range news[i].Uses() {
			if !carries[use.User] {
				news, carries[use.User] = append(news, use.User), true
			}
		}
	}
	told := make([]bool, r.f.NumBlocks())
	for _, block := range ir.Dominators(r.f).Order {
		for _, succ := range block.Succs {
			told[succ.ID] = told[succ.ID] || told[block.ID] || carries[block.Last()]
		}
	}
	for _, a := range accesses {
		a.told = told[a.inst.Block.ID]
	}
}

const maxExpectedDepth = 4

// isExpected reports whether v is what a compare-and-swap expects.
func isExpected(v *ir.Value, depth int) bool {
	return depth > 0 && slices.ContainsFunc(v.Uses(), func(use ir.Use) bool {
		switch user := use.User; user.Op {
		case ir.OpAtomic:
			return user.Atomic() == ir.AtomicCompareExchange && use.Index == 1
		case ir.OpPhi, ir.OpBitcast:
			return isExpected(user, depth-1)
		}
		return false
	})
}

// fenceBefore returns the fence that comes before v with no access between them, if there is one.
func fenceBefore(v *ir.Value) *ir.Value {
	for v = v.Prev(); v != nil && (v.Sym == decisionName || !v.ReadsMemory() && !v.WritesMemory()); {
		v = v.Prev()
	}
	if v != nil && v.Op == ir.OpFence {
		return v
	}
	return nil
}

// widenBarriers lets a barrier also order the memory of a fence just before it.
func widenBarriers(work []*ir.Value) {
	for _, v := range work {
		if v.Op == ir.OpBarrier && fenceBefore(v) != nil {
			v.Imm |= fenceBefore(v).Imm
		}
	}
}
