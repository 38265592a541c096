package opt

import "vitro/internal/compiler/ir"

// conversion simplifies v, which converts x.
func (fo *folder) conversion(v, x *ir.Value) *ir.Value {
	switch v.Op {
	case ir.OpZExt, ir.OpSExt:
		return fo.extension(v, x)
	case ir.OpTrunc:
		return fo.truncation(v, x)
	case ir.OpFPTrunc:
		return fo.narrowFloat(v, x)
	case ir.OpFPExt, ir.OpBitcast:
		if x.Op == v.Op {
			return fo.Convert(v.Op, x.Arg(0), v.Type)
		}
	case ir.OpUIToFP:
		if isNonNegative(x) { // processors convert signed numbers faster
			return fo.Convert(ir.OpSIToFP, x, v.Type)
		}
	case ir.OpPtrToInt:
		if x.Op == ir.OpIntToPtr && x.Arg(0).Type.Bits == 64 {
			return fo.Resize(ir.OpZExt, x.Arg(0), v.Type)
		}
	case ir.OpIntToPtr:
		return fo.recoverPointer(x, v.Type)
	case ir.OpSpaceCast:
		if x.Op == ir.OpSpaceCast && x.Arg(0).Type == v.Type {
			return x.Arg(0)
		}
	}
	return nil
}

func (fo *folder) extension(v, x *ir.Value) *ir.Value {
	if x.Op == ir.OpZExt || x.Op == v.Op {
		return fo.Convert(x.Op, x.Arg(0), v.Type)
	}
	if x.Op != ir.OpTrunc {
		return nil
	}
	wide, fits := x.Arg(0), x.Type.Mask()
	if v.Op == ir.OpSExt {
		fits >>= 1
	}
	if v.Op == ir.OpSExt && x.Flags.Has(ir.FlagNoSignedWrap) || possibleBits(wide) <= fits {
		w := fo.Resize(v.Op, wide, v.Type)
		if w != wide && w.Op == ir.OpTrunc {
			w.Flags = x.Flags
		}
		return w
	}
	return nil
}

func (fo *folder) truncation(v, x *ir.Value) *ir.Value {
	switch {
	case isExtension(x):
		return fo.Resize(x.Op, x.Arg(0), v.Type)
	case x.Op == ir.OpTrunc:
		return fo.Emit(ir.OpTrunc, v.Type, ir.Attrs{Flags: v.Flags & x.Flags}, x.Arg(0))
	case v.Flags.Has(ir.FlagNoSignedWrap): // worth more than what follows
		return nil
	case !v.Type.IsBool() && canNarrow(x, v.Type, narrowDepth):
		return fo.narrow(x, v.Type)
	}
	if w := sameInBits(x, v.Type.Mask()); w != nil {
		return fo.Convert(ir.OpTrunc, w, v.Type)
	}
	return nil
}

// narrowDepth is the height of the largest expression that is narrowed.
const narrowDepth = 6

// canNarrow reports whether the low bits of v can be computed in type t at no
// extra cost, as they can when C has promoted char or short operands to int.
func canNarrow(v *ir.Value, t ir.Type, depth int) bool {
	if v.Op == ir.OpConst || isExtension(v) {
		return true
	}
	if depth == 0 || !usedOnce(v) {
		return false
	}
	arg := func(i int) bool { return canNarrow(v.Arg(i), t, depth-1) }
	switch v.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpOr, ir.OpXor:
		return arg(0) && arg(1)
	case ir.OpSelect:
		return arg(1) && arg(2)
	case ir.OpShl, ir.OpLShr:
		n, ok := v.Arg(1).ConstBits()
		return ok && n < uint64(t.Bits) && arg(0) && (v.Op == ir.OpShl || possibleBits(v.Arg(0)) <= t.Mask())
	}
	return false
}

func (fo *folder) narrow(v *ir.Value, t ir.Type) *ir.Value {
	switch {
	case v.Op == ir.OpConst || isExtension(v):
		return fo.Convert(ir.OpTrunc, v, t)
	case v.Op == ir.OpSelect:
		return fo.Select(v.Arg(0), fo.narrow(v.Arg(1), t), fo.narrow(v.Arg(2), t))
	}
	return fo.Op(v.Op, fo.narrow(v.Arg(0), t), fo.narrow(v.Arg(1), t))
}

// recoverPointer returns the pointer of type t that the integer x was made from.
func (fo *folder) recoverPointer(x *ir.Value, t ir.Type) *ir.Value {
	address, offset, ok := withConstant(x, ir.OpAdd)
	if !ok {
		address, offset = x, 0
	}
	if address.Op != ir.OpPtrToInt || address.Type.Bits != 64 || address.Arg(0).Type != t {
		return nil
	}
	return fo.Offset(address.Arg(0), int64(offset))
}
