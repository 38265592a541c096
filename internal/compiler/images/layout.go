package images

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
)

// Kind is the shape of an image.
type Kind uint8

// The kinds of image.
const (
	Image1D Kind = iota + 1
	Image1DBuffer
	Image1DArray
	Image2D
	Image2DArray
	Image3D
)

var kinds = [...]struct {
	name       string
	dims, axes int
	limits     [3]int64
}{
	Image1D:       {"image1d", 1, 1, [3]int64{Max2D, 1, 1}},
	Image1DBuffer: {"image1d_buffer", 1, 1, [3]int64{MaxBuffer, 1, 1}},
	Image1DArray:  {"image1d_array", 1, 2, [3]int64{Max2D, MaxLayers, 1}},
	Image2D:       {"image2d", 2, 2, [3]int64{Max2D, Max2D, 1}},
	Image2DArray:  {"image2d_array", 2, 3, [3]int64{Max2D, Max2D, MaxLayers}},
	Image3D:       {"image3d", 3, 3, [3]int64{Max3D, Max3D, Max3D}},
}

// The limits of every device.
const (
	Max2D     = 1 << 14 // pixels along an axis, of 1D images too
	Max3D     = 1 << 11
	MaxLayers = 1 << 11
	MaxBuffer = 1 << 27

	MaxReadArgs  = 128 // of one kernel
	MaxWriteArgs = 64
	MaxSamplers  = 32
)

// SamplerType is the ir.KernelArg.Opaque of a sampler.
const SamplerType = "sampler_t"

// KindOf returns the kind of image that a type of OpenCL C stands for, if any.
func KindOf(typeName string) (k Kind, ok bool) {
	name := strings.TrimSuffix(strings.TrimSuffix(typeName, "_t"), "_depth")
	for k := Image1D; k <= Image3D; k++ {
		if kinds[k].name == name {
			return k, true
		}
	}
	return 0, false
}

// TypeName is the reverse of KindOf.
func (k Kind) TypeName(depth bool) string {
	if depth {
		return kinds[k].name + "_depth_t"
	}
	return kinds[k].name + "_t"
}

func (k Kind) String() string { return k.TypeName(false) }

// Size returns the pixels along each axis, from a width, height and depth and the
// number of layers. Those that the kind lacks are ignored.
func (k Kind) Size(dims [3]int64, layers int64) [3]int64 {
	size := [3]int64{1, 1, 1}
	if copy(size[:], dims[:k.Dims()]); k.IsArray() {
		size[k.Dims()] = layers
	}
	return size
}

// Dims returns how many coordinates name a pixel within a layer.
func (k Kind) Dims() int { return kinds[k].dims }

// Axes is Dims, and one more for the layers of an array.
func (k Kind) Axes() int { return kinds[k].axes }

// IsArray reports whether the last axis counts layers.
func (k Kind) IsArray() bool { return k.Axes() > k.Dims() }

// Layout says where an image's pixels lie, from the first.
type Layout struct {
	Kind   Kind
	Format Format
	Size   [3]int64 // along each axis; 1 beyond the kind's
	Pitch  [2]int64 // bytes between neighbours along the second and third axes
}

// Packed returns the layout that leaves no gap.
func Packed(k Kind, f Format, size [3]int64) Layout {
	row := size[0] * f.PixelBytes()
	return Layout{k, f, size, [2]int64{row, row * size[1]}}
}

// Allows reports whether an image of the kind can have that size.
func (k Kind) Allows(size [3]int64) bool {
	for axis, n := range size {
		if n < 1 || n > kinds[k].limits[axis] {
			return false
		}
	}
	return true
}

// Bytes returns the size of the image's memory, which has whole rows and slices.
func (l Layout) Bytes() int64 { return l.Pitch[1] * l.Size[2] }

// Offset returns how far a pixel is from the first, in bytes.
func (l Layout) Offset(at [3]int64) int64 {
	return at[0]*l.Format.PixelBytes() + at[1]*l.Pitch[0] + at[2]*l.Pitch[1]
}

// Binding returns what a kernel's code depends on of the image.
func (l Layout) Binding() Binding { return Binding{Format: l.Format, Large: l.Bytes() > math.MaxInt32} }

// AppendArguments extends an argument block by the parameters that Bind adds for the image.
func (l Layout) AppendArguments(block []byte) []byte {
	align := func(n int) { block = append(block, make([]byte, -len(block)&(n-1))...) }
	for _, size := range l.Size[:l.Kind.Axes()] {
		align(4)
		block = binary.LittleEndian.AppendUint32(block, uint32(size))
	}
	for _, pitch := range l.Pitch[:l.Kind.Axes()-1] {
		align(8)
		block = binary.LittleEndian.AppendUint64(block, uint64(pitch))
	}
	return block
}

// String describes l, as in "image2d_t 640x480 RGBA/UNORM_INT8".
func (l Layout) String() string {
	size := strings.Trim(fmt.Sprint(l.Size[:l.Kind.Axes()]), "[]")
	return fmt.Sprint(l.Kind, " ", strings.ReplaceAll(size, " ", "x"), " ", l.Format)
}

// Sampler says how coordinates choose pixels. Its bits are those of a sampler's literal in OpenCL C.
type Sampler uint8

// A sampler has one addressing mode and one filter, and may be Normalized.
const (
	Normalized Sampler = 1

	AddressNone   Sampler = 0
	AddressEdge   Sampler = 2
	AddressBorder Sampler = 4
	AddressRepeat Sampler = 6
	AddressMirror Sampler = 8

	Nearest Sampler = 0x10
	Linear  Sampler = 0x20
)

// AddressingModes lists the modes as both OpenCL's API and SPIR-V number them.
var AddressingModes = [...]Sampler{AddressNone, AddressEdge, AddressBorder, AddressRepeat, AddressMirror}

// NewSampler returns the sampler with these settings.
func NewSampler(addressing Sampler, normalized, linear bool) Sampler {
	if normalized {
		addressing |= Normalized
	}
	if linear {
		return addressing | Linear
	}
	return addressing | Nearest
}

// String spells s as its literal in OpenCL C.
func (s Sampler) String() string {
	modes := [...]string{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT", "?", "?", "?"}
	return fmt.Sprintf("CLK_NORMALIZED_COORDS_%s | CLK_ADDRESS_%s | CLK_FILTER_%s",
		[...]string{"FALSE", "TRUE"}[s&Normalized], modes[s.Addressing()/2], [...]string{"NEAREST", "LINEAR"}[s&Linear/Linear])
}

// Addressing returns the sampler's addressing mode alone.
func (s Sampler) Addressing() Sampler { return s & 0xe }
