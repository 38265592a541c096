package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// preorder lists the reachable blocks so that each subtree of dom is one run.
// A fact that was recorded in a block which does not dominate the current one
// is then never wanted again, so tables of facts need no undo log.
func preorder(dom *ir.DomTree) []*ir.Block {
	order := make([]*ir.Block, 0, len(dom.Order))
	for stack := []*ir.Block{dom.Order[0]}; len(stack) > 0; {
		b := pop(&stack)
		order = append(order, b)
		for _, child := range slices.Backward(dom.Children(b)) {
			stack = append(stack, child)
		}
	}
	return order
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

// incoming returns what each phi of b takes when control comes from pred.
func incoming(b, pred *ir.Block) []*ir.Value {
	var values []*ir.Value
	i := b.PredIndex(pred)
	for phi := range b.Phis() {
		values = append(values, phi.Arg(i))
	}
	return values
}

// setIncoming gives each phi of b its value for the edge from pred.
func setIncoming(b, pred *ir.Block, values []*ir.Value) {
	i := b.PredIndex(pred)
	for phi := range b.Phis() {
		phi.SetArg(i, values[0])
		values = values[1:]
	}
}

// prependPhi adds a phi that is undefined on every edge. Unlike Block.NewPhi it
// takes no longer in a block that has many.
func prependPhi(b *ir.Block, t ir.Type, name string) *ir.Value {
	phi := b.Func.NewValue(ir.OpPhi, t, ir.Attrs{}, slices.Repeat([]*ir.Value{b.Func.Undef(t)}, len(b.Preds))...)
	phi.Name, phi.Pos = name, b.First().Pos
	phi.MoveBefore(b.First())
	return phi
}

// funnel leads the edges from preds to b through one new block, and returns it.
// The slice must not be b's own.
func funnel(b *ir.Block, preds []*ir.Block) *ir.Block {
	mid, pos := b.Func.NewBlock(), preds[0].Last().Pos
	edges := make([][]*ir.Value, len(preds))
	for i, pred := range preds {
		edges[i] = incoming(b, pred)
		pred.Redirect(b, mid)
	}
	ir.AtEnd(mid).Jump(b).Pos = pos
	merged := slices.Clone(edges[0])
	for k, phi := range slices.Backward(slices.Collect(b.Phis())) {
		if slices.ContainsFunc(edges, func(edge []*ir.Value) bool { return edge[k] != merged[k] }) {
			merged[k] = prependPhi(mid, phi.Type, phi.Name)
			for i, edge := range edges {
				merged[k].SetArg(i, edge[k])
			}
		}
	}
	setIncoming(b, mid, merged)
	return mid
}

// otherSucc returns the successor of b's branch that is not succ.
func otherSucc(b, succ *ir.Block) *ir.Block {
	if b.Succs[0] == succ {
		return b.Succs[1]
	}
	return b.Succs[0]
}

// target returns where b's branch goes when its condition is as given.
func target(b *ir.Block, cond bool) *ir.Block {
	if cond {
		return b.Succs[0]
	}
	return b.Succs[1]
}

// isHeader reports whether an edge that closes a cycle leads to b.
func isHeader(dom *ir.DomTree, b *ir.Block) bool {
	return slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return dom.Rank(pred) >= dom.Rank(b) })
}

// anyValue reports whether an instruction of the blocks passes the test.
func anyValue(blocks []*ir.Block, test func(*ir.Value) bool) bool {
	for _, b := range blocks {
		for v := b.First(); v != nil; v = v.Next() {
			if test(v) {
				return true
			}
		}
	}
	return false
}

// after returns a builder that inserts at the first place where v, an
// instruction or parameter of f, is available.
func after(f *ir.Func, v *ir.Value) *ir.Builder {
	var at *ir.Value
	switch v.Op {
	case ir.OpParam:
		at = f.Entry().First()
	case ir.OpPhi:
		at = v.Block.FirstNonPhi()
	default:
		at = v.Next()
	}
	b := ir.Before(at)
	b.Pos = v.Pos
	return b
}
