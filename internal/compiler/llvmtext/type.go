package llvmtext

import (
	"math/bits"
	"strings"

	"vitro/internal/compiler/ir"
)

// Limits on what a program may declare.
const (
	MaxNesting = 1 << 16 // of types, constants or scopes
	maxLanes   = 1 << 10
)

// llType is an LLVM type. The IR has a type for all but arrays and structs.
type llType struct {
	ir.Type
	wide bool // i128, which the IR holds as two words; see wide.go
	*aggregate
}

// aggregate is an array of count elements, or a struct.
type aggregate struct {
	elem         *llType
	count        int64
	fields       []llType
	offsets      []int64
	bytes, align int64
}

// member returns the type and offset of element or field i, which is below count.
func (a *aggregate) member(i int64) (llType, int64) {
	if a.elem != nil {
		return *a.elem, i * a.elem.stride()
	}
	return a.fields[i], a.offsets[i]
}

// stride is the distance between the elements of an array of t on spir64,
// where a vector is padded to a power of two.
func (t llType) stride() int64 {
	if t.aggregate != nil {
		return t.bytes
	}
	return 1 << bits.Len(uint(max(t.Size(), 1)-1))
}

// alignment is t's in a struct. The data layout has no entry for i128, which
// therefore has that of i64; clang adds what padding it wants.
func (t llType) alignment() int64 {
	switch {
	case t.aggregate != nil:
		return t.align
	case t.wide:
		return 8
	}
	return t.stride()
}

func startsType(tok string) bool {
	switch tok {
	case "void", "half", "float", "double", "ptr", "target", "<", "[", "{", "bfloat", "fp128":
		return true
	}
	return len(tok) > 1 && (tok[0] == '%' || tok[0] == 'i' && isDigit(tok[1]))
}

// nest counts a level of recursion; the caller defers unnest.
func (r *reader) nest() {
	if r.depth++; r.depth > MaxNesting {
		r.unsupported("types, constants or scopes nested more than 65536 deep")
	}
}

func (r *reader) unnest() { r.depth-- }

func (r *reader) typ() llType {
	if !startsType(r.tok) {
		r.malformed("a type")
	}
	tok := r.next()
	switch tok {
	case "void":
		return llType{}
	case "i1":
		return llType{Type: ir.Bool}
	case "i8":
		return llType{Type: ir.I8}
	case "i16":
		return llType{Type: ir.I16}
	case "i32":
		return llType{Type: ir.I32}
	case "i64":
		return llType{Type: ir.I64}
	case "i128":
		return llType{Type: wideType, wide: true}
	case "half":
		return llType{Type: ir.F16}
	case "float":
		return llType{Type: ir.F32}
	case "double":
		return llType{Type: ir.F64}
	case "ptr":
		return llType{Type: ir.Ptr(r.addressSpace())}
	case "target":
		return llType{Type: r.handleType()}
	}
	return r.compoundType(tok)
}

func (r *reader) compoundType(tok string) llType {
	r.nest()
	defer r.unnest()
	switch {
	case tok == "[":
		return r.arrayType()
	case tok == "{":
		return r.structType(false)
	case tok == "<" && r.accept("{"):
		t := r.structType(true)
		r.expect(">")
		return t
	case tok == "<":
		return r.vectorType()
	case tok[0] == '%':
		return r.namedType(tok)
	}
	r.unsupported("the type " + tok)
	return llType{}
}

func (r *reader) addressSpace() ir.Space {
	if !r.accept("addrspace") {
		return ir.SpacePrivate
	}
	r.expect("(")
	n := r.number(1 << 24)
	if n > int64(ir.SpaceGeneric) {
		r.unsupported("address spaces other than those of OpenCL C")
	}
	r.expect(")")
	return ir.Space(n)
}

// handleType makes images, samplers and events the pointers that clang 16 does.
func (r *reader) handleType() ir.Type {
	name := r.rest
	r.skipGroup()
	switch {
	case strings.HasPrefix(name, `"spirv.Image"`), strings.HasPrefix(name, `"spirv.Pipe"`):
		return ir.Ptr(ir.SpaceGlobal)
	case strings.HasPrefix(name, `"spirv.Sampler"`):
		return ir.Ptr(ir.SpaceConstant)
	}
	return ir.Ptr(ir.SpacePrivate)
}

func (r *reader) vectorType() llType {
	n := r.number(maxLanes)
	r.expect("x")
	elem := r.typ()
	if n == 0 || elem.Type == ir.Void || elem.IsVector() {
		r.unsupported("a vector of this type")
	}
	r.expect(">")
	return llType{Type: elem.Vector(int(n))}
}

func (r *reader) arrayType() llType {
	n := r.number(1<<63 - 1)
	r.expect("x")
	elem := r.typ()
	r.expect("]")
	r.checkSize(n, elem.stride())
	return llType{aggregate: &aggregate{elem: &elem, count: n, bytes: n * elem.stride(), align: elem.alignment()}}
}

func (r *reader) checkSize(count, stride int64) {
	if count > ir.MaxObjectSize/max(stride, 1) {
		r.unsupported("objects of more than 256 GiB")
	}
}

func (r *reader) structType(packed bool) llType {
	a := &aggregate{align: 1}
	r.list("}", func() {
		field := r.typ()
		if !packed {
			a.bytes, a.align = ir.RoundUp(a.bytes, field.alignment()), max(a.align, field.alignment())
		}
		a.fields, a.offsets = append(a.fields, field), append(a.offsets, a.bytes)
		a.bytes += field.stride()
		r.checkSize(a.bytes, 1)
	})
	a.count, a.bytes = int64(len(a.fields)), ir.RoundUp(a.bytes, a.align)
	return llType{aggregate: a}
}

func (r *reader) namedType(name string) llType {
	t, ok := r.types[name]
	if ok {
		return t
	}
	resume := r.scanner
	if r.start(r.typeText[name]); r.tok == "opaque" {
		t = llType{aggregate: &aggregate{align: 1}}
	} else {
		t = r.typ()
	}
	r.scanner, r.types[name] = resume, t
	return t
}

// valueType reads a type that a single value of the IR can have.
func (r *reader) valueType() llType {
	t := r.typ()
	if t.aggregate != nil {
		r.unsupported("a struct or array as a value here")
	}
	return t
}
