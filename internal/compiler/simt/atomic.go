package simt

import "vitro/internal/compiler/ir"

func (w *widener) atomic(v *ir.Value) {
	address := w.shape(v.Arg(0))
	switch {
	case w.shape(v).isUniform():
		once := w.firstLane(v, 0)
		w.define(v, func(int) piece { return piece{base: once} })
	case address.isUniform() && v.Atomic().Combine() != ir.OpInvalid && v.Type.IsInt():
		w.combineAtomics(v)
	case isThreadPrivate(v):
		w.plainAtomics(v)
	default:
		w.laneByLane(v)
	}
}

// isThreadPrivate reports whether no other thread can see an atomic's word.
// A work-group runs on one thread, so that holds for local memory.
func isThreadPrivate(v *ir.Value) bool {
	space := v.Arg(0).Type.Space
	return space == ir.SpaceLocal || space == ir.SpacePrivate
}

// emitAtomic does one atomic operation, with plain accesses if they suffice.
func emitAtomic(b *ir.Builder, v *ir.Value, args ...*ir.Value) *ir.Value {
	if !isThreadPrivate(v) {
		return b.Emit(v.Op, v.Type, v.Attrs, args...)
	}
	ptr, x := args[0], args[len(args)-1]
	if v.Atomic() == ir.AtomicStore {
		return b.Store(ptr, x, x.Type.Size())
	}
	old := b.Load(v.Type, ptr, v.Type.Size())
	switch v.Atomic() {
	case ir.AtomicLoad:
		return old
	case ir.AtomicExchange:
	case ir.AtomicCompareExchange:
		x = b.Select(b.Cmp(ir.EQ, old, args[1]), x, old)
	default:
		x = b.Op(v.Atomic().Combine(), old, x)
	}
	b.Store(ptr, x, x.Type.Size())
	return old
}

// combineAtomics does the whole gang's integer updates of one word at once.
// Each lane gets what it would have got if the lanes had gone in order.
func (w *widener) combineAtomics(v *ir.Value) {
	apply := v.Atomic().Combine()
	gather := apply
	if apply == ir.OpSub {
		gather = ir.OpAdd
	}
	operands := w.activeOrIdentity(gather, v.Arg(1), 0, w.gang.parts())
	old := emitAtomic(w.b, v, w.scalar(v.Arg(0), 0), w.reduce(gather, operands))
	all := w.b.Op(apply, w.b.Splat(old, w.gang.Width()), w.scan(gather, operands, true))
	w.define(v, func(part int) piece { return piece{vec: w.slice(all, part*w.gang.Lanes, w.gang.Lanes)} })
}

// plainAtomics updates thread-private words one lane after another, with no branch.
func (w *widener) plainAtomics(v *ir.Value) {
	w.define(v, func(part int) piece {
		a := &access{widener: w, v: v, part: part, lanes: w.active[part]}
		if s := w.shape(v.Arg(0)); s.form == strided {
			a.base, a.stride = w.piece(v.Arg(0), part).base, s.stride
		}
		var results []*ir.Value
		for lane, ptr := range a.lanePointers() {
			args := []*ir.Value{ptr}
			for _, arg := range v.Args()[1:] {
				args = append(args, w.b.Extract(w.vector(arg, part), lane))
			}
			results = append(results, emitAtomic(w.b, v, args...))
		}
		if v.Type == ir.Void {
			return piece{}
		}
		return piece{vec: w.b.Build(results...)}
	})
}

// laneByLane runs v in a loop over the active lanes, whose arguments and
// results pass through the stack.
func (w *widener) laneByLane(v *ir.Value) {
	b := w.b
	w.report.add(LaneByLane, v.Pos, v.Op.String()+" has no vector form")
	newArray := func(t ir.Type) *ir.Value { return b.Alloca(int64(t.Size()*w.gang.Width()), t.Size()) }
	partOf := func(array *ir.Value, t ir.Type, part int) *ir.Value {
		return b.Offset(array, int64(part*w.wide(t).Size()))
	}
	arrays := make([]*ir.Value, len(v.Args()))
	for i, arg := range v.Args() {
		if !w.shape(arg).isUniform() {
			arrays[i] = newArray(arg.Type)
			for part := range w.active {
				b.Store(partOf(arrays[i], arg.Type, part), w.vector(arg, part), arg.Type.Size())
			}
		}
	}
	var results *ir.Value
	if len(v.Uses()) > 0 {
		results = newArray(v.Type)
	}
	w.eachActiveLane(func(lane *ir.Value) {
		args := make([]*ir.Value, len(arrays))
		for i, arg := range v.Args() {
			if size := arg.Type.Size(); arrays[i] != nil {
				args[i] = b.Load(arg.Type, b.Index(arrays[i], lane, int64(size)), size)
			} else {
				args[i] = w.scalar(arg, 0)
			}
		}
		if x := b.Emit(v.Op, v.Type, v.Attrs, args...); results != nil {
			b.Store(b.Index(results, lane, int64(v.Type.Size())), x, v.Type.Size())
		}
	})
	if results != nil {
		w.define(v, func(part int) piece {
			return piece{vec: b.Load(w.wide(v.Type), partOf(results, v.Type, part), v.Type.Size())}
		})
	}
}

// eachActiveLane emits a loop that gives body each active lane's index in the gang.
func (w *widener) eachActiveLane(body func(lane *ir.Value)) {
	b := w.b
	b.While([]*ir.Value{w.activeBits(0, w.gang.parts())},
		func(left []*ir.Value) *ir.Value { return b.Cmp(ir.NE, left[0], b.Int(ir.I64, 0)) },
		func(left []*ir.Value) []*ir.Value {
			body(b.Op(ir.OpCtz, left[0]))
			return []*ir.Value{b.Op(ir.OpAnd, left[0], b.Op(ir.OpAdd, left[0], b.Int(ir.I64, -1)))}
		})
}

// activeBits packs the masks of n registers into an i64.
func (w *widener) activeBits(first, n int) *ir.Value { return w.packBits(w.active[first : first+n]) }

func (w *widener) packBits(m mask) *ir.Value {
	var all *ir.Value
	for i, lanes := range m {
		bits := w.b.Convert(ir.OpZExt, w.laneBits(lanes), ir.I64)
		all = w.or(all, w.b.Op(ir.OpShl, bits, w.b.Int(ir.I64, int64(i*w.gang.Lanes))))
	}
	return all
}
