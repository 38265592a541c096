package images

import (
	"math"

	"vitro/internal/compiler/ir"
)

// The formulas are those of the OpenCL specification's "Image Addressing and
// Filtering". Coordinates that it leaves undefined read the nearest edge, and write nothing.

// tap is a place along one axis.
type tap struct {
	index  *ir.Value // always within the image
	inside *ir.Value // false where the border's colour stands in; nil if it never does
}

// span is what one axis gives to a sample: a place, or two and the weight of the second.
type span struct {
	first, second tap
	weight        *ir.Value // nil if there is one place
}

func (e *emitter) write() {
	var inside *ir.Value
	at := make([]*ir.Value, len(e.size))
	for axis, size := range e.size {
		at[axis] = e.element(e.coord, axis)
		if e.kind.IsArray() && axis == e.kind.Dims() {
			at[axis] = e.clamp(at[axis], size)
		} else {
			inside = e.both(inside, e.Cmp(ir.ULT, at[axis], size))
		}
	}
	e.If(inside, ir.FlagLikely, func() []*ir.Value {
		var offset *ir.Value
		for axis := len(at) - 1; axis >= 0; axis-- {
			offset = e.advance(offset, axis, at[axis])
		}
		e.store(e.Index(e.base, offset, 1), e.encode())
		return nil
	}, nil)
}

func (e *emitter) read(t ir.Type) *ir.Value {
	spans := make([]span, len(e.size))
	for axis, size := range e.size {
		switch x := e.element(e.coord, axis); {
		case e.kind.IsArray() && axis == e.kind.Dims():
			spans[axis].first.index = e.layer(x, size)
		case x.Type.IsInt():
			spans[axis].first = e.tapAt(x, size)
		case e.Sampler&Linear != 0 && t.IsFloat():
			spans[axis] = e.linear(e.inPixels(x, size), size)
		default:
			spans[axis].first = e.nearest(e.inPixels(x, size), size)
		}
	}
	return e.colourOf(e.gather(spans, nil, nil, t.IsFloat()), t)
}

// gather reads and blends the pixels of some spans, from an offset along the later axes.
func (e *emitter) gather(spans []span, offset, inside *ir.Value, asFloats bool) []*ir.Value {
	if len(spans) == 0 {
		return e.decode(e.load(e.Index(e.base, offset, 1), inside), asFloats)
	}
	axis := len(spans) - 1
	at := func(t tap) []*ir.Value {
		return e.gather(spans[:axis], e.advance(offset, axis, t.index), e.both(inside, t.inside), asFloats)
	}
	s := spans[axis]
	values := at(s.first)
	if s.weight != nil {
		for i, second := range at(s.second) {
			values[i] = e.blend(values[i], second, s.weight)
		}
	}
	return values
}

// blend takes the difference only of bounded numbers, for which it keeps an even colour exact.
func (e *emitter) blend(x, y, weight *ir.Value) *ir.Value {
	if e.channels[0].number != floating {
		return e.Op(ir.OpMulAdd, weight, e.Op(ir.OpFSub, y, x), x)
	}
	rest := e.Op(ir.OpFSub, e.Float(ir.F32, 1), weight)
	return e.Op(ir.OpMulAdd, weight, y, e.Op(ir.OpFMul, rest, x))
}

// advance moves an offset in bytes, or nil for none, along an axis.
func (e *emitter) advance(offset *ir.Value, axis int, index *ir.Value) *ir.Value {
	t := ir.I32
	if e.Large {
		t = ir.I64
	}
	step := e.Int(t, e.Format.PixelBytes())
	if axis > 0 {
		step = e.Resize(ir.OpSExt, e.pitch[axis-1], t)
	}
	distance := e.exact(ir.OpMul, e.Convert(ir.OpSExt, index, t), step)
	if offset == nil {
		return distance
	}
	return e.exact(ir.OpAdd, offset, distance)
}

func (e *emitter) clamp(i, size *ir.Value) *ir.Value {
	return e.Op(ir.OpSMin, e.opInt(ir.OpSMax, i, 0), e.exact(ir.OpAdd, size, e.Int(ir.I32, -1)))
}

// tapAt returns the place for any integer.
func (e *emitter) tapAt(i, size *ir.Value) tap {
	t := tap{index: e.clamp(i, size)}
	if e.Sampler.Addressing() == AddressBorder {
		t.inside = e.Cmp(ir.ULT, i, size)
	}
	return t
}

func (e *emitter) layer(x, size *ir.Value) *ir.Value {
	if x.Type.IsFloat() {
		x = e.Convert(ir.OpFPToSI, e.Op(ir.OpRoundEven, e.near(x, size)), ir.I32)
	}
	return e.clamp(x, size)
}

// near brings a coordinate to within a pixel of the image, so that it fits an integer.
func (e *emitter) near(u, size *ir.Value) *ir.Value {
	return e.atMost(e.atLeast(u, e.Float(ir.F32, -1)), e.Convert(ir.OpSIToFP, size, ir.F32))
}

// inPixels scales a coordinate and, if the image repeats, moves it to the first copy.
func (e *emitter) inPixels(s, size *ir.Value) *ir.Value {
	length, mode := e.Convert(ir.OpSIToFP, size, ir.F32), e.Sampler.Addressing()
	if e.Sampler&Normalized == 0 {
		if mode != AddressRepeat && mode != AddressMirror {
			return s
		}
		s = e.Op(ir.OpFDiv, s, length)
	}
	switch mode {
	case AddressRepeat:
		s = e.Op(ir.OpFSub, s, e.Op(ir.OpFloor, s))
	case AddressMirror:
		even := e.opFloat(ir.OpFMul, e.Op(ir.OpRoundEven, e.opFloat(ir.OpFMul, s, 0.5)), 2)
		s = e.Op(ir.OpFAbs, e.Op(ir.OpFSub, s, even))
	}
	return e.Op(ir.OpFMul, s, length)
}

func (e *emitter) nearest(u, size *ir.Value) tap {
	if i := e.wholePart(u); i != nil {
		return e.tapAt(i, size)
	}
	i := e.Convert(ir.OpFPToSI, e.Op(ir.OpFloor, e.near(u, size)), ir.I32)
	return e.wrapped(i, size)
}

// wrapped is tapAt for a place that is at most one step outside an image that may repeat.
func (e *emitter) wrapped(i, size *ir.Value) tap {
	if e.Sampler.Addressing() != AddressRepeat {
		return e.tapAt(i, size)
	}
	i = e.Select(e.Cmp(ir.SLT, i, e.Int(ir.I32, 0)), e.opInt(ir.OpAdd, size, -1), i)
	return tap{index: e.Select(e.Cmp(ir.SLT, i, size), i, e.Int(ir.I32, 0))}
}

func (e *emitter) linear(u, size *ir.Value) span {
	u = e.near(e.opFloat(ir.OpFSub, u, 0.5), size)
	whole := e.Op(ir.OpFloor, u)
	i := e.Convert(ir.OpFPToSI, whole, ir.I32)
	next := e.exact(ir.OpAdd, i, e.Int(ir.I32, 1))
	return span{e.wrapped(i, size), e.wrapped(next, size), e.Op(ir.OpFSub, u, whole)}
}

// wholePart finds the floor of a coordinate such as (float)x + 0.5f without leaving
// the integers, where the vectorizer sees that neighbours read neighbours. It
// returns nil for any other. An x too large for a float is outside the image either way.
func (e *emitter) wholePart(u *ir.Value) *ir.Value {
	const far, finest = 1 << 20, 1.0 / 8 // sums of these are exact
	shift := 0.0
	if u.Op == ir.OpFAdd || u.Op == ir.OpFSub {
		bits, ok := u.Arg(1).ConstBits()
		if shift = ir.F32.FloatValue(bits); !ok || math.Abs(shift) > far/2 || math.Mod(shift, finest) != 0 {
			return nil
		}
		if u.Op == ir.OpFSub {
			shift = -shift
		}
		u = u.Arg(0)
	}
	if u.Op != ir.OpSIToFP || u.Arg(0).Type != ir.I32 {
		return nil
	}
	x, steps := u.Arg(0), int64(math.Floor(shift))
	if steps == 0 {
		return x
	}
	return e.exact(ir.OpAdd, e.opInt(ir.OpSMax, e.opInt(ir.OpSMin, x, far), -far), e.Int(ir.I32, steps))
}
