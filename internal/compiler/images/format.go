package images

import (
	"fmt"
	"slices"
	"strings"
)

// Order says which channels a pixel has. It has OpenCL's number, which kernels can ask for.
type Order uint16

// The channel orders.
const (
	R         Order = 0x10B0
	A         Order = 0x10B1
	RG        Order = 0x10B2
	RA        Order = 0x10B3
	RGB       Order = 0x10B4
	RGBA      Order = 0x10B5
	BGRA      Order = 0x10B6
	ARGB      Order = 0x10B7
	Intensity Order = 0x10B8
	Luminance Order = 0x10B9
	Depth     Order = 0x10BD
	SRGBA     Order = 0x10C1
	SBGRA     Order = 0x10C2
	ABGR      Order = 0x10C3
)

// ChannelType says how channels are stored. It too has OpenCL's number.
type ChannelType uint16

// The channel types.
const (
	Snorm8 ChannelType = 0x10D0 + iota
	Snorm16
	Unorm8
	Unorm16
	Unorm565
	Unorm555
	Unorm101010
	Int8
	Int16
	Int32
	Uint8
	Uint16
	Uint32
	Half
	Float

	Unorm1010102 ChannelType = 0x10E0
)

// Format is the form of a pixel. Only those of Formats may be asked anything but IsSupported.
type Format struct {
	Order Order
	Type  ChannelType
}

// number is how the bits of a channel are read.
type number uint8

const (
	unorm number = iota
	snorm
	unsigned
	signed
	floating
)

type typeInfo struct {
	name   string
	number number
	bits   int   // of each channel or, if they are packed, of the pixel
	packed []int // the widths of channels that share a word, in which the last is lowest
}

// typeMask leaves what tells the channel types apart.
const typeMask = 0x3f

var types = [...]typeInfo{
	Snorm8 & typeMask:       {"SNORM_INT8", snorm, 8, nil},
	Snorm16 & typeMask:      {"SNORM_INT16", snorm, 16, nil},
	Unorm8 & typeMask:       {"UNORM_INT8", unorm, 8, nil},
	Unorm16 & typeMask:      {"UNORM_INT16", unorm, 16, nil},
	Unorm565 & typeMask:     {"UNORM_SHORT_565", unorm, 16, []int{5, 6, 5}},
	Unorm555 & typeMask:     {"UNORM_SHORT_555", unorm, 16, []int{5, 5, 5}},
	Unorm101010 & typeMask:  {"UNORM_INT_101010", unorm, 32, []int{10, 10, 10}},
	Int8 & typeMask:         {"SIGNED_INT8", signed, 8, nil},
	Int16 & typeMask:        {"SIGNED_INT16", signed, 16, nil},
	Int32 & typeMask:        {"SIGNED_INT32", signed, 32, nil},
	Uint8 & typeMask:        {"UNSIGNED_INT8", unsigned, 8, nil},
	Uint16 & typeMask:       {"UNSIGNED_INT16", unsigned, 16, nil},
	Uint32 & typeMask:       {"UNSIGNED_INT32", unsigned, 32, nil},
	Half & typeMask:         {"HALF_FLOAT", floating, 16, nil},
	Float & typeMask:        {"FLOAT", floating, 32, nil},
	Unorm1010102 & typeMask: {"UNORM_INT_101010_2", unorm, 32, []int{10, 10, 10, 2}},
}

type orderInfo struct {
	order  Order
	name   string
	stored string // the components of a colour that the channels hold
	read   string // the stored component, 0 or 1, that each component of a colour is read as
	types  []ChannelType
}

var (
	plainTypes = []ChannelType{Snorm8, Snorm16, Unorm8, Unorm16, Int8, Int16, Int32, Uint8, Uint16, Uint32, Half, Float}
	byteTypes  = []ChannelType{Snorm8, Unorm8, Int8, Uint8}
	greyTypes  = []ChannelType{Snorm8, Snorm16, Unorm8, Unorm16, Half, Float}
)

var orders = [...]orderInfo{
	{RGBA, "RGBA", "rgba", "rgba", slices.Concat(plainTypes, []ChannelType{Unorm1010102})},
	{BGRA, "BGRA", "bgra", "rgba", byteTypes},
	{ARGB, "ARGB", "argb", "rgba", byteTypes},
	{ABGR, "ABGR", "abgr", "rgba", byteTypes},
	{R, "R", "r", "r001", plainTypes},
	{A, "A", "a", "000a", plainTypes},
	{RG, "RG", "rg", "rg01", plainTypes},
	{RA, "RA", "ra", "r00a", plainTypes},
	{RGB, "RGB", "rgb", "rgb1", []ChannelType{Unorm565, Unorm555, Unorm101010}},
	{Intensity, "INTENSITY", "r", "rrrr", greyTypes},
	{Luminance, "LUMINANCE", "r", "rrr1", greyTypes},
	{Depth, "DEPTH", "r", "r001", []ChannelType{Unorm16, Float}},
	{SRGBA, "sRGBA", "rgba", "rgba", []ChannelType{Unorm8}},
	{SBGRA, "sBGRA", "bgra", "rgba", []ChannelType{Unorm8}},
}

// Formats lists the formats that an image of a kind can have. Kernels can read and write them all.
func Formats(k Kind) (formats []Format) {
	for _, o := range orders {
		for _, t := range o.types {
			if f := (Format{o.order, t}); f.IsSupported(k) {
				formats = append(formats, f)
			}
		}
	}
	return formats
}

// OrderOf returns the order of so many channels that a swizzle, such as "bgra" or "rrr1", stands for, or 0.
// The swizzle says how a lone channel is read, or else which components are stored, from the first.
func OrderOf(swizzle string, channels int, srgb bool) (order Order) {
	for _, o := range orders {
		switch {
		case len(o.stored) != channels || o.order.isSRGB() != srgb:
		case channels == 1 && o.read == swizzle:
			return o.order
		case order == 0 && strings.HasPrefix(swizzle, o.stored):
			order = o.order
		}
	}
	return order
}

func (o Order) isSRGB() bool { return o == SRGBA || o == SBGRA }

// IsSupported reports whether f is among Formats(k).
func (f Format) IsSupported(k Kind) bool {
	o := f.order()
	return o != nil && slices.Contains(o.types, f.Type) && (f.Order != Depth || k.Dims() == 2)
}

func (f Format) order() *orderInfo {
	for i := range orders {
		if orders[i].order == f.Order {
			return &orders[i]
		}
	}
	return nil
}

func (f Format) channelType() *typeInfo { return &types[f.Type&typeMask] }

// String spells f with OpenCL's names, as in "RGBA/UNORM_INT8".
func (f Format) String() string { return fmt.Sprint(f.order().name, "/", f.channelType().name) }

// PixelBytes returns the size of a pixel, a power of two up to 16.
func (f Format) PixelBytes() int64 {
	t := f.channelType()
	if t.packed != nil {
		return int64(t.bits / 8)
	}
	return int64(t.bits / 8 * len(f.order().stored))
}

// IsInteger reports whether colours are integers, and not floating-point numbers.
func (f Format) IsInteger() bool {
	n := f.channelType().number
	return n == signed || n == unsigned
}

// channel is a run of a pixel's bits, within one of its 32-bit words.
type channel struct {
	number
	component         int // of a colour
	word, shift, bits int
	gamma             bool // it is on the sRGB curve
}

const (
	components = "rgba"
	wordBits   = 32
)

func (f Format) channels() []channel {
	t, stored := f.channelType(), f.order().stored
	all := make([]channel, len(stored))
	for i := range all {
		at, bits := i*t.bits, t.bits
		if t.packed != nil {
			at, bits = 0, t.packed[i]
			for _, lower := range t.packed[i+1:] {
				at += lower
			}
		}
		gamma := f.Order.isSRGB() && stored[i] != 'a'
		all[i] = channel{t.number, strings.IndexByte(components, stored[i]), at / wordBits, at % wordBits, bits, gamma}
	}
	return all
}

func (c channel) isSigned() bool { return c.number == snorm || c.number == signed }

func (c channel) mask() int64 { return 1<<c.bits - 1 }

// limits returns the range of a channel's integers. A normalized one reads the greatest as 1.
func (c channel) limits() (least, greatest int64) {
	if c.isSigned() {
		return -1 << (c.bits - 1), 1<<(c.bits-1) - 1
	}
	return 0, c.mask()
}

// The sRGB curve is a line through zero up to a knee, and then a power.
const (
	srgbSlope      = 12.92
	srgbOffset     = 0.055
	srgbPower      = 2.4
	srgbLinearKnee = 0.0031308
	srgbCodedKnee  = 0.04045
)
