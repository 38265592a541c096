package levelzero

import (
	"cmp"
	"fmt"

	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
	"vitro/internal/device"
)

// rows returns a region, or for nil the whole image. Programs put anything in the axes that it lacks.
func (m *zeImage) rows(r *ze.ImageRegion) (core.Rect, device.Extent, error) {
	region := m.Whole()
	if r != nil {
		axes := m.Kind.Axes()
		copy(region.Origin[:axes], []int64{int64(r.OriginX), int64(r.OriginY), int64(r.OriginZ)})
		copy(region.Size[:axes], []int64{int64(r.Width), int64(max(r.Height, 1)), int64(max(r.Depth, 1))})
	}
	return m.Rect(region)
}

func appendImageCopy(l *list, to, from *zeImage, o order) error {
	return appendImageCopyRegion(l, to, from, nil, nil, o)
}

func appendImageCopyRegion(l *list, to, from *zeImage, toRegion, fromRegion *ze.ImageRegion, o order) error {
	target, extent, toErr := to.rows(toRegion)
	source, sourceExtent, fromErr := from.rows(fromRegion)
	if err := cmp.Or(toErr, fromErr); err != nil {
		return err
	}
	if extent != sourceExtent {
		return fmt.Errorf("%w: the regions differ in size", ze.INVALID_ARGUMENT)
	}
	return l.addCopy(target, source, extent, o)
}

// inMemory returns the rows at an address, where a pitch of zero leaves no gap.
func (l *list) inMemory(address uintptr, extent device.Extent, rowPitch, slicePitch uint32) core.Rect {
	row := cmp.Or(int64(rowPitch), extent[0])
	return core.Rect{Place: l.context.At(address), RowPitch: row, SlicePitch: cmp.Or(int64(slicePitch), row*extent[1])}
}

func appendImageCopyToMemory(l *list, to uintptr, from *zeImage, r *ze.ImageRegion, o order) error {
	return appendImageCopyToMemoryExt(l, to, from, r, 0, 0, o)
}

func appendImageCopyToMemoryExt(l *list, to uintptr, from *zeImage, r *ze.ImageRegion, rowPitch, slicePitch uint32, o order) error {
	source, extent, err := from.rows(r)
	if err != nil {
		return err
	}
	return l.addCopy(l.inMemory(to, extent, rowPitch, slicePitch), source, extent, o)
}

func appendImageCopyFromMemory(l *list, to *zeImage, from uintptr, r *ze.ImageRegion, o order) error {
	return appendImageCopyFromMemoryExt(l, to, from, r, 0, 0, o)
}

func appendImageCopyFromMemoryExt(l *list, to *zeImage, from uintptr, r *ze.ImageRegion, rowPitch, slicePitch uint32, o order) error {
	target, extent, err := to.rows(r)
	if err != nil {
		return err
	}
	return l.addCopy(target, l.inMemory(from, extent, rowPitch, slicePitch), extent, o)
}
