package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// sinkVectors moves each pure vector instruction down to the block that
// dominates its uses, short of entering a loop. Masks and addresses are made
// where the source has them, but are often needed only on a slow path.
func sinkVectors(f *ir.Func) {
	dom := ir.Dominators(f)
	loops := ir.FindLoops(dom)
	for _, b := range slices.Backward(dom.Order) {
		for v, prev := b.Last(), (*ir.Value)(nil); v != nil; v = prev {
			if prev = v.Prev(); !v.IsPure() || !v.Type.IsVector() || len(v.Uses()) == 0 {
				continue
			}
			home := func(use ir.Use) *ir.Block {
				block := use.Block()
				for loops.Of(block) != loops.Of(b) {
					block = dom.Parent(block)
				}
				return block
			}
			if isRamp(v) && !slices.ContainsFunc(v.Uses(), func(use ir.Use) bool { return home(use) == b }) {
				copyToUses(v, home)
				continue
			}
			var target *ir.Block
			for _, use := range v.Uses() {
				target = dom.Common(target, home(use))
			}
			if target != b && loops.Of(target) == loops.Of(b) {
				v.MoveBefore(target.FirstNonPhi())
			}
		}
	}
}

// isRamp reports whether v is one of the two instructions that widen a strided value.
func isRamp(v *ir.Value) bool {
	return v.Op == ir.OpSplat || v.Op == ir.OpAdd && v.Arg(0).Op == ir.OpSplat && v.Arg(1).IsConstant()
}

// copyToUses replaces v with a copy in each block where it is needed.
func copyToUses(v *ir.Value, home func(ir.Use) *ir.Block) {
	copies := map[*ir.Block]*ir.Value{}
	for _, use := range slices.Clone(v.Uses()) {
		block := home(use)
		if copies[block] == nil {
			copies[block] = ir.Before(block.FirstNonPhi()).Emit(v.Op, v.Type, v.Attrs, v.Args()...)
		}
		use.User.SetArg(use.Index, copies[block])
	}
	v.Remove()
}
