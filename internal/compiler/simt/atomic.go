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
	case address.isUniform() && v.Atomic().Combine() != ir.OpInvalid && v.Type.Bits >= 32:
		w.chainAtomics(v)
	case isThreadPrivate(v.Arg(0)):
		w.plainAtomics(v)
	default:
		w.laneByLane(v)
	}
}

// isThreadPrivate reports whether no other thread can see the word at ptr.
// A work-group runs on one thread, so that holds for local memory.
func isThreadPrivate(ptr *ir.Value) bool {
	return ptr.Type.Space == ir.SpaceLocal || ptr.Type.Space == ir.SpacePrivate
}

// emitAtomic does one atomic operation, with plain accesses if they suffice.
func emitAtomic(b *ir.Builder, v *ir.Value, args ...*ir.Value) *ir.Value {
	if !isThreadPrivate(args[0]) {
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

// chainAtomics does the whole gang's floating-point updates of one word with one compare-and-swap. They
// are made one after another, since a sum of the operands would round as no order of the lanes does.
func (w *widener) chainAtomics(v *ir.Value) {
	b, op, word, ptr := w.b, v.Atomic().Combine(), ir.Int(int(v.Type.Bits)), w.scalar(v.Arg(0), 0)
	atomic := func(op ir.AtomicOp, order ir.Order, args ...*ir.Value) *ir.Value {
		return emitAtomic(b, &ir.Value{Op: ir.OpAtomic, Type: word, Attrs: ir.Attrs{Imm: int64(op), Order: order, Scope: v.Scope}}, args...)
	}
	var found []*ir.Value // by each lane
	first, retry, done := atomic(ir.AtomicLoad, ir.Relaxed, ptr), b.Func.NewBlock(), b.Func.NewBlock()
	b.Jump(retry)
	b.SetBlock(retry)
	expected := newPhis(retry, []*ir.Value{first})[0]
	x := b.Convert(ir.OpBitcast, expected, v.Type)
	for part, lanes := range w.active {
		for lane := range w.gang.Lanes {
			found = append(found, x)
			x = w.blend(b.Extract(lanes, lane), b.Op(op, x, b.Extract(w.vector(v.Arg(1), part), lane)), x)
		}
	}
	actual := atomic(ir.AtomicCompareExchange, v.Order, ptr, expected, b.Convert(ir.OpBitcast, x, word))
	b.Branch(b.Cmp(ir.EQ, actual, expected), done, retry).Flags = ir.FlagLikely
	expected.SetIncoming(retry, actual)
	b.SetBlock(done)
	w.define(v, func(part int) piece { return piece{vec: b.Build(found[part*w.gang.Lanes:][:w.gang.Lanes]...)} })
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
	eachBit(b, w.packBits(w.active), nil, func(_ []*ir.Value, lane *ir.Value) []*ir.Value {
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
		return nil
	})
	if results != nil {
		w.define(v, func(part int) piece {
			return piece{vec: b.Load(w.wide(v.Type), partOf(results, v.Type, part), v.Type.Size())}
		})
	}
}

// eachBit emits a loop over the set bits of an integer, from the lowest. Body
// gets some state and a bit's index, and returns the next state.
func eachBit(b *ir.Builder, bits *ir.Value, state []*ir.Value, body func(state []*ir.Value, index *ir.Value) []*ir.Value) []*ir.Value {
	return b.While(append([]*ir.Value{bits}, state...),
		func(s []*ir.Value) *ir.Value { return b.Cmp(ir.NE, s[0], b.Int(bits.Type, 0)) },
		func(s []*ir.Value) []*ir.Value {
			left := b.Op(ir.OpAnd, s[0], b.Op(ir.OpAdd, s[0], b.Int(bits.Type, -1)))
			return append([]*ir.Value{left}, body(s[1:], b.Op(ir.OpCtz, s[0]))...)
		})[1:]
}
