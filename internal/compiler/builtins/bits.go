package builtins

import "vitro/internal/compiler/ir"

// addBits adds cl_khr_extended_bit_ops and cl_khr_integer_dot_product.
func addBits(t table) {
	t.pure("bit_reverse", ints, "T:T", unary(bitReverse))
	t.pure("bitfield_insert", ints, "T:TTii", bitfieldInsert)
	t.pure("bitfield_extract_signed", ints, "T:Tii", ternary(signed.bitfieldExtract))
	t.pure("bitfield_extract_unsigned", ints, "T:Tii", ternary(unsigned.bitfieldExtract))
	for _, left := range signs {
		for _, right := range signs {
			addIntegerDot(t, left, right)
		}
	}
}

// bitReverse swaps halves, then the halves of each, and so on down to bits.
func bitReverse(e *emitter, x *ir.Value) *ir.Value {
	mask := x.Type.Mask()
	for n := int64(x.Type.Bits / 2); n > 0; n /= 2 {
		mask ^= mask << n
		low := e.Func.Const(x.Type, mask)
		x = e.or(e.opInt(ir.OpShl, e.and(x, low), n), e.and(e.opInt(ir.OpLShr, x, n), low))
	}
	return x
}

// shiftCount gives an i32 as a count by which to shift values of type t. It is
// taken modulo their width, which changes it only for an empty bit field.
func (e *emitter) shiftCount(n *ir.Value, t ir.Type) *ir.Value {
	return e.Splat(e.Resize(ir.OpZExt, e.opInt(ir.OpAnd, n, int64(t.Bits)-1), t.Elem()), t.Len())
}

func bitfieldInsert(e *emitter, args []*ir.Value) *ir.Value {
	base, field, count := args[0], args[1], args[3]
	offset := e.shiftCount(args[2], base.Type)
	ones := e.Op(ir.OpLShr, e.Int(base.Type, -1), e.shiftCount(e.negate(count), base.Type))
	merged := bitSelect(e, base, e.Op(ir.OpShl, field, offset), e.Op(ir.OpShl, ones, offset))
	return e.Select(e.cmpInt(ir.EQ, count, 0), base, merged)
}

func (s sign) bitfieldExtract(e *emitter, x, offset, count *ir.Value) *ir.Value {
	top := e.Op(ir.OpShl, x, e.shiftCount(e.negate(e.add(offset, count)), x.Type))
	field := e.Op(s.shrink, top, e.shiftCount(e.negate(count), x.Type))
	return e.Select(e.cmpInt(ir.EQ, count, 0), e.Int(x.Type, 0), field)
}

func addIntegerDot(t table, left, right sign) {
	pair := string(left.number) + string(right.number)
	sum, resultName := signed, "_int"
	if left == unsigned && right == unsigned {
		sum, resultName = unsigned, "_uint"
	}
	dot := func(e *emitter, args []*ir.Value) *ir.Value {
		unpack := func(s sign, x *ir.Value) *ir.Value {
			return e.Convert(s.extend, e.Convert(ir.OpBitcast, x, ir.I8.Vector(4)), ir.I32.Vector(4))
		}
		result := e.fold(ir.OpAdd, e.mul(unpack(left, args[0]), unpack(right, args[1])))
		if len(args) > 2 {
			result = sum.addSat(e, result, args[2])
		}
		return result
	}
	t.pure("dot."+pair, fixed, "i:cc", dot)
	t.pure("dot_acc_sat."+pair, fixed, "i:cci", dot)
	t.pure("dot_4x8packed_"+pair+resultName, fixed, "i:ii", dot)
	t.pure("dot_acc_sat_4x8packed_"+pair+resultName, fixed, "i:iii", dot)
}
