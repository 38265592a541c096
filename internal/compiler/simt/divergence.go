package simt

import (
	"cmp"
	"slices"

	"vitro/internal/compiler/ir"
)

// shapeRules is what tells one divergence analysis from another: lanes within
// a gang, or gangs within a work-group.
type shapeRules interface {
	// shapeOf returns the shape of an instruction that is no phi.
	shapeOf(v *ir.Value, args []shape) shape
	// divergent returns the shape that promises nothing.
	divergent() shape
}

// divergence is the result of shape analysis on a normalised function.
type divergence struct {
	*flowOrder
	rules  shapeRules
	shapes []shape // by value ID

	joins         []bool // by block ID: lanes may arrive by different edges, or at different times
	partial       []bool // by block ID: some lanes may be elsewhere while it runs
	divergentLoop map[*ir.Loop]bool

	work   []*ir.Value
	queued []bool
	args   []shape
}

// analyze iterates from "unknown" to a fixed point, as in Karrenberg and Hack's
// whole-function vectorization. Shapes only ever get looser, so it ends.
func analyze(f *ir.Func, rules shapeRules) *divergence {
	d := &divergence{
		flowOrder:     newFlowOrder(f),
		rules:         rules,
		shapes:        make([]shape, f.NumValues()),
		joins:         make([]bool, f.NumBlocks()),
		partial:       make([]bool, f.NumBlocks()),
		divergentLoop: map[*ir.Loop]bool{},
		queued:        make([]bool, f.NumValues()),
	}
	for _, n := range d.nodes {
		for v := range n.block.Values() {
			d.enqueue(v)
		}
	}
	for i := 0; i < len(d.work); i++ {
		v := d.work[i]
		d.queued[v.ID] = false
		d.update(v)
	}
	d.work = nil
	return d
}

func (d *divergence) shape(v *ir.Value) shape {
	if v.Block == nil {
		return uniform
	}
	return d.shapes[v.ID]
}

// diverges reports whether lanes can take different edges out of b.
func (d *divergence) diverges(b *ir.Block) bool {
	return len(b.Succs) == 2 && !d.shape(b.Last().Arg(0)).isUniform()
}

func (d *divergence) enqueue(v *ir.Value) {
	if !d.queued[v.ID] {
		d.queued[v.ID] = true
		d.work = append(d.work, v)
	}
}

func (d *divergence) update(v *ir.Value) {
	old := d.shapes[v.ID]
	s := old.meet(d.transfer(v))
	if s == old {
		return
	}
	d.shapes[v.ID] = s
	for _, use := range v.Uses() {
		d.enqueue(use.User)
	}
	if v.Op == ir.OpBranch && !s.isUniform() && (old.form == unknown || old.isUniform()) {
		d.spread(d.of(v.Block))
	}
}

func (d *divergence) transfer(v *ir.Value) shape {
	if v.Op == ir.OpPhi {
		if d.joins[v.Block.ID] {
			return d.rules.divergent()
		}
		var s shape
		for _, arg := range v.Args() {
			s = s.meet(d.shape(arg))
		}
		return s
	}
	d.args = d.args[:0]
	for _, arg := range v.Args() {
		d.args = append(d.args, d.shape(arg))
	}
	return d.rules.shapeOf(v, d.args)
}

// path is a block that lanes are headed for, and the last place where the
// lanes that take it were all together.
type path struct{ to, via *node }

// spread follows the lanes that part at branch until they meet again. A block
// that paths from two places reach is a join, and a loop that some lanes repeat
// while others are outside it is divergent.
func (d *divergence) spread(branch *node) {
	var frontier []path
	add := func(b *ir.Block, via *node) {
		to := d.of(b)
		i, found := slices.BinarySearchFunc(frontier, to.pos, func(p path, pos int) int { return cmp.Compare(p.to.pos, pos) })
		switch {
		case !found:
			frontier = slices.Insert(frontier, i, path{to, via})
		case frontier[i].via != via:
			frontier[i].via = to
			d.markJoin(b)
		}
	}
	for _, succ := range branch.block.Succs {
		add(succ, d.of(succ))
	}
	for len(frontier) > 1 {
		p := frontier[0]
		frontier = frontier[1:]
		d.partial[p.to.block.ID] = true
		for _, succ := range p.to.block.Succs {
			if !d.isBackEdge(p.to, succ) {
				add(succ, p.via)
			} else if loop := d.of(succ).loop; loop.Contains(branch.block) {
				for _, exit := range d.markDivergent(loop) {
					add(exit, d.of(exit))
				}
			}
		}
	}
}

func (d *divergence) markJoin(b *ir.Block) {
	if !d.joins[b.ID] {
		d.joins[b.ID] = true
		for phi := range b.Phis() {
			d.enqueue(phi)
		}
	}
}

// markDivergent records that lanes leave loop at different times, and returns its exits.
func (d *divergence) markDivergent(loop *ir.Loop) []*ir.Block {
	d.divergentLoop[loop] = true
	for _, b := range loop.Blocks {
		d.partial[b.ID] = true
	}
	exits := loop.Exits()
	for _, exit := range exits {
		d.markJoin(exit)
	}
	return exits
}
