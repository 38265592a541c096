package ptx

import "vitro/internal/compiler/ir"

// Launch is the last parameter of every kernel. A range may take several grids,
// and the work-groups of one grid have one size. Unused dimensions have a size of 1.
type Launch struct {
	GlobalSize   [3]uint64
	GlobalOffset [3]uint64
	EnqueuedSize [3]uint64 // of a work-group
	NumGroups    [3]uint64 // of the whole range
	FirstGroup   [3]uint64 // of this grid
	LocalSize    [3]uint64 // of this grid's work-groups
	WorkDim      uint64
	PrintfBuffer uintptr
	Variables    uintptr // laid out as Variables says
	Counts       uintptr // Stripes rows of StripeSlots 64-bit totals, whose columns add up to the slots

	Textures [MaxTextures]uint64 // the handles of Traits.Textures, if Spec.Textured
}

const (
	// MaxGroupSize is the most work-items in a work-group.
	MaxGroupSize = 1024

	// Alignment is that of the buffers of a variant that is Spec.Aligned.
	Alignment = widestAccess

	// Stripes is how many copies of the counters there are, so that multiprocessors do not contend.
	Stripes = 128
)

// StripeSlots returns the length of a row of Launch.Counts.
func StripeSlots(slots int) int { return ir.RoundUp(slots, ir.WarpSize) }

// Threads returns the length of a Code.Flat block.
func Threads(items int) int { return ir.RoundUp(items, ir.WarpSize) }

// Variables lays out the program-scope memory that all variants must share: what
// is writable, holds an address, or has its address held. The rest is in the code.
func Variables(m *ir.Module) (offsets map[string]int64, size, align int64) {
	offsets, align = map[string]int64{}, 1
	place := func(g *ir.Global) {
		if _, ok := offsets[g.Name]; !ok {
			offsets[g.Name] = ir.RoundUp(size, max(int64(g.Align), 1))
			size, align = offsets[g.Name]+max(g.Size, 1), max(align, int64(g.Align))
		}
	}
	for _, g := range m.Globals {
		if g.Space != ir.SpaceLocal && !g.External && (!g.ReadOnly || len(g.Relocs) > 0) {
			place(g)
		}
		for _, r := range g.Relocs {
			place(r.Target)
		}
	}
	return offsets, size, align
}
