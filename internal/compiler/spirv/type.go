package spirv

import (
	"fmt"
	"math/bits"

	"vitro/internal/compiler/ir"
)

// typ is a SPIR-V type, laid out as OpenCL C lays it out.
type typ struct {
	ir.Type // void for an aggregate or an opaque type

	width   int // of an element, in bits; below Bits for an integer of an odd width
	size    int64
	align   uint32
	elem    *typ  // of a vector or array
	count   int64 // of the elements or members
	members []member
	pointee id // looked up when needed, since it may hold this pointer

	aggregate, packed bool
	name              string  // of a struct
	opaque            *opaque // of an image or a sampler
}

type member struct {
	*typ
	offset int64
}

// isOdd reports whether t's integers are narrower than the IR type that holds
// them. The spare bits of such a value are always zero.
func (t *typ) isOdd() bool { return t.width != int(t.Bits) }

// stored returns the type that stands for t in memory.
func (t *typ) stored() ir.Type {
	if t.IsBool() {
		return t.With(ir.I8)
	}
	return t.Type
}

func primitive(t ir.Type) *typ {
	return &typ{Type: t, width: int(t.Bits), size: int64(t.Size()), align: uint32(max(t.Size(), 1))}
}

// typ reads an operand that is a type.
func (r *reader) typ() *typ { return r.typeOf(r.word()) }

func (r *reader) typeOf(target id) *typ {
	if r.types[target] == nil {
		r.visit(target, func() {
			r.word()
			r.types[target] = r.readType(target)
		})
	}
	return r.types[target]
}

func (r *reader) readType(result id) *typ {
	switch r.in.name {
	case "TypeVoid", "TypeOpaque", "TypeFunction":
		return primitive(ir.Void)
	case "TypeBool":
		return primitive(ir.Bool)
	case "TypeInt":
		return r.intType(r.word())
	case "TypeFloat":
		width := r.word()
		if width != 16 && width != 32 && width != 64 || r.more() {
			r.unsupported("this floating-point format")
		}
		return primitive(ir.Float(int(width)))
	case "TypeVector":
		return r.vectorType(r.typ(), r.word())
	case "TypeArray":
		return r.arrayType(r.typ(), r.number(r.word()))
	case "TypeRuntimeArray":
		return r.arrayType(r.typ(), 0)
	case "TypeStruct":
		return r.structType(result)
	case "TypePointer":
		t := primitive(ir.Ptr(r.space(r.word())))
		t.pointee = r.word()
		return t
	case "TypeImage":
		return r.imageType()
	case "TypeSampler":
		return r.samplerType()
	case "TypeSampledImage":
		return primitive(sampledHandle)
	case "TypeEvent":
		return primitive(ir.Ptr(ir.SpacePrivate))
	}
	r.unsupported("this as a type")
	return nil
}

func (r *reader) intType(width uint32) *typ {
	if width == 0 || width > 64 {
		r.unsupported(fmt.Sprintf("integers of %d bits", width))
	}
	t := primitive(ir.Int(max(8, 1<<bits.Len32(width-1))))
	t.width = int(width)
	return t
}

func (r *reader) vectorType(elem *typ, count uint32) *typ {
	const maxLanes = 16
	r.require(elem.Type != ir.Void && !elem.IsVector() && !elem.IsPtr(), "the elements must be numbers or booleans")
	if count < 2 || count > maxLanes {
		r.unsupported(fmt.Sprintf("vectors of %d elements", count))
	}
	size := elem.size << bits.Len32(count-1)
	return &typ{Type: elem.Vector(int(count)), width: elem.width, size: size, align: uint32(size), elem: elem, count: int64(count)}
}

func (r *reader) arrayType(elem *typ, count uint64) *typ {
	if count > ir.MaxObjectSize/uint64(max(elem.size, 1)) {
		r.unsupported("so large an array")
	}
	return &typ{aggregate: true, size: elem.size * int64(count), align: elem.align, elem: elem, count: int64(count)}
}

func (r *reader) structType(result id) *typ {
	t := &typ{aggregate: true, align: 1, count: int64(len(r.rest)), packed: r.has(result, decorPacked), name: r.names[result]}
	for r.more() {
		m := r.typ()
		if !t.packed {
			t.size, t.align = ir.RoundUp(t.size, int64(m.align)), max(t.align, m.align)
		}
		t.members = append(t.members, member{m, t.size})
		t.size += m.size
	}
	if t.size = ir.RoundUp(t.size, int64(t.align)); t.size > ir.MaxObjectSize {
		r.unsupported("so large a struct")
	}
	return t
}

// member returns part i of a struct, array or vector.
func (r *reader) member(t *typ, i uint64) member {
	r.require(i < uint64(t.count), "an index is out of range")
	if t.elem != nil {
		return member{t.elem, int64(i) * t.elem.size}
	}
	return t.members[i]
}

func (r *reader) pointee(t *typ) *typ {
	r.require(t.pointee != 0, "a pointer is wanted")
	return r.typeOf(t.pointee)
}

// space returns the address space of a storage class.
func (r *reader) space(class uint32) ir.Space {
	s, ok := spaceOf(class)
	if !ok {
		r.unsupported(fmt.Sprintf("storage class %d", class))
	}
	return s
}

func spaceOf(class uint32) (s ir.Space, ok bool) {
	const (
		uniformConstant, input, workgroup, crossWorkgroup = 0, 1, 4, 5
		private, function, generic, deviceOnly, hostOnly  = 6, 7, 8, 5936, 5937
		codeSection                                       = 5605
	)
	switch class {
	case uniformConstant:
		return ir.SpaceConstant, true
	case input, private, function, codeSection:
		return ir.SpacePrivate, true
	case workgroup:
		return ir.SpaceLocal, true
	case crossWorkgroup, deviceOnly, hostOnly:
		return ir.SpaceGlobal, true
	}
	return ir.SpaceGeneric, class == generic
}
