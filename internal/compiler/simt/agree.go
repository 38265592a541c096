package simt

import "vitro/internal/compiler/ir"

// A test such as id < n is monotonic across a gang, so its first and last
// work-items speak for all. This file asks them, in scalar code, whether the
// whole gang agrees; masks are then needed only by the gang that does not.

// vote is one of the branches that lead from a full gang to some block.
type vote struct {
	cond   *ir.Value
	want   bool
	before *vote // nil if the whole gang came to this branch
}

// unanimous returns a scalar that is true only if all lanes passed every branch.
func (w *widener) unanimous(v *vote) (all *ir.Value) {
	for ; v != nil; v = v.before {
		all = w.and(w.agree(v.cond, v.want), all)
	}
	return all
}

const (
	maxVoteDepth = 4  // of the logic between a branch and its comparisons
	maxStepDepth = 10 // of the arithmetic between a comparison and the ids
)

// canAgree reports whether agree needs no vector for cond.
func (d *divergence) canAgree(cond *ir.Value, depth int) bool {
	switch {
	case d.shape(cond).isScalar():
		return true
	case depth == maxVoteDepth:
		return false
	case cond.Op == ir.OpAnd || cond.Op == ir.OpOr || cond.Op == ir.OpXor && cond.Arg(1).IsAllOnes():
		return d.canAgree(cond.Arg(0), depth+1) && d.canAgree(cond.Arg(1), depth+1)
	case cond.Op != ir.OpICmp || !cond.Arg(0).Type.IsInt():
		return false
	}
	x, y := d.shape(cond.Arg(0)), d.shape(cond.Arg(1))
	return x.form == strided && y.form == strided && min(x.stride, y.stride) == 0 && cond.Arg(0).Type.Bits >= 32
}

// agree returns a scalar that is true only if cond is want in every lane. All
// lanes must have been active where cond was computed.
func (w *widener) agree(cond *ir.Value, want bool) *ir.Value {
	s := w.shape(cond)
	switch {
	case s.isScalar():
		var all *ir.Value
		for part := range w.gang.leaders(s.across) {
			x := w.scalar(cond, part)
			if !want {
				x = w.b.Not(x)
			}
			all = w.and(all, x)
		}
		return all
	case cond.Op == ir.OpXor:
		return w.agree(cond.Arg(0), !want)
	case cond.Op == ir.OpICmp:
		return w.agreeOnOrder(cond, want)
	case (cond.Op == ir.OpAnd) == want:
		return w.and(w.agree(cond.Arg(0), want), w.agree(cond.Arg(1), want))
	}
	return w.or(w.agree(cond.Arg(0), want), w.agree(cond.Arg(1), want))
}

func (w *widener) agreeOnOrder(cond *ir.Value, want bool) (all *ir.Value) {
	pred, rising, bound := cond.Pred(), cond.Arg(0), cond.Arg(1)
	if w.shape(rising).stride == 0 {
		pred, rising, bound = pred.Swapped(), bound, rising
	}
	if !want {
		pred = pred.Inverse()
	}
	if pred == ir.EQ {
		return w.b.Int(ir.Bool, 0)
	}
	s, across := w.shape(rising), w.shape(cond).across
	span := w.span(s)
	if step, ok := w.step(rising, axisX, maxStepDepth); ok && step >= 0 && step <= maxStride && w.shape(bound).across&axisX == 0 {
		span, across = span+step*int64(w.gang.Columns-1), across&^axisX
	}
	if span > 1<<30 {
		return w.b.Int(ir.Bool, 0)
	}
	for part := range w.gang.leaders(across) {
		first, limit := w.scalar(rising, part), w.scalar(bound, part)
		last := w.b.Op(ir.OpAdd, first, w.b.Int(first.Type, span))
		switch pred {
		case ir.NE:
			all = w.and(all, w.b.Cmp(ir.UGT, w.b.Op(ir.OpSub, limit, first), w.b.Int(first.Type, span)))
			continue
		case ir.SLT, ir.SLE, ir.ULT, ir.ULE:
			all = w.and(all, w.b.Cmp(pred, last, limit))
		default:
			all = w.and(all, w.b.Cmp(pred, first, limit))
		}
		switch {
		case !pred.IsSigned():
			all = w.and(all, w.b.Cmp(ir.ULE, first, last))
		case !s.exact || first.Type.Bits == 64:
			all = w.and(all, w.b.Cmp(ir.SLE, first, last))
		}
	}
	return all
}

// step returns how much a strided value grows from one register to the next
// along an axis, if that is a constant.
func (w *widener) step(v *ir.Value, axis axes, depth int) (step int64, ok bool) {
	switch {
	case w.shape(v).across&axis == 0:
		return 0, true
	case v.Op == ir.OpQuery:
		return 1, true
	case depth == 0 || v.Type.Bits < 64 && !v.Flags.Has(ir.FlagNoSignedWrap):
		return 0, false
	}
	times := func(i int, factor int64) (int64, bool) {
		x, ok := w.step(v.Arg(i), axis, depth-1)
		return x * factor, ok && max(x, factor) <= maxStride && min(x, factor) >= -maxStride
	}
	switch v.Op {
	case ir.OpTrunc, ir.OpSExt, ir.OpSpaceCast:
		return times(0, 1)
	case ir.OpAdd, ir.OpIndex:
		scale := int64(1)
		if v.Op == ir.OpIndex {
			scale = v.Imm
		}
		x, okX := times(0, 1)
		y, okY := times(1, scale)
		return x + y, okX && okY
	case ir.OpMul, ir.OpShl:
		if factor, ok := constantFactor(v); ok {
			return times(0, factor)
		}
	}
	return 0, false
}
