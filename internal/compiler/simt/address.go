package simt

import "vitro/internal/compiler/ir"

// access is one register's load or store.
type access struct {
	*widener
	v     *ir.Value // the instruction
	t     ir.Type   // what each lane moves
	part  int
	lanes *ir.Value // the active ones

	mayBeIdle bool      // no lane may be active
	base      *ir.Value // lane 0's address, or nil if the addresses have no pattern
	stride    int64
}

// accesses calls emit for each distinct register of v, and returns the results
// one after the other. A guarded address gets a fast path and a general one.
func (w *widener) accesses(v *ir.Value, t ir.Type, emit func(*access) []*ir.Value) []*ir.Value {
	address, across := v.Arg(0), w.shape(v).across
	s := w.shape(address)
	all := func(affine bool) func() []*ir.Value {
		return func() (results []*ir.Value) {
			for part := range w.gang.leaders(across) {
				a := &access{widener: w, v: v, t: t, part: part, lanes: w.activeFor(part, across)}
				a.mayBeIdle = across != 0 && !a.lanes.IsAllOnes()
				if affine {
					a.base, a.stride = w.piece(address, part).base, s.stride
				}
				results = append(results, emit(a)...)
			}
			return results
		}
	}
	if s.form != guarded {
		return all(s.form == strided)()
	}
	ok := w.b.Int(ir.Bool, 1)
	for part := range w.gang.leaders(s.across) {
		ok = w.and(ok, w.piece(address, part).ok)
	}
	return w.b.If(ok, ir.FlagLikely, all(true), all(false))
}

func (a *access) isFull() bool { return a.lanes.IsAllOnes() }

// inScratch reports whether the memory is this thread's own, with room around it.
func (a *access) inScratch() bool {
	space := a.v.Arg(0).Type.Space
	return space == ir.SpacePrivate || space == ir.SpaceLocal
}

// elemAlign returns the alignment of any one element that a lane moves.
func (a *access) elemAlign() int { return min(max(int(a.v.Align), 1), a.t.Elem().Size()) }

// rawLoad and rawStore keep the instruction's volatility.
func (a *access) rawLoad(t ir.Type, ptr *ir.Value) *ir.Value {
	v := a.b.Load(t, ptr, a.elemAlign())
	v.Flags = a.v.Flags & ir.FlagVolatile
	return v
}

func (a *access) rawStore(ptr, x *ir.Value) {
	a.b.Store(ptr, x, a.elemAlign()).Flags = a.v.Flags & ir.FlagVolatile
}

// spare returns an address that idle lanes may read and write.
func (a *access) spare() *ir.Value {
	return a.b.Convert(ir.OpSpaceCast, a.b.Offset(a.scratch, -ScratchMargin/2), a.v.Arg(0).Type)
}

// orSpare returns ptr, or the spare address if no lane is active.
func (a *access) orSpare(ptr *ir.Value) *ir.Value {
	if !a.mayBeIdle {
		return ptr
	}
	return a.b.Select(a.anyLane(mask{a.lanes}), ptr, a.spare())
}

// pointers returns a vector of every lane's address.
func (a *access) pointers() *ir.Value {
	if a.base != nil && a.stride == int64(int32(a.stride*int64(a.gang.Lanes)))/int64(a.gang.Lanes) {
		steps := picks(a.gang.Lanes, func(lane int) int { return lane * int(a.stride) })
		return a.b.Index(a.base, a.b.Func.ConstVector(a.wide(ir.I32), steps), 1)
	}
	if base, index, scale := a.splitAddress(); base != nil {
		return a.b.Index(base, index, scale)
	}
	return a.vector(a.v.Arg(0), a.part)
}

// lanePointers returns each lane's address; an idle lane gets the spare one.
func (a *access) lanePointers() []*ir.Value {
	var pointer func(lane int) *ir.Value
	if a.isFull() && a.base != nil {
		pointer = func(lane int) *ir.Value { return a.b.Offset(a.base, int64(lane)*a.stride) }
	} else if base, index, scale := a.splitAddress(); a.isFull() && base != nil {
		pointer = func(lane int) *ir.Value { return a.b.Index(base, a.b.Extract(index, lane), scale) }
	} else {
		all := a.blend(a.lanes, a.pointers(), a.b.Splat(a.spare(), a.gang.Lanes))
		pointer = func(lane int) *ir.Value { return a.b.Extract(all, lane) }
	}
	list := make([]*ir.Value, a.gang.Lanes)
	for lane := range list {
		list[lane] = pointer(lane)
	}
	return list
}

// splitAddress writes the addresses as a scalar base plus a signed 32-bit
// index for each lane times a scale. The base is nil if they do not fit that.
func (a *access) splitAddress() (base, index *ir.Value, scale int64) {
	type term struct {
		v     *ir.Value
		scale int64
	}
	var fixed, moving []term
	var add func(v *ir.Value, scale int64)
	add = func(v *ir.Value, scale int64) {
		s := a.shape(v)
		switch {
		case s.form == strided && s.exact:
			fixed = append(fixed, term{v, scale})
		case v.Op == ir.OpAdd && v.Type == ir.I64 && len(fixed)+len(moving) < 8 &&
			(a.shape(v.Arg(0)).form == strided || a.shape(v.Arg(1)).form == strided):
			add(v.Arg(0), scale)
			add(v.Arg(1), scale)
		default:
			moving = append(moving, term{v, scale})
		}
	}
	root := a.v.Arg(0)
	for a.shape(root).form != strided && root.Op == ir.OpIndex {
		add(root.Arg(1), root.Imm)
		root = root.Arg(0)
	}
	if a.shape(root).form != strided || len(moving) == 0 {
		return nil, nil, 0
	}
	base, stride := a.piece(root, a.part).base, a.shape(root).stride
	for _, t := range fixed {
		base = a.b.Index(base, a.piece(t.v, a.part).base, t.scale)
		stride += a.shape(t.v).stride * t.scale
	}
	if len(moving) == 1 && stride == 0 {
		if index, bias := a.narrowIndex(moving[0].v); index != nil {
			return a.b.Index(base, a.b.Int(ir.I64, bias), moving[0].scale), index, moving[0].scale
		}
	}
	if !a.inScratch() || len(fixed) > 0 {
		return nil, nil, 0
	}
	// No object in scratch memory is too large for 32-bit offsets.
	index = a.ramp(a.b.Int(ir.I32, 0), stride)
	for _, t := range moving {
		lanes := a.b.Resize(ir.OpSExt, a.vector(t.v, a.part), index.Type)
		index = a.b.Op(ir.OpAdd, index, a.b.Op(ir.OpMul, lanes, a.b.Int(index.Type, t.scale)))
	}
	return base, index, 1
}

// narrowIndex returns v less a bias as signed 32-bit numbers, or nil.
func (a *access) narrowIndex(v *ir.Value) (index *ir.Value, bias int64) {
	ext := ir.OpSExt
	if v.Type == ir.I64 && (v.Op == ir.OpSExt || v.Op == ir.OpZExt) {
		ext, v = v.Op, v.Arg(0)
	}
	if v.Type == ir.I64 {
		return nil, 0
	}
	index = a.b.Convert(ext, a.vector(v, a.part), a.wide(ir.I32))
	if ext == ir.OpZExt && v.Type == ir.I32 {
		bias = 1 << 31
		index = a.b.Op(ir.OpXor, index, a.b.Int(index.Type, bias))
	}
	return index, bias
}
