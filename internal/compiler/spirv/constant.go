package spirv

import (
	"encoding/binary"
	"slices"

	"vitro/internal/compiler/ir"
)

// constant is a value that is known before the kernel runs, as memory would hold it.
type constant struct {
	*typ
	data      []byte // the first bytes; the rest are zero
	relocs    []ir.Reloc
	undefined bool
	home      *ir.Global // of an aggregate that a function uses
}

// element returns the bits of a scalar, or of part of a vector.
func (c *constant) element(i int) uint64 {
	var word [8]byte
	size := c.Elem().Size()
	copy(word[:size], c.data[min(i*size, len(c.data)):])
	return binary.LittleEndian.Uint64(word[:])
}

// constantOf makes a scalar or vector of its elements.
func constantOf(t *typ, elements ...uint64) *constant {
	c := &constant{typ: t}
	for _, bits := range elements {
		c.data = binary.LittleEndian.AppendUint64(c.data, bits&lowBits(t.width))[:len(c.data)+t.Elem().Size()]
	}
	return c
}

// number returns the value of a constant that is a scalar integer.
func (r *reader) number(target id) uint64 {
	c := r.constant(target)
	r.require(c.IsInt() && !c.IsVector() && c.relocs == nil, "a constant integer is wanted")
	return c.element(0)
}

func (r *reader) constant(target id) *constant {
	if r.constants[target] == nil {
		r.visit(target, func() { r.constants[target] = r.readConstant() })
	}
	return r.constants[target]
}

func (r *reader) readConstant() *constant {
	name := r.in.name
	r.require(len(r.rest) >= 2 && name != "Function", "it is used as a value, and is none")
	t, result := r.typ(), r.word()
	r.require(t.Type != ir.Void || t.aggregate, "a value cannot have this type")
	switch name {
	case "ConstantNull", "Undef":
		return &constant{typ: t, undefined: name == "Undef"}
	case "ConstantTrue", "ConstantFalse", "SpecConstantTrue", "SpecConstantFalse":
		r.require(t.Type == ir.Bool, "its type must be boolean")
		truth := name == "ConstantTrue" || name == "SpecConstantTrue"
		if bits, ok := r.override(result); ok {
			truth = bits&0xff != 0
		}
		if truth {
			return constantOf(t, 1)
		}
		return constantOf(t, 0)
	case "Constant", "SpecConstant":
		r.require((t.IsInt() || t.IsFloat()) && !t.IsVector(), "its type must be a number")
		if bits, ok := r.override(result); ok {
			return constantOf(t, bits)
		}
		return constantOf(t, r.literal(t.width))
	case "ConstantComposite", "SpecConstantComposite":
		return r.compositeConstant(t)
	case "SpecConstantOp":
		return r.evaluate(t, result)
	case "ConstantFunctionPointerINTEL":
		r.require(t.IsPtr(), "its type must be a pointer")
		return constantOf(t, FunctionAddress(r.function(r.word()).symbol))
	case "ConstantSampler":
		return r.samplerConstant(t)
	case "Variable":
		return &constant{typ: t, relocs: []ir.Reloc{{Target: r.global(result)}}}
	}
	r.unsupported("this as a constant")
	return nil
}

func (r *reader) compositeConstant(t *typ) *constant {
	r.require(int64(len(r.rest)) == t.count, "it must have one operand for each part of its type")
	c := &constant{typ: t}
	for i := uint64(0); r.more(); i++ {
		r.place(c, r.member(t, i), r.constant(r.word()))
	}
	return c
}

// relocBytes is about the memory that one relocation takes.
const relocBytes = 32

// place writes part into c, where c has only zeros so far.
func (r *reader) place(c *constant, at member, part *constant) {
	r.require(part.size == at.size && part.Type == at.Type, "a part has the wrong type")
	if len(part.data) > 0 {
		if missing := at.offset + int64(len(part.data)-len(c.data)); missing > 0 {
			r.spend(missing)
			c.data = append(c.data, make([]byte, missing)...)
		}
		copy(c.data[at.offset:], part.data)
	}
	r.spend(relocBytes * int64(len(part.relocs)))
	for _, reloc := range part.relocs {
		reloc.Offset += at.offset
		c.relocs = append(c.relocs, reloc)
	}
}

// split returns a part of c, and a copy of c in which that part is zero.
func (r *reader) split(c *constant, at member) (part, rest *constant) {
	r.spend(int64(len(c.data) + relocBytes*len(c.relocs)))
	have := int64(len(c.data))
	from, to := min(at.offset, have), min(at.offset+at.size, have)
	part, rest = &constant{typ: at.typ, data: c.data[from:to]}, &constant{typ: c.typ, data: slices.Clone(c.data)}
	clear(rest.data[from:to])
	for _, reloc := range c.relocs {
		if reloc.Offset < at.offset || reloc.Offset >= at.offset+at.size {
			rest.relocs = append(rest.relocs, reloc)
		} else {
			reloc.Offset -= at.offset
			part.relocs = append(part.relocs, reloc)
		}
	}
	return part, rest
}

// materialize gives the current function's value for a constant.
func (r *reader) materialize(target id) value {
	c := r.constant(target)
	switch {
	case c.aggregate && c.undefined:
		return value{r.temporary(c.typ), c.typ}
	case c.aggregate:
		return value{r.Func.Address(r.homeOf(c, target)), c.typ}
	case c.undefined && !c.isOdd():
		return value{r.Func.Undef(c.Type), c.typ}
	case len(c.relocs) > 0:
		r.require(c.Bits == 64 && !c.IsVector(), "only a 64-bit scalar can hold a constant address")
		address := r.Offset(r.Func.Address(c.relocs[0].Target), c.relocs[0].Addend)
		if c.IsInt() {
			address = r.Convert(ir.OpPtrToInt, address, c.Type)
		}
		return value{address, c.typ}
	}
	elements := make([]uint64, c.Len())
	for i := range elements {
		elements[i] = c.element(i)
	}
	return value{r.Func.ConstVector(c.Type, elements), c.typ}
}

func (r *reader) homeOf(c *constant, target id) *ir.Global {
	if c.home == nil {
		c.home = &ir.Global{
			Name: r.internalName(target), Space: ir.SpaceConstant, Size: c.size, Align: c.align,
			Init: c.data, Relocs: c.relocs, ReadOnly: true, Internal: true,
		}
		r.module.Globals = append(r.module.Globals, c.home)
	}
	return c.home
}
