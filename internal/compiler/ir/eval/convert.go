package eval

import (
	"math"

	"vitro/internal/compiler/ir"
)

func conversion(op ir.Op, from, to ir.Type) Func {
	mask := to.Mask()
	switch op {
	case ir.OpSExt:
		return func(x, _, _ uint64) uint64 { return uint64(from.Signed(x)) & mask }
	case ir.OpFPTrunc, ir.OpFPExt:
		return func(x, _, _ uint64) uint64 { return to.FloatBits(from.FloatValue(x)) }
	case ir.OpFPToSI:
		limit := math.Ldexp(1, int(to.Bits)-1)
		return floatToInt[int64](from, to, -limit, limit)
	case ir.OpFPToUI:
		return floatToInt[uint64](from, to, 0, math.Ldexp(1, int(to.Bits)))
	case ir.OpSIToFP:
		return func(x, _, _ uint64) uint64 { return intToFloat(from.Signed(x), to) }
	case ir.OpUIToFP:
		return func(x, _, _ uint64) uint64 { return intToFloat(x, to) }
	case ir.OpBitcast:
		if from.Bits != to.Bits {
			return nil
		}
	}
	return func(x, _, _ uint64) uint64 { return x & mask }
}

// floatToInt converts the numbers whose whole part is in [low, high).
func floatToInt[T int64 | uint64](from, to ir.Type, low, high float64) Func {
	return func(x, _, _ uint64) uint64 {
		if whole := math.Trunc(from.FloatValue(x)); whole >= low && whole < high {
			return uint64(T(whole)) & to.Mask()
		}
		return Unspecified & to.Mask()
	}
}

func intToFloat[T int64 | uint64](n T, to ir.Type) uint64 {
	if to.Bits == 32 {
		return uint64(math.Float32bits(float32(n))) // by way of a double it would be rounded twice
	}
	return to.FloatBits(float64(n))
}
