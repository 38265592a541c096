package opencl

import (
	"cmp"
	"slices"
	"unsafe"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/compiler/images"
	"vitro/internal/core"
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

// lookUpImage returns nil for a handle that is not an image's.
func lookUpImage(h uintptr) *mem {
	if m := mems.Lookup(h); m != nil && m.image != nil {
		return m
	}
	return nil
}

// validImageFlags allows for the flag that only asks which formats a kernel can both read and write.
func validImageFlags(flags uint64) bool {
	return validBufferFlags(flags &^ cl.MEM_KERNEL_READ_AND_WRITE)
}

func getSupportedImageFormats(_ *context, flags uint64, memType, room uint32, first unsafe.Pointer, count *uint32) error {
	kind, ok := imageKind(memType)
	if !ok || !validImageFlags(flags) || room == 0 && first != nil {
		return cl.INVALID_VALUE
	}
	formats := images.Formats(kind)
	store(count, uint32(len(formats)))
	for i := 0; first != nil && i < min(int(room), len(formats)); i++ {
		unsafe.Slice((*imageFormat)(first), i+1)[i] = formatOf(formats[i])
	}
	return nil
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

func createImage2D(c *context, flags uint64, format unsafe.Pointer, width, height, rowPitch uint64, host unsafe.Pointer) (uintptr, error) {
	return createSizedImage(c, flags, format, imageDesc{kind: cl.MEM_OBJECT_IMAGE2D, width: width, height: height, rowPitch: rowPitch}, host)
}

func createImage3D(c *context, flags uint64, format unsafe.Pointer, width, height, depth, rowPitch, slicePitch uint64, host unsafe.Pointer) (uintptr, error) {
	if depth == 1 {
		return 0, cl.INVALID_IMAGE_SIZE
	}
	d := imageDesc{kind: cl.MEM_OBJECT_IMAGE3D, width: width, height: height, depth: depth, rowPitch: rowPitch, slicePitch: slicePitch}
	return createSizedImage(c, flags, format, d, host)
}

// createSizedImage serves the functions of OpenCL 1.1, to which a bad pitch is a bad size.
func createSizedImage(c *context, flags uint64, format unsafe.Pointer, d imageDesc, host unsafe.Pointer) (uintptr, error) {
	h, err := createImage(c, flags, format, unsafe.Pointer(&d), host)
	if codeOf(err) == int32(cl.INVALID_IMAGE_DESCRIPTOR) {
		return 0, cl.INVALID_IMAGE_SIZE
	}
	return h, err
}

func createImage(c *context, flags uint64, format, desc, host unsafe.Pointer) (uintptr, error) {
	return createImageWithProperties(c, nil, flags, format, desc, host)
}

func createImageWithProperties(c *context, first *uint64, flags uint64, format, desc, host unsafe.Pointer) (uintptr, error) {
	p, ok := readProperties(first)
	d := (*imageDesc)(desc)
	switch {
	case !ok:
		return 0, cl.INVALID_PROPERTY
	case !validImageFlags(flags):
		return 0, cl.INVALID_VALUE
	case d == nil:
		return 0, cl.INVALID_IMAGE_DESCRIPTOR
	case d.source != 0 && flags&hostPointer != 0:
		return 0, cl.INVALID_VALUE
	case (host != nil) != (flags&(cl.MEM_USE_HOST_PTR|cl.MEM_COPY_HOST_PTR) != 0):
		return 0, cl.INVALID_HOST_PTR
	}
	l, err := d.layout((*imageFormat)(format), host != nil || d.source != 0)
	if err != nil {
		return 0, err
	}
	m := &mem{context: c, flags: flags, properties: p}
	if d.source != 0 || l.Kind == images.Image1DBuffer {
		err = m.viewAsImage(mems.Lookup(d.source), l)
	} else {
		err = m.allocateImage(l, host)
	}
	if err != nil {
		return 0, err
	}
	return m.publish()
}

// allocateImage keeps the caller's layout only if it goes on using the caller's memory.
func (m *mem) allocateImage(given images.Layout, host unsafe.Pointer) error {
	l := given
	if m.flags = cmp.Or(m.flags, cl.MEM_READ_WRITE); m.flags&cl.MEM_USE_HOST_PTR == 0 {
		l = images.Packed(l.Kind, l.Format, l.Size)
	}
	if l.Bytes() > m.context.devices[0].core.Info().MaxAllocation {
		return cl.MEM_OBJECT_ALLOCATION_FAILURE
	}
	if err := m.allocate(l.Bytes(), uintptr(host)); err != nil {
		return err
	}
	m.image = &core.Image{Layout: l, Memory: m.core}
	to, extent, _ := m.image.Rect(m.image.Whole())
	return m.initialize(to, core.Rect{Place: m.context.core.At(uintptr(host)), RowPitch: given.Pitch[0], SlicePitch: given.Pitch[1]}, extent)
}

// viewAsImage makes m an image of a buffer's bytes, or of another image's pixels in another order.
func (m *mem) viewAsImage(source *mem, l images.Layout) (err error) {
	switch {
	case source == nil || source.context != m.context || l.Kind != images.Image2D && (l.Kind != images.Image1DBuffer || source.image != nil):
		return cl.INVALID_IMAGE_DESCRIPTOR
	case source.image == nil && l.Bytes() > source.core.Size:
		return cl.INVALID_IMAGE_SIZE
	case source.image == nil && (source.host|source.core.Addr)%uintptr(l.Format.PixelBytes()) != 0:
		return cl.INVALID_IMAGE_FORMAT_DESCRIPTOR
	case source.image == nil:
	case source.image.Kind != l.Kind || source.image.Size != l.Size:
		return cl.INVALID_IMAGE_DESCRIPTOR
	case source.image.Format.Type != l.Format.Type || plainOrder(source.image.Format.Order) != plainOrder(l.Format.Order):
		return cl.INVALID_IMAGE_FORMAT_DESCRIPTOR
	default:
		l.Pitch = source.image.Pitch
	}
	flags, ok := inheritFlags(m.flags&^cl.MEM_KERNEL_READ_AND_WRITE, source.flags&^cl.MEM_KERNEL_READ_AND_WRITE)
	if !ok {
		return cl.INVALID_VALUE
	}
	if m.core, err = source.core.Part(0, l.Bytes()); err != nil {
		return err
	}
	source.hold()
	m.parent, m.flags, m.host, m.overShared = source, flags, source.host, source.overShared
	m.image = &core.Image{Layout: l, Memory: m.core}
	return nil
}

// plainOrder returns the order that stores the same channels, with no special meaning.
func plainOrder(o images.Order) images.Order {
	for _, pair := range [...][2]images.Order{{images.SRGBA, images.RGBA}, {images.SBGRA, images.BGRA}, {images.Depth, images.R}} {
		if o == pair[0] {
			return pair[1]
		}
	}
	return o
}

func getImageInfo(m *mem, name uint32, a answer) error {
	l := m.image.Layout
	rowPitch, slicePitch := pitchesOf(l)
	sizeIf := func(has bool, axis int) error {
		if !has {
			return a.uint64(0)
		}
		return a.uint64(uint64(l.Size[axis]))
	}
	switch name {
	case cl.IMAGE_FORMAT:
		return list(a, []imageFormat{formatOf(l.Format)})
	case cl.IMAGE_ELEMENT_SIZE:
		return a.uint64(uint64(l.Format.PixelBytes()))
	case cl.IMAGE_ROW_PITCH:
		return a.uint64(rowPitch)
	case cl.IMAGE_SLICE_PITCH:
		return a.uint64(slicePitch)
	case cl.IMAGE_WIDTH:
		return sizeIf(true, 0)
	case cl.IMAGE_HEIGHT:
		return sizeIf(l.Kind.Dims() > 1, 1)
	case cl.IMAGE_DEPTH:
		return sizeIf(l.Kind.Dims() > 2, 2)
	case cl.IMAGE_ARRAY_SIZE:
		return sizeIf(l.Kind.IsArray(), l.Kind.Axes()-1)
	case cl.IMAGE_BUFFER:
		if m.parent == nil || m.parent.image != nil {
			return a.address(0)
		}
		return a.address(m.parent.handle)
	case cl.IMAGE_NUM_MIP_LEVELS, cl.IMAGE_NUM_SAMPLES:
		return a.uint32(0)
	}
	return cl.INVALID_VALUE
}

func (k *kernel) setImage(index int, h *uintptr) error {
	if h == nil {
		return cl.INVALID_ARG_VALUE
	}
	m := lookUpImage(*h)
	if m == nil || m.context != k.program.context {
		return cl.INVALID_MEM_OBJECT
	}
	if access := k.Params[index].Access; m.flags&cl.MEM_WRITE_ONLY != 0 && access == "read_only" || m.flags&cl.MEM_READ_ONLY != 0 && access == "write_only" {
		return cl.INVALID_ARG_VALUE
	}
	return k.setOnAll(func(c *core.Kernel) error { return c.SetImage(index, m.image) })
}

// imageFact answers the device's queries about images, which are the same for all.
func imageFact(name uint32, a answer) (known bool, err error) {
	switch name {
	case cl.DEVICE_IMAGE_SUPPORT, cl.DEVICE_IMAGE_PITCH_ALIGNMENT, cl.DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: // true, and one pixel
		return true, a.uint32(1)
	case cl.DEVICE_MAX_READ_IMAGE_ARGS:
		return true, a.uint32(images.MaxReadArgs)
	case cl.DEVICE_MAX_WRITE_IMAGE_ARGS, cl.DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
		return true, a.uint32(images.MaxWriteArgs)
	case cl.DEVICE_MAX_SAMPLERS:
		return true, a.uint32(images.MaxSamplers)
	case cl.DEVICE_IMAGE2D_MAX_WIDTH, cl.DEVICE_IMAGE2D_MAX_HEIGHT:
		return true, a.uint64(images.Max2D)
	case cl.DEVICE_IMAGE3D_MAX_WIDTH, cl.DEVICE_IMAGE3D_MAX_HEIGHT, cl.DEVICE_IMAGE3D_MAX_DEPTH:
		return true, a.uint64(images.Max3D)
	case cl.DEVICE_IMAGE_MAX_BUFFER_SIZE:
		return true, a.uint64(images.MaxBuffer)
	case cl.DEVICE_IMAGE_MAX_ARRAY_SIZE:
		return true, a.uint64(images.MaxLayers)
	}
	return false, nil
}
