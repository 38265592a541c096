package llvmtext

import "vitro/internal/compiler/ir"

// Clang gives OpenCL C's reserved long long 128 bits, and programs meet it by
// writing a constant such as 1ULL. The IR holds one as a vector of two words, so
// only its arithmetic needs lowering.

var wideType = ir.I64.Vector(2)

// wide is a 128-bit integer, taken apart.
type wide struct{ low, high *ir.Value }

func (r *reader) halves(x *ir.Value) wide {
	if x.Op == ir.OpConst && x.Type == wideType {
		return wide{r.Func.Const(ir.I64, x.Bits(0)), r.Func.Const(ir.I64, x.Bits(1))}
	}
	return wide{r.Extract(x, 0), r.Extract(x, 1)}
}

func (r *reader) join(x wide) *ir.Value { return r.Build(x.low, x.high) }

func (r *reader) word(n int64) *ir.Value { return r.Int(ir.I64, n) }

func (r *reader) wideSelect(cond *ir.Value, x, y wide) wide {
	return wide{r.Select(cond, x.low, y.low), r.Select(cond, x.high, y.high)}
}

func (r *reader) negateIf(cond *ir.Value, x wide) wide {
	return r.wideSelect(cond, r.wideBinary(ir.OpSub, wide{r.word(0), r.word(0)}, x), x)
}

func (r *reader) wideBinary(op ir.Op, x, y wide) wide {
	switch op {
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return r.wideShift(op, x, y.low)
	case ir.OpUDiv, ir.OpURem:
		return r.wideDivide(op == ir.OpURem, x, y)
	case ir.OpSDiv, ir.OpSRem:
		xSign, ySign := r.isNegative(x.high), r.isNegative(y.high)
		z := r.wideDivide(op == ir.OpSRem, r.negateIf(xSign, x), r.negateIf(ySign, y))
		if op == ir.OpSRem {
			return r.negateIf(xSign, z)
		}
		return r.negateIf(r.Op(ir.OpXor, xSign, ySign), z)
	case ir.OpMul:
		cross := r.Op(ir.OpAdd, r.Op(op, x.low, y.high), r.Op(op, x.high, y.low))
		return wide{r.Op(op, x.low, y.low), r.Op(ir.OpAdd, cross, r.highProduct(x.low, y.low))}
	}
	z := wide{r.Op(op, x.low, y.low), r.Op(op, x.high, y.high)}
	switch op {
	case ir.OpAdd:
		z.high = r.Op(op, z.high, r.Convert(ir.OpZExt, r.Cmp(ir.ULT, z.low, x.low), ir.I64))
	case ir.OpSub:
		z.high = r.Op(op, z.high, r.Convert(ir.OpZExt, r.Cmp(ir.ULT, x.low, y.low), ir.I64))
	}
	return z
}

// highProduct gives the upper word of the product of two unsigned words.
func (r *reader) highProduct(x, y *ir.Value) *ir.Value {
	low := func(v *ir.Value) *ir.Value { return r.Op(ir.OpAnd, v, r.word(1<<32-1)) }
	high := func(v *ir.Value) *ir.Value { return r.Op(ir.OpLShr, v, r.word(32)) }
	mulAdd := func(a, b, c *ir.Value) *ir.Value { return r.Op(ir.OpAdd, r.Op(ir.OpMul, a, b), c) }
	first := mulAdd(high(x), low(y), high(r.Op(ir.OpMul, low(x), low(y))))
	second := mulAdd(low(x), high(y), low(first))
	return mulAdd(high(x), high(y), r.Op(ir.OpAdd, high(first), high(second)))
}

func (r *reader) wideShift(op ir.Op, x wide, n *ir.Value) wide {
	short := r.Cmp(ir.EQ, r.Op(ir.OpAnd, n, r.word(64)), r.word(0))
	n = r.Op(ir.OpAnd, n, r.word(63))
	mixed, fill := r.funnelShift(op == ir.OpShl, x.high, x.low, n), r.word(0)
	if op == ir.OpShl {
		moved := r.Op(op, x.low, n)
		return r.wideSelect(short, wide{moved, mixed}, wide{fill, moved})
	}
	if op == ir.OpAShr {
		fill = r.Op(op, x.high, r.word(63))
	}
	moved := r.Op(op, x.high, n)
	return r.wideSelect(short, wide{mixed, moved}, wide{moved, fill})
}

// wideDivide divides unsigned numbers: at once if both fit in a word, as they
// nearly always do, and otherwise bit by bit.
func (r *reader) wideDivide(remainder bool, x, y wide) wide {
	fits := r.Cmp(ir.EQ, r.Op(ir.OpOr, x.high, y.high), r.word(0))
	z := r.If(fits, ir.FlagLikely, func() []*ir.Value {
		return []*ir.Value{r.Op(ir.OpUDiv, x.low, y.low), r.word(0), r.Op(ir.OpURem, x.low, y.low), r.word(0)}
	}, func() []*ir.Value {
		return r.longDivide(x, y)
	})
	if remainder {
		return wide{z[2], z[3]}
	}
	return wide{z[0], z[1]}
}

// longDivide returns the words of the quotient, then those of the remainder.
func (r *reader) longDivide(x, y wide) []*ir.Value {
	double := func(x wide, bit *ir.Value) wide {
		x = r.wideBinary(ir.OpAdd, x, x)
		return wide{r.Op(ir.OpOr, x.low, r.Convert(ir.OpZExt, bit, ir.I64)), x.high}
	}
	more := func(state []*ir.Value) *ir.Value { return r.Cmp(ir.NE, state[4], r.word(0)) }
	return r.While([]*ir.Value{x.low, x.high, r.word(0), r.word(0), r.word(128)}, more, func(state []*ir.Value) []*ir.Value {
		quotient := wide{state[0], state[1]} // below what is left of the dividend
		rest := double(wide{state[2], state[3]}, r.isNegative(quotient.high))
		goes := r.wideCompare(ir.UGE, rest, y)
		quotient, rest = double(quotient, goes), r.wideSelect(goes, r.wideBinary(ir.OpSub, rest, y), rest)
		return []*ir.Value{quotient.low, quotient.high, rest.low, rest.high, r.Op(ir.OpSub, state[4], r.word(1))}
	})[:4]
}

func (r *reader) wideCompare(p ir.Pred, x, y wide) *ir.Value {
	unsigned := p
	if p.IsSigned() {
		unsigned += ir.ULT - ir.SLT
	}
	return r.Select(r.Cmp(ir.EQ, x.high, y.high), r.Cmp(unsigned, x.low, y.low), r.Cmp(p, x.high, y.high))
}

// wideCount counts set, leading or trailing bits.
func (r *reader) wideCount(op ir.Op, x wide) *ir.Value {
	first, second := x.low, x.high
	if op == ir.OpClz {
		first, second = second, first
	}
	count := r.Op(op, first)
	both := r.Op(ir.OpAdd, count, r.Op(op, second))
	if op != ir.OpPopCount {
		both = r.Select(r.Cmp(ir.EQ, first, r.word(0)), both, count)
	}
	return r.Build(both, r.word(0))
}

func (r *reader) toWide(op ir.Op, x *ir.Value) wide {
	switch op {
	case ir.OpFPToSI, ir.OpFPToUI:
		x = r.Convert(ir.OpFPExt, x, ir.F64)
		magnitude := r.Op(ir.OpFAbs, x)
		high := r.Op(ir.OpFloor, r.Op(ir.OpFMul, magnitude, r.Float(ir.F64, 0x1p-64)))
		low := r.Op(ir.OpFSub, magnitude, r.Op(ir.OpFMul, high, r.Float(ir.F64, 0x1p64)))
		return r.negateIf(r.isNegative(r.bitsOf(x)), wide{r.Convert(ir.OpFPToUI, low, ir.I64), r.Convert(ir.OpFPToUI, high, ir.I64)})
	case ir.OpSExt:
		low := r.Convert(op, x, ir.I64)
		return wide{low, r.Op(ir.OpAShr, low, r.word(63))}
	}
	return wide{r.Convert(op, x, ir.I64), r.word(0)}
}

func (r *reader) fromWide(op ir.Op, x wide, to ir.Type) *ir.Value {
	switch op {
	case ir.OpSIToFP:
		negative := r.isNegative(x.high)
		magnitude := r.fromWide(ir.OpUIToFP, r.negateIf(negative, x), to)
		return r.Select(negative, r.Op(ir.OpFNeg, magnitude), magnitude)
	case ir.OpUIToFP:
		// Shift into one word, whose last bit says whether any set bit was lost.
		excess := r.Op(ir.OpSub, r.word(64), r.Op(ir.OpClz, x.high))
		top := r.wideShift(ir.OpLShr, x, excess)
		lost := r.Convert(ir.OpZExt, r.wideCompare(ir.NE, r.wideShift(ir.OpShl, top, excess), x), ir.I64)
		const bias, fractionBits = 1023, 52
		scale := r.Convert(ir.OpBitcast, r.Op(ir.OpShl, r.Op(ir.OpAdd, excess, r.word(bias)), r.word(fractionBits)), ir.F64)
		return r.Op(ir.OpFMul, r.Convert(op, r.Op(ir.OpOr, top.low, lost), to), r.Convert(ir.OpFPTrunc, scale, to))
	}
	return r.Convert(op, x.low, to)
}
