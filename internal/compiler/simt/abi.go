package simt

import "vitro/internal/compiler/ir"

// Launch is the block of memory from which generated code learns the shape of
// its launch. Unused dimensions have a size of 1. The code has the C type
//
//	void group(const void *args, const Launch *launch, void *scratch,
//	           uint64_t x, uint64_t y, uint64_t z);
//
// and runs the work-group (x, y, z). Args is laid out as ArgLayout says.
// Scratch belongs to the calling thread: it is aligned to ScratchAlign, has
// ScratchMargin writable bytes on either side, and holds the kernel's own
// Result.ScratchBytes followed by the memory of its local arguments.
type Launch struct {
	GlobalSize   [3]uint64
	GlobalOffset [3]uint64
	LocalSize    [3]uint64 // as enqueued; the last group of a dimension may be smaller
	NumGroups    [3]uint64
	WorkDim      uint64
	ScratchBytes uint64 // local arguments included, margins not
	PrintfBuffer uintptr
}

const (
	// ScratchAlign is the alignment of scratch memory, of each local argument
	// within it, and of the argument block: that of the largest type.
	ScratchAlign = 128

	// ScratchMargin lets a register-wide access to scratch memory overhang its
	// ends in idle lanes.
	ScratchMargin = 4096

	// MaxGroupSize is the most work-items in a work-group.
	MaxGroupSize = 4096
)

// ArgSlot is the place of one argument in the argument block. It holds the
// bytes of a value or of a struct, the address of a buffer, or for a local
// argument the 64-bit offset of its memory from the start of scratch.
type ArgSlot struct {
	Offset, Size int
}

// ArgLayout returns the slots of a kernel's arguments and the size of the block.
func ArgLayout(kernel *ir.Func) (slots []ArgSlot, size int) {
	for _, p := range kernel.Params {
		bytes := p.Type.Size()
		if p.Type.Len() == 3 {
			bytes = p.Type.Vector(4).Size()
		}
		align := bytes
		if p.Flags.Has(ir.FlagByValue) {
			bytes, align = int(p.Imm), int(p.Align)
		}
		offset := ir.RoundUp(size, min(max(align, 1), ScratchAlign))
		slots = append(slots, ArgSlot{offset, bytes})
		size = offset + bytes
	}
	return slots, size
}
