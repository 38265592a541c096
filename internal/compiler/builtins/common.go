package builtins

import (
	"math"

	"vitro/internal/compiler/ir"
)

func addCommon(t table) {
	t.inSingle("fclamp", "T:TTT", ternary(floatClamp))
	t.inSingle("fmax_common", "T:TT", binary(greater))
	t.inSingle("fmin_common", "T:TT", binary(lesser))
	t.inSingle("degrees", "T:T", times(180/math.Pi))
	t.inSingle("radians", "T:T", times(math.Pi/180))
	t.inSingle("mix", "T:TTT", ternary(mix))
	t.inSingle("step", "T:TT", binary(step))
	t.inSingle("smoothstep", "T:TTT", ternary(smoothStep))
	t.inSingle("sign", "T:T", unary(floatSign))
}

// greater and lesser give x if either operand is a NaN. Each is one instruction on x86.
func greater(e *emitter, x, y *ir.Value) *ir.Value { return e.Select(e.Cmp(ir.FOGT, y, x), y, x) }
func lesser(e *emitter, x, y *ir.Value) *ir.Value  { return e.Select(e.Cmp(ir.FOLT, y, x), y, x) }

func floatClamp(e *emitter, x, low, high *ir.Value) *ir.Value {
	if e.target.Fast {
		return lesser(e, high, greater(e, low, x))
	}
	return e.Op(ir.OpFMin, e.Op(ir.OpFMax, x, low), high)
}

func times(factor float64) emitFunc {
	return unary(func(e *emitter, x *ir.Value) *ir.Value { return e.Op(ir.OpFMul, x, e.Float(x.Type, factor)) })
}

func mix(e *emitter, x, y, share *ir.Value) *ir.Value {
	return e.Op(ir.OpMulAdd, e.Op(ir.OpFSub, y, x), share, x)
}

func step(e *emitter, edge, x *ir.Value) *ir.Value {
	return e.Select(e.Cmp(ir.FOLT, x, edge), e.Float(x.Type, 0), e.Float(x.Type, 1))
}

func smoothStep(e *emitter, from, to, x *ir.Value) *ir.Value {
	t := e.Op(ir.OpFDiv, e.Op(ir.OpFSub, x, from), e.Op(ir.OpFSub, to, from))
	t = floatClamp(e, t, e.Float(x.Type, 0), e.Float(x.Type, 1))
	return e.Op(ir.OpFMul, e.Op(ir.OpFMul, t, t), e.Op(ir.OpMulAdd, t, e.Float(x.Type, -2), e.Float(x.Type, 3)))
}

// floatSign keeps the sign of a zero, and gives 0 for a NaN.
func floatSign(e *emitter, x *ir.Value) *ir.Value {
	rest := e.Select(e.Cmp(ir.FORD, x, x), x, e.Float(x.Type, 0))
	return e.Select(e.cmpFloat(ir.FONE, x, 0), e.Op(ir.OpCopySign, e.Float(x.Type, 1), x), rest)
}
