package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

const (
	maxLoopAliasChecks = 1 << 15 // in one loop
	maxSinkExits       = 4       // edges that get a copy of a store
	entryTestDepth     = 5
)

// hoistAccesses gives a private variable, for Promote to remove, to each place
// that a loop reads at an invariant address and changes only through that
// address. The variable is loaded before the loop. The stores move after the
// loop if nothing else in it can see them, and otherwise stay.
//
// Outer loops come first, so the blocks that this adds are never examined.
func hoistAccesses(dom *ir.DomTree, forest *ir.LoopForest) (changed bool) {
	a := newAliases(dom.Order[0].Func)
	for _, loop := range forest.Loops {
		// A value that crosses a barrier would be saved in memory again.
		if !anyValue(loop.Blocks, isBarrier) {
			changed = newLoopMemory(a, dom, loop).hoist() || changed
		}
	}
	return changed
}

func isBarrier(v *ir.Value) bool { return v.Op == ir.OpBarrier }

type edge struct{ from, to *ir.Block }

func exitEdges(loop *ir.Loop) []edge {
	var edges []edge
	for _, b := range loop.Blocks {
		for _, succ := range b.Succs {
			if !loop.Contains(succ) {
				edges = append(edges, edge{b, succ})
			}
		}
	}
	return edges
}

// loopMemory is what one loop does to memory.
type loopMemory struct {
	*aliases
	dom           *ir.DomTree
	loop          *ir.Loop
	exits         []edge
	reads, writes []*effect
	places        []*place
}

// place is a location at an invariant address, and the loop's accesses to it.
type place struct {
	location
	accesses []*ir.Value
	variable *ir.Value
	guarded  bool // it may be touched only if the loop gets past its header
	sunk     bool // its stores move after the loop
}

func newLoopMemory(a *aliases, dom *ir.DomTree, loop *ir.Loop) *loopMemory {
	m := &loopMemory{aliases: a, dom: dom, loop: loop, exits: exitEdges(loop)}
	places := map[location]*place{}
	for _, b := range loop.Blocks {
		for v := range b.Values() {
			if !touchesMemory(v) {
				continue
			}
			e := a.effectOf(v)
			if v.ReadsMemory() {
				m.reads = append(m.reads, &e)
			}
			if v.WritesMemory() {
				m.writes = append(m.writes, &e)
			}
			if !isSimpleAccess(v) {
				continue
			}
			if l := a.locate(v, 0); isInvariant(loop, l.base) {
				if places[l] == nil {
					places[l] = &place{location: l}
					m.places = append(m.places, places[l])
				}
				places[l].accesses = append(places[l].accesses, v)
			}
		}
	}
	return m
}

func (m *loopMemory) hoist() (changed bool) {
	affordable := maxLoopAliasChecks / (1 + len(m.writes) + len(m.reads)/8)
	testable := m.hasEntryTest()
	chosen := slices.DeleteFunc(m.places[:min(len(m.places), affordable)], func(p *place) bool { return !m.plan(p, testable) })
	if len(chosen) == 0 {
		return false
	}
	b := ir.Before(m.loop.Preheader().Last())
	var entered *ir.Value
	if slices.ContainsFunc(chosen, func(p *place) bool { return p.guarded }) {
		entered = m.entryTest(b)
	}
	for _, p := range chosen {
		p.variable = b.Alloca(p.size, alignAt(16, p.size))
		t, _ := p.shape()
		b.Store(p.variable, b.Func.Undef(t), 1) // or an outer loop would carry its last value
	}
	transfer(b, entered, chosen, (*place).fetch)
	if sunk := slices.DeleteFunc(slices.Clone(chosen), func(p *place) bool { return !p.sunk }); len(sunk) > 0 {
		for _, exit := range m.exits {
			transfer(ir.Before(exit.from.SplitEdge(exit.to).Last()), entered, sunk, (*place).writeBack)
		}
	}
	for _, p := range chosen {
		p.redirect()
	}
	return true
}

// plan decides how to treat p, and reports whether it can be a variable.
func (m *loopMemory) plan(p *place, testable bool) bool {
	foreign := func(effects []*effect, may func(*effect, location) bool) bool {
		return slices.ContainsFunc(effects, func(e *effect) bool {
			own := isSimpleAccess(e.inst) && (e.read == p.location || e.written == p.location)
			return !own && may(e, p.location)
		})
	}
	loads := func(v *ir.Value) bool { return v.Op == ir.OpLoad }
	if !slices.ContainsFunc(p.accesses, loads) || !m.isFixed(p.location) && foreign(m.writes, m.mayWrite) {
		return false
	}
	certain := func(v *ir.Value) bool { return m.precedesExits(v.Block, nil) }
	likely := func(v *ir.Value) bool { return certain(v) || testable && m.precedesExits(v.Block, m.loop.Header) }
	stores := slices.DeleteFunc(slices.Clone(p.accesses), loads)
	if slices.ContainsFunc(stores, likely) && len(m.exits) <= maxSinkExits && !foreign(m.reads, m.mayRead) {
		p.sunk, p.guarded = true, !slices.ContainsFunc(stores, certain)
		return true
	}
	p.guarded = !withinObject(p.base, p.offset, p.size) && !slices.ContainsFunc(p.accesses, certain)
	return !p.guarded || slices.ContainsFunc(p.accesses, likely)
}

// precedesExits reports whether b runs before the loop repeats, and before it
// is left from any block but one.
func (m *loopMemory) precedesExits(b, except *ir.Block) bool {
	return m.dom.Dominates(b, m.loop.Latches[0]) &&
		!slices.ContainsFunc(m.exits, func(e edge) bool { return e.from != except && !m.dom.Dominates(b, e.from) })
}

// hasEntryTest reports whether the header leaves the loop on a condition that
// can be computed beforehand for the first iteration.
func (m *loopMemory) hasEntryTest() bool {
	var computable func(v *ir.Value, depth int) bool
	computable = func(v *ir.Value, depth int) bool {
		return v.Block != m.loop.Header || v.Op == ir.OpPhi ||
			depth > 0 && v.IsPure() && !slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return !computable(arg, depth-1) })
	}
	return len(m.exits) > 0 && m.exits[0].from == m.loop.Header && computable(m.loop.Header.Last().Arg(0), entryTestDepth)
}

// entryTest emits, in the preheader, whether the loop will get past its header.
func (m *loopMemory) entryTest(b *ir.Builder) *ir.Value {
	header := m.loop.Header
	var initial func(v *ir.Value) *ir.Value
	initial = func(v *ir.Value) *ir.Value {
		switch {
		case v.Block != header:
			return v
		case v.Op == ir.OpPhi:
			return v.Incoming(b.Block())
		}
		args := slices.Clone(v.Args())
		for i, arg := range args {
			args[i] = initial(arg)
		}
		return b.Emit(v.Op, v.Type, v.Attrs, args...)
	}
	cond := initial(header.Last().Arg(0))
	if m.loop.Contains(target(header, true)) {
		return cond
	}
	return b.Not(cond)
}

// transfer moves each place to or from its variable, the guarded ones only if
// entered holds.
func transfer(b *ir.Builder, entered *ir.Value, places []*place, move func(*place, *ir.Builder)) {
	var guarded []*place
	for _, p := range places {
		if p.guarded {
			guarded = append(guarded, p)
		} else {
			move(p, b)
		}
	}
	if guarded != nil {
		b.If(entered, 0, func() []*ir.Value {
			for _, p := range guarded {
				move(p, b)
			}
			return nil
		}, nil)
	}
}

// shape returns a type and an alignment that suit every access to p.
func (p *place) shape() (t ir.Type, align int) {
	least := slices.MinFunc(p.accesses, func(v, w *ir.Value) int { return int(v.Align) - int(w.Align) })
	return accessType(least), int(least.Align)
}

func (p *place) fetch(b *ir.Builder) {
	t, align := p.shape()
	b.Pos = p.accesses[0].Pos
	b.Store(p.variable, b.Load(t, b.Offset(p.base, p.offset), align), 1)
}

func (p *place) writeBack(b *ir.Builder) {
	t, align := p.shape()
	b.Pos = p.accesses[len(p.accesses)-1].Pos
	b.Store(b.Offset(p.base, p.offset), b.Load(t, p.variable, 1), align)
}

// redirect makes the loop use the variable.
func (p *place) redirect() {
	for _, v := range p.accesses {
		if v.Op == ir.OpStore && !p.sunk {
			ir.Before(v).Store(p.variable, v.Arg(1), 1)
		} else {
			v.SetArg(0, p.variable)
		}
	}
}
