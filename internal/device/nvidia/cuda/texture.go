package cuda

import "unsafe"

var (
	textureCreate  = declare("cuTexObjectCreate")
	textureDestroy = declare("cuTexObjectDestroy")
)

// Channel is a CUarray_format. Kernels read the integer ones as normalized.
type Channel uint32

// The kinds of channel.
const (
	Unsigned8  Channel = 0x01
	Unsigned16 Channel = 0x02
	Signed8    Channel = 0x08
	Signed16   Channel = 0x09
	Half       Channel = 0x10
	Float      Channel = 0x20
)

// Addressing is a CUaddress_mode.
type Addressing uint32

// The addressing modes. The first and third need normalized coordinates, and the border is zero.
const (
	Wrap Addressing = iota
	Clamp
	Mirror
	Border
)

// Pixels is rows of memory, laid out as the pitch2D of a CUDA_RESOURCE_DESC.
type Pixels struct {
	Addr                 uintptr // a multiple of TextureAlign
	Channel              Channel
	Channels             uint32 // 1, 2 or 4
	Width, Height, Pitch uint64 // the last is a multiple of TexturePitchAlign
}

// View is pixels and the way in which a linear filter reads them.
type View struct {
	Pixels
	Addressing Addressing
	Normalized bool
}

// Texture is the handle by which a kernel reads a View.
type Texture uint64

// NewTexture returns a texture, which must be destroyed before its memory is freed.
func (c Context) NewTexture(v View) (t Texture, err error) {
	const pitch2D, linear, normalizedCoordinates = 3, 1, 2
	resource := struct {
		kind uint32
		Pixels
		_ [96]byte
	}{kind: pitch2D, Pixels: v.Pixels}
	sampler := struct {
		addressing    [3]Addressing
		filter, flags uint32
		_             [21]uint32
	}{addressing: [3]Addressing{v.Addressing, v.Addressing, v.Addressing}, filter: linear}
	if v.Normalized {
		sampler.flags = normalizedCoordinates
	}
	err = textureCreate.call(c, uintptr(unsafe.Pointer(&t)), uintptr(unsafe.Pointer(&resource)), uintptr(unsafe.Pointer(&sampler)), 0)
	return t, err
}

// DestroyTexture frees a texture that no kernel is using. It fails only if the context is ruined.
func (c Context) DestroyTexture(t Texture) { _ = textureDestroy.call(c, uintptr(t)) }
