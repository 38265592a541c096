package simt

import "vitro/internal/compiler/ir"

// floatConstants moves the constant term of each 64-bit sum outward. The
// registers of a gang differ by such terms, so they come to share one address
// and differ only in the displacement of each access.
func floatConstants(f *ir.Func) {
	for _, block := range f.ReversePostorder() {
		for v := range block.Values() {
			if v.Type != ir.I64 || v.Op != ir.OpAdd && v.Op != ir.OpSub && v.Op != ir.OpMul && v.Op != ir.OpShl {
				continue
			}
			x, c := peelConstant(v.Arg(0))
			y, d := peelConstant(v.Arg(1))
			factor, scales := constantFactor(v)
			switch {
			case c == 0 && d == 0:
				continue
			case v.Op == ir.OpAdd:
				c += d
			case v.Op == ir.OpSub:
				c -= d
			case scales:
				c *= factor
			default:
				continue
			}
			b := ir.Before(v)
			v.Replace(b.Op(ir.OpAdd, b.Op(v.Op, x, y), b.Int(ir.I64, c)))
		}
	}
}

// peelConstant returns x and c such that v is x + c.
func peelConstant(v *ir.Value) (x *ir.Value, c int64) {
	if v.Op == ir.OpAdd {
		if c, ok := v.Arg(1).ConstInt(); ok {
			return v.Arg(0), c
		}
	}
	return v, 0
}
