package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// Normalize gives f the form that the vectorizer needs:
//
//   - one return, which every block can reach, and no unreachable terminator;
//   - every cycle is a natural loop, with a preheader and one latch that jumps;
//   - the predecessors of a loop's exit block all have one innermost loop, and
//     the edges from that loop to one target share the block;
//   - a value leaves a loop that defines it only through a phi of an exit block.
//
// An endless loop is given an exit that a constant branch never takes. Blocks
// are left in reverse postorder. Fold and SimplifyCFG undo this form.
func Normalize(f *ir.Func) (changed bool) {
	changed = f.Prune()
	changed = MakeReducible(f) || changed
	changed = unifyReturns(f) || changed
	changed = simplifyLoops(f) || changed
	dom := ir.Dominators(f)
	return closeLoops(dom, ir.FindLoops(dom).Loops) || changed
}

// unifyReturns leads every path, even an endless one, to a single return.
func unifyReturns(f *ir.Func) (changed bool) {
	var ends []*ir.Block
	for _, b := range f.Blocks {
		if len(b.Succs) == 0 {
			ends = append(ends, b)
		}
	}
	endless := slices.DeleteFunc(ir.FindLoops(ir.Dominators(f)).Loops, func(loop *ir.Loop) bool {
		return len(loop.Exits()) > 0
	})
	if len(ends) == 1 && ends[0].Last().Op == ir.OpReturn && len(endless) == 0 {
		return false
	}
	exit := f.NewBlock()
	ret := ir.AtEnd(exit).Return()
	if f.Result != ir.Void {
		ret.AddArg(prependPhi(exit, f.Result, ""))
	}
	for _, b := range ends {
		old := b.Last()
		ir.Before(old).Jump(exit)
		if old.Op == ir.OpReturn {
			setIncoming(exit, b, old.Args())
			ret.Pos = old.Pos
		}
		old.Remove()
	}
	for _, loop := range endless {
		latch := mergeLatches(loop)
		latch.AddEdge(exit)
		latch.Last().Op = ir.OpBranch
		latch.Last().AddArg(f.Const(ir.Bool, 1))
	}
	return true
}

// shapeLoops gives each natural loop a preheader, and one latch that jumps.
func shapeLoops(f *ir.Func) (changed bool) {
	changed = f.Prune()
	for _, loop := range ir.FindLoops(ir.Dominators(f)).Loops {
		if loop.Preheader() == nil {
			funnel(loop.Header, slices.DeleteFunc(slices.Clone(loop.Header.Preds), loop.Contains))
			changed = true
		}
		if len(loop.Latches) > 1 || len(loop.Latches[0].Succs) > 1 {
			mergeLatches(loop)
			changed = true
		}
	}
	return changed
}

// simplifyLoops shapes each natural loop, and gives it exit blocks of its own.
func simplifyLoops(f *ir.Func) (changed bool) {
	changed = shapeLoops(f)
	forest := ir.FindLoops(ir.Dominators(f))
	for _, b := range f.Blocks {
		changed = separateExits(forest, b) || changed
	}
	return f.Prune() || changed
}

// mergeLatches leads the back edges through a new block, which takes their hint.
func mergeLatches(loop *ir.Loop) *ir.Block {
	latch := funnel(loop.Header, loop.Latches)
	for _, old := range loop.Latches {
		if old.Unroll != ir.UnrollDefault {
			latch.Unroll, old.Unroll = old.Unroll, ir.UnrollDefault
		}
	}
	return latch
}

// separateExits gives the edges that leave each loop for b a block of their own.
func separateExits(forest *ir.LoopForest, b *ir.Block) (changed bool) {
	var loops []*ir.Loop
	leaving := map[*ir.Loop][]*ir.Block{}
	for _, pred := range b.Preds {
		if loop := forest.Of(pred); loop != nil && !loop.Contains(b) {
			if leaving[loop] == nil {
				loops = append(loops, loop)
			}
			leaving[loop] = append(leaving[loop], pred)
		}
	}
	if len(loops) == 0 || len(leaving[loops[0]]) == len(b.Preds) {
		return false
	}
	for _, loop := range loops {
		funnel(b, leaving[loop])
	}
	return true
}

// closeLoops makes the values of some simplified loops leave them through phis
// in their exit blocks. Each loop comes before those that it contains.
func closeLoops(dom *ir.DomTree, loops []*ir.Loop) (changed bool) {
	if len(loops) == 0 {
		return false
	}
	ssa := NewSSA(dom)
	for _, loop := range slices.Backward(loops) {
		exits := loop.Exits()
		for _, b := range loop.Blocks {
			for v := range b.Values() {
				changed = closeValue(ssa, v, loop, exits) || changed
			}
		}
	}
	return changed
}

func closeValue(ssa *SSA, v *ir.Value, loop *ir.Loop, exits []*ir.Block) (changed bool) {
	var outside []ir.Use
	for _, use := range v.Uses() {
		if !loop.Contains(use.Block()) {
			outside = append(outside, use)
		}
	}
	if outside == nil {
		return false
	}
	ssa.Begin(v.Type, v.Name)
	ssa.Define(v.Block, v)
	for _, exit := range exits {
		if ssa.dom.Dominates(v.Block, exit) {
			ssa.requirePhi(exit)
		}
	}
	ssa.Rewrite(outside)
	return true
}
