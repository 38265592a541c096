package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// mask holds, for each register of a gang, a boolean for each lane.
type mask []*ir.Value

func (m mask) isFull() bool {
	return !slices.ContainsFunc(m, func(part *ir.Value) bool { return !part.IsAllOnes() })
}

func (w *widener) constantMask(bit int64) mask {
	return slices.Repeat(mask{w.b.Int(w.wide(ir.Bool), bit)}, w.gang.parts())
}

func (w *widener) fullMask() mask  { return w.constantMask(1) }
func (w *widener) emptyMask() mask { return w.constantMask(0) }

// and folds constants, so that a full mask stays recognisable. Nil is true.
func (w *widener) and(x, y *ir.Value) *ir.Value {
	switch {
	case x == nil || x == y || x.IsAllOnes() && y != nil:
		return y
	case y == nil || y.IsAllOnes():
		return x
	}
	return w.b.Op(ir.OpAnd, x, y)
}

func (w *widener) or(x, y *ir.Value) *ir.Value {
	switch {
	case x == nil || x == y || x.IsZero() || y.IsAllOnes():
		return y
	case y.IsZero() || x.IsAllOnes():
		return x
	}
	return w.b.Op(ir.OpOr, x, y)
}

func (w *widener) union(x, y mask) mask {
	m := make(mask, len(x))
	for part := range m {
		m[part] = w.or(x[part], y[part])
	}
	return m
}

// split divides the lanes of m by a condition.
func (w *widener) split(m mask, cond *ir.Value) (ifTrue, ifFalse mask) {
	for part, lanes := range m {
		c := w.vector(cond, part)
		ifTrue = append(ifTrue, w.and(lanes, c))
		ifFalse = append(ifFalse, w.and(lanes, w.b.Not(c)))
	}
	return ifTrue, ifFalse
}

// blend takes x in the given lanes and old in the others.
func (w *widener) blend(lanes, x, old *ir.Value) *ir.Value {
	switch {
	case lanes.IsAllOnes() || old.Op == ir.OpUndef || x == old:
		return x
	case x.Op == ir.OpUndef:
		return old
	}
	return w.b.Select(lanes, x, old)
}

// activeFor returns the active lanes of the registers that share part's copy
// of a value that differs along the given axes.
func (w *widener) activeFor(part int, across axes) *ir.Value {
	var lanes *ir.Value
	for other, m := range w.active {
		if w.gang.leader(other, across) == part {
			lanes = w.or(lanes, m)
		}
	}
	return lanes
}

// laneBits packs booleans into an integer of at least 32 bits.
func (w *widener) laneBits(lanes *ir.Value) *ir.Value {
	n := lanes.Type.Len()
	if n > 1 && n < 8 {
		lanes = w.b.Shuffle(lanes, w.b.Int(lanes.Type, 0), picks(8, func(i int) int { return min(i, n) }))
	}
	packed := w.b.Convert(ir.OpBitcast, lanes, ir.Int(lanes.Type.Len()))
	return w.b.Resize(ir.OpZExt, packed, ir.Int(max(n, 32)))
}

// packBits packs the booleans of several registers into an i64.
func (w *widener) packBits(m mask) *ir.Value {
	if m.isFull() {
		return w.b.Int(ir.I64, 1<<(len(m)*w.gang.Lanes)-1)
	}
	var all *ir.Value
	for i, lanes := range m {
		bits := w.b.Convert(ir.OpZExt, w.laneBits(lanes), ir.I64)
		all = w.or(all, w.b.Op(ir.OpShl, bits, w.b.Int(ir.I64, int64(i*w.gang.Lanes))))
	}
	return all
}

func (w *widener) anyLane(m mask) *ir.Value {
	var lanes *ir.Value
	for _, part := range m {
		lanes = w.or(lanes, part)
	}
	bits := w.laneBits(lanes)
	return w.b.Cmp(ir.NE, bits, w.b.Int(bits.Type, 0))
}

func (w *widener) allLanes(m mask) *ir.Value {
	var lanes *ir.Value
	for _, part := range m {
		lanes = w.and(lanes, part)
	}
	bits := w.laneBits(lanes)
	return w.b.Cmp(ir.EQ, bits, w.b.Int(bits.Type, 1<<lanes.Type.Len()-1))
}

// picks returns a shuffle's n indexes.
func picks(n int, source func(i int) int) []uint64 {
	list := make([]uint64, n)
	for i := range list {
		list[i] = uint64(source(i))
	}
	return list
}
