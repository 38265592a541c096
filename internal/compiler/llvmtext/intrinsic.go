package llvmtext

import (
	"math"
	"slices"
	"strings"

	"vitro/internal/compiler/ir"
)

// intrinsicOps are the operations that LLVM has as intrinsics. The first name
// of an operation is the one to write.
var intrinsicOps = []struct {
	name  string
	op    ir.Op
	arity int
}{
	{"fmuladd", ir.OpMulAdd, 3}, {"fma", ir.OpFMA, 3}, {"fabs", ir.OpFAbs, 1}, {"sqrt", ir.OpSqrt, 1},
	{"floor", ir.OpFloor, 1}, {"ceil", ir.OpCeil, 1}, {"trunc", ir.OpRoundZero, 1},
	{"rint", ir.OpRoundEven, 1}, {"nearbyint", ir.OpRoundEven, 1}, {"roundeven", ir.OpRoundEven, 1},
	{"minnum", ir.OpFMin, 2}, {"maxnum", ir.OpFMax, 2}, {"minimumnum", ir.OpFMin, 2}, {"maximumnum", ir.OpFMax, 2},
	{"copysign", ir.OpCopySign, 2},
	{"smin", ir.OpSMin, 2}, {"smax", ir.OpSMax, 2}, {"umin", ir.OpUMin, 2}, {"umax", ir.OpUMax, 2},
	{"ctpop", ir.OpPopCount, 1}, {"ctlz", ir.OpClz, 1}, {"cttz", ir.OpCtz, 1},
}

// isIgnored reports whether an intrinsic is only a hint, and has no result.
func isIgnored(name string) bool {
	return slices.ContainsFunc([]string{
		"dbg.", "lifetime.", "assume", "prefetch", "var.annotation", "experimental.noalias.", "donothing", "fake.use",
	}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// withoutTypes removes suffixes such as ".v4f32" and ".p0" from an intrinsic's name.
func withoutTypes(name string) string {
	for i := range len(name) - 2 {
		if name[i] == '.' && isDigit(name[i+2]) {
			return name[:i]
		}
	}
	return name
}

// intrinsic lowers what clang makes of arithmetic and of its __builtin functions.
func (r *reader) intrinsic(fullName string, c callSite) result {
	name := withoutTypes(fullName)
	if c.wide && !strings.HasPrefix(name, "ct") {
		r.unsupported("this built-in function on a long long, which has 128 bits in OpenCL C")
	}
	// Padding spares each case a check of the count; Verify rejects what a lack gives.
	x := slices.Concat(c.args, slices.Repeat([]*ir.Value{r.Func.Undef(ir.Bool)}, 4))
	for _, known := range intrinsicOps {
		if known.name == name && c.wide {
			return result{value: r.wideCount(known.op, r.halves(x[0]))}
		} else if known.name == name {
			return result{value: r.flagged(known.op, c.flags, x[:known.arity]...)}
		}
	}
	switch name {
	case "memcpy", "memcpy.inline", "memmove":
		r.blockMove(ir.OpCopy, c.align, x)
	case "memset", "memset.inline":
		r.blockMove(ir.OpFill, c.align, x)
	case "trap", "debugtrap", "ubsantrap":
		r.Trap()
	case "sadd.with.overflow", "uadd.with.overflow", "ssub.with.overflow", "usub.with.overflow",
		"smul.with.overflow", "umul.with.overflow":
		return pairOf(r.withOverflow(name, x[0], x[1]))
	case "sincos":
		return pairOf(r.builtin("sin", x[0].Type, c.flags, x[0]), r.builtin("cos", x[0].Type, c.flags, x[0]))
	case "frexp":
		return pairOf(r.frexp(x[0]))
	case "modf":
		whole := r.Op(ir.OpRoundZero, x[0])
		fraction := r.Select(r.Cmp(ir.FOEQ, x[0], whole), r.Int(whole.Type, 0), r.Op(ir.OpFSub, x[0], whole))
		return pairOf(r.Op(ir.OpCopySign, fraction, x[0]), whole)
	default:
		return result{value: r.valueIntrinsic(name, c, x)}
	}
	return result{}
}

func (r *reader) valueIntrinsic(name string, c callSite, x []*ir.Value) *ir.Value {
	t := c.typ.Type
	if combine, ok := strings.CutPrefix(name, "vector.reduce."); ok {
		return r.reduce(combine, x[0])
	}
	switch name {
	case "expect", "expect.with.probability", "annotation", "ptr.annotation", "canonicalize", "arithmetic.fence":
		return x[0]
	case "is.constant":
		return r.Int(t, boolToInt(x[0].Op == ir.OpConst))
	case "objectsize": // unknown, as a lower or an upper bound
		return r.Int(t, -boolToInt(x[1].IsZero()))
	case "ptrmask":
		return r.Convert(ir.OpIntToPtr, r.Op(ir.OpAnd, r.Convert(ir.OpPtrToInt, x[0], ir.I64), x[1]), t)
	case "abs":
		return r.Op(ir.OpSMax, x[0], r.Op(ir.OpSub, r.Int(t, 0), x[0]))
	case "bswap":
		return r.reverse(x[0], 8)
	case "bitreverse":
		return r.reverse(x[0], 1)
	case "fshl", "fshr":
		return r.funnelShift(name == "fshl", x[0], x[1], x[2])
	case "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat":
		return r.saturate(name, x[0], x[1])
	}
	return r.floatIntrinsic(name, c, x)
}

func (r *reader) floatIntrinsic(name string, c callSite, x []*ir.Value) *ir.Value {
	t := c.typ.Type
	switch name {
	case "is.fpclass":
		return r.isClass(x[0], x[1].Bits(0))
	case "powi":
		return r.builtin("pown", t, c.flags, x[0], r.Splat(x[1], t.Len()))
	case "lround", "llround":
		return r.convert(ir.OpFPToSI, 0, operand{Value: r.builtin("round", x[0].Type, c.flags, x[0])}, c.typ)
	case "lrint", "llrint":
		return r.convert(ir.OpFPToSI, 0, operand{Value: r.Op(ir.OpRoundEven, x[0])}, c.typ)
	case "minimum":
		return r.extremum(ir.OpFMin, ir.OpOr, x[0], x[1])
	case "maximum":
		return r.extremum(ir.OpFMax, ir.OpAnd, x[0], x[1])
	}
	if mathArity(name) != len(c.args) {
		r.unsupported("the built-in function that clang calls llvm." + name)
	}
	return r.builtin(name, t, c.flags, c.args...)
}

func (r *reader) blockMove(op ir.Op, align uint32, x []*ir.Value) {
	a := ir.Attrs{Align: align}
	if !x[3].IsZero() {
		a.Flags = ir.FlagVolatile
	}
	r.Emit(op, ir.Void, a, x[0], x[1], r.Resize(ir.OpZExt, x[2], ir.I64))
}

func (r *reader) isNegative(x *ir.Value) *ir.Value { return r.Cmp(ir.SLT, x, r.Int(x.Type, 0)) }

// withOverflow takes a name that begins like "sadd" or "umul".
func (r *reader) withOverflow(name string, x, y *ir.Value) (wrapped, overflow *ir.Value) {
	op, signed := opNamed(name[1:4]), name[0] == 's'
	z := r.Op(op, x, y)
	switch {
	case op == ir.OpAdd && signed:
		return z, r.isNegative(r.Op(ir.OpAnd, r.Op(ir.OpXor, x, z), r.Op(ir.OpXor, y, z)))
	case op == ir.OpAdd:
		return z, r.Cmp(ir.ULT, z, x)
	case op == ir.OpSub && signed:
		return z, r.isNegative(r.Op(ir.OpAnd, r.Op(ir.OpXor, x, z), r.Op(ir.OpXor, x, y)))
	case op == ir.OpSub:
		return z, r.Cmp(ir.ULT, x, y)
	}
	extend := ir.OpZExt
	if signed {
		extend = ir.OpSExt
	}
	exact := r.wideBinary(ir.OpMul, r.toWide(extend, x), r.toWide(extend, y))
	return z, r.wideCompare(ir.NE, exact, r.toWide(extend, z))
}

func (r *reader) saturate(name string, x, y *ir.Value) *ir.Value {
	z, overflow := r.withOverflow(name, x, y)
	bound := r.Int(x.Type, -boolToInt(name == "uadd.sat"))
	if name[0] == 's' {
		largest := r.Func.Const(x.Type, x.Type.Mask()>>1)
		bound = r.Op(ir.OpXor, largest, r.Op(ir.OpAShr, x, r.Int(x.Type, int64(x.Type.Bits)-1)))
	}
	return r.Select(overflow, bound, z)
}

// reverse turns around the order of x's groups of so many bits.
func (r *reader) reverse(x *ir.Value, group uint8) *ir.Value {
	for width := x.Type.Bits / 2; width >= group; width /= 2 {
		lower, n := r.Func.Const(x.Type, math.MaxUint64/(uint64(1)<<width+1)), r.Int(x.Type, int64(width))
		x = r.Op(ir.OpOr, r.Op(ir.OpShl, r.Op(ir.OpAnd, x, lower), n), r.Op(ir.OpAnd, r.Op(ir.OpLShr, x, n), lower))
	}
	return x
}

// funnelShift shifts high and low as one number, and gives the half that n bits
// enter. That half moves in two steps, so that no shift is as long as the width.
func (r *reader) funnelShift(left bool, high, low, n *ir.Value) *ir.Value {
	t := high.Type
	switch {
	case high == low && left:
		return r.Op(ir.OpRotate, high, n)
	case high == low:
		return r.Op(ir.OpRotate, high, r.Op(ir.OpSub, r.Int(t, 0), n))
	}
	one, last := r.Int(t, 1), r.Int(t, int64(t.Bits)-1)
	n = r.Op(ir.OpAnd, n, last)
	rest := r.Op(ir.OpXor, n, last)
	if left {
		return r.Op(ir.OpOr, r.Op(ir.OpShl, high, n), r.Op(ir.OpLShr, r.Op(ir.OpLShr, low, one), rest))
	}
	return r.Op(ir.OpOr, r.Op(ir.OpLShr, low, n), r.Op(ir.OpShl, r.Op(ir.OpShl, high, one), rest))
}

func (r *reader) reduce(combine string, x *ir.Value) *ir.Value {
	for _, op := range []ir.Op{ir.OpAdd, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax, ir.OpFMin, ir.OpFMax} {
		if op.String() != combine {
			continue
		}
		total := r.Extract(x, 0)
		for i := 1; i < x.Type.Len(); i++ {
			total = r.Op(op, total, r.Extract(x, i))
		}
		return total
	}
	r.unsupported("the reduction '" + combine + "' of a vector")
	return nil
}

func (r *reader) bitsOf(x *ir.Value) *ir.Value {
	return r.Convert(ir.OpBitcast, x, x.Type.With(ir.Int(int(x.Type.Bits))))
}

// extremum passes a NaN on, and orders the zeros by combining their signs.
func (r *reader) extremum(op, signs ir.Op, x, y *ir.Value) *ir.Value {
	tie := r.Convert(ir.OpBitcast, r.Op(signs, r.bitsOf(x), r.bitsOf(y)), x.Type)
	ordered := r.Select(r.Cmp(ir.FOEQ, x, y), tie, r.Op(op, x, y))
	return r.Select(r.Cmp(ir.FUNO, x, y), r.Op(ir.OpFAdd, x, y), ordered)
}

func (r *reader) frexp(x *ir.Value) (fraction, exponent *ir.Value) {
	const finiteNonzero = 0b01_1001_1000
	t := x.Type.With(ir.I32)
	exponent = r.Op(ir.OpAdd, r.builtin("ilogb", t, 0, x), r.Int(t, 1))
	exponent = r.Select(r.isClass(x, finiteNonzero), exponent, r.Int(t, 0))
	return r.builtin("ldexp", x.Type, 0, x, r.Op(ir.OpSub, r.Int(t, 0), exponent)), exponent
}

// isClass tests for the classes in a mask of llvm.is.fpclass: signalling and
// quiet NaN, then from minus infinity through the zeros to plus infinity. Each
// is a range of bit patterns.
func (r *reader) isClass(x *ir.Value, mask uint64) *ir.Value {
	bits := r.bitsOf(x)
	t, infinity := bits.Type, x.Type.FloatBits(math.Inf(1))
	sign, normal := t.Mask()>>1+1, infinity&-infinity
	magnitude := r.Op(ir.OpAnd, bits, r.Func.Const(t, sign-1))
	found := r.Int(t.With(ir.Bool), 0)
	test := func(class int, v *ir.Value, from, to uint64) {
		if mask>>class&1 != 0 {
			found = r.Op(ir.OpOr, found, r.Cmp(ir.ULT, r.Op(ir.OpSub, v, r.Func.Const(t, from)), r.Func.Const(t, to-from)))
		}
	}
	test(0, magnitude, infinity+1, infinity+normal/2)
	test(1, magnitude, infinity+normal/2, sign)
	bounds := []uint64{0, 1, normal, infinity, infinity + 1}
	for i := range 4 {
		test(6+i, bits, bounds[i], bounds[i+1])
		test(5-i, bits, sign+bounds[i], sign+bounds[i+1])
	}
	return found
}
