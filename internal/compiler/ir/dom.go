package ir

import "slices"

// DomTree is the dominator tree of a function's reachable blocks. It goes
// stale when an edge changes.
type DomTree struct {
	Order []*Block // reverse postorder

	nodes []domNode // by block ID
}

type domNode struct {
	parent      *Block
	children    []*Block
	rank        int // in Order, from 1; 0 if unreachable
	enter, size int // the subtree's range in preorder
}

// Dominators builds the tree with the iteration of Cooper, Harvey and Kennedy.
func Dominators(f *Func) *DomTree {
	t := &DomTree{Order: f.ReversePostorder(), nodes: make([]domNode, f.numBlocks)}
	for i, b := range t.Order {
		t.nodes[b.ID].rank = i + 1
	}
	for changed := true; changed; {
		changed = false
		for _, b := range t.Order[1:] {
			var parent *Block
			for _, pred := range t.latestFirst(b.Preds) {
				if pred == f.Entry() || t.Parent(pred) != nil {
					parent = t.Common(parent, pred)
				}
			}
			changed = changed || parent != t.Parent(b)
			t.nodes[b.ID].parent = parent
		}
	}
	t.number()
	return t
}

// latestFirst orders many predecessors so that a chain of early exits, in which
// each dominates the next, is climbed once and not once for each.
func (t *DomTree) latestFirst(preds []*Block) []*Block {
	if len(preds) <= 8 {
		return preds
	}
	return slices.SortedFunc(slices.Values(preds), func(a, b *Block) int { return t.Rank(b) - t.Rank(a) })
}

func (t *DomTree) number() {
	for i := len(t.Order) - 1; i >= 0; i-- {
		n := &t.nodes[t.Order[i].ID]
		n.size++
		if n.parent != nil {
			t.nodes[n.parent.ID].size += n.size
		}
	}
	for _, b := range t.Order[1:] {
		parent := &t.nodes[t.Parent(b).ID]
		enter := parent.enter + 1
		if n := len(parent.children); n > 0 {
			elder := t.nodes[parent.children[n-1].ID]
			enter = elder.enter + elder.size
		}
		t.nodes[b.ID].enter = enter
		parent.children = append(parent.children, b)
	}
}

// Parent returns b's immediate dominator, or nil for the entry.
func (t *DomTree) Parent(b *Block) *Block { return t.nodes[b.ID].parent }

// Children returns the blocks that b immediately dominates, in reverse postorder.
func (t *DomTree) Children(b *Block) []*Block { return t.nodes[b.ID].children }

// Rank returns b's index in Order, or -1 if it is unreachable.
func (t *DomTree) Rank(b *Block) int { return t.nodes[b.ID].rank - 1 }

// Dominates reports whether every path to b passes a. A block dominates itself.
func (t *DomTree) Dominates(a, b *Block) bool {
	x, y := &t.nodes[a.ID], &t.nodes[b.ID]
	return y.rank != 0 && x.enter <= y.enter && y.enter < x.enter+x.size
}

// Common returns the nearest block that dominates both; a may be nil.
func (t *DomTree) Common(a, b *Block) *Block {
	for a != nil && a != b {
		if t.Rank(a) > t.Rank(b) {
			a = t.Parent(a)
		} else {
			b = t.Parent(b)
		}
	}
	return b
}
