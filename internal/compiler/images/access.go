package images

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// image is an image argument, as a bound kernel has it.
type image struct {
	Binding
	kind        Kind
	base        *ir.Value
	size, pitch []*ir.Value // as in Layout, for the kind's axes
}

// Access is a read or write of an image, in a bound kernel.
type Access struct {
	image
	coord  *ir.Value
	colour *ir.Value // nil for a read
}

// boundAccess is the built-in that stands for an Access. It never reaches a program
// binary. Its arguments are the base, the constants, the coordinates, the sizes,
// the pitches, and for a write the colour.
const boundAccess = "image.access"

func (a *Access) emit(b *ir.Builder, t ir.Type) []*ir.Value {
	constants := []uint64{uint64(a.kind), uint64(a.Format.Order), uint64(a.Format.Type), uint64(a.Sampler), 0}
	if a.Large {
		constants[4] = 1
	}
	args := slices.Concat([]*ir.Value{a.base, b.Func.ConstVector(ir.I32.Vector(len(constants)), constants), a.coord}, a.size, a.pitch)
	if a.colour != nil {
		b.Emit(ir.OpBuiltin, ir.Void, ir.Attrs{Sym: boundAccess}, append(args, a.colour)...)
		return nil
	}
	return []*ir.Value{b.Emit(ir.OpBuiltin, t, ir.Attrs{Sym: boundAccess, Flags: ir.FlagReadOnly}, args...)}
}

// AccessOf returns the access that an instruction is, or nil.
func AccessOf(v *ir.Value) *Access {
	if v.Op != ir.OpBuiltin || v.Sym != boundAccess {
		return nil
	}
	c, rest := v.Arg(1), slices.Clone(v.Args()[3:])
	a := &Access{image: image{kind: Kind(c.Bits(0)), base: v.Arg(0)}, coord: v.Arg(2)}
	a.Binding = Binding{Format{Order(c.Bits(1)), ChannelType(c.Bits(2))}, c.Bits(4) != 0, Sampler(c.Bits(3))}
	axes := a.kind.Axes()
	a.size, a.pitch = rest[:axes], rest[axes:2*axes-1]
	if v.Type == ir.Void {
		a.colour = rest[2*axes-1]
	}
	return a
}

// Expand leaves no image function in a kernel that has no calls. One that is not
// bound, and so cannot be launched, gets the code for a typical format and sampler.
// What remains may use the built-ins of arithmetic.
func Expand(f *ir.Func) {
	bindTypical(f)
	var accesses []*ir.Value
	for v := range f.Values() {
		if AccessOf(v) != nil {
			accesses = append(accesses, v)
		}
	}
	for _, v := range accesses {
		ExpandAccess(v)
	}
}

// ExpandAccess replaces one access, and returns the loads or the store that it became.
// They never leave the image, whatever the coordinates. A store is behind a branch.
func ExpandAccess(v *ir.Value) (memory []*ir.Value) {
	e := &emitter{Builder: ir.Before(v), Access: AccessOf(v)}
	e.channels = e.Format.channels()
	if e.colour != nil {
		e.write()
		v.Remove()
	} else {
		v.Replace(e.read(v.Type))
	}
	return e.memory
}

// emitter writes the code of one access.
type emitter struct {
	*ir.Builder
	*Access
	channels []channel
	memory   []*ir.Value
}

func (e *emitter) opInt(op ir.Op, x *ir.Value, n int64) *ir.Value {
	return e.Op(op, x, e.Int(x.Type, n))
}

func (e *emitter) opFloat(op ir.Op, x *ir.Value, c float64) *ir.Value {
	return e.Op(op, x, e.Float(x.Type, c))
}

// exact emits integer arithmetic whose signed result is known to fit.
func (e *emitter) exact(op ir.Op, x, y *ir.Value) *ir.Value {
	return e.Emit(op, x.Type, ir.Attrs{Flags: ir.FlagNoSignedWrap}, x, y)
}

// atLeast and atMost give the bound for a NaN, as one instruction of x86 does.
func (e *emitter) atLeast(x, bound *ir.Value) *ir.Value {
	return e.Select(e.Cmp(ir.FOGT, x, bound), x, bound)
}

func (e *emitter) atMost(x, bound *ir.Value) *ir.Value {
	return e.Select(e.Cmp(ir.FOLT, x, bound), x, bound)
}

// both is a conjunction in which nil is true.
func (e *emitter) both(x, y *ir.Value) *ir.Value {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return e.Op(ir.OpAnd, x, y)
}

// element returns element i of a vector, or zero if it is too short.
func (e *emitter) element(v *ir.Value, i int) *ir.Value {
	if i >= v.Type.Len() {
		return e.Int(v.Type.Elem(), 0)
	}
	if known := knownElement(v, i); known != nil {
		return known
	}
	return e.Extract(v, i)
}
