package x86

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// keepRaggedLoops stops LLVM from unrolling a loop whose end each work-item reads from memory, as with the rows of
// a sparse matrix. The processor cannot predict such an end, and an unrolled loop with its remainder has two.
func keepRaggedLoops(f *ir.Func) {
	for _, loop := range ir.FindLoops(ir.Dominators(f)).Loops {
		if loop.Parent == nil || len(loop.Children) > 0 {
			continue
		}
		for _, latch := range loop.Latches {
			if latch.Unroll == ir.UnrollDefault && slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return endsRagged(b, loop) }) {
				latch.Unroll = ir.UnrollNever
			}
		}
	}
}

// endsRagged reports whether b can leave a loop by a test of something that is loaded anew before each run of it.
func endsRagged(b *ir.Block, loop *ir.Loop) bool {
	const maxDepth = 4
	var loaded func(v *ir.Value, depth int) bool
	loaded = func(v *ir.Value, depth int) bool {
		switch {
		case depth > maxDepth || v.Block == nil || !loop.Parent.Contains(v.Block):
			return false
		case v.Op == ir.OpLoad:
			return !loop.Contains(v.Block) && v.Arg(0).Type.Space == ir.SpaceGlobal
		}
		return slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return loaded(arg, depth+1) })
	}
	leaves := slices.ContainsFunc(b.Succs, func(succ *ir.Block) bool { return !loop.Contains(succ) })
	return leaves && loaded(b.Terminator(), 0)
}
