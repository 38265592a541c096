package ir

import (
	"iter"
	"slices"
)

// Block is a basic block: phis, other instructions, and one terminator.
// Two blocks are joined by at most one edge in each direction.
type Block struct {
	ID     int // unique in its function and below Func.NumBlocks
	Func   *Func
	Preds  []*Block // read only; the methods below keep phis in step with it
	Succs  []*Block // read only
	Unroll Unroll   // on a block that jumps back to a loop's header

	first, last *Value
}

// Unroll is what the source asked for a loop: a factor, or one of the constants.
type Unroll int32

// The requests that are not factors.
const (
	UnrollDefault Unroll = 0
	UnrollNever   Unroll = 1
	UnrollFully   Unroll = -1
)

// First returns the first instruction, or nil.
func (b *Block) First() *Value { return b.first }

// Last returns the last instruction, or nil.
func (b *Block) Last() *Value { return b.last }

// Terminator returns the instruction that ends b, or nil if it has none yet.
func (b *Block) Terminator() *Value {
	if b.last != nil && b.last.Op.IsTerminator() {
		return b.last
	}
	return nil
}

// FirstNonPhi returns the first instruction after the phis, or nil.
func (b *Block) FirstNonPhi() *Value {
	v := b.first
	for v != nil && v.Op == OpPhi {
		v = v.next
	}
	return v
}

// Values yields the instructions in order. The loop may remove or move the one
// that it was given, and insert others, but must leave the next one in place.
func (b *Block) Values() iter.Seq[*Value] {
	return valuesFrom(b.first, func(*Value) bool { return true })
}

// Phis yields the phis, as Values does.
func (b *Block) Phis() iter.Seq[*Value] {
	return valuesFrom(b.first, func(v *Value) bool { return v.Op == OpPhi })
}

// NewPhi adds a phi, after the others, that is undefined on every edge.
func (b *Block) NewPhi(t Type) *Value {
	phi := b.Func.NewValue(OpPhi, t, Attrs{})
	for range b.Preds {
		phi.AddArg(b.Func.Undef(t))
	}
	b.link(phi, b.FirstNonPhi())
	return phi
}

// link inserts v before at, or last if at is nil.
func (b *Block) link(v, at *Value) {
	v.Block, v.next = b, at
	if at != nil {
		v.prev, at.prev = at.prev, v
	} else {
		v.prev, b.last = b.last, v
	}
	if v.prev != nil {
		v.prev.next = v
	} else {
		b.first = v
	}
}

// PredIndex returns the place of pred among the predecessors, or -1.
func (b *Block) PredIndex(pred *Block) int { return slices.Index(b.Preds, pred) }

// AddEdge makes to the next successor of b. Its phis are undefined on the new edge.
func (b *Block) AddEdge(to *Block) {
	b.Succs = append(b.Succs, to)
	to.addPred(b)
}

func (b *Block) addPred(pred *Block) {
	b.Preds = append(b.Preds, pred)
	for phi := range b.Phis() {
		phi.AddArg(b.Func.Undef(phi.Type))
	}
}

// removePred moves the last predecessor into pred's place.
func (b *Block) removePred(pred *Block) {
	i, last := b.PredIndex(pred), len(b.Preds)-1
	b.Preds[i] = b.Preds[last]
	b.Preds = b.Preds[:last]
	for phi := range b.Phis() {
		phi.swapOutArg(i)
	}
}

// RemoveTerminator deletes b's terminator and the edges that leave b.
func (b *Block) RemoveTerminator() {
	for _, succ := range b.Succs {
		succ.removePred(b)
	}
	b.Succs = nil
	if t := b.Terminator(); t != nil {
		t.Remove()
	}
}

// KeepEdge turns b's branch into a jump to one of its two successors.
func (b *Block) KeepEdge(to *Block) {
	b.Succs[1-slices.Index(b.Succs, to)].removePred(b)
	b.Succs = []*Block{to}
	b.last.Op, b.last.Attrs = OpJump, Attrs{}
	b.last.SetArgs()
}

// SwapSuccs exchanges the targets of b's branch, and with them its hint.
func (b *Block) SwapSuccs() {
	b.Succs[0], b.Succs[1] = b.Succs[1], b.Succs[0]
	if hints := FlagLikely | FlagUnlikely; b.last.Flags.Has(hints) {
		b.last.Flags ^= hints
	}
}

// Redirect makes the edge from b to old lead to a block that is not yet a
// successor of b. That block's phis are undefined on the edge.
func (b *Block) Redirect(old, to *Block) {
	b.Succs[slices.Index(b.Succs, old)] = to
	old.removePred(b)
	to.addPred(b)
}

// SplitEdge puts a new block, which only jumps, on the edge from b to to.
func (b *Block) SplitEdge(to *Block) *Block {
	mid := b.Func.NewBlock()
	b.Succs[slices.Index(b.Succs, to)] = mid
	to.Preds[to.PredIndex(b)] = mid
	mid.Preds, mid.Succs = []*Block{b}, []*Block{to}
	jump := b.Func.NewValue(OpJump, Void, Attrs{})
	jump.Pos = b.last.Pos
	jump.MoveToEnd(mid)
	return mid
}

// SplitBefore moves v, which is no phi, and all that follows it to a new block,
// and returns that block. The old one is left without a terminator.
func SplitBefore(v *Value) *Block {
	head := v.Block
	tail := head.Func.NewBlock()
	for w := range valuesFrom(v, func(*Value) bool { return true }) {
		w.MoveToEnd(tail)
	}
	tail.takeEdges(head)
	return tail
}

// Absorb appends the only successor of b, whose only predecessor is b, and
// leaves that block empty and unreachable.
func (b *Block) Absorb() {
	next := b.Succs[0]
	for phi := range next.Phis() {
		phi.Replace(phi.Arg(0))
	}
	b.RemoveTerminator()
	for v := range next.Values() {
		v.MoveToEnd(b)
	}
	b.takeEdges(next)
}

// takeEdges makes the edges that leave old leave b instead.
func (b *Block) takeEdges(old *Block) {
	b.Succs, old.Succs = old.Succs, nil
	if old.Unroll != UnrollDefault {
		b.Unroll, old.Unroll = old.Unroll, UnrollDefault
	}
	for _, succ := range b.Succs {
		succ.Preds[succ.PredIndex(old)] = b
	}
}
