package libm

import "vitro/internal/compiler/ir"

// emitter is where, and in which format, an expression's instructions go.
type emitter struct {
	format
	Target
	b *ir.Builder
}

// The kinds of value in an expression. Their methods emit one instruction each,
// unless they say otherwise.
type (
	// num is a floating-point value.
	num struct {
		*emitter
		v *ir.Value
	}
	// word is an integer, of any width.
	word struct {
		*emitter
		v *ir.Value
	}
	// cond is a truth value.
	cond struct {
		*emitter
		v *ir.Value
	}
	// lit is a floating-point constant, rounded to the format where it is used.
	lit float64
	// imm is an integer constant, as wide as the word that it meets.
	imm int64
)

// term is a num or a lit.
type term interface{ in(e *emitter) num }

func (x num) in(*emitter) num   { return x }
func (x lit) in(e *emitter) num { return num{e, e.b.Float(e.float, float64(x))} }

// intTerm is a word or an imm.
type intTerm interface{ like(w word) word }

func (n word) like(word) word  { return n }
func (n imm) like(w word) word { return word{w.emitter, w.b.Int(w.v.Type, int64(n))} }

func (x num) op(op ir.Op, rest ...term) num {
	args := []*ir.Value{x.v}
	for _, y := range rest {
		args = append(args, y.in(x.emitter).v)
	}
	return num{x.emitter, x.b.Op(op, args...)}
}

func (x num) add(y term) num      { return x.op(ir.OpFAdd, y) }
func (x num) sub(y term) num      { return x.op(ir.OpFSub, y) }
func (x num) mul(y term) num      { return x.op(ir.OpFMul, y) }
func (x num) div(y term) num      { return x.op(ir.OpFDiv, y) }
func (x num) from(y term) num     { return y.in(x.emitter).sub(x) }
func (x num) into(y term) num     { return y.in(x.emitter).div(x) }
func (x num) withSign(y term) num { return x.op(ir.OpCopySign, y) }
func (x num) square() num         { return x.mul(x) }
func (x num) neg() num            { return x.op(ir.OpFNeg) }
func (x num) abs() num            { return x.op(ir.OpFAbs) }
func (x num) sqrt() num           { return x.op(ir.OpSqrt) }
func (x num) floor() num          { return x.op(ir.OpFloor) }
func (x num) ceil() num           { return x.op(ir.OpCeil) }
func (x num) trunc() num          { return x.op(ir.OpRoundZero) }
func (x num) rint() num           { return x.op(ir.OpRoundEven) }

// mad returns x*y + z, rounded once on a target with FMA and otherwise twice.
func (x num) mad(y, z term) num {
	if x.FMA {
		return x.op(ir.OpFMA, y, z)
	}
	return x.mul(y).add(z)
}

// atMost and atLeast let a NaN in x through, and are one instruction on x86.
func (x num) atMost(y term) num  { return x.gt(y).pick(y, x) }
func (x num) atLeast(y term) num { return x.lt(y).pick(y, x) }

// flip negates x if the sign bit of w is set.
func (x num) flip(w word) num { return x.bits().xor(w.and(x.signBit())).asFloat() }

// to converts x to the format of the given width.
func (x num) to(bits uint8) num {
	e := &emitter{formatOf(bits), x.Target, x.b}
	if e.width() < x.width() {
		return num{e, x.b.Convert(ir.OpFPTrunc, x.v, e.float)}
	}
	return num{e, x.b.Convert(ir.OpFPExt, x.v, e.float)}
}

func (x num) bits() word { return word{x.emitter, x.b.Convert(ir.OpBitcast, x.v, x.integer())} }

func (x num) cmp(p ir.Pred, y term) cond {
	return cond{x.emitter, x.b.Cmp(p, x.v, y.in(x.emitter).v)}
}

func (x num) eq(y term) cond { return x.cmp(ir.FOEQ, y) }
func (x num) lt(y term) cond { return x.cmp(ir.FOLT, y) }
func (x num) le(y term) cond { return x.cmp(ir.FOLE, y) }
func (x num) gt(y term) cond { return x.cmp(ir.FOGT, y) }
func (x num) ge(y term) cond { return x.cmp(ir.FOGE, y) }
func (x num) isNaN() cond    { return x.cmp(ir.FUNO, x) }
func (x num) isInf() cond    { return x.abs().eq(infinity()) }

// isZeroOrInf relies on only these being their own double.
func (x num) isZeroOrInf() cond { return x.add(x).eq(x) }

// hasSign reports whether the sign bit is set, as it is in -0.
func (x num) hasSign() cond { return x.bits().cmp(ir.SLT, imm(0)) }

// outside reports whether x is a NaN or not in [low, high), which is positive.
// The range is moved to the bottom of the signed numbers, for one comparison.
func (x num) outside(low, high lit) cond {
	shift := x.signBit() - x.bitsOf(low)
	return x.bits().add(shift).cmp(ir.SGE, x.bitsOf(high)+shift)
}

// integerOf returns an int of OpenCL C.
func (e *emitter) integerOf(n int64) word { return word{e, e.b.Int(ir.I32, n)} }

func (n word) op(op ir.Op, m intTerm) word { return word{n.emitter, n.b.Op(op, n.v, m.like(n).v)} }

func (n word) add(m intTerm) word  { return n.op(ir.OpAdd, m) }
func (n word) sub(m intTerm) word  { return n.op(ir.OpSub, m) }
func (n word) from(m intTerm) word { return m.like(n).sub(n) }
func (n word) mul(m intTerm) word  { return n.op(ir.OpMul, m) }
func (n word) and(m intTerm) word  { return n.op(ir.OpAnd, m) }
func (n word) or(m intTerm) word   { return n.op(ir.OpOr, m) }
func (n word) xor(m intTerm) word  { return n.op(ir.OpXor, m) }
func (n word) shl(by int) word     { return n.op(ir.OpShl, imm(by)) }
func (n word) shr(by int) word     { return n.op(ir.OpLShr, imm(by)) }

func (n word) clamp(low, high int) word { return n.op(ir.OpSMax, imm(low)).op(ir.OpSMin, imm(high)) }

func (n word) cmp(p ir.Pred, m intTerm) cond {
	return cond{n.emitter, n.b.Cmp(p, n.v, m.like(n).v)}
}

// has reports whether n has any bit of the mask.
func (n word) has(mask imm) cond { return n.and(mask).cmp(ir.NE, imm(0)) }

// where returns m where c holds, and n elsewhere.
func (n word) where(c cond, m intTerm) word {
	return word{n.emitter, n.b.Select(c.v, m.like(n).v, n.v)}
}

// resize truncates n or extends it with zeros.
func (n word) resize(t ir.Type) word { return word{n.emitter, n.b.Resize(ir.OpZExt, n.v, t)} }

// asFloat returns the number that n encodes.
func (n word) asFloat() num { return num{n.emitter, n.b.Convert(ir.OpBitcast, n.v, n.float)} }

// toFloat converts a signed integer. AVX2 has no such instruction for 64 bits.
func (n word) toFloat() num { return num{n.emitter, n.b.Convert(ir.OpSIToFP, n.v, n.float)} }

func (e *emitter) never() cond { return cond{e, e.b.Int(ir.Bool, 0)} }

func (c cond) and(d cond) cond { return cond{c.emitter, c.b.Op(ir.OpAnd, c.v, d.v)} }
func (c cond) or(d cond) cond  { return cond{c.emitter, c.b.Op(ir.OpOr, c.v, d.v)} }
func (c cond) not() cond       { return cond{c.emitter, c.b.Not(c.v)} }

// pick returns x where c holds, and y elsewhere.
func (c cond) pick(x, y term) num {
	return num{c.emitter, c.b.Select(c.v, x.in(c.emitter).v, y.in(c.emitter).v)}
}

// rarely returns usual, or where c holds what instead computes. A gang in which
// c holds for no work-item skips that code.
func (c cond) rarely(usual num, instead func() num) num {
	c.rarelyUpdate(func() { usual = instead() }, &usual)
	return usual
}

// rarelyUpdate is rarely for several variables, which update assigns.
func (c cond) rarelyUpdate(update func(), vars ...*num) {
	usual := valuesOf(vars)
	assign(vars, c.b.If(c.v, ir.FlagUnlikely,
		func() []*ir.Value { update(); return valuesOf(vars) },
		func() []*ir.Value { return usual }))
}

// while emits a loop whose body assigns the variables.
func (e *emitter) while(test func() cond, body func(), vars ...*num) {
	assign(vars, e.b.While(valuesOf(vars),
		func(state []*ir.Value) *ir.Value { assign(vars, state); return test().v },
		func([]*ir.Value) []*ir.Value { body(); return valuesOf(vars) }))
}

func valuesOf(vars []*num) []*ir.Value {
	values := make([]*ir.Value, len(vars))
	for i, x := range vars {
		values[i] = x.v
	}
	return values
}

func assign(vars []*num, values []*ir.Value) {
	for i, x := range vars {
		x.v = values[i]
	}
}
