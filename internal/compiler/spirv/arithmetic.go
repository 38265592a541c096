package spirv

import "vitro/internal/compiler/ir"

func addArithmetic(t *translations) {
	e := t.expressions
	for name, op := range map[string]ir.Op{
		"IAdd": ir.OpAdd, "ISub": ir.OpSub, "IMul": ir.OpMul, "UDiv": ir.OpUDiv, "UMod": ir.OpURem,
		"BitwiseAnd": ir.OpAnd, "BitwiseOr": ir.OpOr, "BitwiseXor": ir.OpXor,
		"LogicalAnd": ir.OpAnd, "LogicalOr": ir.OpOr, "LogicalNotEqual": ir.OpXor,
		"FAdd": ir.OpFAdd, "FSub": ir.OpFSub, "FMul": ir.OpFMul, "FDiv": ir.OpFDiv,
	} {
		e[name] = func(r *reader, t *typ) *ir.Value { return r.decorated(t, op, r.operand(), r.operand()) }
	}
	for name, op := range map[string]ir.Op{"SDiv": ir.OpSDiv, "SRem": ir.OpSRem} {
		e[name] = func(r *reader, _ *typ) *ir.Value { return r.Op(op, r.signed(), r.signed()) }
	}
	for name, op := range map[string]ir.Op{"ShiftLeftLogical": ir.OpShl, "ShiftRightLogical": ir.OpLShr} {
		e[name] = func(r *reader, t *typ) *ir.Value { return r.decorated(t, op, r.operand(), r.integer(t.Type)) }
	}
	e["ShiftRightArithmetic"] = func(r *reader, t *typ) *ir.Value { return r.Op(ir.OpAShr, r.signed(), r.integer(t.Type)) }
	e["SNegate"] = func(r *reader, t *typ) *ir.Value { return r.decorated(t, ir.OpSub, r.Int(t.Type, 0), r.operand()) }
	e["FNegate"] = func(r *reader, t *typ) *ir.Value { return r.decorated(t, ir.OpFNeg, r.operand()) }
	e["Not"] = func(r *reader, _ *typ) *ir.Value { return r.Not(r.operand()) }
	e["LogicalNot"] = e["Not"]
	e["LogicalEqual"] = func(r *reader, _ *typ) *ir.Value { return r.Not(r.Op(ir.OpXor, r.operand(), r.operand())) }
	e["SMod"] = (*reader).signedModulo
	e["FMod"] = (*reader).floatModulo
	e["FRem"] = func(r *reader, t *typ) *ir.Value { return r.callLibrary("fmod", t) }
	e["Dot"] = func(r *reader, t *typ) *ir.Value { return r.callLibrary("dot", t) }
	e["VectorTimesScalar"] = func(r *reader, t *typ) *ir.Value {
		return r.decorated(t, ir.OpFMul, r.operand(), r.Splat(r.operand(), t.Len()))
	}
	addBits(t)
	addTwoResults(t)
	addIntegerDots(t)
}

// decorated emits an operation with the flags that the result's decorations allow.
func (r *reader) decorated(t *typ, op ir.Op, args ...*ir.Value) *ir.Value {
	v := r.Op(op, args...)
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		if r.has(r.result, decorNoSignedWrap) && !t.isOdd() {
			v.Flags |= ir.FlagNoSignedWrap
		}
		if r.has(r.result, decorNoUnsignedWrap) {
			v.Flags |= ir.FlagNoUnsignedWrap
		}
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul:
		v.Flags = r.floatFlags()
	case ir.OpFDiv, ir.OpFNeg:
		v.Flags = r.floatFlags() &^ ir.FlagContract
	}
	return v
}

func (r *reader) floatFlags() (flags ir.Flags) {
	const fast, allowContract, allowReassociation = 0x10, 0x10000, 0x20000
	const allRelaxed = 0xf | allowContract | allowReassociation // which is what Fast stands for
	mode, _ := r.decoration(r.result, decorFastMath)
	if mode&fast != 0 || mode&allRelaxed == allRelaxed {
		flags = ir.FlagFast
	}
	if (r.contract || mode&(fast|allowContract) != 0) && !r.has(r.result, decorNoContraction) {
		flags |= ir.FlagContract
	}
	return flags
}

func (r *reader) isSet(x *ir.Value) *ir.Value { return r.Cmp(ir.NE, x, r.Int(x.Type, 0)) }

// signedModulo gives a remainder that has the divisor's sign.
func (r *reader) signedModulo(*typ) *ir.Value {
	x, y := r.signed(), r.signed()
	rest := r.Op(ir.OpSRem, x, y)
	signsDiffer := r.Cmp(ir.SLT, r.Op(ir.OpXor, rest, y), r.Int(y.Type, 0))
	return r.Select(r.Op(ir.OpAnd, signsDiffer, r.isSet(rest)), r.Op(ir.OpAdd, rest, y), rest)
}

func (r *reader) floatModulo(t *typ) *ir.Value {
	x, y := r.operand(), r.operand()
	rest := r.library("fmod", t.Type, x, y)
	withSign := r.Op(ir.OpCopySign, rest, y)
	return r.Select(r.Cmp(ir.FONE, withSign, rest), r.Op(ir.OpFAdd, rest, y), withSign)
}

func addBits(t *translations) {
	t.expressions["BitCount"] = func(r *reader, t *typ) *ir.Value {
		return r.Resize(ir.OpZExt, r.Op(ir.OpPopCount, r.operand()), t.Type)
	}
	t.expressions["BitReverse"] = func(r *reader, t *typ) *ir.Value {
		return r.Op(ir.OpLShr, r.library("bit_reverse", t.Type, r.operand()), r.Int(t.Type, int64(int(t.Bits)-t.width)))
	}
	t.expressions["BitFieldInsert"] = func(r *reader, t *typ) *ir.Value {
		return r.library("bitfield_insert", t.Type, r.operand(), r.operand(), r.integer(ir.I32), r.integer(ir.I32))
	}
	for name, function := range map[string]string{"BitFieldSExtract": "bitfield_extract_signed", "BitFieldUExtract": "bitfield_extract_unsigned"} {
		t.expressions[name] = func(r *reader, t *typ) *ir.Value {
			return r.library(function, t.Type, r.operand(), r.integer(ir.I32), r.integer(ir.I32))
		}
	}
}

func addTwoResults(t *translations) {
	t.expressions["IAddCarry"] = func(r *reader, t *typ) *ir.Value {
		x := r.operand()
		sum := r.Op(ir.OpAdd, x, r.operand())
		return r.pair(t, sum, r.Convert(ir.OpZExt, r.Cmp(ir.ULT, sum, x), x.Type))
	}
	t.expressions["ISubBorrow"] = func(r *reader, t *typ) *ir.Value {
		x, y := r.operand(), r.operand()
		return r.pair(t, r.Op(ir.OpSub, x, y), r.Convert(ir.OpZExt, r.Cmp(ir.ULT, x, y), x.Type))
	}
	for name, high := range map[string]string{"UMulExtended": "u_mul_hi", "SMulExtended": "s_mul_hi"} {
		t.expressions[name] = func(r *reader, t *typ) *ir.Value {
			x, y := r.operand(), r.operand()
			return r.pair(t, r.Op(ir.OpMul, x, y), r.library(high, x.Type, x, y))
		}
	}
}

func addIntegerDots(t *translations) {
	for name, d := range map[string]struct {
		left, right ir.Op
		accumulate  string
	}{"SDot": {ir.OpSExt, ir.OpSExt, "s_add_sat"}, "UDot": {ir.OpZExt, ir.OpZExt, "u_add_sat"}, "SUDot": {ir.OpSExt, ir.OpZExt, "s_add_sat"}} {
		dot := func(r *reader, t *typ) *ir.Value {
			return r.across(ir.OpAdd, r.Op(ir.OpMul, r.factors(d.left, t), r.factors(d.right, t)))
		}
		t.expressions[name] = dot
		t.expressions[name+"AccSat"] = func(r *reader, t *typ) *ir.Value { return r.library(d.accumulate, t.Type, dot(r, t), r.operand()) }
	}
}

// factors reads a vector, or four bytes packed in a word, and extends its elements to t.
func (r *reader) factors(extend ir.Op, t *typ) *ir.Value {
	x := r.operand()
	if !x.Type.IsVector() {
		x = r.Convert(ir.OpBitcast, x, ir.I8.Vector(4))
	}
	return r.Resize(extend, x, x.Type.With(t.Type))
}

// across combines the elements of a vector.
func (r *reader) across(op ir.Op, x *ir.Value) *ir.Value {
	total := r.Extract(x, 0)
	for i := 1; i < x.Type.Len(); i++ {
		total = r.Op(op, total, r.Extract(x, i))
	}
	return total
}

func addComparisons(t *translations) {
	for name, p := range map[string]ir.Pred{
		"IEqual": ir.EQ, "INotEqual": ir.NE, "PtrEqual": ir.EQ, "PtrNotEqual": ir.NE,
		"ULessThan": ir.ULT, "ULessThanEqual": ir.ULE, "UGreaterThan": ir.UGT, "UGreaterThanEqual": ir.UGE,
		"SLessThan": ir.SLT, "SLessThanEqual": ir.SLE, "SGreaterThan": ir.SGT, "SGreaterThanEqual": ir.SGE,
		"FOrdEqual": ir.FOEQ, "FOrdNotEqual": ir.FONE, "FOrdLessThan": ir.FOLT, "FOrdLessThanEqual": ir.FOLE,
		"FOrdGreaterThan": ir.FOGT, "FOrdGreaterThanEqual": ir.FOGE, "LessOrGreater": ir.FONE, "Ordered": ir.FORD,
		"FUnordEqual": ir.FUEQ, "FUnordNotEqual": ir.FUNE, "FUnordLessThan": ir.FULT, "FUnordLessThanEqual": ir.FULE,
		"FUnordGreaterThan": ir.FUGT, "FUnordGreaterThanEqual": ir.FUGE, "Unordered": ir.FUNO,
	} {
		next := (*reader).operand
		if p.IsSigned() {
			next = (*reader).signed
		}
		t.expressions[name] = func(r *reader, _ *typ) *ir.Value { return r.Cmp(p, next(r), next(r)) }
	}
	for name, function := range map[string]string{
		"IsNan": "isnan", "IsInf": "isinf", "IsFinite": "isfinite", "IsNormal": "isnormal", "SignBitSet": "signbit",
	} {
		t.expressions[name] = func(r *reader, _ *typ) *ir.Value {
			x, answer := r.operand(), ir.I32
			if x.Type.IsVector() {
				answer = x.Type.With(ir.Int(int(x.Type.Bits)))
			}
			return r.isSet(r.library(function, answer, x))
		}
	}
	for name, op := range map[string]ir.Op{"Any": ir.OpOr, "All": ir.OpAnd} {
		t.expressions[name] = func(r *reader, _ *typ) *ir.Value { return r.across(op, r.operand()) }
	}
}
