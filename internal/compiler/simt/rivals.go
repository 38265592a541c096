package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// A kernel without a loop, and with fewer instructions than this, runs at the speed of memory at any width.
const minContested = 60

// rivals returns other widths that may beat the chosen gang, the likeliest first. Which does
// depends on the data and the processor, so a device can only time them.
func (k *kernel) rivals(model *costModel, chosen Gang, candidates []Gang) (widths []int) {
	if model.doubtsVectors() && k.lockstep() == 1 && !assumesLockstep(k.Func) {
		widths = append(widths, 1)
	}
	if len(model.bodies) == 1 && len(model.bodies[0].values) < minContested && chosen.Rows == 1 {
		return widths
	}
	others := []int{chosen.Width() / 2, chosen.Width() * 2, chosen.Width() / 4}
	if len(model.bodies) == 1 {
		slices.Reverse(others) // rows save loads, but each is another stream for the caches to follow
	}
	for _, width := range others {
		if slices.ContainsFunc(candidates, func(g Gang) bool { return g.Width() == width }) {
			widths = append(widths, width)
		}
	}
	return widths
}

// doubtsVectors reports whether lanes may idle, gather, split a work-item's own vectors, or hold so little that registers are half empty.
func (m *costModel) doubtsVectors() bool {
	for _, body := range m.bodies {
		if m.divergentLoop[body.loop] || slices.ContainsFunc(body.values, m.isAwkward) {
			return true
		}
	}
	return false
}

func (m *costModel) isAwkward(v *ir.Value) bool {
	switch v.Op {
	case ir.OpLoad, ir.OpStore:
		address, t := m.shape(v.Arg(0)), accessType(v)
		return address.form == varying || address.stride != 0 && t.Bits < 32 || address.stride != 0 && address.stride != int64(t.Elem().Size())
	case ir.OpBranch:
		return m.diverges(v.Block) && !m.canAgree(v.Arg(0), 0)
	}
	return v.Op == ir.OpAtomic
}

// assumesLockstep reports whether f has volatile local memory. That is how code written for a
// warp does without barriers, and it is not to break in the middle of a run.
func assumesLockstep(f *ir.Func) bool {
	for v := range f.Values() {
		if v.Op == ir.OpStore && v.Flags.Has(ir.FlagVolatile) && v.Arg(0).Type.Space == ir.SpaceLocal {
			return true
		}
	}
	return false
}

// fixRounding takes away the licence to fuse and reorder, which the scalar optimiser has used by
// now. Later passes and LLVM would use it in different ways for each gang, and results would differ.
func fixRounding(f *ir.Func) {
	for v := range f.Values() {
		switch v.Op {
		case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpMulAdd, ir.OpSqrt:
			v.Flags &^= ir.FlagFast | ir.FlagContract
		}
	}
}
