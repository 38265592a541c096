package ptx

import "vitro/internal/compiler/ir"

// All 32 lanes of a warp must reach what this file emits together.

// collective calls an LLVM intrinsic whose first argument is the lanes that take part.
func collective(b *ir.Builder, t ir.Type, name string, args ...*ir.Value) *ir.Value {
	return b.Emit(ir.OpIntrinsic, t, ir.Attrs{Sym: "llvm.nvvm." + name}, append([]*ir.Value{b.Int(ir.I32, -1)}, args...)...)
}

func ballot(b *ir.Builder, cond *ir.Value) *ir.Value {
	return collective(b, ir.I32, "vote.ballot.sync", cond)
}

func anyLane(b *ir.Builder, cond *ir.Value) *ir.Value {
	return collective(b, ir.Bool, "vote.any.sync", cond)
}

func laneID(b *ir.Builder) *ir.Value { return register(b, "laneid") }

// shuffle reads any scalar from the lane that mode ("idx", "up" or "bfly") makes of n.
func shuffle(b *ir.Builder, mode string, x, n *ir.Value) *ir.Value {
	switch t, bits := x.Type, ir.Int(int(x.Type.Bits)); {
	case t.IsPtr():
		return b.Convert(ir.OpIntToPtr, shuffle(b, mode, b.Convert(ir.OpPtrToInt, x, bits), n), t)
	case t.IsFloat():
		return b.Convert(ir.OpBitcast, shuffle(b, mode, b.Convert(ir.OpBitcast, x, bits), n), t)
	case t.Bits < 32:
		return b.Convert(ir.OpTrunc, shuffle(b, mode, b.Convert(ir.OpZExt, x, ir.I32), n), t)
	case t.Bits > 32:
		half := func(shift int64) *ir.Value {
			moved := shuffle(b, mode, b.Convert(ir.OpTrunc, with(b, ir.OpLShr, x, shift), ir.I32), n)
			return with(b, ir.OpShl, b.Convert(ir.OpZExt, moved, t), shift)
		}
		return b.Op(ir.OpOr, half(0), half(32))
	}
	limit := int64(ir.WarpSize - 1)
	if mode == "up" {
		limit = 0
	}
	return collective(b, ir.I32, "shfl.sync."+mode+".i32", x, n, b.Int(ir.I32, limit))
}

// with applies an operation to x and a literal.
func with(b *ir.Builder, op ir.Op, x *ir.Value, n int64) *ir.Value {
	return b.Op(op, x, b.Int(x.Type, n))
}

// subgroup emits the operations of the aligned runs of lanes that are sub-groups.
type subgroup struct {
	b      *ir.Builder
	size   int
	active *ir.Value
}

func (s subgroup) lower(v *ir.Value) *ir.Value {
	b := s.b
	first := with(b, ir.OpAnd, laneID(b), int64(ir.WarpSize-s.size))
	switch v.Op {
	case ir.OpLaneBallot:
		return with(b, ir.OpAnd, b.Op(ir.OpLShr, ballot(b, b.Op(ir.OpAnd, s.active, v.Arg(0))), first), 1<<s.size-1)
	case ir.OpLaneShuffle:
		return shuffle(b, "idx", v.Arg(0), b.Op(ir.OpOr, first, with(b, ir.OpAnd, v.Arg(1), int64(s.size-1))))
	case ir.OpLaneReduce:
		return s.reduce(ir.Op(v.Imm), v.Arg(0))
	}
	return s.scan(ir.Op(v.Imm), v.Arg(0), v.Flags.Has(ir.FlagExclusive))
}

func (s subgroup) orIdentity(op ir.Op, cond, x *ir.Value) *ir.Value {
	return s.b.Select(cond, x, s.b.Func.Const(x.Type, op.Identity(x.Type)))
}

// reduce and scan combine in the order that the CPU device does.
func (s subgroup) reduce(op ir.Op, x *ir.Value) *ir.Value {
	x = s.orIdentity(op, s.active, x)
	for by := s.size / 2; by > 0; by /= 2 {
		x = s.b.Op(op, x, shuffle(s.b, "bfly", x, s.b.Int(ir.I32, int64(by))))
	}
	return x
}

func (s subgroup) scan(op ir.Op, x *ir.Value, exclusive bool) *ir.Value {
	b := s.b
	x = s.orIdentity(op, s.active, x)
	shifted := func(by int) *ir.Value {
		n := b.Int(ir.I32, int64(by))
		return s.orIdentity(op, b.Cmp(ir.UGE, with(b, ir.OpAnd, laneID(b), int64(s.size-1)), n), shuffle(b, "up", x, n))
	}
	if exclusive {
		x = shifted(1)
	}
	for by := 1; by < s.size; by *= 2 {
		x = b.Op(op, shifted(by), x)
	}
	return x
}
