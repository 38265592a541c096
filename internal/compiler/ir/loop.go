package ir

import "slices"

// Loop is a natural loop: the blocks on the cycles through one header that
// dominates them.
type Loop struct {
	Header   *Block
	Latches  []*Block // those that jump back to the header
	Blocks   []*Block // in reverse postorder, with those of inner loops
	Parent   *Loop
	Children []*Loop
	Depth    int // 1 for an outermost loop

	forest *LoopForest
}

// LoopForest holds a function's natural loops. It goes stale when an edge
// changes; a block added since is in no loop.
type LoopForest struct {
	Loops []*Loop // each before the loops that it contains

	innermost []*Loop // by block ID
}

// FindLoops finds the natural loops. A cycle with several entries is not one.
func FindLoops(dom *DomTree) *LoopForest {
	forest := &LoopForest{innermost: make([]*Loop, len(dom.nodes))}
	for _, header := range slices.Backward(dom.Order) {
		loop := &Loop{Header: header, forest: forest}
		for _, pred := range header.Preds {
			if dom.Dominates(header, pred) {
				loop.Latches = append(loop.Latches, pred)
			}
		}
		if loop.Latches != nil {
			forest.claim(loop, dom)
			forest.Loops = append(forest.Loops, loop)
		}
	}
	slices.Reverse(forest.Loops)
	for _, loop := range forest.Loops {
		loop.Depth = 1
		if loop.Parent != nil {
			loop.Depth += loop.Parent.Depth
			loop.Parent.Children = append(loop.Parent.Children, loop)
		}
	}
	for _, b := range dom.Order {
		for loop := forest.Of(b); loop != nil; loop = loop.Parent {
			loop.Blocks = append(loop.Blocks, b)
		}
	}
	return forest
}

// claim walks back from the latches, taking free blocks and adopting inner loops.
func (f *LoopForest) claim(loop *Loop, dom *DomTree) {
	f.innermost[loop.Header.ID] = loop
	for work := slices.Clone(loop.Latches); len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		inner := f.Of(b)
		for inner != nil && inner.Parent != nil {
			inner = inner.Parent
		}
		switch {
		case inner == loop || dom.Rank(b) < 0:
		case inner == nil:
			f.innermost[b.ID] = loop
			work = append(work, b.Preds...)
		default:
			inner.Parent = loop
			work = append(work, inner.Header.Preds...)
		}
	}
}

// Of returns the innermost loop that holds b, or nil.
func (f *LoopForest) Of(b *Block) *Loop {
	if b == nil || b.ID >= len(f.innermost) {
		return nil
	}
	return f.innermost[b.ID]
}

// Contains reports whether b is in l or in a loop within it. The nil block, of
// constants and parameters, is in no loop.
func (l *Loop) Contains(b *Block) bool {
	inner := l.forest.Of(b)
	for inner != nil && inner.Depth > l.Depth {
		inner = inner.Parent
	}
	return inner == l
}

// Exits returns the blocks outside l that a block of l can jump to, each once.
func (l *Loop) Exits() []*Block {
	var exits []*Block
	for _, b := range l.Blocks {
		for _, succ := range b.Succs {
			if !l.Contains(succ) && !slices.Contains(exits, succ) {
				exits = append(exits, succ)
			}
		}
	}
	return exits
}

// Preheader returns the only block that enters l, if that block can do nothing
// else, and otherwise nil.
func (l *Loop) Preheader() *Block {
	if len(l.Header.Preds) != len(l.Latches)+1 {
		return nil
	}
	for _, pred := range l.Header.Preds {
		if !l.Contains(pred) && len(pred.Succs) == 1 {
			return pred
		}
	}
	return nil
}
