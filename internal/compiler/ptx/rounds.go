package ptx

import (
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/simt"
)

// A thread that reads a word or two and ends keeps too few loads in flight to use
// the card's bandwidth, and spends much of its life being started. So a block runs
// several work-groups of such a kernel, unrolled, and their loads overlap.

// maxBrief is the most instructions of a kernel that gains from that.
const maxBrief = 400

func isBrief(f *ir.Func, usage simt.Usage) bool {
	isByValue := func(p *ir.Value) bool { return p.Flags.Has(ir.FlagByValue) } // which one work-item could change for the next
	isLocal := func(p *ir.Value) bool { return p.Type == ir.Ptr(ir.SpaceLocal) }
	if usage.UsesBarriers || usage.UsesLanes || usage.LocalBytes > 0 || slices.ContainsFunc(f.Params, isByValue) || slices.ContainsFunc(f.Params, isLocal) {
		return false
	}
	return len(slices.Collect(f.Values())) <= maxBrief && len(ir.FindLoops(ir.Dominators(f)).Loops) == 0
}

// repeat makes the kernel the body of a loop over u.round.
func (u *unit) repeat() {
	f, entry := u.f, u.f.Entry()
	body, latch, exit := ir.SplitBefore(entry.First()), f.NewBlock(), f.NewBlock()
	for _, block := range f.Blocks {
		if end := block.Terminator(); end != nil && end.Op == ir.OpReturn {
			block.RemoveTerminator()
			ir.AtEnd(block).Jump(latch)
		}
	}
	ir.AtEnd(entry).Jump(body)
	ir.AtEnd(exit).Return()
	u.round = body.NewPhi(ir.I32)
	b := ir.AtEnd(latch)
	next := with(b, ir.OpAdd, u.round, 1)
	b.Branch(b.Cmp(ir.ULT, next, b.Int(ir.I32, int64(u.spec.Rounds))), body, exit)
	u.round.SetArgs(b.Int(ir.I32, 0), next)
	latch.Unroll = ir.UnrollFully
	gatherAllocas(f)
}
