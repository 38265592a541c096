package opencl

import (
	"cmp"
	"math"
	"math/bits"
	"unsafe"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
	"vitro/internal/device"
)

// rectangle is one side of a rectangular copy, as the caller describes it.
type rectangle struct {
	origin, region       *uint64 // three each: bytes, rows and slices
	rowPitch, slicePitch uint64  // zero for no gap
}

// box is a rectangle that is known to fit in its memory.
type box struct {
	start, end           uint64 // offsets of its first byte, and past its last
	region               [3]uint64
	rowPitch, slicePitch uint64
}

// hostLimit bounds a range of the host's memory, whose true extent is unknown.
const hostLimit = math.MaxInt64

// linear returns x + y*rowPitch + z*slicePitch, or more than any limit if that overflows.
func (b box) linear(x, y, z uint64) uint64 {
	over1, rows := bits.Mul64(y, b.rowPitch)
	over2, planes := bits.Mul64(z, b.slicePitch)
	sum, over3 := bits.Add64(x, rows, 0)
	sum, over4 := bits.Add64(sum, planes, 0)
	if over1|over2|over3|over4 != 0 {
		return math.MaxUint64
	}
	return sum
}

// check places the rectangle in memory of the given size.
func (r rectangle) check(limit uint64) (box, error) {
	if r.origin == nil || r.region == nil {
		return box{}, cl.INVALID_VALUE
	}
	origin, region := unsafe.Slice(r.origin, 3), [3]uint64(unsafe.Slice(r.region, 3))
	b := box{region: region, rowPitch: cmp.Or(r.rowPitch, region[0])}
	slice := b.linear(0, region[1], 0)
	b.slicePitch = cmp.Or(r.slicePitch, slice)
	if min(region[0], region[1], region[2]) == 0 || b.rowPitch < region[0] || b.slicePitch < slice || b.slicePitch%b.rowPitch != 0 {
		return box{}, cl.INVALID_VALUE
	}
	b.start = b.linear(origin[0], origin[1], origin[2])
	span := b.linear(region[0], region[1]-1, region[2]-1)
	if !within(b.start, span, limit) {
		return box{}, cl.INVALID_VALUE
	}
	b.end = b.start + span
	return b, nil
}

// in returns the box as a block of the memory that starts at a place.
func (b box) in(start core.Place) core.Rect {
	start.Addr += uintptr(b.start)
	return core.Rect{Place: start, RowPitch: int64(b.rowPitch), SlicePitch: int64(b.slicePitch)}
}

func (b box) extent() device.Extent {
	return device.Extent{int64(b.region[0]), int64(b.region[1]), int64(b.region[2])}
}

// moved returns the box with addresses for offsets.
func (b box) moved(base uintptr) box {
	b.start, b.end = b.start+uint64(base), b.end+uint64(base)
	return b
}

// rowStart returns the offset of the nth row, counting on through the slices.
func (b box) rowStart(n uint64) uint64 { return b.linear(b.start, n%b.region[1], n/b.region[1]) }

// overlaps reports whether two boxes of one region share a byte. The rows of
// each ascend, so it merges the two sequences.
func (b box) overlaps(other box) bool {
	if b.end <= other.start || other.end <= b.start {
		return false
	}
	width, rows := b.region[0], b.region[1]*b.region[2]
	for i, j := uint64(0), uint64(0); i < rows && j < rows; {
		switch mine, theirs := b.rowStart(i), other.rowStart(j); {
		case mine+width <= theirs:
			i++
		case theirs+width <= mine:
			j++
		default:
			return true
		}
	}
	return false
}
