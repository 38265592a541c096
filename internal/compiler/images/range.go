package images

import "vitro/internal/compiler/ir"

// Base returns the parameter that holds the address of the image's pixels.
func (a *Access) Base() *ir.Value { return a.base }

// Writes reports whether the access is a write.
func (a *Access) Writes() bool { return a.colour != nil }

// InRange emits the test that the coordinates lie within the image, and gives them in whole pixels,
// one for each dimension. It returns nil if the sampler gives a meaning to any coordinates.
func (a *Access) InRange(b *ir.Builder) (inside *ir.Value, at []*ir.Value) {
	if a.Sampler.Addressing() != AddressNone {
		return nil, nil
	}
	e := &emitter{Builder: b, Access: a}
	for axis, size := range a.size[:a.kind.Dims()] {
		x := e.element(a.coord, axis)
		if x.Type.IsFloat() {
			x = e.floor(x, size)
		}
		inside, at = e.both(inside, e.Cmp(ir.ULT, x, size)), append(at, x)
	}
	return inside, at
}
