package counters

import "vitro/internal/compiler/ir"

// Every device can run a work-group of so many work-items, and so deep, for every kernel.
const (
	maxGroupItems = 256
	maxGroupDepth = 64
)

// LocalSize returns the work-group size of a counted launch that leaves it to
// the driver. Warps follow from it, so no device may have a say. From x to z,
// each dimension takes the largest divisor of its global size that keeps the
// group within 256 work-items, and 64 in z; in x, one of whole warps comes first.
func LocalSize(global [3]uint64) (local [3]uint64) {
	room := uint64(maxGroupItems)
	for d, size := range global {
		step := uint64(1)
		if d == 0 && size%ir.WarpSize == 0 {
			step = ir.WarpSize
		}
		if d == 2 {
			room = min(room, maxGroupDepth)
		}
		local[d] = min(size, room)
		for size%local[d] != 0 {
			local[d] -= step
		}
		room /= local[d]
	}
	return local
}
