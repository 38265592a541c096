package ir

import "fmt"

// Kind is the class of a type, or of a vector's elements.
type Kind uint8

// The kinds of type.
const (
	KindVoid Kind = iota
	KindInt
	KindFloat
	KindPtr
)

// Space is an address space, numbered as the spir64 target numbers them.
type Space uint8

// The address spaces.
const (
	SpacePrivate Space = iota
	SpaceGlobal
	SpaceConstant
	SpaceLocal
	SpaceGeneric
)

var spaceNames = [...]string{"private", "global", "constant", "local", "generic"}

func (s Space) String() string { return nameOf(spaceNames[:], int(s)) }

// Type is the type of a value. Types are compared with ==.
type Type struct {
	Kind  Kind
	Bits  uint8  // of one element: 1, 8, 16, 32 or 64
	Space Space  // of a pointer
	Lanes uint16 // of a vector, at least 2; 0 for a scalar
}

// The scalar types. Integers have no sign; operations do.
var (
	Void = Type{}
	Bool = Int(1)
	I8   = Int(8)
	I16  = Int(16)
	I32  = Int(32)
	I64  = Int(64)
	F16  = Float(16)
	F32  = Float(32)
	F64  = Float(64)
)

// Int returns the integer type of the given width.
func Int(bits int) Type { return Type{Kind: KindInt, Bits: uint8(bits)} }

// Float returns the IEEE 754 binary type of the given width.
func Float(bits int) Type { return Type{Kind: KindFloat, Bits: uint8(bits)} }

// Ptr returns the type of a pointer into s. Every pointer has 64 bits.
func Ptr(s Space) Type { return Type{Kind: KindPtr, Bits: 64, Space: s} }

// IsInt reports whether t is an integer or a vector of integers.
func (t Type) IsInt() bool { return t.Kind == KindInt }

// IsBool reports whether t is a one-bit integer or a vector of them.
func (t Type) IsBool() bool { return t.Kind == KindInt && t.Bits == 1 }

// IsFloat reports whether t is a floating-point type or a vector of one.
func (t Type) IsFloat() bool { return t.Kind == KindFloat }

// IsPtr reports whether t is a pointer or a vector of pointers.
func (t Type) IsPtr() bool { return t.Kind == KindPtr }

// IsVector reports whether t has more than one element.
func (t Type) IsVector() bool { return t.Lanes != 0 }

// Len returns the number of elements, which is 1 for a scalar.
func (t Type) Len() int { return max(int(t.Lanes), 1) }

// Elem returns the type of one element.
func (t Type) Elem() Type { return t.Vector(1) }

// Vector returns the type with n of t's elements: a scalar when n is 1.
func (t Type) Vector(n int) Type {
	t.Lanes = uint16(n)
	if n == 1 {
		t.Lanes = 0
	}
	return t
}

// With returns the type that has t's length and elem's elements.
func (t Type) With(elem Type) Type { return elem.Vector(t.Len()) }

// Size returns the bytes that a load or store of t touches. A vector of three
// is not padded. Booleans are never in memory; one counts as a byte.
func (t Type) Size() int { return (int(t.Bits) + 7) / 8 * t.Len() }

// Mask returns the bit pattern of one element with every bit set.
func (t Type) Mask() uint64 { return ^uint64(0) >> (64 - t.Bits) }

// Signed reads the bit pattern of one element as a two's complement number.
func (t Type) Signed(bits uint64) int64 {
	spare := 64 - t.Bits
	return int64(bits<<spare) >> spare
}

func (t Type) String() string {
	switch {
	case t.IsVector():
		return fmt.Sprintf("%vx%d", t.Elem(), t.Lanes)
	case t.IsInt():
		return fmt.Sprintf("i%d", t.Bits)
	case t.IsFloat():
		return fmt.Sprintf("f%d", t.Bits)
	case t.IsPtr():
		return "ptr." + t.Space.String()
	}
	return "void"
}

func nameOf(names []string, i int) string {
	if i < 0 || i >= len(names) {
		return fmt.Sprintf("?%d", i)
	}
	return names[i]
}

// RoundUp returns the first multiple that is not below a size or an offset.
func RoundUp[T int | int64](n, multiple T) T { return (n + multiple - 1) / multiple * multiple }
