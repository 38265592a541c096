package ptx

import (
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

// simplify does for loops what LLVM does not. It unrolls those that keep a private array
// in memory, however long, and gives the hardware the float sums that compare-and-swap makes.
func simplify(f *ir.Func) {
	const maxNesting = 4
	isAlloca := func(v *ir.Value) bool { return v.Op == ir.OpAlloca }
	opt.SplitCopies(f)
	opt.Clean(f)
	for i := 0; i < maxNesting && slices.ContainsFunc(slices.Collect(f.Entry().Values()), isAlloca) && opt.Unroll(f); i++ {
		opt.Clean(f)
	}
	opt.DirectAtomics(f)
}

func hasLoops(f *ir.Func) bool { return len(ir.FindLoops(ir.Dominators(f)).Loops) > 0 }

// loopCopies returns how many copies LLVM may make of a loop's body. They are fewer
// if a loop branches much, or its data says when it ends: those are mostly short.
func loopCopies(f *ir.Func) int {
	const few, many, maxBranches = 4, 8, 2
	loops, branches := ir.FindLoops(ir.Dominators(f)), map[*ir.Loop]int{}
	loaded := dependents(f, func(v *ir.Value) bool { return v.Op == ir.OpLoad })
	for _, block := range f.Blocks {
		loop := loops.Of(block)
		if loop == nil || len(block.Succs) < 2 {
			continue
		}
		if branches[loop]++; branches[loop] > maxBranches || loaded[block.Terminator()] && leaves(block, loop) {
			return few
		}
	}
	return many
}

func leaves(block *ir.Block, loop *ir.Loop) bool {
	return slices.ContainsFunc(block.Succs, func(succ *ir.Block) bool { return !loop.Contains(succ) })
}

// unrolling returns LLVM's options for loops. A GPU gains from far longer bodies than LLVM's limits are made for.
func (u *unit) unrolling() []string {
	const whole, partial = 1500, 600 // the size of a work-item's loop that vanishes, and of a body
	return []string{
		"-unroll-runtime-multi-exit", fmt.Sprint("-unroll-max-count=", u.copies),
		fmt.Sprint("-unroll-threshold=", whole*max(u.spec.Rounds, 1)), fmt.Sprint("-unroll-partial-threshold=", partial),
	}
}
