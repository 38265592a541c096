package ptx

import (
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
	"vitro/internal/compiler/simt"
)

// A thread that reads a word or two and ends keeps too few loads in flight to use
// the card's bandwidth, and spends much of its life being started. So a block runs
// several work-groups of such a kernel in turn, and their loads overlap.

// maxBrief is the most instructions of a kernel that gains from that.
const maxBrief = 400

// mostRounds returns Traits.Rounds. It allows loops only beside barriers, where they mostly walk a tree over the work-group.
func mostRounds(f *ir.Func, usage simt.Usage) int {
	isByValue := func(p *ir.Value) bool { return p.Flags.Has(ir.FlagByValue) } // which one work-item could change for the next
	values := slices.Collect(f.Values())
	switch {
	case usage.UsesLanes || len(values) > maxBrief || slices.ContainsFunc(f.Params, isByValue):
		return 1
	case !usage.UsesBarriers && (usesLocals(f, usage) || hasLoops(f) || slices.ContainsFunc(values, isWideLoad)):
		return 1
	case usage.UsesBarriers && (slices.ContainsFunc(values, mayAwaitAnotherGroup) || leavesEarly(f)):
		return 1
	case usage.UsesBarriers && !hasLoops(f):
		return 8
	}
	return 4
}

func isWideLoad(v *ir.Value) bool { return v.Op == ir.OpLoad && v.Type.Size() >= widestAccess }

// leavesEarly reports whether some work-items may end while others go on to a barrier. OpenCL
// forbids that, but the card allows it and programs do it. Here they would start the next round.
func leavesEarly(f *ir.Func) bool {
	meets := map[*ir.Block]bool{}
	var reach func(*ir.Block)
	reach = func(block *ir.Block) {
		if !meets[block] {
			meets[block] = true
			for _, pred := range block.Preds {
				reach(pred)
			}
		}
	}
	for v := range f.Values() {
		if v.Op == ir.OpBarrier {
			reach(v.Block)
		}
	}
	varies := dependents(f, func(v *ir.Value) bool {
		return v.Op != ir.OpBarrier && v.ReadsMemory() || v.Op == ir.OpQuery && (v.Query() == ir.QueryLocalID || v.Query() == ir.QueryGlobalID)
	})
	return slices.ContainsFunc(f.Blocks, func(block *ir.Block) bool {
		end := block.Terminator()
		if end.Op != ir.OpBranch || meets[block.Succs[0]] == meets[block.Succs[1]] {
			return false
		}
		chosen := end.Arg(0).Op == ir.OpPhi // a flag, which a branch of any kind may have set
		return varies[end] || chosen
	})
}

func usesLocals(f *ir.Func, usage simt.Usage) bool {
	return usage.LocalBytes > 0 || slices.ContainsFunc(f.Params, func(p *ir.Value) bool { return p.Type == ir.Ptr(ir.SpaceLocal) })
}

func mayAwaitAnotherGroup(v *ir.Value) bool {
	polls := v.Op == ir.OpAtomic || v.Op == ir.OpLoad && v.Flags.Has(ir.FlagVolatile)
	return polls && len(v.Uses()) > 0 && v.Arg(0).Type.Space != ir.SpaceLocal
}

// runRounds has each thread run Spec.Rounds work-items: jointly if it can, and otherwise in turn.
func (u *unit) runRounds(usage simt.Usage) (jointly bool) {
	if !usage.UsesBarriers {
		opt.IfConvert(u.f)
		if n := neighboursAlong(u.f, u.spec.RoundsDim); n.most() > 1 {
			u.jointRound = map[*ir.Value]*ir.Value{}
			u.join(n)
			return true
		}
	}
	u.repeat(slices.Clone(u.f.Blocks), usage.UsesBarriers).Unroll = ir.UnrollFully
	gatherAllocas(u.f)
	return false
}

// repeat makes some blocks, which start with the entry, the body of a loop over u.round. It returns the loop's last block.
func (u *unit) repeat(blocks []*ir.Block, withBarrier bool) (latch *ir.Block) {
	f, entry := u.f, blocks[0]
	body, latch, exit := ir.SplitBefore(entry.First()), f.NewBlock(), f.NewBlock()
	for _, block := range append([]*ir.Block{body}, blocks[1:]...) {
		if block.Terminator().Op == ir.OpReturn {
			block.RemoveTerminator()
			ir.AtEnd(block).Jump(latch)
		}
	}
	ir.AtEnd(entry).Jump(body)
	ir.AtEnd(exit).Return()
	u.round = body.NewPhi(ir.I32)
	b := ir.AtEnd(latch)
	if withBarrier { // the next group takes over the local memory
		b.Emit(ir.OpBarrier, ir.Void, ir.Attrs{Scope: ir.ScopeGroup})
	}
	next := with(b, ir.OpAdd, u.round, 1)
	b.Branch(b.Cmp(ir.ULT, next, b.Int(ir.I32, int64(u.spec.Rounds))), body, exit)
	u.round.SetArgs(b.Int(ir.I32, 0), next)
	return latch
}
