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
		return floatToInt[int64](op, from, to)
	case ir.OpFPToUI:
		return floatToInt[uint64](op, from, to)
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

func floatToInt[T int64 | uint64](op ir.Op, from, to ir.Type) Func {
	return func(x, _, _ uint64) uint64 {
		if whole := math.Trunc(from.FloatValue(x)); fitsInt(op, whole, to) {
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
