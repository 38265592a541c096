package levelzero

import (
	"fmt"

	"vitro/internal/api/glue"
	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/compiler/images"
	"vitro/internal/core"
	"vitro/internal/device"
)

var zeImages handle.Table[zeImage]

type zeImage struct {
	core.Image
	handle uintptr
}

func deviceGetImageProperties(_ *zeDevice, p *ze.DeviceImageProperties) error {
	return give(p, ze.DeviceImageProperties{
		Base: p.Base, MaxImageDims1D: images.Max2D, MaxImageDims2D: images.Max2D, MaxImageDims3D: images.Max3D,
		MaxImageBufferSize: images.MaxBuffer, MaxImageArraySlices: images.MaxLayers,
		MaxSamplers: images.MaxSamplers, MaxReadImageArgs: images.MaxReadArgs, MaxWriteImageArgs: images.MaxWriteArgs,
	})
}

var imageKinds = [...]images.Kind{
	ze.IMAGE_TYPE_1D: images.Image1D, ze.IMAGE_TYPE_1DARRAY: images.Image1DArray, ze.IMAGE_TYPE_BUFFER: images.Image1DBuffer,
	ze.IMAGE_TYPE_2D: images.Image2D, ze.IMAGE_TYPE_2DARRAY: images.Image2DArray, ze.IMAGE_TYPE_3D: images.Image3D,
}

// pixelLayouts holds the layouts whose channels are all of one width, which counts bytes as a power of two.
var pixelLayouts = [...]struct{ channels, width int }{
	ze.IMAGE_FORMAT_LAYOUT_8: {1, 0}, ze.IMAGE_FORMAT_LAYOUT_8_8: {2, 0}, ze.IMAGE_FORMAT_LAYOUT_8_8_8_8: {4, 0},
	ze.IMAGE_FORMAT_LAYOUT_16: {1, 1}, ze.IMAGE_FORMAT_LAYOUT_16_16: {2, 1}, ze.IMAGE_FORMAT_LAYOUT_16_16_16_16: {4, 1},
	ze.IMAGE_FORMAT_LAYOUT_32: {1, 2}, ze.IMAGE_FORMAT_LAYOUT_32_32: {2, 2}, ze.IMAGE_FORMAT_LAYOUT_32_32_32_32: {4, 2},
}

// channelTypes holds a type for each width, or zero.
var channelTypes = [...][3]images.ChannelType{
	ze.IMAGE_FORMAT_TYPE_UINT:  {images.Uint8, images.Uint16, images.Uint32},
	ze.IMAGE_FORMAT_TYPE_SINT:  {images.Int8, images.Int16, images.Int32},
	ze.IMAGE_FORMAT_TYPE_UNORM: {images.Unorm8, images.Unorm16},
	ze.IMAGE_FORMAT_TYPE_SNORM: {images.Snorm8, images.Snorm16},
	ze.IMAGE_FORMAT_TYPE_FLOAT: {0, images.Half, images.Float},
}

// swizzleLetters has a letter for each swizzle. Depth is read as red is.
const swizzleLetters = "rgba01xr"

func formatOf(desc *ze.ImageDesc, kind images.Kind) (f images.Format, err error) {
	given, swizzle := desc.Format, ""
	if given.Layout > ze.IMAGE_FORMAT_LAYOUT_32_32_32 || int(given.Type) >= len(channelTypes) ||
		int(max(given.X, given.Y, given.Z, given.W)) >= len(swizzleLetters) {
		return f, ze.INVALID_ENUMERATION
	}
	for _, s := range [...]uint32{given.X, given.Y, given.Z, given.W} {
		swizzle += swizzleLetters[s : s+1]
	}
	if int(given.Layout) < len(pixelLayouts) {
		layout := pixelLayouts[given.Layout]
		srgb := ze.Chained[ze.SRGBExtDesc](&desc.Base, ze.STRUCTURE_TYPE_SRGB_EXT_DESC)
		f = images.Format{Type: channelTypes[given.Type][layout.width], Order: images.OrderOf(swizzle, layout.channels, srgb != nil && srgb.SRGB != 0)}
	}
	if !f.IsSupported(kind) {
		return f, fmt.Errorf("%w: layout %d of type %d, swizzled as %s", ze.UNSUPPORTED_IMAGE_FORMAT, given.Layout, given.Type, swizzle)
	}
	return f, nil
}

func layoutOf(desc *ze.ImageDesc) (l images.Layout, err error) {
	const flags = 1<<2 - 1
	if desc.Flags > flags || int(desc.Type) >= len(imageKinds) {
		return l, ze.INVALID_ENUMERATION
	}
	kind := imageKinds[desc.Type]
	format, err := formatOf(desc, kind)
	if err != nil {
		return l, err
	}
	size := kind.Size([3]int64{glue.Size(desc.Width), int64(desc.Height), int64(desc.Depth)}, int64(desc.Arraylevels))
	if kind == images.Image1DBuffer { // whose width is in bytes
		size[0] /= format.PixelBytes()
	}
	switch {
	case desc.Miplevels > 1:
		return l, fmt.Errorf("%w: an image has one level", ze.UNSUPPORTED_FEATURE)
	case !kind.Allows(size):
		return l, fmt.Errorf("%w: an %v of %v pixels", ze.UNSUPPORTED_SIZE, kind, size)
	}
	return images.Packed(kind, format, size), nil
}

func imageGetProperties(_ *zeDevice, desc *ze.ImageDesc, p *ze.ImageProperties) error {
	l, err := layoutOf(desc)
	if err != nil {
		return err
	}
	if p.SamplerFilterFlags = ze.IMAGE_SAMPLER_FILTER_FLAG_POINT; !l.Format.IsInteger() {
		p.SamplerFilterFlags |= ze.IMAGE_SAMPLER_FILTER_FLAG_LINEAR
	}
	return nil
}

func imageCreate(c *context, d *zeDevice, desc *ze.ImageDesc, out *uintptr) error {
	l, err := layoutOf(desc)
	if err != nil {
		return err
	}
	memory, err := c.Alloc(d.Device, device.DeviceMemory, l.Bytes(), 0)
	if err != nil {
		return err
	}
	return publishImage(l, memory, out)
}

// A view has the same pixels in another format of their size.
func imageViewCreateExt(_ *context, _ *zeDevice, desc *ze.ImageDesc, of *zeImage, out *uintptr) error {
	l, err := layoutOf(desc)
	if err != nil {
		return err
	}
	if l.Size != of.Size || l.Pitch != of.Pitch {
		return fmt.Errorf("%w: an %v cannot be viewed as an %v", ze.INVALID_ARGUMENT, of.Layout, l)
	}
	memory, err := of.Memory.Part(0, l.Bytes())
	if err != nil {
		return err
	}
	return publishImage(l, memory, out)
}

func publishImage(l images.Layout, memory *core.Memory, out *uintptr) error {
	m := &zeImage{Image: core.Image{Layout: l, Memory: memory}}
	err := publish(&zeImages, m, &m.handle, out)
	if err != nil {
		memory.Release()
	}
	return err
}

func imageDestroy(m *zeImage) error {
	err := withdraw(&zeImages, m.handle)
	if err == nil {
		m.Memory.Release()
	}
	return err
}

func imageGetAllocPropertiesExt(_ *context, m *zeImage, p *ze.ImageAllocationExtProperties) error {
	return give(&p.ID, m.Memory.ID)
}

func imageGetMemoryPropertiesExp(m *zeImage, p *ze.ImageMemoryPropertiesExp) error {
	p.Size, p.RowPitch, p.SlicePitch = uint64(m.Bytes()), uint64(m.Pitch[0]), uint64(m.Pitch[1])
	return nil
}

// Like other memory, an image is always resident.
func contextMakeImageResident(*context, *zeDevice, *zeImage) error { return nil }
