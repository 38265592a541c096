// Package eval is the one definition of what the pure operations compute. The
// interpreter and constant folding both use it, so they cannot disagree.
//
// A value is the bit pattern of each of its elements, with the unused high bits
// zero.
package eval

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// Unspecified is the result, cut to the width of its type, of an operation
// outside its domain. It is conspicuous so that code which relies on it fails
// its tests.
const Unspecified uint64 = 0x5a5a5a5a5a5a5a5a

// Func computes one element of a result from the same element of each
// argument. It ignores the arguments that its operation does not have.
type Func func(x, y, z uint64) uint64

// Pure returns what v computes from args. It reports false if v is not
// arithmetic, a comparison, a conversion or a rearrangement of vectors.
func Pure(v *ir.Value, args [][]uint64) (result []uint64, ok bool) {
	fn := Element(v)
	if fn == nil {
		return rearrange(v, args)
	}
	result = make([]uint64, v.Type.Len())
	for i := range result {
		var in [3]uint64
		for j, arg := range args {
			in[j] = arg[min(i, len(arg)-1)] // a scalar serves every element
		}
		result[i] = fn(in[0], in[1], in[2])
	}
	return result, true
}

// Element returns the function that v applies to each element, or nil if v
// does not work element by element.
func Element(v *ir.Value) Func {
	switch {
	case v.Op == ir.OpICmp:
		return compareInts(v.Pred(), v.Arg(0).Type)
	case v.Op == ir.OpFCmp:
		return compareFloats(v.Pred(), v.Arg(0).Type)
	case v.Op == ir.OpSelect:
		return choose
	case v.Op == ir.OpIndex:
		index, scale := v.Arg(1).Type, v.Imm
		return func(ptr, i, _ uint64) uint64 { return ptr + uint64(index.Signed(i)*scale) }
	case v.Op.IsConversion():
		return conversion(v.Op, v.Arg(0).Type, v.Type)
	}
	return Arithmetic(v.Op, v.Type)
}

// Arithmetic returns the function of an operation whose arguments and result
// all have type t, or nil if op is not one.
func Arithmetic(op ir.Op, t ir.Type) Func {
	switch {
	case t.IsInt():
		return intArithmetic(op, t)
	case t.IsFloat():
		return floatArithmetic(op, t)
	}
	return nil
}

func choose(cond, x, y uint64) uint64 {
	if cond != 0 {
		return x
	}
	return y
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func rearrange(v *ir.Value, args [][]uint64) (result []uint64, ok bool) {
	switch v.Op {
	case ir.OpBuild:
		return slices.Concat(args...), true
	case ir.OpSplat:
		return slices.Repeat(args[0], v.Type.Len()), true
	case ir.OpExtract:
		if i := args[1][0]; i < uint64(len(args[0])) {
			return []uint64{args[0][i]}, true
		}
		return []uint64{Unspecified & v.Type.Mask()}, true
	case ir.OpInsert:
		result = slices.Clone(args[0])
		if i := args[2][0]; i < uint64(len(result)) {
			result[i] = args[1][0]
		}
		return result, true
	case ir.OpShuffle:
		both := slices.Concat(args...)
		result = make([]uint64, len(v.Elems))
		for i, pick := range v.Elems {
			result[i] = both[pick]
		}
		return result, true
	case ir.OpBitcast:
		return regroup(args[0], v.Arg(0).Type, v.Type), true
	}
	return nil, false
}

// regroup cuts the bits of x, element 0 lowest, into the elements of another type.
func regroup(x []uint64, from, to ir.Type) []uint64 {
	result := make([]uint64, to.Len())
	fromBits, toBits := int(from.Bits), int(to.Bits)
	for at := 0; at < len(x)*fromBits; at += min(fromBits, toBits) {
		result[at/toBits] |= x[at/fromBits] >> (at % fromBits) << (at % toBits) & to.Mask()
	}
	return result
}
