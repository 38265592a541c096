package simt

import (
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
)

// piece is one register's share of a value.
type piece struct {
	// base is lane 0 of an affine value. With a stride, an integer's base has 64
	// bits, so that an exact value extends for free even if lane 0 is idle.
	base *ir.Value
	ok   *ir.Value // of a guarded value: whether base and stride describe it
	vec  *ir.Value // every lane; nil if it is to be made where it is needed
}

// widener emits the instructions of one work-item for a whole gang.
type widener struct {
	*divergence
	b          *ir.Builder
	machine    Machine
	gang       Gang
	subgroup   int
	scratch    *ir.Value
	report     *Report
	footprints footprints
	streams    map[*ir.Value]int // stores that bypass the caches, if aligned to so many bytes

	active mask
	pieces [][]piece // by value ID, then by element * parts + part
	lazy   []bool    // by value ID: a guarded value whose lanes only slow paths need
}

// widen returns a function, with f's parameters, that runs one gang. Entry is
// nil, or a branch of f that at least one lane of every gang takes.
func widen(k *kernel, entry *ir.Value, report *Report) *ir.Func {
	out := &ir.Func{Name: k.Name, Scope: k.Scope}
	w := &widener{
		divergence: analyze(k.Func, laneRules{k.gang, k.subgroup}),
		b:          ir.AtEnd(out.NewBlock()),
		machine:    k.Machine,
		gang:       k.gang,
		subgroup:   k.subgroup,
		report:     report,
		footprints: footprints{map[string]*ir.Global{}, map[routineKind]*ir.Func{}},
		pieces:     make([][]piece, k.NumValues()),
	}
	w.findLazy(k.Func)
	w.streams = k.findStreams(w.divergence)
	for _, p := range k.Params {
		param := out.NewParam(p.Name, p.Type)
		param.Attrs = p.Attrs
		w.pieces[p.ID] = slices.Repeat([]piece{{base: param}}, w.gang.parts())
	}
	w.scratch = w.scalar(k.scratch, 0)

	l := &linearizer{
		widener:  w,
		arrivals: make([][]arrival, len(w.nodes)),
		loops:    map[*node]*openLoop{},
		copies:   planCopies(w.divergence),
		entry:    entry,
	}
	l.depart(parcels{{to: w.nodes[0], mask: w.fullMask()}})
	l.tree(w.nodes[0], nil)
	out.Prune()
	return out
}

func (w *widener) findLazy(f *ir.Func) {
	w.lazy = make([]bool, f.NumValues())
	needsLanes := func(use ir.Use) bool {
		isAddress := (use.User.Op == ir.OpLoad || use.User.Op == ir.OpStore) && use.Index == 0 || use.User.Op == ir.OpCount
		return !isAddress && !w.lazy[use.User.ID]
	}
	for _, n := range slices.Backward(w.nodes) {
		for v := n.block.Last(); v != nil && v.Op != ir.OpPhi; v = v.Prev() {
			w.lazy[v.ID] = w.shape(v).form == guarded && !slices.ContainsFunc(v.Uses(), needsLanes)
		}
	}
}

// wide returns the type that holds a t for each lane of a register.
func (w *widener) wide(t ir.Type) ir.Type { return t.Vector(w.gang.Lanes) }

// widenBlock emits all of b but its terminator.
func (w *widener) widenBlock(b *ir.Block, m mask, phis []*ir.Value) {
	w.active = m
	w.bind(b, phis)
	for v := b.FirstNonPhi(); v != b.Last(); v = v.Next() {
		w.b.Pos = v.Pos
		w.widenValue(v)
	}
}

func (w *widener) widenValue(v *ir.Value) {
	switch {
	case v.Op == ir.OpLoad:
		w.load(v)
	case v.Op == ir.OpStore:
		w.store(v)
	case v.Op == ir.OpAtomic:
		w.atomic(v)
	case v.Op == ir.OpCopy || v.Op == ir.OpFill || v.Op == ir.OpCall:
		w.laneByLane(v)
	case v.Sym == gangAll:
		w.allActive(v)
	case v.Op == ir.OpCount:
		w.count(v)
	case v.Op.IsLaneOp():
		w.laneOp(v)
	case v.Op == ir.OpBarrier || v.Op == ir.OpFence:
		w.b.Emit(v.Op, v.Type, v.Attrs)
	case v.Op == ir.OpBuild: // its only users are stores, which read its arguments
	case v.Op == ir.OpExtract && v.Arg(0).Op == ir.OpLoad:
		w.pieces[v.ID] = w.pieces[v.Arg(0).ID][int(v.Arg(1).Imm)*w.gang.parts():][:w.gang.parts()]
	default:
		w.define(v, func(part int) piece { return w.compute(v, part) })
	}
}

// define makes each distinct piece of v once.
func (w *widener) define(v *ir.Value, newPiece func(part int) piece) {
	pieces := make([]piece, w.gang.parts())
	for part := range pieces {
		if leader := w.gang.leader(part, w.shape(v).across); leader != part {
			pieces[part] = pieces[leader]
		} else {
			pieces[part] = newPiece(part)
		}
	}
	w.pieces[v.ID] = pieces
}

// compute emits one piece of a pure instruction.
func (w *widener) compute(v *ir.Value, part int) piece {
	s := w.shape(v)
	switch {
	case v.Op == ir.OpQuery && v.Query() == ir.QueryLane:
		return piece{base: w.b.Int(ir.I64, 0)}
	case v.Op == ir.OpQuery && v.Query() == ir.QueryPart:
		return piece{base: w.b.Int(ir.I64, int64(w.gang.place(part)[v.Dim]))}
	case s.form == varying:
		return piece{vec: w.vectorOp(v, part, map[*ir.Value]*ir.Value{})}
	}
	p := w.affine(v, part)
	if s.form == guarded && !w.lazy[v.ID] {
		p.vec = w.vectorOp(v, part, map[*ir.Value]*ir.Value{})
	}
	return p
}

// vectorOp emits v for all lanes. Made remembers the lazy values made on the way.
func (w *widener) vectorOp(v *ir.Value, part int, made map[*ir.Value]*ir.Value) *ir.Value {
	if !v.Op.IsElementwise() && v.Op != ir.OpBitcast && v.Op != ir.OpIntrinsic {
		panic(fmt.Sprintf("simt: %v has no vector form", v.Op))
	}
	args := make([]*ir.Value, len(v.Args()))
	for i, arg := range v.Args() {
		mayStayScalar := i == 0 && (v.Op == ir.OpSelect || v.Op == ir.OpIndex && !w.shape(v.Arg(1)).isScalar())
		switch {
		case mayStayScalar && w.shape(arg).isScalar():
			args[i] = w.scalar(arg, part)
		case arg.Block != nil && w.lazy[arg.ID]:
			if made[arg] == nil {
				made[arg] = w.vectorOp(arg, part, made)
			}
			args[i] = made[arg]
		default:
			args[i] = w.vector(arg, part)
		}
	}
	attrs := v.Attrs
	attrs.Flags &^= ir.FlagNoSignedWrap | ir.FlagNoUnsignedWrap // idle lanes promise nothing
	return w.b.Emit(v.Op, w.wide(v.Type), attrs, args...)
}

func (w *widener) piece(v *ir.Value, part int) piece {
	if v.IsConstant() {
		return piece{base: w.b.Func.Import(v)}
	}
	return w.pieces[v.ID][part]
}

// scalar returns the first lane of an affine value, in its own type.
func (w *widener) scalar(v *ir.Value, part int) *ir.Value {
	return w.b.Convert(ir.OpTrunc, w.piece(v, part).base, v.Type)
}

// vector returns every lane of v.
func (w *widener) vector(v *ir.Value, part int) *ir.Value {
	p, s := w.piece(v, part), w.shape(v)
	switch {
	case p.vec != nil:
		return p.vec
	case v.Op == ir.OpUndef:
		return w.b.Func.Undef(w.wide(v.Type))
	case s.form == guarded:
		return w.vectorOp(v, part, map[*ir.Value]*ir.Value{})
	}
	return w.ramp(w.scalar(v, part), s.stride)
}

// ramp returns first + lane*stride.
func (w *widener) ramp(first *ir.Value, stride int64) *ir.Value {
	steps := picks(w.gang.Lanes, func(lane int) int { return lane * int(stride) })
	switch {
	case stride == 0:
		return w.b.Splat(first, w.gang.Lanes)
	case first.Type.IsPtr():
		return w.b.Index(first, w.b.Func.ConstVector(w.wide(ir.I64), steps), 1)
	}
	return w.b.Op(ir.OpAdd, w.b.Splat(first, w.gang.Lanes), w.b.Func.ConstVector(w.wide(first.Type), steps))
}

// carry lists what the phis of block to are when it is entered from another
// block, or if that is nil, undefined values of the same types. A phi has an
// entry for each distinct piece and each field that its shape needs; so at a
// join, where all are varying, it has one for each register.
func (w *widener) carry(to, from *ir.Block) []*ir.Value {
	var list []*ir.Value
	for phi := range to.Phis() {
		s, v := w.shape(phi), phi.Block.Func.Undef(phi.Type)
		if from != nil {
			v = phi.Incoming(from)
		}
		for part := range w.gang.leaders(s.across) {
			if s.isAffine() {
				list = append(list, w.baseFor(v, part, s))
			}
			if s.form == guarded {
				list = append(list, w.and(w.b.Int(ir.Bool, 1), w.piece(v, part).ok))
			}
			if s.form != strided {
				list = append(list, w.vector(v, part))
			}
		}
	}
	return list
}

// baseFor returns the base of v in the type that a value of shape s keeps it in.
func (w *widener) baseFor(v *ir.Value, part int, s shape) *ir.Value {
	if v.Op == ir.OpUndef && s.stride != 0 && v.Type.IsInt() {
		return w.b.Func.Undef(ir.I64)
	}
	return w.piece(v, part).base
}

// bind defines the phis of b from a list that carry made.
func (w *widener) bind(b *ir.Block, list []*ir.Value) {
	take := func(needed bool) (v *ir.Value) {
		if needed {
			v, list = list[0], list[1:]
		}
		return v
	}
	for phi := range b.Phis() {
		s := w.shape(phi)
		w.define(phi, func(int) piece {
			return piece{base: take(s.isAffine()), ok: take(s.form == guarded), vec: take(s.form != strided)}
		})
	}
}
