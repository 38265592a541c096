package opencl

import (
	"cmp"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/compiler/images"
	"vitro/internal/core"
	"vitro/internal/device"
)

// pixels is a region that is known to be within its image.
type pixels struct {
	core.Rect
	extent device.Extent
	region core.Region
	image  *core.Image
}

// checkRegion checks that the queue may use a region of an image that has none of the forbidden flags.
func (q *queue) checkRegion(m *mem, origin, size *uint64, forbidden uint64) (p pixels, err error) {
	switch {
	case m.context != q.context:
		return p, cl.INVALID_CONTEXT
	case origin == nil || size == nil:
		return p, cl.INVALID_VALUE
	}
	for axis := range p.region.Size {
		p.region.Origin[axis], p.region.Size[axis] = int64(glue.Element(origin, axis)), int64(glue.Element(size, axis))
	}
	p.image = m.image
	if p.Rect, p.extent, err = m.image.Rect(p.region); err == nil && m.flags&forbidden != 0 {
		err = cl.INVALID_OPERATION
	}
	return p, err
}

// inHost returns the rows in which the caller has, or wants, the pixels.
func (q *queue) inHost(p pixels, host unsafe.Pointer, rowPitch, slicePitch uint64) (core.Rect, error) {
	l, ok := pitched(images.Layout{Kind: p.image.Kind, Format: p.image.Format, Size: p.region.Size}, rowPitch, slicePitch)
	if _, ownSlicePitch := pitchesOf(l); !ok || host == nil || ownSlicePitch == 0 && slicePitch != 0 {
		return core.Rect{}, cl.INVALID_VALUE
	}
	return core.Rect{Place: q.place(host), RowPitch: l.Pitch[0], SlicePitch: l.Pitch[1]}, nil
}

// inBuffer returns the rows of a buffer that hold the pixels with no gap.
func (q *queue) inBuffer(p pixels, m *mem, offset uint64) (core.Rect, error) {
	if p.image != nil && p.image.Kind == images.Image1DBuffer && p.image.Memory.Parent == m.core {
		return core.Rect{}, cl.INVALID_MEM_OBJECT
	}
	rows := core.Rect{Place: m.at(offset), RowPitch: p.extent[0], SlicePitch: p.extent[0] * p.extent[1]}
	return rows, q.checkRange(m, offset, uint64(p.extent.Bytes()), 0)
}

func enqueueReadImage(q *queue, m *mem, blocking bool, origin, size *uint64, rowPitch, slicePitch uint64, host unsafe.Pointer, o order) error {
	from, err := q.checkRegion(m, origin, size, noHostRead)
	if err != nil {
		return err
	}
	to, err := q.inHost(from, host, rowPitch, slicePitch)
	if err != nil {
		return err
	}
	return q.copyRect(o, blocking, to, from.Rect, from.extent)
}

func enqueueWriteImage(q *queue, m *mem, blocking bool, origin, size *uint64, rowPitch, slicePitch uint64, host unsafe.Pointer, o order) error {
	to, err := q.checkRegion(m, origin, size, noHostWrite)
	if err != nil {
		return err
	}
	from, err := q.inHost(to, host, rowPitch, slicePitch)
	if err != nil {
		return err
	}
	return q.copyRect(o, blocking, to.Rect, from, to.extent)
}

func enqueueCopyImage(q *queue, source, target *mem, sourceOrigin, targetOrigin, size *uint64, o order) error {
	from, fromErr := q.checkRegion(source, sourceOrigin, size, 0)
	to, toErr := q.checkRegion(target, targetOrigin, size, 0)
	if source.image.Format != target.image.Format {
		return cl.IMAGE_FORMAT_MISMATCH
	}
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	if from.box().overlaps(to.box()) {
		return cl.MEM_COPY_OVERLAP
	}
	return q.copyRect(o, false, to.Rect, from.Rect, to.extent)
}

// box returns the pixels' bytes, with addresses for offsets.
func (p pixels) box() box {
	b := box{start: uint64(p.Addr), rowPitch: uint64(p.RowPitch), slicePitch: uint64(p.SlicePitch)}
	b.region = [3]uint64{uint64(p.extent[0]), uint64(p.extent[1]), uint64(p.extent[2])}
	b.end = b.start + b.linear(b.region[0], b.region[1]-1, b.region[2]-1)
	return b
}

func enqueueCopyImageToBuffer(q *queue, source, target *mem, origin, size *uint64, offset uint64, o order) error {
	from, fromErr := q.checkRegion(source, origin, size, 0)
	to, toErr := q.inBuffer(from, target, offset)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	return q.copyRect(o, false, to, from.Rect, from.extent)
}

func enqueueCopyBufferToImage(q *queue, source, target *mem, offset uint64, origin, size *uint64, o order) error {
	to, toErr := q.checkRegion(target, origin, size, 0)
	from, fromErr := q.inBuffer(to, source, offset)
	if err := cmp.Or(toErr, fromErr); err != nil {
		return err
	}
	return q.copyRect(o, false, to.Rect, from, to.extent)
}

func enqueueFillImage(q *queue, m *mem, given unsafe.Pointer, origin, size *uint64, o order) error {
	to, err := q.checkRegion(m, origin, size, 0)
	if err != nil {
		return err
	}
	if given == nil {
		return cl.INVALID_VALUE
	}
	var colour [4]uint32
	components := len(colour)
	if m.image.Format.Order == images.Depth {
		components = 1
	}
	copy(colour[:], unsafe.Slice((*uint32)(given), components))
	command, err := core.FillRect(to.Rect, m.image.Format.Pixel(colour), to.extent)
	if err != nil {
		return err
	}
	return q.submit(o, false, command)
}

func enqueueMapImage(q *queue, m *mem, blocking bool, flags uint64, origin, size, rowPitch, slicePitch *uint64, o order) (uintptr, error) {
	p, err := q.checkRegion(m, origin, size, forbidsMapping(flags))
	if err != nil {
		return 0, err
	}
	row, slice := pitchesOf(m.image.Layout)
	if !validMapFlags(flags) || rowPitch == nil || slicePitch == nil && slice != 0 {
		return 0, cl.INVALID_VALUE
	}
	*rowPitch = row
	glue.Store(slicePitch, slice)
	return q.mapRect(o, blocking, m, flags, p.Rect, p.extent)
}
