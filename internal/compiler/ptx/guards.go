package ptx

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// NVIDIA's assembler turns a short branch into predicated instructions, and an access to local
// memory takes its turn at the banks even if no lane is on. Under a guard such as lid < n
// most warps have no lane on, so there the branch is kept, by something that cannot be predicated.
func keepGuards(f *ir.Func) {
	const leastAccesses = 3 // fewer cost less than the branch
	for _, block := range f.Blocks {
		if len(block.Preds) != 1 || !isGuard(block.Preds[0].Terminator()) {
			continue
		}
		accesses := 0
		for v := range block.Values() {
			if (v.Op == ir.OpLoad || v.Op == ir.OpStore) && v.Arg(0).Type.Space == ir.SpaceLocal {
				accesses++
			}
		}
		if accesses >= leastAccesses && !slices.ContainsFunc(slices.Collect(block.Values()), isMeeting) {
			assemble(ir.Before(block.Terminator()), ir.Void, idleTrap)
		}
	}
}

// idleTrap never traps, since local memory comes in multiples of simt.ScratchAlign.
const idleTrap = "{ .reg .pred p; .reg .b32 n; mov.u32 n, %dynamic_smem_size; setp.eq.u32 p, n, 1; @p trap; }"

// isGuard reports whether a block ends by comparing a multiple of a local id with something that has none in it.
func isGuard(end *ir.Value) bool {
	if end.Op != ir.OpBranch || end.Arg(0).Op != ir.OpICmp {
		return false
	}
	const depth = 4
	x, y := end.Arg(0).Arg(0), end.Arg(0).Arg(1)
	return hasID(x, depth, isLinear) && !hasID(y, depth, (*ir.Value).IsPure) || hasID(y, depth, isLinear) && !hasID(x, depth, (*ir.Value).IsPure)
}

func isLinear(v *ir.Value) bool {
	return slices.Contains([]ir.Op{ir.OpAdd, ir.OpMul, ir.OpShl, ir.OpTrunc, ir.OpSExt, ir.OpZExt}, v.Op)
}

// hasID reports whether v comes from a local id, through at most so many instructions of a kind.
func hasID(v *ir.Value, depth int, through func(*ir.Value) bool) bool {
	if v.Op == ir.OpQuery {
		return v.Query() == ir.QueryLocalID
	}
	return depth > 0 && through(v) && slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return hasID(arg, depth-1, through) })
}
