package opt

import "vitro/internal/compiler/ir"

// costly is the cost from which an instruction is not run speculatively.
const costly = 16

// cost estimates the time that one element of v takes, in simple instructions.
func cost(v *ir.Value) int {
	switch v.Op {
	case ir.OpPhi, ir.OpJump, ir.OpDeclare, ir.OpBitcast, ir.OpSpaceCast, ir.OpPtrToInt, ir.OpIntToPtr,
		ir.OpQuery, ir.OpBuild, ir.OpSplat, ir.OpShuffle:
		return 0
	case ir.OpIndex:
		if v.Arg(1).Op == ir.OpConst {
			return 0
		}
	case ir.OpExtract, ir.OpInsert:
		if v.Arg(len(v.Args())-1).Op == ir.OpConst {
			return 0
		}
	case ir.OpSDiv, ir.OpUDiv, ir.OpSRem, ir.OpURem:
		if v.Arg(1).Op == ir.OpConst {
			return 4
		}
		return costly
	case ir.OpFDiv, ir.OpSqrt, ir.OpBuiltin, ir.OpIntrinsic, ir.OpCall:
		return costly
	}
	return 1
}

// weight estimates the time, and so roughly the code, that all of v takes.
func weight(v *ir.Value) int { return cost(v) * v.Type.Len() }

func weightOf(blocks []*ir.Block) int {
	total := 0
	for _, b := range blocks {
		for v := b.First(); v != nil; v = v.Next() {
			total += weight(v)
		}
	}
	return total
}
