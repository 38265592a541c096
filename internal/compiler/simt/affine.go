package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// affine emits the base of a strided or guarded instruction, and its guard.
// It mirrors laneRules.affine.
func (w *widener) affine(v *ir.Value, part int) piece {
	var p piece
	if v.Op == ir.OpSelect && !w.shape(v.Arg(0)).isScalar() && w.shape(v).stride != 0 {
		return w.guardSelect(v, part)
	}
	for _, arg := range v.Args() {
		p.ok = w.and(p.ok, w.piece(arg, part).ok)
	}
	if !slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return w.shape(arg).stride != 0 }) {
		p.base = w.firstLane(v, part)
		return p
	}
	base, ok := w.stridedBase(v, part)
	if w.shape(v).stride == 0 {
		base = w.b.Convert(ir.OpTrunc, base, v.Type)
	}
	return piece{base: base, ok: w.and(p.ok, ok)}
}

// firstLane emits v for lane 0 alone.
func (w *widener) firstLane(v *ir.Value, part int) *ir.Value {
	args := make([]*ir.Value, len(v.Args()))
	for i, arg := range v.Args() {
		args[i] = w.scalar(arg, part)
	}
	return w.b.Emit(v.Op, v.Type, v.Attrs, args...)
}

// stridedBase handles an instruction with an argument whose stride is not zero.
// The guard that it returns is nil if none is needed.
func (w *widener) stridedBase(v *ir.Value, part int) (base, ok *ir.Value) {
	long := func(i int) *ir.Value {
		base := w.piece(v.Arg(i), part).base
		if base.Type.IsPtr() {
			return base
		}
		return w.b.Convert(ir.OpSExt, base, ir.I64)
	}
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return w.b.Op(v.Op, long(0), long(1)), nil
	case ir.OpSelect:
		return w.b.Select(w.scalar(v.Arg(0), part), long(1), long(2)), nil
	case ir.OpTrunc:
		return long(0), nil
	case ir.OpSpaceCast, ir.OpPtrToInt, ir.OpIntToPtr:
		return w.firstLane(v, part), nil
	case ir.OpSExt, ir.OpZExt:
		return w.extend(v.Op, v.Arg(0), part)
	case ir.OpIndex:
		index, ok := w.extend(ir.OpSExt, v.Arg(1), part)
		return w.b.Index(long(0), index, v.Imm), ok
	case ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax:
		return long(movingArg(v, w.shape(v.Arg(0)))), w.guard(v, part, nil)
	}
	first := w.firstLane(v, part)
	return w.b.Convert(ir.OpSExt, first, ir.I64), w.guard(v, part, first)
}

// extend returns the base of x extended to 64 bits. Unless x is known not to,
// the guard tests that it does not wrap within the register.
func (w *widener) extend(op ir.Op, x *ir.Value, part int) (base, ok *ir.Value) {
	s := w.shape(x)
	if op == ir.OpSExt && s.exact || s.stride == 0 {
		return w.b.Convert(op, w.piece(x, part).base, ir.I64), nil
	}
	// If the registers of a row are a constant apart, one test does for them all.
	column, span := w.gang.place(part)[0], w.span(s)
	step, known := w.wrappingStep(x, maxStepDepth)
	if known && step == s.stride*int64(w.gang.Lanes) && s.form == strided {
		part, span = part-column, span+step*int64(w.gang.Columns-1)
	} else {
		step = 0
	}
	first := w.b.Convert(op, w.scalar(x, part), ir.I64)
	base = w.b.Op(ir.OpAdd, first, w.b.Int(ir.I64, step*int64(column)))
	low, high := int64(0), int64(x.Type.Mask())
	if op == ir.OpSExt {
		low, high = -high/2-1, high/2
	}
	if span < 0 {
		return base, w.b.Cmp(ir.SGE, first, w.b.Int(ir.I64, low-span))
	}
	return base, w.b.Cmp(ir.SLE, first, w.b.Int(ir.I64, high-span))
}

// wrappingStep is step along a row, modulo the width of v.
func (w *widener) wrappingStep(v *ir.Value, depth int) (step int64, ok bool) {
	if depth == 0 || w.shape(v).across&axisX == 0 {
		return w.step(v, axisX, depth)
	}
	switch v.Op {
	case ir.OpTrunc:
		return w.wrappingStep(v.Arg(0), depth-1)
	case ir.OpAdd:
		x, okX := w.wrappingStep(v.Arg(0), depth-1)
		y, okY := w.wrappingStep(v.Arg(1), depth-1)
		return x + y, okX && okY
	}
	return w.step(v, axisX, depth)
}

// span returns how far the last lane is from the first.
func (w *widener) span(s shape) int64 { return s.stride * int64(w.gang.Lanes-1) }

func (w *widener) guardSelect(v *ir.Value, part int) piece {
	cond, chosen := w.vector(v.Arg(0), part), v.Arg(1)
	if w.shape(chosen).stride == w.shape(v.Arg(2)).stride {
		x, y, all := w.piece(chosen, part), w.piece(v.Arg(2), part), w.allLanes(mask{cond})
		alike := w.b.Op(ir.OpOr, all, w.allLanes(mask{w.b.Not(cond)}))
		return piece{base: w.b.Select(all, x.base, y.base), ok: w.and(w.and(x.ok, y.ok), alike)}
	}
	if w.shape(chosen).stride == 0 {
		cond, chosen = w.b.Not(cond), v.Arg(2)
	}
	p := w.piece(chosen, part)
	return piece{base: p.base, ok: w.and(p.ok, w.allLanes(mask{cond}))}
}

// guard tests the bet that laneRules.speculate made on v, whose lane 0 is result.
func (w *widener) guard(v *ir.Value, part int, result *ir.Value) *ir.Value {
	b, i := w.b, movingArg(v, w.shape(v.Arg(0)))
	number := func(n int64) *ir.Value { return b.Int(v.Type, n) }
	first, other := w.scalar(v.Arg(i), part), w.scalar(v.Arg(1-i), part)
	span := number(w.span(w.shape(v.Arg(i))))
	last := b.Op(ir.OpAdd, first, span)
	ordered := func(p ir.Pred, chain ...*ir.Value) (ok *ir.Value) {
		for j := 1; j < len(chain); j++ {
			ok = w.and(ok, b.Cmp(p, chain[j-1], chain[j]))
		}
		return ok
	}
	lowBits := number(int64(w.gang.Lanes - 1))
	aligned := func(x *ir.Value) *ir.Value { return b.Cmp(ir.EQ, b.Op(ir.OpAnd, x, lowBits), number(0)) }
	samePeriod := func() *ir.Value { return b.Cmp(ir.UGT, b.Op(ir.OpSub, other, b.Op(ir.OpURem, first, other)), span) }

	switch v.Op {
	case ir.OpSMin:
		return ordered(ir.SLE, first, last, other)
	case ir.OpUMin:
		return ordered(ir.ULE, first, last, other)
	case ir.OpSMax:
		return ordered(ir.SLE, other, first, last)
	case ir.OpUMax:
		return ordered(ir.ULE, other, first, last)
	case ir.OpUDiv, ir.OpURem:
		return w.and(ordered(ir.ULE, first, last), samePeriod())
	case ir.OpSDiv, ir.OpSRem:
		return w.and(w.and(ordered(ir.SLE, number(0), first, last), ordered(ir.SLT, number(0), other)), samePeriod())
	case ir.OpLShr, ir.OpAShr:
		return w.and(ordered(ir.ULE, first, last), b.Cmp(ir.EQ, result, b.Op(v.Op, last, other)))
	case ir.OpAnd:
		if w.shape(v).stride == 0 {
			return aligned(first)
		}
		// The mask keeps every bit in which the first lane and the last can differ.
		differing := b.Op(ir.OpLShr, number(-1), b.Op(ir.OpClz, b.Op(ir.OpXor, first, last)))
		return b.Cmp(ir.EQ, b.Op(ir.OpAnd, differing, other), differing)
	}
	return aligned(b.Op(ir.OpOr, first, other))
}
