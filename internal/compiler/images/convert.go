package images

import (
	"strings"

	"vitro/internal/compiler/ir"
)

// storage returns the type of a whole pixel, which moves in one access.
func (e *emitter) storage() ir.Type {
	bits := int(e.Format.PixelBytes()) * 8
	return ir.Int(min(bits, wordBits)).Vector(max(bits/wordBits, 1))
}

// load returns a pixel's words. Those of the border are zero, in every format.
func (e *emitter) load(ptr, inside *ir.Value) []*ir.Value {
	t := e.storage()
	pixel := e.Load(t, ptr, t.Size())
	e.memory = append(e.memory, pixel)
	words := make([]*ir.Value, t.Len())
	for i := range words {
		words[i] = e.Convert(ir.OpZExt, e.Extract(pixel, i), ir.I32)
		if inside != nil {
			words[i] = e.Select(inside, words[i], e.Int(ir.I32, 0))
		}
	}
	return words
}

func (e *emitter) store(ptr *ir.Value, words []*ir.Value) {
	t := e.storage()
	e.memory = append(e.memory, e.Store(ptr, e.Convert(ir.OpTrunc, e.Build(words...), t), t.Size()))
}

// decode returns a pixel's channels, as integers or as floats that can be blended.
// A normalized one is not yet scaled, so that a filter has to do so only once.
func (e *emitter) decode(words []*ir.Value, asFloats bool) []*ir.Value {
	values := make([]*ir.Value, len(e.channels))
	for i, c := range e.channels {
		x := words[c.word]
		if c.isSigned() {
			x = e.opInt(ir.OpAShr, e.opInt(ir.OpShl, x, int64(wordBits-c.shift-c.bits)), int64(wordBits-c.bits))
		} else {
			x = e.opInt(ir.OpAnd, e.opInt(ir.OpLShr, x, int64(c.shift)), c.mask())
		}
		if values[i] = x; asFloats {
			values[i] = e.toFloat(c, x)
		}
	}
	return values
}

func (e *emitter) toFloat(c channel, x *ir.Value) *ir.Value {
	_, greatest := c.limits()
	switch {
	case c.number == floating:
		stored := e.Convert(ir.OpBitcast, e.Convert(ir.OpTrunc, x, ir.Int(c.bits)), ir.Float(c.bits))
		return e.Convert(ir.OpFPExt, stored, ir.F32)
	case c.number == snorm:
		x = e.opInt(ir.OpSMax, x, -greatest)
	case c.gamma:
		return e.fromSRGB(e.normalize(c, e.Convert(ir.OpSIToFP, x, ir.F32)))
	}
	return e.Convert(ir.OpSIToFP, x, ir.F32)
}

// normalize multiplies by a reciprocal, wherever that makes exactly 1 of the greatest code.
func (e *emitter) normalize(c channel, x *ir.Value) *ir.Value {
	_, greatest := c.limits()
	if reciprocal := 1 / float32(greatest); float32(reciprocal*float32(greatest)) == 1 {
		return e.opFloat(ir.OpFMul, x, float64(reciprocal))
	}
	return e.opFloat(ir.OpFDiv, x, float64(greatest))
}

// scaled finishes the floats that decode and the filter gave.
func (e *emitter) scaled(values []*ir.Value) []*ir.Value {
	for i, c := range e.channels {
		if (c.number == unorm || c.number == snorm) && !c.gamma {
			values[i] = e.normalize(c, values[i])
		}
	}
	return values
}

// colourOf makes a read's result of a pixel's channels.
func (e *emitter) colourOf(values []*ir.Value, t ir.Type) *ir.Value {
	zero, one := e.Int(ir.I32, 0), e.Int(ir.I32, 1)
	if t.IsFloat() {
		zero, one = e.Float(ir.F32, 0), e.Float(ir.F32, 1)
	}
	order, colour := e.Format.order(), make([]*ir.Value, t.Len())
	for i := range colour {
		switch source := order.read[i]; source {
		case '0':
			colour[i] = zero
		case '1':
			colour[i] = one
		default:
			colour[i] = values[strings.IndexByte(order.stored, source)]
		}
	}
	return e.Convert(ir.OpFPTrunc, e.Build(colour...), t)
}

// encode returns the words of the pixel that stands for the colour.
func (e *emitter) encode() []*ir.Value {
	words := make([]*ir.Value, e.storage().Len())
	for _, c := range e.channels {
		x := e.code(c, e.element(e.colour, c.component))
		if c.isSigned() {
			x = e.opInt(ir.OpAnd, x, c.mask())
		}
		if x = e.opInt(ir.OpShl, x, int64(c.shift)); words[c.word] != nil {
			x = e.Op(ir.OpOr, words[c.word], x)
		}
		words[c.word] = x
	}
	return words
}

// code gives the integer that a channel stores for a component, rounded and saturated.
func (e *emitter) code(c channel, x *ir.Value) *ir.Value {
	least, greatest := c.limits()
	switch {
	case x.Type.IsInt() && c.isSigned():
		return e.opInt(ir.OpSMin, e.opInt(ir.OpSMax, x, least), greatest)
	case x.Type.IsInt():
		return e.opInt(ir.OpUMin, x, greatest)
	}
	x = e.Convert(ir.OpFPExt, x, ir.F32)
	if c.number == floating || c.bits == wordBits {
		stored := e.Convert(ir.OpFPTrunc, x, ir.Float(c.bits))
		return e.Convert(ir.OpZExt, e.Convert(ir.OpBitcast, stored, ir.Int(c.bits)), ir.I32)
	}
	if c.gamma {
		x = e.toSRGB(x)
	} else if c.isSigned() {
		x = e.Select(e.Cmp(ir.FORD, x, x), x, e.Float(ir.F32, 0))
	}
	x = e.opFloat(ir.OpFMul, x, float64(greatest))
	x = e.atMost(e.atLeast(x, e.Float(ir.F32, float64(least))), e.Float(ir.F32, float64(greatest)))
	// Floats near this one are whole, so the sum rounds x and has it in its low bits. Converting is slower on a GPU.
	const whole = 3 << 22
	sum := e.Convert(ir.OpBitcast, e.opFloat(ir.OpFAdd, x, whole), ir.I32)
	return e.opInt(ir.OpSub, sum, int64(ir.F32.FloatBits(whole)))
}

func (e *emitter) fromSRGB(x *ir.Value) *ir.Value {
	base := e.Op(ir.OpMulAdd, e.opFloat(ir.OpFSub, x, 1), e.Float(ir.F32, 1/(1+srgbOffset)), e.Float(ir.F32, 1))
	straight := e.Cmp(ir.FOLE, x, e.Float(ir.F32, srgbCodedKnee))
	return e.Select(straight, e.opFloat(ir.OpFMul, x, 1/srgbSlope), e.power(base, srgbPower))
}

func (e *emitter) toSRGB(x *ir.Value) *ir.Value {
	root := e.power(e.atMost(x, e.Float(ir.F32, 1)), 1/srgbPower)
	curved := e.Op(ir.OpMulAdd, root, e.Float(ir.F32, 1+srgbOffset), e.Float(ir.F32, -srgbOffset))
	return e.Select(e.Cmp(ir.FOGE, x, e.Float(ir.F32, srgbLinearKnee)), curved, e.opFloat(ir.OpFMul, x, srgbSlope))
}

// power raises a number from 0 to 1, to far better than the 8 bits of sRGB.
func (e *emitter) power(x *ir.Value, exponent float64) *ir.Value {
	call := func(name string, x *ir.Value) *ir.Value {
		return e.Emit(ir.OpBuiltin, ir.F32, ir.Attrs{Sym: name, Flags: ir.FlagPure}, x)
	}
	return call("exp2", e.opFloat(ir.OpFMul, call("log2", x), exponent))
}
