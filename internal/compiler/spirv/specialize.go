package spirv

import (
	"encoding/binary"
	"math"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/eval"
)

// Constants holds the values that replace the defaults of specialisation
// constants, by SpecId, as little-endian bytes. A boolean is true unless zero.
type Constants map[uint32][]byte

// ConstantSizes returns the bytes in each specialisation constant of a module,
// by SpecId; a boolean has one. Its errors wrap ErrInvalid.
func ConstantSizes(code []byte) (map[uint32]int, error) {
	w, err := decode(code)
	if err != nil {
		return nil, err
	}
	sizes, typeSizes, specIDs := map[uint32]int{}, map[id]int{}, map[id]uint32{}
	for in := range w.from(headerWords) {
		x := in.operands
		if len(x) < 2 {
			continue
		}
		switch in.name {
		case "Decorate":
			if len(x) == 3 && x[1] == decorSpecID {
				specIDs[x[0]] = x[2]
			}
		case "TypeInt", "TypeFloat":
			typeSizes[x[0]] = (int(min(x[1], 64)) + 7) / 8
		case "SpecConstant", "SpecConstantTrue", "SpecConstantFalse":
			if specID, ok := specIDs[x[1]]; ok {
				sizes[specID] = max(typeSizes[x[0]], 1)
			}
		}
	}
	return sizes, nil
}

// override returns the value that the host gave a specialisation constant.
func (r *reader) override(result id) (bits uint64, ok bool) {
	specID, isSpecial := r.decoration(result, decorSpecID)
	data, isSet := r.overrides[specID]
	var word [8]byte
	copy(word[:], data)
	return binary.LittleEndian.Uint64(word[:]), isSpecial && isSet
}

// evaluate computes an OpSpecConstantOp. Most are translated as in a function,
// into a scratch one, and the instructions that come out are folded.
func (r *reader) evaluate(t *typ, result id) *constant {
	switch name := opcodeNames(r.word()); {
	case name == "CompositeExtract":
		whole := r.constant(r.word())
		part, _ := r.split(whole, r.path(whole.typ))
		r.require(part.Type == t.Type && part.size == t.size, "the part has another type than the result")
		return part
	case name == "CompositeInsert":
		part, whole := r.constant(r.word()), r.constant(r.word())
		at := r.path(whole.typ)
		_, c := r.split(whole, at)
		r.place(c, at, part)
		return c
	case name == "Select" && t.aggregate:
		cond, ifTrue, ifFalse := r.number(r.word()), r.word(), r.word()
		if cond != 0 {
			return r.constant(ifTrue)
		}
		return r.constant(ifFalse)
	default:
		outer := r.body
		r.body = newBody(&function{Func: &ir.Func{}})
		c := r.fold(t, r.expression(name, t, result))
		r.body = outer
		return c
	}
}

// path reads the literal indices of a part of t.
func (r *reader) path(t *typ) member {
	at := member{typ: t}
	for r.more() {
		m := r.member(at.typ, uint64(r.word()))
		at = member{m.typ, at.offset + m.offset}
	}
	return at
}

// folded is a constant's elements, which count from the address of base if there is one.
type folded struct {
	elements []uint64
	base     *ir.Global
}

func (r *reader) fold(t *typ, v *ir.Value) *constant {
	r.require(t.Type != ir.Void, "a constant cannot have this type")
	f := r.foldValue(v)
	if f.base == nil {
		return constantOf(t, f.elements...)
	}
	if t.Bits != 64 || t.IsVector() || t.IsFloat() {
		r.unsupported("part of an address as a constant")
	}
	return &constant{typ: t, relocs: []ir.Reloc{{Target: f.base, Addend: int64(f.elements[0])}}}
}

func (r *reader) foldValue(v *ir.Value) folded {
	if v.IsConstant() {
		f := folded{make([]uint64, v.Type.Len()), v.Global}
		for i := range f.elements {
			f.elements[i] = v.Bits(i)
		}
		return f
	}
	if !v.IsPure() {
		r.unsupported("this operation in a constant")
	}
	var result folded
	var args [][]uint64
	for i, arg := range v.Args() {
		f := r.foldValue(arg)
		args = append(args, f.elements)
		if f.base == nil {
			continue
		}
		if movesAddress := v.Op.IsConversion() || v.Op == ir.OpIndex || v.Op == ir.OpAdd || v.Op == ir.OpSub; i > 0 || !movesAddress {
			r.unsupported("this arithmetic on an address in a constant")
		}
		result.base = f.base
	}
	result.elements = r.compute(v, args)
	return result
}

func (r *reader) compute(v *ir.Value, args [][]uint64) []uint64 {
	switch t := v.Type; {
	case v.Op == ir.OpIndex:
		return []uint64{args[0][0] + uint64(v.Arg(1).Type.Signed(args[1][0])*v.Imm)}
	case v.Op == ir.OpSpaceCast, v.Op == ir.OpIntToPtr, v.Op == ir.OpPtrToInt:
		return args[0]
	case v.Sym == "fmod":
		elements := make([]uint64, t.Len())
		for i := range elements {
			elements[i] = t.FloatBits(math.Mod(t.FloatValue(args[0][i]), t.FloatValue(args[1][i])))
		}
		return elements
	}
	elements, ok := eval.Pure(v, args)
	if !ok {
		r.unsupported("this operation in a constant")
	}
	return elements
}
