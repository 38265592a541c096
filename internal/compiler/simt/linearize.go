package simt

import (
	"cmp"
	"slices"

	"vitro/internal/compiler/ir"
)

// This file turns control flow between work-items into control flow of a gang,
// by partial linearization (Moll and Hack, PLDI 2018) done while emitting:
//
//   - Lanes that take an edge are parked as a parcel addressed to its target.
//   - The gang then jumps to the earliest block that has a parcel, so a branch
//     that all lanes agree on stays a plain branch.
//   - A block whose parcel may be empty is skipped, with all that it dominates,
//     when it is. No code ever runs without an active lane.
//   - A subtree that gains from it is emitted twice, once for a full mask.
//
// Values leave a subtree only in parcels, so SSA form needs no repair.

// parcel holds the lanes that wait to run a block.
type parcel struct {
	to       *node
	mask     mask
	phis     []*ir.Value // what the block's phis will be; see widener.carry
	nonEmpty bool
	vote     *vote // how the mask came about, if that was by branches that agree can test
}

// parcels are ordered by their blocks' positions, and never changed in place.
type parcels []parcel

func (ps parcels) find(n *node) (int, bool) {
	return slices.BinarySearchFunc(ps, n.pos, func(p parcel, pos int) int { return cmp.Compare(p.to.pos, pos) })
}

// with returns ps with p added, or in place of the parcel for the same block.
func (ps parcels) with(p parcel) parcels {
	i, found := ps.find(p.to)
	if found {
		return slices.Concat(ps[:i], parcels{p}, ps[i+1:])
	}
	return slices.Concat(ps[:i], parcels{p}, ps[i:])
}

// arrival is an unfinished block that is to jump to its first parcel's block.
type arrival struct {
	from *ir.Block
	owed parcels
}

// openLoop is a loop being emitted: its header and the phis that back edges feed.
type openLoop struct {
	header  *ir.Block
	carried parcels // the header's own, then if the loop diverges its exits'
}

// linearizer emits a gang's control flow; the widener fills in the blocks.
type linearizer struct {
	*widener
	arrivals [][]arrival // by position
	loops    map[*node]*openLoop
	copies   copyPlan
	notFull  bool      // some lane is known to be idle
	entry    *ir.Value // a branch that at least one lane takes, or nil
}

// tree emits n and all that it dominates. Mask holds the lanes of n's parent.
func (l *linearizer) tree(n *node, parent mask) {
	arrivals := l.arrivals[n.pos]
	if len(arrivals) == 0 {
		return
	}
	l.arrivals[n.pos] = nil
	owed := l.merge(arrivals)
	own, rest := owed[0], owed[1:]
	if n.gathersAll {
		own.mask, own.vote = parent, nil
	}
	if len(rest) == 0 {
		own.mask, own.vote = l.fullMask(), nil // the lanes can be nowhere else
	}
	own.nonEmpty = own.nonEmpty || n.gathersAll || len(rest) == 0

	if v := own.vote; v != nil && v.before == nil && !own.nonEmpty {
		l.fork(l.agree(v.cond, !v.want), 0, func() { l.depart(rest) }, nil)
	}
	l.fullOrNot(own, rest, l.copies.tree[n.pos], func(m mask, rest parcels) {
		if !own.nonEmpty && !m.isFull() {
			l.fork(l.anyLane(m), rarity(n.block), nil, func() { l.depart(rest) })
		}
		if n.loop != nil {
			l.loop(n, parcel{to: n, mask: m, phis: own.phis}, rest)
			return
		}
		l.block(parcel{to: n, mask: m, phis: own.phis, vote: own.vote}, rest)
		l.trees(n.children, m)
	})
}

// rarity returns FlagUnlikely if a hint says that b hardly ever runs.
func rarity(b *ir.Block) ir.Flags {
	pred := b.Preds[0]
	if hint := pred.Last().Flags; len(b.Preds) == 1 && (hint.Has(ir.FlagUnlikely) && b == pred.Succs[0] || hint.Has(ir.FlagLikely) && b == pred.Succs[1]) {
		return ir.FlagUnlikely
	}
	return 0
}

func (l *linearizer) trees(nodes []*node, parent mask) {
	for _, n := range nodes {
		l.tree(n, parent)
	}
}

// fullOrNot calls emit for the lanes of own and, if that is worth size more
// instructions, first on a path of its own for a full mask, where no lane waits
// anywhere else.
func (l *linearizer) fullOrNot(own parcel, rest parcels, size int, emit func(mask, parcels)) {
	if own.mask.isFull() || l.notFull || !l.copies.afford(size) {
		emit(own.mask, rest)
		return
	}
	full := func() { emit(l.fullMask(), nil) }
	if own.vote != nil {
		l.fork(l.unanimous(own.vote), ir.FlagLikely, full, nil)
	} else {
		l.fork(l.allLanes(own.mask), 0, full, nil)
	}
	l.notFull = true
	emit(own.mask, rest)
	l.notFull = false
}

// fork branches on cond. An arm that is given must end its blocks; emission
// goes on in the one that is nil.
func (l *linearizer) fork(cond *ir.Value, hint ir.Flags, ifTrue, ifFalse func()) {
	blocks := [2]*ir.Block{l.b.Func.NewBlock(), l.b.Func.NewBlock()}
	l.b.Branch(cond, blocks[0], blocks[1]).Flags = hint
	var open *ir.Block
	for i, arm := range []func(){ifTrue, ifFalse} {
		if arm == nil {
			open = blocks[i]
			continue
		}
		l.b.SetBlock(blocks[i])
		arm()
	}
	l.b.SetBlock(open)
}

// depart ends the current block with a jump to the earliest parcel's block.
func (l *linearizer) depart(owed parcels) {
	pos := owed[0].to.pos
	l.arrivals[pos] = append(l.arrivals[pos], arrival{l.b.Block(), owed})
}

// merge starts the block where arrivals meet, and unites their parcels.
func (l *linearizer) merge(arrivals []arrival) parcels {
	if len(arrivals) == 1 {
		l.b.SetBlock(arrivals[0].from)
		return arrivals[0].owed
	}
	meeting := l.b.Func.NewBlock()
	var union parcels
	for _, a := range arrivals {
		l.b.SetBlock(a.from)
		l.b.Jump(meeting)
		for _, p := range a.owed {
			if _, found := union.find(p.to); !found {
				union = union.with(p)
			}
		}
	}
	l.b.SetBlock(meeting)
	for i, sample := range union {
		nonEmpty := true
		masks, phis := make([][]*ir.Value, len(arrivals)), make([][]*ir.Value, len(arrivals))
		for j, a := range arrivals {
			p := l.parcelFor(a.owed, sample.to)
			masks[j], phis[j], nonEmpty = p.mask, p.phis, nonEmpty && p.nonEmpty
		}
		union[i] = parcel{to: sample.to, mask: mergeValues(meeting, masks), phis: mergeValues(meeting, phis), nonEmpty: nonEmpty}
	}
	return union
}

// mergeValues returns one list that is lists[i] when b is entered by edge i.
func mergeValues(b *ir.Block, lists [][]*ir.Value) []*ir.Value {
	merged := slices.Clone(lists[0])
	for i, first := range merged {
		if !slices.ContainsFunc(lists, func(list []*ir.Value) bool { return list[i] != first }) {
			continue
		}
		merged[i] = b.NewPhi(first.Type)
		for edge, list := range lists {
			merged[i].SetArg(edge, list[i])
		}
	}
	return merged
}

// parcelFor returns the parcel for n in owed, or an empty one.
func (l *linearizer) parcelFor(owed parcels, n *node) parcel {
	if i, found := owed.find(n); found {
		return owed[i]
	}
	return parcel{to: n, mask: l.emptyMask(), phis: l.carry(n.block, nil)}
}

// loop emits the loop that n heads, and what follows it. In a divergent loop
// the header's mask and the parcels of the exits change with each iteration.
func (l *linearizer) loop(n *node, entry parcel, rest parcels) {
	open := &openLoop{header: l.b.Func.NewBlock()}
	l.loops[n] = open
	l.b.Jump(open.header)
	l.b.SetBlock(open.header)

	own := entry
	own.phis = newPhis(open.header, entry.phis)
	if l.divergentLoop[n.loop] {
		own.mask = newPhis(open.header, entry.mask)
		for _, exit := range n.loop.Exits() {
			p := l.parcelFor(rest, l.of(exit))
			p = parcel{to: p.to, mask: newPhis(open.header, p.mask), phis: newPhis(open.header, p.phis)}
			open.carried, rest = open.carried.with(p), rest.with(p)
		}
	}
	open.carried = open.carried.with(own)

	l.fullOrNot(own, rest, l.copies.body[n.pos], func(m mask, rest parcels) {
		l.block(parcel{to: n, mask: m, phis: own.phis}, rest)
		l.trees(n.children[:n.inside], m)
	})
	l.trees(n.children[n.inside:], entry.mask)
}

func newPhis(header *ir.Block, initial []*ir.Value) []*ir.Value {
	phis := make([]*ir.Value, len(initial))
	for i, v := range initial {
		phis[i] = header.NewPhi(v.Type)
		phis[i].SetArg(0, v)
	}
	return phis
}

// repeat ends the current block with a back edge.
func (l *linearizer) repeat(owed parcels) {
	header := owed[0].to
	open, from := l.loops[header], l.b.Block()
	l.b.Jump(open.header)
	for _, carried := range open.carried {
		next := l.parcelFor(owed, carried.to)
		for i, phi := range carried.phis {
			phi.SetIncoming(from, next.phis[i])
		}
		if l.divergentLoop[header.loop] {
			for i, phi := range carried.mask {
				phi.SetIncoming(from, next.mask[i])
			}
		}
	}
}

// block emits one block for the lanes of own, and sends them on.
func (l *linearizer) block(own parcel, rest parcels) {
	n, b, m := own.to, own.to.block, own.mask
	if m.isFull() {
		own.vote = nil
	}
	l.widenBlock(b, m, own.phis)
	end := b.Last()
	l.b.Pos = end.Pos
	follow := func(succ *ir.Block) func() {
		return func() {
			owed := l.park(rest, b, parcel{to: l.of(succ), mask: m, nonEmpty: true})
			if l.isBackEdge(n, succ) {
				l.repeat(owed)
			} else {
				l.depart(owed)
			}
		}
	}
	switch {
	case end.Op == ir.OpReturn:
		l.b.Return()
	case end.Op == ir.OpJump:
		follow(b.Succs[0])()
	case !l.diverges(b):
		l.fork(l.scalar(end.Arg(0), 0), end.Flags, follow(b.Succs[0]), follow(b.Succs[1]))
	default:
		cond := end.Arg(0)
		taken, notTaken := parcel{to: l.of(b.Succs[0]), nonEmpty: end == l.entry}, parcel{to: l.of(b.Succs[1])}
		taken.mask, notTaken.mask = l.split(m, cond)
		if (m.isFull() || own.vote != nil) && l.canAgree(cond, 0) {
			taken.vote, notTaken.vote = &vote{cond, true, own.vote}, &vote{cond, false, own.vote}
		}
		l.depart(l.park(l.park(rest, b, taken), b, notTaken))
	}
}

// park adds to owed the lanes of p, which are leaving a block.
func (l *linearizer) park(owed parcels, from *ir.Block, p parcel) parcels {
	to := p.to.block
	p.phis = l.carry(to, from)
	i, found := owed.find(p.to)
	if !found || !l.joins[to.ID] {
		// Only one edge into a block that is no join can have lanes.
		return owed.with(p)
	}
	waiting := owed[i]
	p.mask, p.nonEmpty, p.vote = l.union(waiting.mask, p.mask), p.nonEmpty || waiting.nonEmpty, nil
	for j, v := range p.phis {
		// No lane of this block is waiting yet, so the block's mask will do in
		// place of the edge's. It is ready sooner, and is often full.
		p.phis[j] = l.blend(l.active[j%len(l.active)], v, waiting.phis[j])
	}
	return owed.with(p)
}
