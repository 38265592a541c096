package images

import (
	"encoding/binary"
	"math"

	"vitro/internal/compiler/ir"
)

// Pixel returns the bytes that stand for a colour, as a kernel would write it. The
// components are integers if f.IsInteger, and otherwise the bits of floats.
func (f Format) Pixel(colour [4]uint32) []byte {
	var words [4]uint32
	for _, c := range f.channels() {
		words[c.word] |= uint32(c.code(colour[c.component])&c.mask()) << c.shift
	}
	var pixel []byte
	for _, word := range words {
		pixel = binary.LittleEndian.AppendUint32(pixel, word)
	}
	return pixel[:f.PixelBytes()]
}

// code returns the integer that the channel stores for a component.
func (c channel) code(component uint32) int64 {
	least, greatest := c.limits()
	x := math.Float32frombits(component)
	switch {
	case c.number == unsigned:
		return min(int64(component), greatest)
	case c.number == signed:
		return min(max(int64(int32(component)), least), greatest)
	case c.number == floating && c.bits == wordBits:
		return int64(component)
	case c.number == floating:
		return int64(ir.F16.FloatBits(float64(x)))
	case x != x:
		return 0
	case c.gamma && x < srgbLinearKnee:
		x *= srgbSlope
	case c.gamma:
		x = float32((1+srgbOffset)*math.Pow(float64(x), 1/srgbPower) - srgbOffset)
	}
	return int64(min(max(math.RoundToEven(float64(x*float32(greatest))), float64(least)), float64(greatest)))
}
