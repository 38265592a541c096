package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// maxCFGRounds bounds SimplifyCFG, each round of which takes linear time.
const maxCFGRounds = 24

// SimplifyCFG removes branches whose outcome is known, there or on the edge
// that leads to them, and blocks that are unreachable, empty, or the mere
// continuation of another. It keeps the blocks that jump to a loop's header, so
// that loops neither fuse nor lose their hints, and leaves reverse postorder.
func SimplifyCFG(f *ir.Func) (changed bool) {
	changed = f.Prune()
	for range maxCFGRounds {
		progress := false
		for _, step := range []func(*ir.DomTree) bool{decideBranches, joinBlocks, threadJumps} {
			if len(f.Blocks) > 1 && step(ir.Dominators(f)) {
				f.Prune()
				progress = true
			}
		}
		if !progress {
			break
		}
		changed = true
	}
	return changed
}

// branchFacts holds, for a condition, its value in the blocks that one dominates.
type branchFacts map[*ir.Value]branchFact

type branchFact struct {
	from  *ir.Block
	holds bool
}

// decideBranches turns into a jump each branch that can go only one way.
// Removing edges only adds to dominance, so the tree stays good enough.
func decideBranches(dom *ir.DomTree) (changed bool) {
	facts := branchFacts{}
	for _, b := range preorder(dom) {
		if parent := dom.Parent(b); len(b.Preds) == 1 && b.Preds[0] == parent && len(parent.Succs) == 2 {
			facts.learn(dom, parent.Last().Arg(0), branchFact{b, parent.Succs[0] == b}, 3)
		}
		if len(b.Succs) != 2 {
			continue
		}
		cond := b.Last().Arg(0)
		switch fact, known := facts[cond]; {
		case cond.IsConstant():
			b.KeepEdge(target(b, cond.IsAllOnes()))
		case known && dom.Dominates(fact.from, b):
			b.KeepEdge(target(b, fact.holds))
		case b.Succs[0].First().Op == ir.OpUnreachable:
			b.KeepEdge(b.Succs[1])
		case b.Succs[1].First().Op == ir.OpUnreachable:
			b.KeepEdge(b.Succs[0])
		default:
			continue
		}
		changed = true
	}
	return changed
}

func (facts branchFacts) learn(dom *ir.DomTree, cond *ir.Value, fact branchFact, depth int) {
	if old, known := facts[cond]; !known || !dom.Dominates(old.from, fact.from) {
		facts[cond] = fact
	}
	if depth > 0 && (cond.Op == ir.OpAnd && fact.holds || cond.Op == ir.OpOr && !fact.holds) {
		facts.learn(dom, cond.Arg(0), fact, depth-1)
		facts.learn(dom, cond.Arg(1), fact, depth-1)
	}
}

// joinBlocks merges chains of blocks, and leads edges past empty ones.
func joinBlocks(dom *ir.DomTree) (changed bool) {
	headers := map[*ir.Block]bool{}
	for _, b := range dom.Order {
		if isHeader(dom, b) {
			headers[b] = true
		}
	}
	for _, b := range dom.Order {
		for len(b.Succs) == 1 && len(b.Succs[0].Preds) == 1 {
			b.Absorb()
			changed = true
		}
	}
	for _, b := range slices.Backward(dom.Order[1:]) {
		if len(b.Succs) == 1 && b.First().Op == ir.OpJump && !headers[b] && !headers[b.Succs[0]] {
			changed = bypass(b) || changed
		}
	}
	return changed
}

// bypass leads the edges that enter an empty block to its successor.
func bypass(b *ir.Block) (changed bool) {
	to := b.Succs[0]
	values := incoming(to, b)
	for _, pred := range slices.Clone(b.Preds) {
		switch {
		case !slices.Contains(pred.Succs, to):
			pred.Redirect(b, to)
			setIncoming(to, pred, values)
		case slices.Equal(incoming(to, pred), values):
			pred.KeepEdge(to)
		default:
			continue
		}
		changed = true
	}
	return changed
}
