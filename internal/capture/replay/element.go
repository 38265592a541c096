package replay

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"vitro/internal/capture"
	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
)

// An Element is the scalar type as which memory is compared. The zero Element is a word of 4 bytes with no type.
type Element struct {
	kind ir.SourceKind
	size int
}

var elements = [...]struct {
	name string
	Element
}{
	{"char", Element{ir.SourceSigned, 1}}, {"uchar", Element{ir.SourceUnsigned, 1}},
	{"short", Element{ir.SourceSigned, 2}}, {"ushort", Element{ir.SourceUnsigned, 2}},
	{"int", Element{ir.SourceSigned, 4}}, {"uint", Element{ir.SourceUnsigned, 4}},
	{"long", Element{ir.SourceSigned, 8}}, {"ulong", Element{ir.SourceUnsigned, 8}},
	{"half", Element{ir.SourceFloat, 2}}, {"float", Element{ir.SourceFloat, 4}}, {"double", Element{ir.SourceFloat, 8}},
}

// ParseElement reads the name of one of OpenCL C's scalar types.
func ParseElement(name string) (Element, error) {
	for _, e := range elements {
		if e.name == name {
			return e.Element, nil
		}
	}
	return Element{}, fmt.Errorf("%q is not a scalar type, such as float or uint", name)
}

// ElementNames returns the names that ParseElement takes.
func ElementNames() (names []string) {
	for _, e := range elements {
		names = append(names, e.name)
	}
	return names
}

func (e Element) String() string {
	for _, named := range elements {
		if named.Element == e {
			return named.name
		}
	}
	return "word"
}

func (e Element) bytes() int {
	if e.size == 0 {
		return 4
	}
	return e.size
}

func (e Element) irType() ir.Type {
	if e.kind == ir.SourceFloat {
		return ir.Type{Kind: ir.KindFloat, Bits: uint8(8 * e.size)}
	}
	return ir.Type{Kind: ir.KindInt, Bits: uint8(8 * e.bytes())}
}

// bitsOf reads an element, which may be cut short by the end of its memory.
func bitsOf(data []byte) uint64 {
	var word [8]byte
	copy(word[:], data)
	return binary.LittleEndian.Uint64(word[:])
}

func (e Element) format(bits uint64) string {
	switch e.kind {
	case ir.SourceFloat:
		return strconv.FormatFloat(e.irType().FloatValue(bits), 'g', -1, max(8*e.size, 32))
	case ir.SourceSigned:
		return fmt.Sprint(e.irType().Signed(bits))
	case ir.SourceUnsigned:
		return fmt.Sprint(bits)
	default:
		return fmt.Sprintf("0x%08x", bits)
	}
}

// elementOf returns the one scalar type that t is made of, if there is one.
func elementOf(t *ir.SourceType) Element {
	budget := 1 << 10 // types may form cycles
	var visit func(t *ir.SourceType) Element
	visit = func(t *ir.SourceType) (e Element) {
		if budget--; t == nil || budget < 0 {
			return e
		}
		switch t.Kind {
		case ir.SourceAlias, ir.SourceVector, ir.SourceArray:
			return visit(t.Elem)
		case ir.SourceStruct:
			for i, field := range t.Fields {
				one := visit(field.Type)
				if i > 0 && one != e {
					return Element{}
				}
				e = one
			}
			return e
		default:
			e, _ = ParseElement(Element{t.Kind, int(t.Size)}.String())
			return e
		}
	}
	return visit(t)
}

// pointee returns the type of what a kernel's parameter points to, from its debug information or else its type's name.
func pointee(kernel *ir.Func, index int) Element {
	for v := range kernel.Values() {
		if v.Op != ir.OpDeclare || v.Var == nil || int(v.Var.Arg) != index+1 || v.Var.Name != kernel.Kernel.Args[index].Name {
			continue
		}
		if t := v.Var.Type; t != nil && t.Kind == ir.SourcePointer {
			return elementOf(t.Elem)
		}
	}
	e, _ := ParseElement(strings.TrimRight(kernel.Kernel.Args[index].TypeName, "*0123456789"))
	return e
}

// channelOf returns the type of an image's channels, if it is an image and they are not packed.
func channelOf(m *capture.Image) Element {
	if m == nil {
		return Element{}
	}
	name := map[images.ChannelType]string{
		images.Snorm8: "char", images.Snorm16: "short", images.Unorm8: "uchar", images.Unorm16: "ushort",
		images.Int8: "char", images.Int16: "short", images.Int32: "int",
		images.Uint8: "uchar", images.Uint16: "ushort", images.Uint32: "uint", images.Half: "half", images.Float: "float",
	}[m.ChannelType]
	e, _ := ParseElement(name)
	return e
}
