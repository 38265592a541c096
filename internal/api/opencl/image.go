package opencl

import (
	"cmp"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/compiler/images"
	"vitro/internal/core"
)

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
	glue.Store(count, uint32(len(formats)))
	for i := 0; first != nil && i < min(int(room), len(formats)); i++ {
		unsafe.Slice((*imageFormat)(first), i+1)[i] = formatOf(formats[i])
	}
	return nil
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
	if translate(err) == cl.INVALID_IMAGE_DESCRIPTOR {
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
