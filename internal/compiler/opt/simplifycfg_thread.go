package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// maxThreaded bounds the instructions, beside phis, of a block that is copied.
const maxThreaded = 6

// threadJumps finds blocks whose branch is decided by the constants that some
// predecessors give their phis, and hands those a copy that jumps. This undoes
// the flags with which clang compiles && and || and leaves nested scopes.
//
// A header is never copied, so loops stay reducible.
func threadJumps(dom *ir.DomTree) (changed bool) {
	candidates := slices.DeleteFunc(slices.Clone(dom.Order), func(b *ir.Block) bool {
		return !isThreadable(b) || isHeader(dom, b)
	})
	if len(candidates) == 0 {
		return false
	}
	pinned := convergentExits(ir.FindLoops(dom))
	var copies []copiedValue
	for _, b := range candidates {
		if !pinned[b] && len(b.Preds) > 1 {
			var threaded bool
			copies, threaded = threadBlock(b, copies)
			changed = changed || threaded
		}
	}
	if len(copies) > 0 {
		mergeCopies(NewSSA(ir.Dominators(dom.Order[0].Func)), copies)
	}
	return changed
}

func isThreadable(b *ir.Block) bool {
	if len(b.Succs) != 2 || b.First().Op != ir.OpPhi || b.Last().Arg(0).Block != b {
		return false
	}
	size := 0
	for v := b.FirstNonPhi(); v != b.Last(); v = v.Next() {
		if size++; size > maxThreaded || !v.IsPure() {
			return false
		}
	}
	return true
}

// convergentExits returns the blocks that leave a loop in which there is a
// convergent instruction. Threading one could take that instruction out of the
// loop, where work-items of different iterations would meet at it.
func convergentExits(forest *ir.LoopForest) map[*ir.Block]bool {
	exits := map[*ir.Block]bool{}
	for _, loop := range forest.Loops {
		if !anyValue(loop.Blocks, (*ir.Value).IsConvergent) {
			continue
		}
		for _, b := range loop.Blocks {
			if slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !loop.Contains(succ) }) {
				exits[b] = true
			}
		}
	}
	return exits
}

// copiedValue is an instruction and its twin in a copy of its block.
type copiedValue struct{ original, twin *ir.Value }

// threadBlock gives one group of b's predecessors a copy of b that jumps. If no
// others are undecided, b itself jumps for them.
func threadBlock(b *ir.Block, copies []copiedValue) (_ []copiedValue, changed bool) {
	var groups [2][]*ir.Block // by the successor that they reach
	for i, pred := range b.Preds {
		if cond := valueOnEdge(b.Last().Arg(0), b, i); cond != nil {
			side := slices.Index(b.Succs, target(b, cond.IsAllOnes()))
			groups[side] = append(groups[side], pred)
		}
	}
	succs := slices.Clone(b.Succs)
	for side, preds := range groups {
		switch {
		case len(preds) == len(b.Preds):
			b.KeepEdge(succs[side])
			return copies, true
		case len(preds) > 0 && !changed:
			copies, changed = copyForPreds(b, preds, succs[side], copies), true
		}
	}
	return copies, changed
}

// valueOnEdge returns the literal that v is when b is entered by edge i, or nil.
func valueOnEdge(v *ir.Value, b *ir.Block, i int) *ir.Value {
	return evaluateWith(b.Func, v, maxThreaded, func(w *ir.Value) *ir.Value {
		if w.Op == ir.OpPhi && w.Block == b {
			return w.Arg(i)
		}
		return nil
	})
}

func copyForPreds(b *ir.Block, preds []*ir.Block, to *ir.Block, copies []copiedValue) []copiedValue {
	cloner := ir.NewCloner(b.Func)
	cloner.Copy([]*ir.Block{b})
	twin := cloner.Blocks[b]
	for _, pred := range preds {
		values := incoming(b, pred)
		pred.Redirect(b, twin)
		setIncoming(twin, pred, values)
	}
	twin.KeepEdge(to)
	for v := b.First(); v != b.Last(); v = v.Next() {
		copies = append(copies, copiedValue{v, cloner.Values[v]})
	}
	return copies
}

// mergeCopies makes each use of a copied instruction see whichever of the two ran.
func mergeCopies(ssa *SSA, copies []copiedValue) {
	for _, c := range copies {
		ssa.Begin(c.original.Type, c.original.Name)
		ssa.Define(c.original.Block, c.original)
		ssa.Define(c.twin.Block, c.twin)
		ssa.Rewrite(c.original.Uses())
	}
}
