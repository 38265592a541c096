package simt

import "vitro/internal/compiler/ir"

// footprintRoutine builds the function that counts any request's sectors or
// conflicts. It takes the first and last unit that each lane touches, modulo
// 2^32, and a bit for each active lane.
func footprintRoutine(kind routineKind) *ir.Func {
	count := kind.count
	f := &ir.Func{Name: "vitro.count." + count.String(), Result: ir.I32, Internal: true}
	words := ir.I32.Vector(ir.WarpSize)
	first, last, active := f.NewParam("first", words), f.NewParam("last", words), f.NewParam("active", ir.I32)
	r := newRoutine(f, active)

	start, length := r.distinct(first, last)
	total := r.reduce(ir.OpAdd, length)
	if b := r.b; count == ir.CountConflicts {
		fewest := b.Op(ir.OpUDiv, b.Op(ir.OpAdd, total, b.Int(ir.I32, ir.Banks-1)), b.Int(ir.I32, ir.Banks))
		total = b.Op(ir.OpSub, r.reduce(ir.OpSMax, r.passes(start, length)), fewest)
	}
	r.b.Return(total)
	return f
}

type routine struct {
	*widener
	active *ir.Value // a bit for each lane
	lanes  *ir.Value // 0, 1, 2 and so on
}

func newRoutine(f *ir.Func, active *ir.Value) routine {
	lanes := f.ConstVector(ir.I32.Vector(ir.WarpSize), picks(ir.WarpSize, func(i int) int { return i }))
	return routine{&widener{b: ir.AtEnd(f.NewBlock())}, active, lanes}
}

// array puts x in memory, and returns a function that reads one of its lanes.
func (r routine) array(x *ir.Value) func(lane *ir.Value) *ir.Value {
	array, elem := r.b.Alloca(int64(x.Type.Size()), registerBytes), x.Type.Elem()
	r.b.Store(array, x, elem.Size())
	return func(lane *ir.Value) *ir.Value {
		return r.b.Load(elem, r.b.Index(array, lane, int64(elem.Size())), elem.Size())
	}
}

// table returns a function that gives one lane of x to all lanes.
func (r routine) table(x *ir.Value) func(lane *ir.Value) *ir.Value {
	at := r.array(x)
	return func(lane *ir.Value) *ir.Value { return r.b.Splat(at(lane), ir.WarpSize) }
}

// firstActive returns the number of an active lane, if there is one.
func (r routine) firstActive() *ir.Value {
	return r.b.Op(ir.OpAnd, r.b.Op(ir.OpCtz, r.active), r.b.Int(ir.I32, ir.WarpSize-1))
}

// fold runs step for each active lane.
func (r routine) fold(initial *ir.Value, step func(state, lane *ir.Value) *ir.Value) *ir.Value {
	return eachBit(r.b, r.active, []*ir.Value{initial}, func(state []*ir.Value, lane *ir.Value) []*ir.Value {
		return []*ir.Value{step(state[0], lane)}
	})[0]
}

// distinct cuts from each lane's units those of the lanes that start before it,
// or at the same unit and have a lower number. What is left does not overlap.
func (r routine) distinct(first, last *ir.Value) (start, length *ir.Value) {
	b, words := r.b, first.Type
	origin := r.table(first)(r.firstActive())
	first, end := b.Op(ir.OpSub, first, origin), b.Op(ir.OpAdd, b.Op(ir.OpSub, last, origin), b.Int(words, 1))
	firstOf, endOf := r.table(first), r.table(end)
	start = r.fold(first, func(start, lane *ir.Value) *ir.Value {
		later := b.Convert(ir.OpSExt, b.Cmp(ir.SGT, r.lanes, b.Splat(lane, ir.WarpSize)), words)
		behind := b.Cmp(ir.SGT, b.Op(ir.OpSub, first, later), firstOf(lane))
		return b.Select(behind, b.Op(ir.OpSMax, start, endOf(lane)), start)
	})
	length = b.Op(ir.OpSMax, b.Op(ir.OpSub, end, start), b.Int(words, 0))
	isActive := b.Op(ir.OpAnd, b.Op(ir.OpLShr, b.Splat(r.active, ir.WarpSize), r.lanes), b.Int(words, 1))
	return start, b.Op(ir.OpAnd, length, b.Op(ir.OpSub, b.Int(words, 0), isActive))
}

// passes returns how many of the words fall in each bank.
func (r routine) passes(start, length *ir.Value) *ir.Value {
	b, words := r.b, start.Type
	startOf, lengthOf := r.table(start), r.table(length)
	return r.fold(b.Int(words, 0), func(passes, lane *ir.Value) *ir.Value {
		skipped := b.Op(ir.OpAnd, b.Op(ir.OpSub, r.lanes, startOf(lane)), b.Int(words, ir.Banks-1))
		reach := b.Op(ir.OpSub, b.Op(ir.OpAdd, lengthOf(lane), b.Int(words, ir.Banks-1)), skipped)
		return b.Op(ir.OpAdd, passes, b.Op(ir.OpUDiv, reach, b.Int(words, ir.Banks)))
	})
}
