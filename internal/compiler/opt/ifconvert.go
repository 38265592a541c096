package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// maxSpeculated is the weight that may run needlessly to save one branch.
const maxSpeculated = 12

// IfConvert removes branches around cheap instructions that have no effect: an
// if becomes selects, and the branches of a && b or a || b become one. What both
// arms load first, or store last, moves out of them. A branch with a hint stays.
func IfConvert(f *ir.Func) (changed bool) {
	changed = f.Prune()
	dom := ir.Dominators(f)
	for _, b := range dom.Order {
		changed = raiseCommon(b) || changed
		changed = !isHeader(dom, b) && sinkStores(b) || changed
	}
	dom = ir.Dominators(f)
	loops := ir.FindLoops(dom) // flattening adds no block, and moves none between loops
	for _, b := range dom.Order {
		// What is left of b may be an arm of the branch above it.
		for flatten(loops, b) {
			if changed = true; len(b.Preds) != 1 {
				break
			}
			b = b.Preds[0]
		}
	}
	return f.Prune() || changed
}

// flatten converts the branch that ends b, and then those that take its place.
func flatten(loops *ir.LoopForest, b *ir.Block) (changed bool) {
	for len(b.Succs) == 2 && !hasHint(b) && (convertIf(b) || joinConditions(loops, b, b.Succs[0]) || joinConditions(loops, b, b.Succs[1])) {
		for len(b.Succs) == 1 && len(b.Succs[0].Preds) == 1 {
			b.Absorb()
		}
		changed = true
	}
	return changed
}

func hasHint(b *ir.Block) bool { return b.Last().Flags.Has(ir.FlagLikely | ir.FlagUnlikely) }

// speculationCost returns the weight of running arm whether or not its one
// predecessor goes there, or more than maxSpeculated if that cannot be.
func speculationCost(arm *ir.Block) int {
	if len(arm.Preds) != 1 || arm.Unroll != ir.UnrollDefault {
		return maxSpeculated + 1
	}
	total, length := 0, 0
	for v := arm.First(); v != arm.Last() && total <= maxSpeculated; v = v.Next() {
		if length++; length > 4*maxSpeculated || !v.IsPure() && !isSafeLoad(v) {
			return maxSpeculated + 1
		}
		total += weight(v)
	}
	return total
}

// selectCost returns the weight of choosing between two edges' values.
func selectCost(xs, ys []*ir.Value) int {
	total := 0
	for i, x := range xs {
		if x != ys[i] && x.Op != ir.OpUndef && ys[i].Op != ir.OpUndef {
			total += (x.Type.Len() + 3) / 4
		}
	}
	return total
}

// speculate moves the body of arm to the end of its predecessor.
func speculate(arm *ir.Block) {
	for v := arm.First(); v != arm.Last(); v = arm.First() {
		v.MoveBefore(arm.Preds[0].Last())
	}
}

func selectEach(b *ir.Builder, cond *ir.Value, xs, ys []*ir.Value) []*ir.Value {
	chosen := slices.Clone(xs)
	for i, x := range xs {
		if x != ys[i] {
			chosen[i] = b.Select(cond, x, ys[i])
		}
	}
	return chosen
}

// convertIf flattens a triangle or a diamond that begins at head.
func convertIf(head *ir.Block) bool {
	var joins, lasts [2]*ir.Block // where each way ends, and the block before that
	for i, succ := range head.Succs {
		joins[i], lasts[i] = succ, head
		if len(succ.Preds) == 1 && len(succ.Succs) == 1 {
			joins[i], lasts[i] = succ.Succs[0], succ
		}
	}
	join := joins[0]
	if joins[1] != join {
		return false
	}
	arms := slices.DeleteFunc(slices.Clone(lasts[:]), func(b *ir.Block) bool { return b == head })
	ifTrue, ifFalse := incoming(join, lasts[0]), incoming(join, lasts[1])
	total := selectCost(ifTrue, ifFalse)
	for _, arm := range arms {
		total += speculationCost(arm)
	}
	if total > maxSpeculated {
		return false
	}
	for _, arm := range arms {
		speculate(arm)
		arm.RemoveTerminator()
	}
	branch := head.Last()
	values := selectEach(ir.Before(branch), branch.Arg(0), ifTrue, ifFalse)
	head.RemoveTerminator()
	ir.AtEnd(head).Jump(join).Pos = branch.Pos
	setIncoming(join, head, values)
	return true
}

// joinConditions makes one branch of head's and that of its successor next, if
// they share their other target.
func joinConditions(loops *ir.LoopForest, head, next *ir.Block) bool {
	shared := otherSucc(head, next)
	if len(next.Succs) != 2 || !slices.Contains(next.Succs, shared) || hasHint(next) || next == head {
		return false
	}
	early, late := incoming(shared, head), incoming(shared, next)
	if speculationCost(next)+selectCost(early, late) > maxSpeculated {
		return false
	}
	// One exit of a loop often tests a count that all work-items share. Joined to
	// the other, it would cost a mask and a select in every iteration.
	if loop := loops.Of(head); selectCost(early, late) > 0 && loop != nil && !loop.Contains(shared) {
		return false
	}
	speculate(next)
	b, second := ir.Before(head.Last()), next.Last()
	first, op := head.Last().Arg(0), ir.OpOr
	if target(head, true) == next {
		op, early, late = ir.OpAnd, late, early
	}
	setIncoming(shared, next, selectEach(b, first, early, late))
	if slices.Index(next.Succs, shared) != slices.Index(head.Succs, shared) {
		second.SetArg(0, b.Not(second.Arg(0)))
		next.SwapSuccs()
	}
	second.SetArg(0, b.Op(op, first, second.Arg(0)))
	head.KeepEdge(next)
	return true
}
