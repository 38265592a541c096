package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// When each work-item walks along a row of its own, as in a matrix-vector
// product, every iteration gathers. It is several times cheaper to load a few
// elements for each lane at once, transpose them, and use one in each iteration.

const (
	readAhead = 4    // elements
	pageBytes = 4096 // reading on within a page cannot fault

	// gangAll names an intrinsic that exists only before widening: whether its
	// argument is true in all the active lanes of the gang.
	gangAll = "simt.all"
)

// walk is a load whose address rises by one element in each iteration.
type walk struct {
	load      *ir.Value
	loop      *ir.Loop
	preheader *ir.Block
	extended  []extension // on the way to the address; their operands must not wrap
}

type extension struct {
	operand *ir.Value
	signed  bool
}

// readAheadInLoops rewrites the walks that would gather, in a normalised function.
func (k *kernel) readAheadInLoops() {
	walks := findWalks(k.Func)
	if len(walks) == 0 || k.gang.Lanes < readAhead {
		return
	}
	d := analyze(k.Func, laneRules{k.gang, k.subgroup})
	walks = slices.DeleteFunc(walks, func(w walk) bool {
		s := d.shape(w.load.Arg(0))
		return s.isAffine() && max(s.stride, -s.stride) <= int64(maxInterleave*w.load.Type.Size())
	})
	for _, w := range walks {
		w.rewrite()
	}
}

func findWalks(f *ir.Func) (walks []walk) {
	dom := ir.Dominators(f)
	forest := ir.FindLoops(dom)
	for _, loop := range forest.Loops {
		written := spacesWritten(loop)
		for _, b := range loop.Blocks {
			if forest.Of(b) != loop || !dom.Dominates(b, loop.Latches[0]) {
				continue
			}
			for v := range b.Values() {
				if v.Op != ir.OpLoad || v.Type.IsVector() || v.Type.Bits > 32 || v.Flags.Has(ir.FlagVolatile) {
					continue
				}
				w, space := walk{load: v, loop: loop, preheader: loop.Preheader()}, v.Arg(0).Type.Space
				if step, ok := w.step(v.Arg(0), maxStepDepth); ok && step == int64(v.Type.Size()) && !written[space] {
					walks = append(walks, w)
				}
			}
		}
	}
	return walks
}

// spacesWritten tells, for each address space, whether it can change within loop.
func spacesWritten(loop *ir.Loop) (written [ir.SpaceGeneric + 1]bool) {
	for _, b := range loop.Blocks {
		for v := range b.Values() {
			switch {
			case !v.WritesMemory():
			case v.Op == ir.OpStore && v.Arg(0).Type.Space != ir.SpaceGeneric:
				written[v.Arg(0).Type.Space], written[ir.SpaceGeneric] = true, true
			default:
				return [...]bool{ir.SpacePrivate: true, ir.SpaceGlobal: true, ir.SpaceLocal: true, ir.SpaceGeneric: true}
			}
		}
	}
	return written
}

// step returns how much v grows in each iteration, if that is a constant.
func (w *walk) step(v *ir.Value, depth int) (int64, bool) {
	switch {
	case !w.loop.Contains(v.Block):
		return 0, true
	case depth == 0:
		return 0, false
	}
	switch v.Op {
	case ir.OpPhi:
		if v.Block != w.loop.Header {
			return 0, false
		}
		return counterStep(v, v.Incoming(w.loop.Latches[0]))
	case ir.OpSExt, ir.OpZExt:
		return w.extendedStep(v.Arg(0), v.Op == ir.OpSExt, depth)
	case ir.OpAdd:
		x, okX := w.step(v.Arg(0), depth-1)
		y, okY := w.step(v.Arg(1), depth-1)
		return x + y, okX && okY
	case ir.OpIndex:
		x, okX := w.step(v.Arg(0), depth-1)
		y, okY := w.extendedStep(v.Arg(1), true, depth)
		return x + y*v.Imm, okX && okY
	}
	// Loop-invariant arithmetic may be left here, where only some iterations run it.
	return 0, v.IsPure() && !slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool {
		n, ok := w.step(arg, depth-1)
		return !ok || n != 0
	})
}

func (w *walk) extendedStep(x *ir.Value, signed bool, depth int) (int64, bool) {
	n, ok := w.step(x, depth-1)
	if n != 0 && x.Type.Bits < 64 {
		w.extended = append(w.extended, extension{x, signed})
		return n, ok && n == 1
	}
	return n, ok
}

// counterStep returns the constant by which next exceeds phi.
func counterStep(phi, next *ir.Value) (int64, bool) {
	if next.Op != ir.OpAdd && next.Op != ir.OpIndex || next.Arg(0) != phi {
		return 0, false
	}
	n, ok := next.Arg(1).ConstInt()
	if next.Op == ir.OpIndex {
		n *= next.Imm
	}
	return n, ok
}

// rewrite keeps the elements to come in a queue of phis, with their number.
func (w *walk) rewrite() {
	v, header := w.load, w.loop.Header
	b, ptr := ir.Before(v), v.Arg(0)
	number := func(n int64) *ir.Value { return b.Int(ir.I32, n) }
	left := header.NewPhi(ir.I32)
	queue := make([]*ir.Value, readAhead-1)
	for i := range queue {
		queue[i] = header.NewPhi(v.Type)
	}
	unused := b.Func.Undef(v.Type)

	advance := func() []*ir.Value { return append(slices.Clone(queue), unused, b.Op(ir.OpAdd, left, number(-1))) }
	several := func() (state []*ir.Value) {
		all := b.Emit(ir.OpLoad, v.Type.Vector(readAhead), v.Attrs, ptr)
		for i := range readAhead {
			state = append(state, b.Extract(all, i))
		}
		return append(state, number(readAhead-1))
	}
	one := func() []*ir.Value {
		return append(slices.Repeat([]*ir.Value{b.Emit(ir.OpLoad, v.Type, v.Attrs, ptr)}, readAhead), number(0))
	}
	state := b.If(b.Cmp(ir.NE, left, number(0)), 0, advance, func() []*ir.Value {
		return b.If(b.Emit(ir.OpIntrinsic, ir.Bool, ir.Attrs{Sym: gangAll}, w.canReadAhead(b)), ir.FlagLikely, several, one)
	})
	v.Replace(state[0])

	for i, pred := range header.Preds {
		if pred == w.preheader {
			left.SetArg(i, number(0))
			continue
		}
		left.SetArg(i, state[readAhead])
		for j, phi := range queue {
			phi.SetArg(i, state[j+1])
		}
	}
}

func (w *walk) canReadAhead(b *ir.Builder) *ir.Value {
	inPage := b.Op(ir.OpAnd, lowBits(b, w.load.Arg(0)), b.Int(ir.I32, pageBytes-1))
	ok := b.Cmp(ir.SLE, inPage, b.Int(ir.I32, int64(pageBytes-readAhead*w.load.Type.Size())))
	for _, e := range w.extended {
		pred, highest := ir.ULE, e.operand.Type.Mask()
		if e.signed {
			pred, highest = ir.SLE, highest>>1
		}
		ok = b.Op(ir.OpAnd, ok, b.Cmp(pred, e.operand, b.Func.Const(e.operand.Type, highest-readAhead)))
	}
	return ok
}

// lowBits returns the low 32 bits of an address, computed in 32 bits.
func lowBits(b *ir.Builder, ptr *ir.Value) *ir.Value {
	if ptr.Op != ir.OpIndex {
		return b.Convert(ir.OpTrunc, b.Convert(ir.OpPtrToInt, ptr, ir.I64), ir.I32)
	}
	index := ptr.Arg(1)
	if index.Op == ir.OpSExt {
		index = index.Arg(0)
	}
	return b.Op(ir.OpAdd, lowBits(b, ptr.Arg(0)), b.Op(ir.OpMul, b.Resize(ir.OpSExt, index, ir.I32), b.Int(ir.I32, ptr.Imm)))
}

// allActive emits the intrinsic gangAll.
func (w *widener) allActive(v *ir.Value) {
	_, dissent := w.split(w.active, v.Arg(0))
	all := w.b.Not(w.anyLane(dissent))
	w.define(v, func(int) piece { return piece{base: all} })
}
