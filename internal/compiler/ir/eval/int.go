package eval

import (
	"math/bits"

	"vitro/internal/compiler/ir"
)

func intArithmetic(op ir.Op, t ir.Type) Func {
	mask := t.Mask()
	switch op {
	case ir.OpAdd:
		return func(x, y, _ uint64) uint64 { return (x + y) & mask }
	case ir.OpSub:
		return func(x, y, _ uint64) uint64 { return (x - y) & mask }
	case ir.OpMul:
		return func(x, y, _ uint64) uint64 { return x * y & mask }
	case ir.OpAnd:
		return func(x, y, _ uint64) uint64 { return x & y }
	case ir.OpOr:
		return func(x, y, _ uint64) uint64 { return x | y }
	case ir.OpXor:
		return func(x, y, _ uint64) uint64 { return x ^ y }
	case ir.OpSMin:
		return func(x, y, _ uint64) uint64 { return uint64(min(t.Signed(x), t.Signed(y))) & mask }
	case ir.OpSMax:
		return func(x, y, _ uint64) uint64 { return uint64(max(t.Signed(x), t.Signed(y))) & mask }
	case ir.OpUMin:
		return func(x, y, _ uint64) uint64 { return min(x, y) }
	case ir.OpUMax:
		return func(x, y, _ uint64) uint64 { return max(x, y) }
	case ir.OpSDiv, ir.OpUDiv, ir.OpSRem, ir.OpURem:
		return division(op, t)
	}
	return bitOperation(op, t)
}

func division(op ir.Op, t ir.Type) Func {
	return func(x, y, _ uint64) uint64 {
		switch {
		case y == 0:
			return Unspecified & t.Mask()
		case op == ir.OpSDiv:
			return uint64(t.Signed(x)/t.Signed(y)) & t.Mask()
		case op == ir.OpSRem:
			return uint64(t.Signed(x)%t.Signed(y)) & t.Mask()
		case op == ir.OpUDiv:
			return x / y
		}
		return x % y
	}
}

func bitOperation(op ir.Op, t ir.Type) Func {
	mask, width := t.Mask(), uint64(t.Bits)
	shifted := func(result, n uint64) uint64 { return choose(bit(n < width), result, Unspecified) & mask }
	switch op {
	case ir.OpShl:
		return func(x, n, _ uint64) uint64 { return shifted(x<<n, n) }
	case ir.OpLShr:
		return func(x, n, _ uint64) uint64 { return shifted(x>>n, n) }
	case ir.OpAShr:
		return func(x, n, _ uint64) uint64 { return shifted(uint64(t.Signed(x)>>n), n) }
	case ir.OpRotate:
		return func(x, n, _ uint64) uint64 { return (x<<(n%width) | x>>(width-n%width)) & mask }
	case ir.OpPopCount:
		return func(x, _, _ uint64) uint64 { return uint64(bits.OnesCount64(x)) }
	case ir.OpClz:
		return func(x, _, _ uint64) uint64 { return width - uint64(bits.Len64(x)) }
	case ir.OpCtz:
		return func(x, _, _ uint64) uint64 { return min(width, uint64(bits.TrailingZeros64(x))) }
	}
	return nil
}

func compareInts(p ir.Pred, t ir.Type) Func {
	var flip uint64 // flipping the sign bit turns signed order into unsigned order
	if p.IsSigned() {
		flip = 1 << (t.Bits - 1)
	}
	switch p {
	case ir.EQ:
		return func(x, y, _ uint64) uint64 { return bit(x == y) }
	case ir.NE:
		return func(x, y, _ uint64) uint64 { return bit(x != y) }
	case ir.SLT, ir.ULT:
		return func(x, y, _ uint64) uint64 { return bit(x^flip < y^flip) }
	case ir.SLE, ir.ULE:
		return func(x, y, _ uint64) uint64 { return bit(x^flip <= y^flip) }
	case ir.SGT, ir.UGT:
		return func(x, y, _ uint64) uint64 { return bit(x^flip > y^flip) }
	}
	return func(x, y, _ uint64) uint64 { return bit(x^flip >= y^flip) }
}
