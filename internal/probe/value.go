package probe

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// class is probe_class.
type class int64

const (
	classInteger class = iota
	classFloat
	classCompare
	classConvert
	classMemory
	classSync
	classControl
	classBuiltin
)

func classOf(op ir.Op) class {
	switch {
	case op >= ir.OpAdd && op <= ir.OpCtz, op == ir.OpIndex:
		return classInteger
	case op >= ir.OpFAdd && op <= ir.OpRoundEven:
		return classFloat
	case op == ir.OpICmp, op == ir.OpFCmp, op == ir.OpSelect, op == ir.OpInSpace:
		return classCompare
	case op.IsConversion(), op >= ir.OpBuild && op <= ir.OpShuffle:
		return classConvert
	case op >= ir.OpLoad && op <= ir.OpFill, op == ir.OpParam:
		return classMemory
	case op >= ir.OpAtomic && op <= ir.OpBarrier, op.IsLaneOp():
		return classSync
	case op.IsTerminator():
		return classControl
	}
	return classBuiltin
}

// makesValue reports whether v computes or fetches a floating-point number, as opposed to passing one on.
func makesValue(v *ir.Value) bool {
	passesOn := v.Op == ir.OpSelect || v.Op == ir.OpLaneShuffle || v.Op >= ir.OpBuild && v.Op <= ir.OpShuffle
	return v.Type.IsFloat() && !passesOn
}

// value calls the hook for each component of a floating-point result, all from one site.
func (in *instrumenter) value(b *ir.Builder, v located) {
	if !v.Type.IsFloat() || in.hooks[onValue] == nil {
		return
	}
	const operands = 3
	site := in.newSite(b, v.line)
	for i := range v.Type.Len() {
		args := append(slices.Clone(site), b.Int(ir.I32, int64(classOf(v.Op))), asDouble(b, b.Extract(v.Value, i)))
		all := len(args) + operands
		for _, x := range v.Args() {
			if x.Type.IsFloat() && len(args) < all {
				args = append(args, asDouble(b, operand(b, x, i, v.Type.Len())))
			}
		}
		for len(args) < all {
			args = append(args, b.Float(ir.F64, 0))
		}
		b.Call(in.hooks[onValue], args...)
	}
}

// operand returns what stands for x in component i of a result of n. If all
// of x goes into it, that is a component that is a NaN, or else the first.
func operand(b *ir.Builder, x *ir.Value, i, n int) *ir.Value {
	if x.Type.Len() == n {
		return b.Extract(x, i)
	}
	chosen := b.Extract(x, 0)
	for j := 1; j < x.Type.Len(); j++ {
		next := b.Extract(x, j)
		chosen = b.Select(b.Cmp(ir.FUNO, next, next), next, chosen)
	}
	return chosen
}

func asDouble(b *ir.Builder, x *ir.Value) *ir.Value { return b.Convert(ir.OpFPExt, x, ir.F64) }
