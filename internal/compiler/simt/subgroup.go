package simt

import "vitro/internal/compiler/ir"

// laneOp emits a sub-group operation. A sub-group is a whole number of
// consecutive registers, and a gang a whole number of sub-groups.
func (w *widener) laneOp(v *ir.Value) {
	size := w.subgroup / w.gang.Lanes
	var result *ir.Value
	w.define(v, func(part int) piece {
		if part%size == 0 {
			result = w.subgroupResult(v, part, size)
		}
		if w.shape(v).isScalar() {
			return piece{base: result}
		}
		return piece{vec: w.slice(result, part%size*w.gang.Lanes, w.gang.Lanes)}
	})
}

// subgroupResult computes v over n registers: a scalar, or an element for each lane.
func (w *widener) subgroupResult(v *ir.Value, first, n int) *ir.Value {
	op := ir.Op(v.Imm)
	switch v.Op {
	case ir.OpLaneBallot:
		votes, _ := w.split(w.active, v.Arg(0))
		return w.b.Convert(ir.OpTrunc, w.packBits(votes[first:first+n]), ir.I32)
	case ir.OpLaneReduce:
		return w.reduce(op, w.activeOrIdentity(op, v.Arg(0), first, n))
	case ir.OpLaneScan:
		return w.scan(op, w.activeOrIdentity(op, v.Arg(0), first, n), v.Flags.Has(ir.FlagExclusive))
	}
	source := w.allLanesOf(v.Arg(0), first, n)
	pick := func(lane *ir.Value) *ir.Value {
		return w.b.Emit(ir.OpExtract, v.Type, ir.Attrs{}, source, w.b.Op(ir.OpAnd, lane, w.b.Int(ir.I32, int64(w.subgroup-1))))
	}
	if w.shape(v).isScalar() {
		return pick(w.scalar(v.Arg(1), first))
	}
	indexes := w.allLanesOf(v.Arg(1), first, n)
	lanes := make([]*ir.Value, w.subgroup)
	for lane := range lanes {
		lanes[lane] = pick(w.b.Extract(indexes, lane))
	}
	return w.b.Build(lanes...)
}

func (w *widener) allLanesOf(v *ir.Value, first, n int) *ir.Value {
	parts := make([]*ir.Value, n)
	for i := range parts {
		parts[i] = w.vector(v, first+i)
	}
	return w.concat(parts)
}

// activeOrIdentity joins n registers of v, with op's identity in the idle lanes.
func (w *widener) activeOrIdentity(op ir.Op, v *ir.Value, first, n int) *ir.Value {
	parts := make([]*ir.Value, n)
	for i := range parts {
		parts[i] = w.blend(w.active[first+i], w.vector(v, first+i), identity(w.b, op, w.wide(v.Type)))
	}
	return w.concat(parts)
}

func identity(b *ir.Builder, op ir.Op, t ir.Type) *ir.Value { return b.Func.Const(t, op.Identity(t)) }

// reduce combines the elements of x by halving.
func (w *widener) reduce(op ir.Op, x *ir.Value) *ir.Value {
	for n := x.Type.Len() / 2; n > 1; n /= 2 {
		x = w.b.Op(op, w.slice(x, 0, n), w.slice(x, n, n))
	}
	return w.b.Op(op, w.b.Extract(x, 0), w.b.Extract(x, 1))
}

// scan returns the running results of op over x, in doubling steps.
func (w *widener) scan(op ir.Op, x *ir.Value, exclusive bool) *ir.Value {
	n := x.Type.Len()
	shifted := func(by int) *ir.Value {
		return w.b.Shuffle(identity(w.b, op, x.Type), x, picks(n, func(i int) int { return n + i - by }))
	}
	if exclusive {
		x = shifted(1)
	}
	for by := 1; by < n; by *= 2 {
		x = w.b.Op(op, shifted(by), x)
	}
	return x
}
