package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// This file takes what both arms of a branch do out of them. When work-items
// disagree on the branch, that makes one plain access of two masked ones.

// maxRaised bounds the instructions of each arm that are compared.
const maxRaised = 48

// raiseCommon moves above head's branch what both of its arms compute or load.
func raiseCommon(head *ir.Block) (changed bool) {
	if len(head.Succs) != 2 || len(head.Succs[0].Preds) != 1 || len(head.Succs[1].Preds) != 1 {
		return false
	}
	others := raisable(head.Succs[1])
	for _, v := range raisable(head.Succs[0]) {
		if slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return arg.Block == v.Block }) {
			continue
		}
		key := expressionOf(v)
		i := slices.IndexFunc(others, func(w *ir.Value) bool { return w.Op == v.Op && w.Block != nil && expressionOf(w) == key })
		if i >= 0 {
			v.Flags, v.Align = v.Flags&others[i].Flags, min(v.Align, others[i].Align)
			v.MoveBefore(head.Last())
			others[i].Replace(v)
			changed = true
		}
	}
	return changed
}

// raisable returns the pure instructions and loads before arm's first effect.
func raisable(arm *ir.Block) []*ir.Value {
	var values []*ir.Value
	for v := arm.First(); !v.HasEffect() && len(values) < maxRaised; v = v.Next() {
		if v.IsPure() || v.Op == ir.OpLoad {
			values = append(values, v)
		}
	}
	return values
}

// addressDepth is the height of the largest address that is compared.
const addressDepth = 6

// maxSinkPreds bounds the predecessors whose stores are compared in pairs.
const maxSinkPreds = 16

// sinkStores makes one store of those that end several of join's predecessors
// and compute the same address.
func sinkStores(join *ir.Block) (changed bool) {
	for len(join.Preds) > 1 && len(join.Preds) <= maxSinkPreds {
		stores := matchingStores(join.Preds)
		if stores == nil {
			break
		}
		if len(stores) < len(join.Preds) {
			preds := make([]*ir.Block, len(stores))
			for i, store := range stores {
				preds[i] = store.Block
			}
			mergeStores(funnel(join, preds), stores)
		} else {
			mergeStores(join, stores)
		}
		changed = true
	}
	return changed
}

// matchingStores returns, in order, two or more final stores that can be one, or nil.
func matchingStores(blocks []*ir.Block) []*ir.Value {
	var stores []*ir.Value
	for _, b := range blocks {
		if store := finalStore(b); store != nil {
			stores = append(stores, store)
		}
	}
	for i, first := range stores {
		matches := slices.DeleteFunc(slices.Clone(stores[i:]), func(v *ir.Value) bool {
			return accessType(v) != accessType(first) || !areAlike([]*ir.Value{first.Arg(0), v.Arg(0)}, addressDepth)
		})
		if len(matches) > 1 {
			return matches
		}
	}
	return nil
}

// mergeStores replaces one store in each predecessor with one in join.
func mergeStores(join *ir.Block, stores []*ir.Value) {
	phi := prependPhi(join, stores[0].Arg(1).Type, "")
	phi.SetArgs(column(stores, 1)...)
	b := ir.Before(join.FirstNonPhi())
	b.Pos = stores[0].Pos
	sunk := b.Emit(ir.OpStore, ir.Void, stores[0].Attrs, rebuildAlike(b, column(stores, 0)), phi)
	for _, store := range stores {
		sunk.Align, sunk.Flags = min(sunk.Align, store.Align), sunk.Flags&store.Flags
		store.Remove()
	}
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
