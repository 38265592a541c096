package simt

import "vitro/internal/compiler/ir"

// node is a block in the order of emission: a preorder of the dominator tree
// in which a loop's exits hang from its header, after its body. So the order
// is topological, and each loop and each subtree is contiguous in it.
type node struct {
	block    *ir.Block
	pos      int
	parent   *node
	children []*node
	inside   int      // how many of the children are in the loop that block heads
	loop     *ir.Loop // that block heads, if any

	// gathersAll says that every lane that enters the parent comes here next.
	gathersAll bool
}

// flowOrder is the tree of a normalised function's blocks.
type flowOrder struct {
	dom     *ir.DomTree
	loops   *ir.LoopForest
	byBlock []*node
	nodes   []*node // by position
}

func newFlowOrder(f *ir.Func) *flowOrder {
	o := &flowOrder{dom: ir.Dominators(f), byBlock: make([]*node, f.NumBlocks())}
	o.loops = ir.FindLoops(o.dom)
	for _, b := range o.dom.Order {
		o.byBlock[b.ID] = &node{block: b}
	}
	for _, loop := range o.loops.Loops {
		o.of(loop.Header).loop = loop
	}
	var outside []*node
	for _, b := range o.dom.Order[1:] {
		n := o.of(b)
		n.parent = o.of(o.treeParent(b))
		if loop := n.parent.loop; loop != nil && !loop.Contains(b) {
			outside = append(outside, n)
			continue
		}
		n.parent.children = append(n.parent.children, n)
		n.parent.inside++
	}
	for _, n := range outside {
		n.parent.children = append(n.parent.children, n)
	}
	o.number(o.of(f.Entry()))
	o.findGatherings(o.nodes[0])
	return o
}

func (o *flowOrder) of(b *ir.Block) *node { return o.byBlock[b.ID] }

// treeParent returns b's immediate dominator, or the header of the outermost
// loop that holds that dominator and not b.
func (o *flowOrder) treeParent(b *ir.Block) *ir.Block {
	parent := o.dom.Parent(b)
	for loop := o.loops.Of(parent); loop != nil && !loop.Contains(b); loop = loop.Parent {
		parent = loop.Header
	}
	return parent
}

func (o *flowOrder) number(n *node) {
	n.pos = len(o.nodes)
	o.nodes = append(o.nodes, n)
	for _, child := range n.children {
		o.number(child)
	}
}

// findGatherings sets gathersAll in n's subtree, and returns the furthest
// position that an edge from that subtree reaches.
func (o *flowOrder) findGatherings(n *node) (furthest int) {
	for _, succ := range n.block.Succs {
		furthest = max(furthest, o.of(succ).pos)
	}
	for _, child := range n.children {
		child.gathersAll = furthest <= child.pos
		furthest = max(furthest, o.findGatherings(child))
	}
	return furthest
}

// isBackEdge reports whether the edge from n to succ closes a loop.
func (o *flowOrder) isBackEdge(n *node, succ *ir.Block) bool { return o.of(succ).pos <= n.pos }
