package levelzero

import (
	"cmp"
	"fmt"

	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/compiler/images"
	"vitro/internal/core"
	"vitro/internal/device"
)

var (
	zeImages handle.Table[zeImage]
	samplers handle.Table[sampler]
)

type zeImage struct {
	core.Image
	handle uintptr
}

type sampler struct {
	images.Sampler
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
	size := kind.Size([3]int64{sizeOf(desc.Width), int64(desc.Height), int64(desc.Depth)}, int64(desc.Arraylevels))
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

func (l *list) addCopy(to, from core.Rect, extent device.Extent, o order) error {
	c, err := core.CopyRect(to, from, extent)
	if err != nil {
		return err
	}
	return l.add(c, o)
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

var addressModes = [...]images.Sampler{
	ze.SAMPLER_ADDRESS_MODE_NONE: images.AddressNone, ze.SAMPLER_ADDRESS_MODE_REPEAT: images.AddressRepeat,
	ze.SAMPLER_ADDRESS_MODE_CLAMP: images.AddressEdge, ze.SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER: images.AddressBorder,
	ze.SAMPLER_ADDRESS_MODE_MIRROR: images.AddressMirror,
}

func samplerCreate(_ *context, _ *zeDevice, desc *ze.SamplerDesc, out *uintptr) error {
	if int(desc.AddressMode) >= len(addressModes) || desc.FilterMode > ze.SAMPLER_FILTER_MODE_LINEAR {
		return ze.INVALID_ENUMERATION
	}
	s := &sampler{Sampler: images.NewSampler(addressModes[desc.AddressMode], desc.IsNormalized != 0, desc.FilterMode == ze.SAMPLER_FILTER_MODE_LINEAR)}
	return publish(&samplers, s, &s.handle, out)
}

func samplerDestroy(s *sampler) error { return withdraw(&samplers, s.handle) }

// setOpaque passes the image or sampler that a handle names. The front leaves these to the core.
func (k *kernel) setOpaque(index int, h uintptr) error {
	if m := zeImages.Lookup(h); m != nil {
		return k.SetImage(index, &m.Image)
	}
	if s := samplers.Lookup(h); s != nil {
		return k.SetSampler(index, s.Sampler)
	}
	return fmt.Errorf("%w: argument %d of %s is an %s", ze.INVALID_NULL_HANDLE, index, k.Name, k.Params[index].Opaque)
}
