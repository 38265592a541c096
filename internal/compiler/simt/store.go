package simt

import (
	"fmt"

	"vitro/internal/compiler/ir"
)

func (w *widener) store(v *ir.Value) {
	x := v.Arg(1)
	w.accesses(v, x.Type, func(a *access) []*ir.Value {
		shared := a.base != nil && a.stride == 0
		elems := make([]*ir.Value, x.Type.Len())
		for i := range elems {
			elems[i] = a.element(x, i, shared)
		}
		if shared {
			a.storeScalars(elems)
		} else {
			a.store(elems)
		}
		return nil
	})
}

// element returns element i of a stored value: every lane of it, or if one is
// enough and all are equal, a scalar.
func (a *access) element(x *ir.Value, i int, oneIsEnough bool) *ir.Value {
	var p piece
	switch {
	case x.Op == ir.OpBuild:
		return a.element(x.Arg(i), 0, oneIsEnough)
	case x.Op == ir.OpLoad:
		p = a.pieces[x.ID][i*a.gang.parts()+a.part]
	case a.shape(x).isScalar():
		p.base = a.b.Extract(a.scalar(x, a.part), i)
	default:
		p.vec = a.vector(x, a.part)
	}
	switch {
	case p.vec != nil:
		return p.vec
	case oneIsEnough:
		return p.base
	}
	return a.b.Splat(p.base, a.gang.Lanes)
}

// storeScalars stores to an address that all lanes share. The last active lane
// wins, as it would if the work-items ran in order.
func (a *access) storeScalars(elems []*ir.Value) {
	ptr := a.orSpare(a.base)
	for i, x := range elems {
		if x.Type.IsVector() {
			bits := a.b.Op(ir.OpOr, a.laneBits(a.lanes), a.b.Int(ir.I32, 1))
			last := a.b.Op(ir.OpXor, a.b.Op(ir.OpClz, bits), a.b.Int(ir.I32, 31))
			x = a.b.Emit(ir.OpExtract, x.Type.Elem(), ir.Attrs{}, x, last)
		}
		a.rawStore(a.b.Offset(ptr, int64(i*x.Type.Size())), x)
	}
}

// store stores a vector of lanes for each element of the stored type.
func (a *access) store(elems []*ir.Value) {
	size, k := int64(a.t.Elem().Size()), a.interleave()
	switch {
	case a.isPacked():
		a.storePacked(elems)
	case a.isQuads():
		a.storeQuads(elems)
	case a.base != nil && a.stride == -size && len(elems) == 1:
		a.storeRun(a.b.Offset(a.base, a.stride*int64(a.gang.Lanes-1)), a.reverse(elems[0]), a.reverse(a.lanes))
	case k == len(elems):
		lanes := a.gang.Lanes
		for run := range k {
			x := a.permute(elems, func(i int) (elem, lane int) { return (run*lanes + i) % k, (run*lanes + i) / k })
			a.storeRun(a.b.Offset(a.base, int64(run*lanes)*size), x, a.runMask(run*lanes, k))
		}
	default:
		a.noteScattered()
		a.scatter(elems)
	}
}

// storeRun stores the wanted elements of x at consecutive addresses. Only in
// scratch memory may it write the others back: elsewhere another thread may own them.
func (a *access) storeRun(ptr, x, wanted *ir.Value) {
	whole := func() { a.rawStore(ptr, x) }
	masked := func() {
		a.intrinsic(ir.Void, 0, "llvm.masked.store."+suffix(x.Type)+".p0", x, ptr, a.b.Int(ir.I32, int64(a.elemAlign())), wanted)
	}
	switch {
	case wanted.IsAllOnes() && a.streams[a.v] != 0:
		a.stream(ptr, x)
	case wanted.IsAllOnes():
		whole()
	case a.machine.MaskRegisters:
		masked()
	case a.inScratch():
		ptr = a.orSpare(ptr)
		old := a.rawLoad(x.Type, ptr)
		old.Flags |= ir.FlagVolatile // or LLVM would make a masked store of it
		a.rawStore(ptr, a.b.Select(wanted, x, old))
	default:
		// Without mask registers a masked store can take dozens of cycles.
		a.either(a.allLanes(mask{wanted}), 0, whole, func() { a.either(a.anyLane(mask{wanted}), 0, masked, func() {}) })
	}
}

// either emits a branch whose arms give no value.
func (w *widener) either(cond *ir.Value, hint ir.Flags, then, otherwise func()) {
	arm := func(emit func()) func() []*ir.Value {
		return func() []*ir.Value {
			emit()
			return nil
		}
	}
	w.b.If(cond, hint, arm(then), arm(otherwise))
}

func (a *access) scatter(elems []*ir.Value) {
	elem := a.t.Elem()
	if t := elems[0].Type; a.machine.MaskRegisters && !a.isFull() && elem.Bits >= 32 && len(elems) == 1 {
		a.intrinsic(ir.Void, 0, fmt.Sprintf("llvm.masked.scatter.%s.v%dp0", suffix(t), t.Len()),
			elems[0], a.pointers(), a.b.Int(ir.I32, int64(a.elemAlign())), a.lanes)
		return
	}
	for lane, ptr := range a.lanePointers() {
		for i, x := range elems {
			a.rawStore(a.b.Offset(ptr, int64(i*elem.Size())), a.b.Extract(x, lane))
		}
	}
}
