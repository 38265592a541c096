package opt

import "vitro/internal/compiler/ir"

// index simplifies p + i*scale. It brings constants out of i and to the end of
// the chain, so that neighbouring accesses share a base and differ in an offset.
func (fo *folder) index(p, i *ir.Value, scale int64) *ir.Value {
	if isVector(i) && !isVector(p) {
		return nil // it also makes a vector of p, and so a gather
	}
	base, offset := p, int64(0)
	if p.Op == ir.OpIndex && p.Arg(0).Type == p.Type {
		if n, ok := p.Arg(1).ConstInt(); ok {
			base, offset = p.Arg(0), n*p.Imm
		}
	}
	if n, ok := i.ConstInt(); ok || scale == 0 {
		if base == p && i.Type == ir.I64 && scale == 1 && n != 0 {
			return nil
		}
		return fo.Offset(base, offset+n*scale)
	}
	if base != p {
		return fo.Offset(fo.Index(base, i, scale), offset)
	}
	if isVector(i) {
		return nil
	}
	term, ext := i, ir.OpSExt
	if isExtension(i) {
		term, ext = i.Arg(0), i.Op
	}
	return fo.spreadIndex(p, term, ext, scale)
}

// spreadIndex takes apart an index that is term, extended by ext.
func (fo *folder) spreadIndex(p, term *ir.Value, ext ir.Op, scale int64) *ir.Value {
	if !isExact(term, ext) {
		return nil
	}
	step := func(p, x *ir.Value, scale int64) *ir.Value { return fo.Index(p, fo.Convert(ext, x, ir.I64), scale) }
	x, y := term.Arg(0), term.Arg(1)
	n, constant := y.ConstInt()
	if ext == ir.OpZExt {
		n = int64(y.Bits(0))
	}
	switch {
	case term.Op == ir.OpMul && constant:
		return step(p, x, scale*n)
	case term.Op == ir.OpShl && constant && y.Bits(0) < uint64(term.Type.Bits):
		return step(p, x, scale<<n)
	case term.Op == ir.OpAdd && hasConstantTerm(term, ext, termDepth):
		return step(step(p, x, scale), y, scale)
	}
	return nil
}

// isExact reports whether v is a sum or product that ext can be distributed over.
func isExact(v *ir.Value, ext ir.Op) bool {
	promise := ir.FlagNoSignedWrap
	if ext == ir.OpZExt {
		promise = ir.FlagNoUnsignedWrap
	}
	return (v.Op == ir.OpAdd || v.Op == ir.OpMul || v.Op == ir.OpShl) && (v.Type.Bits == 64 || v.Flags.Has(promise))
}

// termDepth is how deep in an index a constant is looked for.
const termDepth = 4

// hasConstantTerm reports whether spreading v would bring out an offset.
func hasConstantTerm(v *ir.Value, ext ir.Op, depth int) bool {
	switch {
	case depth == 0:
		return false
	case isExtension(v) && v.Type.Bits == 64:
		return hasConstantTerm(v.Arg(0), v.Op, depth)
	case !isExact(v, ext):
		return false
	case v.Op == ir.OpAdd:
		return v.Arg(1).Op == ir.OpConst || hasConstantTerm(v.Arg(0), ext, depth-1) || hasConstantTerm(v.Arg(1), ext, depth-1)
	}
	return v.Arg(1).Op == ir.OpConst && hasConstantTerm(v.Arg(0), ext, depth-1)
}
