package eval

import (
	"math"

	"vitro/internal/compiler/ir"
)

// floatArithmetic computes in double precision and then rounds to t. For the
// basic operations that equals rounding once, since a double has more than
// twice the digits of the narrower types.
func floatArithmetic(op ir.Op, t ir.Type) Func {
	sign := uint64(1) << (t.Bits - 1)
	switch op {
	case ir.OpFAdd:
		return func(x, y, _ uint64) uint64 { return t.FloatBits(t.FloatValue(x) + t.FloatValue(y)) }
	case ir.OpFSub:
		return func(x, y, _ uint64) uint64 { return t.FloatBits(t.FloatValue(x) - t.FloatValue(y)) }
	case ir.OpFMul:
		return func(x, y, _ uint64) uint64 { return t.FloatBits(t.FloatValue(x) * t.FloatValue(y)) }
	case ir.OpFDiv:
		return func(x, y, _ uint64) uint64 { return t.FloatBits(t.FloatValue(x) / t.FloatValue(y)) }
	case ir.OpFMin:
		return ignoringNaN(t, math.Min)
	case ir.OpFMax:
		return ignoringNaN(t, math.Max)
	case ir.OpFMA, ir.OpMulAdd:
		return fusedMultiplyAdd(t)
	case ir.OpCopySign:
		return func(x, y, _ uint64) uint64 { return x&^sign | y&sign }
	case ir.OpFNeg:
		return func(x, _, _ uint64) uint64 { return x ^ sign }
	case ir.OpFAbs:
		return func(x, _, _ uint64) uint64 { return x &^ sign }
	case ir.OpSqrt:
		return unary(t, math.Sqrt)
	case ir.OpFloor:
		return unary(t, math.Floor)
	case ir.OpCeil:
		return unary(t, math.Ceil)
	case ir.OpRoundZero:
		return unary(t, math.Trunc)
	case ir.OpRoundEven:
		return unary(t, math.RoundToEven)
	}
	return nil
}

func unary(t ir.Type, fn func(float64) float64) Func {
	return func(x, _, _ uint64) uint64 { return t.FloatBits(fn(t.FloatValue(x))) }
}

func ignoringNaN(t ir.Type, pick func(x, y float64) float64) Func {
	return func(x, y, _ uint64) uint64 {
		a, b := t.FloatValue(x), t.FloatValue(y)
		switch {
		case math.IsNaN(a):
			return y
		case math.IsNaN(b):
			return x
		}
		return t.FloatBits(pick(a, b))
	}
}

func fusedMultiplyAdd(t ir.Type) Func {
	if t.Bits == 64 {
		return func(x, y, z uint64) uint64 {
			return t.FloatBits(math.FMA(t.FloatValue(x), t.FloatValue(y), t.FloatValue(z)))
		}
	}
	return func(x, y, z uint64) uint64 {
		exact := t.FloatValue(x) * t.FloatValue(y)
		return t.FloatBits(sumToOdd(exact, t.FloatValue(z)))
	}
}

// sumToOdd rounds an inexact sum to the neighbour whose last bit is set, so that
// rounding it again to a narrower type is harmless (Boldo and Melquiond).
func sumToOdd(x, y float64) float64 {
	sum := x + y
	yPart := sum - x
	lost := (x - (sum - yPart)) + (y - yPart)
	if lost == 0 || math.IsNaN(lost) || math.Float64bits(sum)&1 != 0 {
		return sum
	}
	return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
}

// The outcomes of comparing two floating-point numbers.
const (
	less = 1 << iota
	equal
	greater
	unordered
)

var holdsFor = [...]uint8{
	ir.FOEQ: equal, ir.FONE: less | greater, ir.FORD: less | equal | greater,
	ir.FOLT: less, ir.FOLE: less | equal, ir.FOGT: greater, ir.FOGE: greater | equal,
	ir.FUEQ: unordered | equal, ir.FUNE: unordered | less | greater, ir.FUNO: unordered,
	ir.FULT: unordered | less, ir.FULE: unordered | less | equal,
	ir.FUGT: unordered | greater, ir.FUGE: unordered | greater | equal,
}

func compareFloats(p ir.Pred, t ir.Type) Func {
	outcomes := holdsFor[p]
	return func(x, y, _ uint64) uint64 {
		switch a, b := t.FloatValue(x), t.FloatValue(y); {
		case a < b:
			return bit(outcomes&less != 0)
		case a > b:
			return bit(outcomes&greater != 0)
		case a == b:
			return bit(outcomes&equal != 0)
		}
		return bit(outcomes&unordered != 0)
	}
}
