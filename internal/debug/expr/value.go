package expr

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

// Value is a computed result, or an object in a stopped program's memory.
type Value struct {
	Type    *ir.SourceType
	Address uint64   // of an object
	Space   ir.Space // of an object
	Missing bool     // an optimiser has left the variable without a value here
	data    []byte   // nil for an object
}

// At returns the object at an address.
func At(address uint64, space ir.Space, t *ir.SourceType) Value {
	return Value{Type: t, Address: address, Space: space}
}

// Untyped returns a value of which only the machine type is known. Its integers count as signed.
func Untyped(t ir.Type, data []byte) Value {
	elem := scalarOf(ir.SourceSigned, int64(t.Elem().Size()))
	switch {
	case t.IsPtr():
		elem = pointerTo(nil, t.Space)
	case t.IsBool():
		elem = boolType
	case t.IsFloat():
		elem = scalarOf(ir.SourceFloat, int64(t.Elem().Size()))
	}
	if elem == nil || len(data) < t.Size() {
		return Value{data: []byte{}}
	}
	return Value{Type: vectorOf(elem, t.Len()), data: data}
}

// InMemory reports whether v is an object.
func (v Value) InMemory() bool { return v.data == nil }

// Size returns the bytes that v takes in memory.
func (v Value) Size() int64 { return sizeOf(v.Type) }

func (v Value) part(offset int64, t *ir.SourceType) Value {
	if v.InMemory() {
		return At(v.Address+uint64(offset), v.Space, t)
	}
	return Value{Type: t, data: v.data[offset:]}
}

// elements reads a number, a vector or a pointer.
func (v Value) elements(m Memory) []uint64 {
	t := machineType(v.Type)
	if v.InMemory() {
		return decode(t, read(m, v.Address, int64(t.Size())))
	}
	return decode(t, v.data)
}

// NumMembers counts the members or elements of v. What a pointer points to is its one member.
func (v Value) NumMembers() int {
	switch t := under(v.Type); {
	case v.Missing:
	case t.Kind == ir.SourceStruct || t.Kind == ir.SourceUnion:
		return len(t.Fields)
	case t.Kind == ir.SourceArray || t.Kind == ir.SourceVector && numeric(t) != nil:
		return int(min(max(t.Count, 0), math.MaxInt32))
	case t.Kind == ir.SourcePointer && under(t.Elem).Kind != ir.SourceOpaque:
		return 1
	}
	return 0
}

// IsArray reports whether v's members are known by their indices.
func (v Value) IsArray() bool { return under(v.Type).Kind == ir.SourceArray }

// Member returns member i of v, and what selects it when written after v, such as ".x" or "[3]".
func (v Value) Member(m Memory, i int) (selector string, member Value, err error) {
	defer catch(&err)
	selector, member = v.member(m, i)
	return selector, member, nil
}

func (v Value) member(m Memory, i int) (selector string, member Value) {
	t := under(v.Type)
	switch {
	case t.Kind == ir.SourcePointer:
		return "[0]", At(v.elements(m)[0], t.Space, t.Elem)
	case t.Kind == ir.SourceArray:
		selector = fmt.Sprintf("[%d]", i)
	case t.Kind == ir.SourceVector && t.Count <= 4:
		selector = "." + "xyzw"[i:i+1]
	case t.Kind == ir.SourceVector:
		selector = fmt.Sprintf(".s%x", i)
	case t.Fields[i].Name == "":
		return "", v.part(t.Fields[i].Offset, t.Fields[i].Type)
	default:
		return "." + t.Fields[i].Name, v.part(t.Fields[i].Offset, t.Fields[i].Type)
	}
	return selector, v.part(int64(i)*sizeOf(t.Elem), t.Elem)
}

// Style says how a value is written.
type Style struct {
	Radix byte // gdb's letter for numbers: x, o, t (binary), d, u or c; zero writes each as its type says
	Limit int  // how many numbers to write before "..."; zero is DefaultLimit
	Bare  bool // no type in front of a pointer

	// Handle, if not nil, describes a pointer to the opaque type of that name, such as an image, or returns "".
	Handle func(target string, bits uint64) string
}

// Radixes holds the letters that Style.Radix may be.
const Radixes = "xotduc"

// DefaultLimit is gdb's.
const DefaultLimit = 200

// Format reads v and writes it as gdb would.
func (v Value) Format(m Memory, style Style) (text string, err error) {
	defer catch(&err)
	if style.Limit == 0 {
		style.Limit = DefaultLimit
	}
	if v.Missing {
		return "<optimised out>", nil
	}
	if target := under(under(v.Type).Elem); isPointer(v.Type) && target.Fields == nil && style.Handle != nil {
		if text := style.Handle(target.Name, v.elements(m)[0]); text != "" {
			return text, nil
		}
	}
	f := formatter{Style: style, memory: m}
	if isPointer(v.Type) && !style.Bare {
		fmt.Fprintf(&f, "(%s) ", TypeName(v.Type))
	}
	f.value(v, 0)
	return f.String(), nil
}

type formatter struct {
	strings.Builder
	Style
	memory Memory
}

func (f *formatter) value(v Value, depth int) {
	switch t := under(v.Type); {
	case t.Kind == ir.SourcePointer:
		fmt.Fprintf(f, "%#x", v.elements(f.memory)[0])
	case numeric(t) != nil && t.Kind != ir.SourceVector:
		f.WriteString(f.number(t, v.elements(f.memory)[0]))
	case v.NumMembers() == 0 && t.Kind != ir.SourceStruct || depth > maxDepth:
		fmt.Fprintf(f, "<%s>", TypeName(v.Type))
	default:
		if f.members(v, depth); v.NumMembers() > 0 {
			return
		}
	}
	f.Limit--
}

func (f *formatter) members(v Value, depth int) {
	f.WriteByte('{')
	separator := ""
	for i := range v.NumMembers() {
		selector, member := v.member(f.memory, i)
		if selector == "" && isEmptyClass(member.Type, map[*ir.SourceType]bool{}) {
			continue
		}
		f.WriteString(separator)
		if separator = ", "; f.Limit <= 0 {
			f.WriteString("...")
			break
		}
		if len(under(v.Type).Fields) > 0 && selector != "" {
			f.WriteString(selector[1:] + " = ")
		}
		f.value(member, depth+1)
	}
	f.WriteByte('}')
}

// isEmptyClass reports whether t has no members, even through its base classes.
func isEmptyClass(t *ir.SourceType, seen map[*ir.SourceType]bool) bool {
	if t = under(t); seen[t] {
		return true
	}
	seen[t] = true
	return t.Kind == ir.SourceStruct && !slices.ContainsFunc(t.Fields, func(f ir.Field) bool { return f.Name != "" || !isEmptyClass(f.Type, seen) })
}

func (f *formatter) number(t *ir.SourceType, bits uint64) string {
	machine := machineType(t)
	switch {
	case f.Radix == 'x':
		return fmt.Sprintf("%#x", bits)
	case f.Radix == 'o':
		return fmt.Sprintf("%#o", bits)
	case f.Radix == 't':
		return strconv.FormatUint(bits, 2)
	case machine.IsFloat():
		return formatFloat(machine, bits)
	case f.Radix == 'c':
		return fmt.Sprintf("%d %+q", int8(bits), rune(uint8(bits)))
	case f.Radix == 'u' || f.Radix == 0 && t.Kind == ir.SourceUnsigned:
		return strconv.FormatUint(bits, 10)
	case f.Radix == 0 && t.Kind == ir.SourceBool && bits <= 1:
		return strconv.FormatBool(bits == 1)
	}
	for _, enumerator := range t.Fields {
		if f.Radix == 0 && uint64(enumerator.Offset)&machine.Mask() == bits {
			return enumerator.Name
		}
	}
	return strconv.FormatInt(machine.Signed(bits), 10)
}

// formatFloat writes the fewest digits that give the number back. A half is written as a float.
func formatFloat(t ir.Type, bits uint64) string {
	x, notation := t.FloatValue(bits), byte('f')
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 0):
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+"))
	case size != 0 && (size < 1e-5 || size >= 1e15):
		notation = 'e'
	}
	return strconv.FormatFloat(x, notation, -1, max(int(t.Bits), 32))
}
