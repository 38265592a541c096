//nolint:revive // the constants keep the specification's names
package ze

// The results about images.
const UNSUPPORTED_IMAGE_FORMAT Result = 0x7800000e

// The constants of images and samplers.
const (
	STRUCTURE_TYPE_SRGB_EXT_DESC = 0x10006

	IMAGE_TYPE_1D      = 0
	IMAGE_TYPE_1DARRAY = 1
	IMAGE_TYPE_2D      = 2
	IMAGE_TYPE_2DARRAY = 3
	IMAGE_TYPE_3D      = 4
	IMAGE_TYPE_BUFFER  = 5

	IMAGE_FORMAT_LAYOUT_8           = 0
	IMAGE_FORMAT_LAYOUT_16          = 1
	IMAGE_FORMAT_LAYOUT_32          = 2
	IMAGE_FORMAT_LAYOUT_8_8         = 3
	IMAGE_FORMAT_LAYOUT_8_8_8_8     = 4
	IMAGE_FORMAT_LAYOUT_16_16       = 5
	IMAGE_FORMAT_LAYOUT_16_16_16_16 = 6
	IMAGE_FORMAT_LAYOUT_32_32       = 7
	IMAGE_FORMAT_LAYOUT_32_32_32_32 = 8
	IMAGE_FORMAT_LAYOUT_32_32_32    = 45

	IMAGE_FORMAT_TYPE_UINT  = 0
	IMAGE_FORMAT_TYPE_SINT  = 1
	IMAGE_FORMAT_TYPE_UNORM = 2
	IMAGE_FORMAT_TYPE_SNORM = 3
	IMAGE_FORMAT_TYPE_FLOAT = 4

	IMAGE_SAMPLER_FILTER_FLAG_POINT  = 1
	IMAGE_SAMPLER_FILTER_FLAG_LINEAR = 2

	SAMPLER_ADDRESS_MODE_NONE            = 0
	SAMPLER_ADDRESS_MODE_REPEAT          = 1
	SAMPLER_ADDRESS_MODE_CLAMP           = 2
	SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER = 3
	SAMPLER_ADDRESS_MODE_MIRROR          = 4

	SAMPLER_FILTER_MODE_LINEAR = 1
)

// ImageFormat is ze_image_format_t.
type ImageFormat struct {
	Layout, Type, X, Y, Z, W uint32
}

// ImageDesc is ze_image_desc_t.
type ImageDesc struct {
	Base
	Flags, Type                           uint32
	Format                                ImageFormat
	Width                                 uint64
	Height, Depth, Arraylevels, Miplevels uint32
}

// SRGBExtDesc is ze_srgb_ext_desc_t.
type SRGBExtDesc struct {
	Base
	SRGB uint8
}

// ImageRegion is ze_image_region_t.
type ImageRegion struct {
	OriginX, OriginY, OriginZ, Width, Height, Depth uint32
}

// ImageProperties is ze_image_properties_t.
type ImageProperties struct {
	Base
	SamplerFilterFlags uint32
}

// ImageMemoryPropertiesExp is ze_image_memory_properties_exp_t.
type ImageMemoryPropertiesExp struct {
	Base
	Size, RowPitch, SlicePitch uint64
}

// ImageAllocationExtProperties is ze_image_allocation_ext_properties_t.
type ImageAllocationExtProperties struct {
	Base
	ID uint64
}

// SamplerDesc is ze_sampler_desc_t.
type SamplerDesc struct {
	Base
	AddressMode, FilterMode uint32
	IsNormalized            uint8
}
