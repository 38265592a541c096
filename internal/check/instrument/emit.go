package instrument

import "vitro/internal/compiler/ir"

// These shorten the emitting of control flow and logic. They fold what is plain at sight,
// because most checks of most accesses come to nothing, and should cost the optimiser nothing.

var generic = ir.Ptr(ir.SpaceGeneric)

// when emits then under a condition.
func when(b *ir.Builder, cond *ir.Value, hint ir.Flags, then func()) {
	either(b, cond, hint, func() []*ir.Value { then(); return nil }, func() []*ir.Value { return nil })
}

// either is Builder.If.
func either(b *ir.Builder, cond *ir.Value, hint ir.Flags, then, otherwise func() []*ir.Value) []*ir.Value {
	switch {
	case cond.IsAllOnes():
		return then()
	case cond.IsZero():
		return otherwise()
	}
	return b.If(cond, hint, then, otherwise)
}

// eachStep runs body, which returns the next state, for the multiples of step below end.
func eachStep(b *ir.Builder, end *ir.Value, step int64, state []*ir.Value, body func(at *ir.Value, state []*ir.Value) []*ir.Value) []*ir.Value {
	zero := b.Int(ir.I64, 0)
	if n, ok := end.ConstInt(); ok && n == step {
		return body(zero, state)
	}
	count := b.Op(ir.OpUDiv, end, b.Int(ir.I64, step))
	return b.While(append([]*ir.Value{zero}, state...),
		func(s []*ir.Value) *ir.Value { return b.Cmp(ir.SLT, s[0], count) },
		func(s []*ir.Value) []*ir.Value {
			next := body(b.Op(ir.OpMul, s[0], b.Int(ir.I64, step)), s[1:])
			return append([]*ir.Value{b.Op(ir.OpAdd, s[0], b.Int(ir.I64, 1))}, next...)
		})[1:]
}

func and(b *ir.Builder, x, y *ir.Value) *ir.Value {
	switch {
	case x.IsAllOnes() || y.IsZero():
		return y
	case y.IsAllOnes() || x.IsZero():
		return x
	}
	return b.Op(ir.OpAnd, x, y)
}

func add(b *ir.Builder, x, y *ir.Value) *ir.Value {
	m, knownX := x.ConstInt()
	n, knownY := y.ConstInt()
	switch {
	case knownX && knownY:
		return b.Int(x.Type, m+n)
	case x.IsZero():
		return y
	case y.IsZero():
		return x
	}
	return b.Op(ir.OpAdd, x, y)
}

func choose(b *ir.Builder, cond, x, y *ir.Value) *ir.Value {
	switch {
	case cond.IsAllOnes() || x == y:
		return x
	case cond.IsZero():
		return y
	}
	return b.Select(cond, x, y)
}

func truth(b *ir.Builder, holds bool) *ir.Value {
	if holds {
		return b.Int(ir.Bool, 1)
	}
	return b.Int(ir.Bool, 0)
}

func below(b *ir.Builder, x, y *ir.Value) *ir.Value {
	m, knownX := x.ConstBits()
	if n, knownY := y.ConstBits(); knownX && knownY {
		return truth(b, m < n)
	}
	return b.Cmp(ir.ULT, x, y)
}

func equals(b *ir.Builder, x *ir.Value, n int64) *ir.Value {
	if m, known := x.ConstInt(); known {
		return truth(b, m == n)
	}
	return b.Cmp(ir.EQ, x, b.Int(x.Type, n))
}

func nonZero(b *ir.Builder, x *ir.Value) *ir.Value {
	if n, known := x.ConstBits(); known && !x.Type.IsVector() {
		return truth(b, n != 0)
	}
	return b.Cmp(ir.NE, x, b.Int(x.Type, 0))
}

func isMultiple(b *ir.Builder, x *ir.Value, of int64) *ir.Value {
	if n, known := x.ConstInt(); known || of == 1 {
		return truth(b, n%of == 0)
	}
	return equals(b, b.Op(ir.OpAnd, x, b.Int(x.Type, of-1)), 0)
}

// placeholder emits a built-in that holds the place of a check through inlining and promotion, before
// the routines can be called. The optimiser keeps it, and rewriter.instrument replaces it.
func placeholder(b *ir.Builder, name string, args ...*ir.Value) {
	b.Emit(ir.OpBuiltin, ir.Void, ir.Attrs{Sym: name}, args...)
}

// after returns a builder that inserts behind v, or behind the phis of which it is one.
func after(v *ir.Value) *ir.Builder {
	next := v.Next()
	if v.Op == ir.OpPhi {
		next = v.Block.FirstNonPhi()
	}
	b := ir.Before(next)
	b.Pos = v.Pos
	return b
}

// lowestBit returns the largest power of two, up to most, that divides n.
func lowestBit(n, most int64) int64 {
	n |= most
	return n & -n
}

// accessType returns what a load, store or atomic moves.
func accessType(v *ir.Value) ir.Type {
	if v.Type == ir.Void {
		return v.Arg(1).Type
	}
	return v.Type
}

// asInteger returns the bits of x.
func asInteger(b *ir.Builder, x *ir.Value) *ir.Value {
	op := ir.OpBitcast
	if x.Type.IsPtr() {
		op = ir.OpPtrToInt
	}
	return b.Convert(op, x, x.Type.With(ir.Int(int(x.Type.Bits))))
}
