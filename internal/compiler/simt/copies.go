package simt

import "vitro/internal/compiler/ir"

// maxCopy is the most scalar instructions in one subtree that is emitted twice.
const maxCopy = 4000

// copyPlan says which subtrees deserve a second copy for a full mask: those
// that access memory under that same mask. One with a barrier never does, since
// gangs would then wait at different copies of it.
type copyPlan struct {
	tree   []int // by position: the size of the subtree, or 0 for no copy
	body   []int // likewise, for the body of the loop that the node heads
	budget int
}

type subtree struct {
	size              int
	gains, hasBarrier bool
}

func planCopies(d *divergence) copyPlan {
	plan := copyPlan{tree: make([]int, len(d.nodes)), body: make([]int, len(d.nodes))}
	plan.budget = plan.measure(d, d.nodes[0]).size*3/2 + maxCopy/8
	return plan
}

func (p *copyPlan) measure(d *divergence, n *node) subtree {
	var t subtree
	for v := range n.block.Values() {
		t.size++
		t.hasBarrier = t.hasBarrier || isGroupBarrier(v)
		isAccess := v.Op == ir.OpLoad || v.Op == ir.OpStore || v.Op == ir.OpAtomic
		t.gains = t.gains || v.Op == ir.OpCount && v.Count() >= ir.CountSectors || isAccess && !d.shape(v.Arg(0)).isUniform()
	}
	if n.loop != nil {
		p.body[n.pos] = t.copySize()
	}
	for i, child := range n.children {
		c := p.measure(d, child)
		t.size += c.size
		t.hasBarrier = t.hasBarrier || c.hasBarrier
		t.gains = t.gains || c.gains && (child.gathersAll || !d.diverges(n.block))
		if n.loop != nil && i < n.inside {
			p.body[n.pos] = t.copySize()
		}
	}
	p.tree[n.pos] = t.copySize()
	return t
}

func (t subtree) copySize() int {
	if !t.gains || t.hasBarrier || t.size > maxCopy {
		return 0
	}
	return t.size
}

// afford takes size from the budget, if a copy is wanted and there is room.
func (p *copyPlan) afford(size int) bool {
	if size == 0 || size > p.budget {
		return false
	}
	p.budget -= size
	return true
}

func isGroupBarrier(v *ir.Value) bool { return v.Op == ir.OpBarrier && v.Scope != ir.ScopeSubgroup }
