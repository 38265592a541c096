package simt

import (
	"fmt"

	"vitro/internal/compiler/ir"
)

// maxInterleave is the longest stride, in elements, at which loading all that
// lies between the lanes beats loading each lane.
const maxInterleave = 4

func (w *widener) load(v *ir.Value) {
	s, n, parts := w.shape(v), v.Type.Len(), w.gang.parts()
	loaded := w.accesses(v, v.Type, func(a *access) []*ir.Value {
		if s.isScalar() {
			return a.loadScalars()
		}
		return a.load()
	})
	pieces := make([]piece, n*parts)
	for part := range parts {
		for i := range n {
			switch leader := w.gang.leader(part, s.across); {
			case leader != part:
				pieces[i*parts+part] = pieces[i*parts+leader]
			case s.isScalar():
				pieces[i*parts+part].base, loaded = loaded[0], loaded[1:]
			default:
				pieces[i*parts+part].vec, loaded = loaded[0], loaded[1:]
			}
		}
	}
	w.pieces[v.ID] = pieces
}

// loadScalars loads each element from an address that all lanes share.
func (a *access) loadScalars() []*ir.Value {
	ptr, elem := a.orSpare(a.base), a.t.Elem()
	elems := make([]*ir.Value, a.t.Len())
	for i := range elems {
		elems[i] = a.rawLoad(elem, a.b.Offset(ptr, int64(i*elem.Size())))
	}
	return elems
}

// load returns a vector of lanes for each element of the loaded type.
func (a *access) load() []*ir.Value {
	size := int64(a.t.Elem().Size())
	switch {
	case a.base != nil && a.stride == 0:
		elems := a.loadScalars()
		for i, x := range elems {
			elems[i] = a.b.Splat(x, a.gang.Lanes)
		}
		return elems
	case a.base != nil && a.stride == size && a.t.IsVector():
		return a.loadOverlapping()
	case a.isPacked():
		return a.loadPacked()
	case a.isQuads():
		return a.loadQuads()
	case a.base != nil && a.stride == -size && !a.t.IsVector():
		return []*ir.Value{a.reverse(a.loadRun(a.b.Offset(a.base, a.stride*int64(a.gang.Lanes-1)), a.reverse(a.lanes)))}
	case a.interleave() > 0:
		return a.loadInterleaved(a.interleave())
	}
	a.noteScattered()
	return a.gather()
}

// loadOverlapping loads vectors that start one element apart: each element is a run of its own.
func (a *access) loadOverlapping() []*ir.Value {
	elems := make([]*ir.Value, a.t.Len())
	for i := range elems {
		elems[i] = a.loadRun(a.b.Offset(a.base, int64(i)*a.stride), a.lanes)
	}
	return elems
}

// interleave returns the stride in elements, if it is short enough for the
// access to be done as runs of consecutive elements, and otherwise 0.
func (a *access) interleave() int {
	size := int64(a.t.Elem().Size())
	k := int(a.stride / size)
	if a.base == nil || a.stride%size != 0 || k < a.t.Len() || k > max(maxInterleave, a.t.Len()) || k > a.gang.Lanes {
		return 0
	}
	return k
}

// loadInterleaved covers a stride of k elements with k runs. The last run is
// moved back, so that it ends with the last element that is wanted.
func (a *access) loadInterleaved(k int) []*ir.Value {
	lanes, n := a.gang.Lanes, a.t.Len()
	start := func(run int) int { return min(run*lanes, (lanes-1)*k+n-lanes) }
	runs := make([]*ir.Value, k)
	for run := range runs {
		ptr := a.b.Offset(a.base, int64(start(run)*a.t.Elem().Size()))
		runs[run] = a.loadRun(ptr, a.runMask(start(run), k))
	}
	elems := make([]*ir.Value, n)
	for i := range elems {
		elems[i] = a.permute(runs, func(lane int) (run, index int) {
			at := lane*k + i
			return at / lanes, at - start(at/lanes)
		})
	}
	return elems
}

// runMask says which elements of a run belong to active lanes.
func (a *access) runMask(start, k int) *ir.Value {
	if k == 1 || a.isFull() && a.v.Op == ir.OpLoad {
		return a.lanes
	}
	if a.isFull() && k == a.t.Len() {
		return a.lanes
	}
	return a.b.Shuffle(a.lanes, a.b.Int(a.lanes.Type, 0), picks(a.gang.Lanes, func(i int) int {
		if (start+i)%k >= a.t.Len() {
			return a.gang.Lanes
		}
		return (start + i) / k
	}))
}

// loadRun loads consecutive elements. Those that wanted leaves out are undefined.
func (a *access) loadRun(ptr, wanted *ir.Value) *ir.Value {
	t := a.wide(a.t.Elem())
	switch {
	case wanted.IsAllOnes():
		return a.rawLoad(t, ptr)
	case a.inScratch():
		return a.rawLoad(t, a.orSpare(ptr))
	}
	masked := func() []*ir.Value {
		return []*ir.Value{a.intrinsic(t, ir.FlagReadOnly, "llvm.masked.load."+suffix(t)+".p0",
			ptr, a.b.Int(ir.I32, int64(a.elemAlign())), wanted, a.b.Int(t, 0))}
	}
	if a.machine.masks(t) {
		return masked()[0]
	}
	whole := func() []*ir.Value { return []*ir.Value{a.rawLoad(t, ptr)} }
	return a.b.If(a.allLanes(mask{wanted}), ir.FlagLikely, whole, masked)[0]
}

// gather loads from any addresses. A gather instruction is no faster than
// scalar loads on many processors, so it is used only to honour a mask.
func (a *access) gather() []*ir.Value {
	elem := a.t.Elem()
	elems := make([]*ir.Value, a.t.Len())
	if t := a.wide(elem); a.machine.Gathers && !a.isFull() && elem.Bits >= 32 && len(elems) == 1 {
		elems[0] = a.intrinsic(t, ir.FlagReadOnly, fmt.Sprintf("llvm.masked.gather.%s.v%dp0", suffix(t), t.Len()),
			a.pointers(), a.b.Int(ir.I32, int64(a.elemAlign())), a.lanes, a.b.Int(t, 0))
		return elems
	}
	pointers := a.lanePointers()
	for i := range elems {
		lanes := make([]*ir.Value, len(pointers))
		for lane, ptr := range pointers {
			lanes[lane] = a.rawLoad(elem, a.b.Offset(ptr, int64(i*elem.Size())))
		}
		elems[i] = a.b.Build(lanes...)
	}
	return elems
}

// noteScattered reports an access that goes lane by lane, unless this is only
// the slow path of a guarded address.
func (a *access) noteScattered() {
	if a.base == nil && a.shape(a.v.Arg(0)).form == guarded {
		return
	}
	kind, reason := Gather, "the address follows no pattern across work-items"
	if a.v.Op != ir.OpLoad {
		kind = Scatter
	}
	if a.base != nil {
		reason = fmt.Sprintf("neighbouring work-items are %d bytes apart", a.stride)
	}
	a.report.add(kind, a.v.Pos, reason)
}

func (w *widener) intrinsic(t ir.Type, flags ir.Flags, name string, args ...*ir.Value) *ir.Value {
	return w.b.Emit(ir.OpIntrinsic, t, ir.Attrs{Sym: name, Flags: flags}, args...)
}

// suffix names a vector type as LLVM's overloaded intrinsics do.
func suffix(t ir.Type) string {
	if t.IsPtr() {
		return fmt.Sprintf("v%dp0", t.Len())
	}
	return fmt.Sprintf("v%d%v", t.Len(), t.Elem())
}
