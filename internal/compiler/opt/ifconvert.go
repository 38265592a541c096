package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// maxSpeculated is the weight that may run needlessly to save one branch.
const maxSpeculated = 12

// IfConvert removes branches around cheap instructions that have no effect: an
// if becomes selects, and the branches of a && b or a || b become one. A store
// that ends every way into a block moves into it. A branch with a hint stays.
func IfConvert(f *ir.Func) (changed bool) {
	changed = f.Prune()
	dom := ir.Dominators(f)
	for _, b := range dom.Order {
		for len(b.Preds) > 1 && !isHeader(dom, b) && sinkStore(b) {
			changed = true
		}
	}
	for _, b := range dom.Order {
		// What is left of b may be an arm of the branch above it.
		for flatten(b) {
			if changed = true; len(b.Preds) != 1 {
				break
			}
			b = b.Preds[0]
		}
	}
	return f.Prune() || changed
}

// flatten converts the branch that ends b, and then those that take its place.
func flatten(b *ir.Block) (changed bool) {
	for len(b.Succs) == 2 && !hasHint(b) && (convertIf(b) || joinConditions(b, b.Succs[0]) || joinConditions(b, b.Succs[1])) {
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
func joinConditions(head, next *ir.Block) bool {
	shared := otherSucc(head, next)
	if len(next.Succs) != 2 || !slices.Contains(next.Succs, shared) || hasHint(next) || next == head {
		return false
	}
	early, late := incoming(shared, head), incoming(shared, next)
	if speculationCost(next)+selectCost(early, late) > maxSpeculated {
		return false
	}
	speculate(next)
	b, second := ir.Before(head.Last()), next.Last()
	goesOn := head.Last().Arg(0)
	if target(head, true) != next {
		goesOn = b.Not(goesOn)
	}
	setIncoming(shared, next, selectEach(b, goesOn, late, early))
	if target(next, true) == shared {
		second.SetArg(0, b.Op(ir.OpOr, b.Not(goesOn), second.Arg(0)))
	} else {
		second.SetArg(0, b.Op(ir.OpAnd, goesOn, second.Arg(0)))
	}
	head.KeepEdge(next)
	return true
}

// addressDepth is the height of the largest address that is compared.
const addressDepth = 6

// sinkStore makes one store in join of those that end its predecessors, if
// they all compute the same address.
func sinkStore(join *ir.Block) bool {
	stores := make([]*ir.Value, len(join.Preds))
	for i, pred := range join.Preds {
		if stores[i] = finalStore(pred); stores[i] == nil || stores[i].Arg(1).Type != stores[0].Arg(1).Type {
			return false
		}
	}
	if !areAlike(column(stores, 0), addressDepth) {
		return false
	}
	phi := prependPhi(join, stores[0].Arg(1).Type, "")
	phi.SetArgs(column(stores, 1)...)
	b := ir.Before(join.FirstNonPhi())
	b.Pos = stores[0].Pos
	sunk := b.Emit(ir.OpStore, ir.Void, stores[0].Attrs, rebuildAlike(b, column(stores, 0)), phi)
	for _, store := range stores {
		sunk.Align, sunk.Flags = min(sunk.Align, store.Align), sunk.Flags&store.Flags
		store.Remove()
	}
	return true
}

// finalStore returns the plain store after which b only computes a little and
// jumps, or nil.
func finalStore(b *ir.Block) *ir.Value {
	v := b.Last().Prev()
	for n := 0; v != nil && v.IsPure() && n < 4*maxSpeculated; n++ {
		v = v.Prev()
	}
	if len(b.Succs) != 1 || v == nil || v.Op != ir.OpStore || !isSimpleAccess(v) {
		return nil
	}
	return v
}

// column returns argument i of each value.
func column(values []*ir.Value, i int) []*ir.Value {
	args := make([]*ir.Value, len(values))
	for k, v := range values {
		args[k] = v.Arg(i)
	}
	return args
}

func allSame(values []*ir.Value) bool {
	return !slices.ContainsFunc(values, func(v *ir.Value) bool { return v != values[0] })
}

// areAlike reports whether the values are the same expression.
func areAlike(values []*ir.Value, depth int) bool {
	if allSame(values) {
		return true
	}
	first := values[0]
	differs := func(v *ir.Value) bool {
		return v.Op != first.Op || v.Type != first.Type || v.Imm != first.Imm || v.Dim != first.Dim
	}
	if depth == 0 || !first.Op.IsElementwise() && first.Op != ir.OpQuery || slices.ContainsFunc(values, differs) {
		return false
	}
	for i := range first.Args() {
		if !areAlike(column(values, i), depth-1) {
			return false
		}
	}
	return true
}

// rebuildAlike emits once more the expression that the values all are.
func rebuildAlike(b *ir.Builder, values []*ir.Value) *ir.Value {
	first := values[0]
	if allSame(values) {
		return first
	}
	attrs, args := first.Attrs, make([]*ir.Value, len(first.Args()))
	for _, v := range values {
		attrs.Flags &= v.Flags
	}
	for i := range args {
		args[i] = rebuildAlike(b, column(values, i))
	}
	return b.Emit(first.Op, first.Type, attrs, args...)
}
