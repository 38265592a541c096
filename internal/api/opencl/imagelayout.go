package opencl

import (
	"cmp"
	"slices"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/compiler/images"
)

// imageFormat is cl_image_format.
type imageFormat struct{ order, channelType uint32 }

// imageDesc is cl_image_desc.
type imageDesc struct {
	kind                                               uint32
	width, height, depth, layers, rowPitch, slicePitch uint64
	mipLevels, samples                                 uint32
	source                                             uintptr
}

// imageTypes holds the type of memory object for each kind of image.
var imageTypes = [...]uint32{
	images.Image1D: cl.MEM_OBJECT_IMAGE1D, images.Image1DBuffer: cl.MEM_OBJECT_IMAGE1D_BUFFER, images.Image1DArray: cl.MEM_OBJECT_IMAGE1D_ARRAY,
	images.Image2D: cl.MEM_OBJECT_IMAGE2D, images.Image2DArray: cl.MEM_OBJECT_IMAGE2D_ARRAY, images.Image3D: cl.MEM_OBJECT_IMAGE3D,
}

func imageKind(memType uint32) (k images.Kind, ok bool) {
	i := slices.Index(imageTypes[:], memType)
	return images.Kind(i), i > 0
}

func formatOf(f images.Format) imageFormat { return imageFormat{uint32(f.Order), uint32(f.Type)} }

// check tells a format that OpenCL does not have from one that Vitro lacks.
func (f *imageFormat) check(kind images.Kind) (images.Format, error) {
	if f == nil || f.order < cl.R || f.order > cl.ABGR || f.channelType < cl.SNORM_INT8 || f.channelType > cl.UNORM_INT_101010_2 {
		return images.Format{}, cl.INVALID_IMAGE_FORMAT_DESCRIPTOR
	}
	format := images.Format{Order: images.Order(f.order), Type: images.ChannelType(f.channelType)}
	if format.IsSupported(kind) {
		return format, nil
	}
	// Of an order that is there at all, a 2D image has every legal type.
	hasOrder := slices.ContainsFunc(images.Formats(images.Image2D), func(known images.Format) bool { return known.Order == format.Order })
	if hasOrder && !format.IsSupported(images.Image2D) {
		return images.Format{}, cl.INVALID_IMAGE_FORMAT_DESCRIPTOR
	}
	return images.Format{}, cl.IMAGE_FORMAT_NOT_SUPPORTED
}

// pitched returns the layout of pixels in the caller's memory, where a pitch of zero leaves no gap.
// A slice of a 1D array is one row.
func pitched(l images.Layout, rowPitch, slicePitch uint64) (_ images.Layout, ok bool) {
	const far = 1 << 44 // beyond any memory, yet safe to multiply by a size
	l = images.Packed(l.Kind, l.Format, l.Size)
	row := cmp.Or(int64(min(rowPitch, far)), l.Pitch[0])
	rows := l.Size[1]
	if l.Kind == images.Image1DArray {
		rows = 1
	}
	slice := row * rows
	if l.Kind.IsArray() || l.Kind == images.Image3D {
		slice = cmp.Or(int64(min(slicePitch, far)), slice)
	}
	ok = row >= l.Pitch[0] && slice >= row*rows && slice < far
	if l.Pitch = [2]int64{row, slice}; l.Kind == images.Image1DArray {
		l.Pitch = [2]int64{slice, slice * l.Size[1]}
	}
	return l, ok
}

// pitchesOf is the reverse of pitched.
func pitchesOf(l images.Layout) (rowPitch, slicePitch uint64) {
	switch {
	case l.Kind == images.Image1DArray:
		slicePitch = uint64(l.Pitch[0])
	case l.Kind.Axes() == 3:
		slicePitch = uint64(l.Pitch[1])
	}
	return uint64(l.Pitch[0]), slicePitch
}

// layout returns where the caller has the pixels, if it has any.
func (d *imageDesc) layout(f *imageFormat, hasPixels bool) (l images.Layout, err error) {
	kind, ok := imageKind(d.kind)
	if !ok || d.mipLevels != 0 || d.samples != 0 || !hasPixels && d.rowPitch|d.slicePitch != 0 {
		return l, cl.INVALID_IMAGE_DESCRIPTOR
	}
	format, err := f.check(kind)
	if err != nil {
		return l, err
	}
	size := kind.Size([3]int64{int64(d.width), int64(d.height), int64(d.depth)}, int64(d.layers))
	if !kind.Allows(size) {
		return l, cl.INVALID_IMAGE_SIZE
	}
	l, ok = pitched(images.Layout{Kind: kind, Format: format, Size: size}, d.rowPitch, d.slicePitch)
	if !ok || (l.Pitch[0]|l.Pitch[1])%format.PixelBytes() != 0 {
		return l, cl.INVALID_IMAGE_DESCRIPTOR
	}
	return l, nil
}
