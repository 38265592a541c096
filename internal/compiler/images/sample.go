package images

import (
	"cmp"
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
		var row *ir.Value
		for axis := len(at) - 1; axis > 0; axis-- {
			row = e.advance(row, axis, at[axis])
		}
		e.store(e.address(row, at[0]), e.encode())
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
			spans[axis].first = e.nearest(axis, x, size)
		}
	}
	values := e.gather(spans, nil, nil, t.IsFloat())
	if t.IsFloat() {
		values = e.scaled(values)
	}
	return e.colourOf(values, t)
}

// gather reads and blends the pixels of some spans, from an offset along the later axes.
func (e *emitter) gather(spans []span, offset, inside *ir.Value, asFloats bool) []*ir.Value {
	axis := len(spans) - 1
	at := func(t tap) []*ir.Value {
		if axis == 0 {
			return e.decode(e.load(e.address(offset, t.index), e.both(inside, t.inside)), asFloats)
		}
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

// address returns the place of a pixel in a row. With integer coordinates, neighbouring
// work-items usually share the row, which then has an address of its own. Otherwise
// there is one offset, because that makes the cheapest gather.
func (e *emitter) address(row, x *ir.Value) *ir.Value {
	if row != nil && e.coord.Type.IsInt() {
		return e.Index(e.Index(e.base, row, 1), x, e.Format.PixelBytes())
	}
	return e.Index(e.base, e.advance(row, 0, x), 1)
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

func (e *emitter) nearest(axis int, x, size *ir.Value) tap {
	if i := e.wholePart(axis); i != nil {
		return e.tapAt(i, size)
	}
	return e.wrapped(e.floor(x, size), size)
}

// floor returns the pixel in which a coordinate lies, or the first one outside the image.
func (e *emitter) floor(x, size *ir.Value) *ir.Value {
	return e.Convert(ir.OpFPToSI, e.Op(ir.OpFloor, e.near(e.inPixels(x, size), size)), ir.I32)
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
func (e *emitter) wholePart(axis int) *ir.Value {
	const far, finest = 1 << 20, 1.0 / 8 // sums of these are exact
	source := func(v *ir.Value) *ir.Value { return cmp.Or(knownElement(v, axis), v) }
	u, shift := source(e.coord), 0.0
	if e.Sampler&Normalized != 0 || e.Sampler.Addressing() > AddressBorder || axis >= e.coord.Type.Len() {
		return nil
	}
	if (u.Op == ir.OpFAdd || u.Op == ir.OpFSub) && u.Arg(1).Op == ir.OpConst {
		if shift = ir.F32.FloatValue(u.Arg(1).Bits(axis % u.Type.Len())); u.Op == ir.OpFSub {
			shift = -shift
		}
		u = source(u.Arg(0))
	}
	if u.Op != ir.OpSIToFP && u.Op != ir.OpUIToFP || u.Arg(0).Type.Bits < wordBits || math.Abs(shift) > far/2 || math.Mod(shift, finest) != 0 {
		return nil
	}
	x := e.element(u.Arg(0), axis%u.Type.Len())
	if u.Op == ir.OpUIToFP {
		x = e.opInt(ir.OpUMin, x, far)
	} else if x.Type != ir.I32 || math.Floor(shift) != 0 {
		x = e.opInt(ir.OpSMax, e.opInt(ir.OpSMin, x, far), -far)
	}
	return e.exact(ir.OpAdd, e.Convert(ir.OpTrunc, x, ir.I32), e.Int(ir.I32, int64(math.Floor(shift))))
}
