package opt

import (
	"math/bits"

	"vitro/internal/compiler/ir"
)

// knownDepth is how many instructions deep the search for known bits goes.
const knownDepth = 5

// possibleBits returns a mask of the bits that can be set in an element of v.
func possibleBits(v *ir.Value) uint64 { return possibleWithin(v, knownDepth) }

func isNonNegative(v *ir.Value) bool { return possibleBits(v)&signBit(v.Type) == 0 }

func signBit(t ir.Type) uint64 { return 1 << (t.Bits - 1) }

// upTo returns the bits that numbers up to n can have.
func upTo(n uint64) uint64 { return 1<<bits.Len64(n) - 1 }

func possibleWithin(v *ir.Value, depth int) uint64 {
	all := v.Type.Mask()
	if v.Op == ir.OpConst {
		set := v.Bits(0)
		for _, elem := range v.Elems {
			set |= elem
		}
		return set
	}
	if depth == 0 || !v.Type.IsInt() {
		return all
	}
	arg := func(i int) uint64 { return possibleWithin(v.Arg(i), depth-1) }
	switch v.Op {
	case ir.OpAnd:
		return arg(0) & arg(1)
	case ir.OpOr, ir.OpXor, ir.OpSMin, ir.OpSMax, ir.OpUMax:
		return arg(0) | arg(1)
	case ir.OpSelect:
		return arg(1) | arg(2)
	case ir.OpUMin:
		return upTo(min(arg(0), arg(1)))
	case ir.OpZExt, ir.OpTrunc, ir.OpSplat:
		return arg(0) & all
	case ir.OpSExt:
		return uint64(v.Arg(0).Type.Signed(arg(0))) & all
	case ir.OpPopCount, ir.OpClz, ir.OpCtz:
		return upTo(uint64(v.Type.Bits))
	case ir.OpAdd, ir.OpMul:
		return possibleArithmetic(v.Op, arg(0), arg(1)) & all
	case ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpUDiv, ir.OpURem:
		if n, ok := v.Arg(1).ConstBits(); ok {
			return possibleByConstant(v, arg(0), n) & all
		}
	}
	return all
}

// possibleArithmetic bounds a sum or product from above, and counts its
// trailing zeros.
func possibleArithmetic(op ir.Op, x, y uint64) uint64 {
	largest, overflow := bits.Add64(x, y, 0)
	zeros := bits.TrailingZeros64(x | y)
	if op == ir.OpMul {
		overflow, largest = bits.Mul64(x, y)
		zeros = bits.TrailingZeros64(x) + bits.TrailingZeros64(y)
	}
	if overflow != 0 {
		largest = ^uint64(0)
	}
	return upTo(largest) >> zeros << zeros
}

func possibleByConstant(v *ir.Value, x, n uint64) uint64 {
	switch inRange := n < uint64(v.Type.Bits); {
	case v.Op == ir.OpShl && inRange:
		return x << n
	case v.Op == ir.OpLShr && inRange:
		return x >> n
	case v.Op == ir.OpAShr && inRange:
		return uint64(v.Type.Signed(x) >> n)
	case v.Op == ir.OpUDiv && n != 0:
		return upTo(x / n)
	case v.Op == ir.OpURem && n != 0:
		return upTo(min(x, n-1))
	}
	return ^uint64(0)
}

// sameInBits returns an operand of v that agrees with it in the wanted bits, or nil.
func sameInBits(v *ir.Value, wanted uint64) *ir.Value {
	switch v.Op {
	case ir.OpAnd:
		if mask, ok := v.Arg(1).ConstBits(); ok && wanted&^mask == 0 {
			return v.Arg(0)
		}
	case ir.OpOr, ir.OpXor:
		return eitherOrder(v.Arg(0), v.Arg(1), func(x, y *ir.Value) *ir.Value {
			if possibleBits(y)&wanted == 0 {
				return x
			}
			return nil
		})
	}
	return nil
}
