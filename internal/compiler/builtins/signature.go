package builtins

import (
	"fmt"
	"strings"

	"vitro/internal/compiler/ir"
)

// class is a set of types that a function is generic over.
type class uint8

const (
	ints class = 1 << iota
	floats
	scalars // no vectors
	numbers = ints | floats
	fixed   = class(0) // the function is not generic
)

func (c class) has(t ir.Type) bool {
	switch {
	case c&scalars != 0 && t.IsVector():
		return false
	case t.IsFloat():
		return c&floats != 0
	}
	return c&ints != 0 && t.IsInt() && !t.IsBool()
}

// signature describes the overloads of a function. Shapes holds alternatives
// such as "T:TT", separated by spaces: a letter for the result, a colon, and a
// letter for each parameter.
//
//	T  the same member of types throughout   v  void
//	E  T's element                           b  bool
//	I  integers of T's width and length      i  i32
//	N  i32s of T's length                    z  i64
//	R  what comparing T gives                q  i32x4
//	W  integers of twice T's width           c  i8x4
//	F  floats of T's length, of any width    p  a pointer
//	J  integers likewise                     g  a generic pointer
//	V  a vector of T's element               *  any value
//	C  a colour                              X  coordinates
//	Y  integer coordinates
type signature struct {
	types  class
	shapes string
}

// fit checks a call, and returns its arguments with each scalar that stands
// for a vector repeated.
func (s signature) fit(e *emitter, name string, args []*ir.Value) ([]*ir.Value, error) {
	types := []ir.Type{e.result}
	for _, arg := range args {
		types = append(types, arg.Type)
	}
	for shape := range strings.FieldsSeq(s.shapes) {
		lengths, ok := s.match(strings.Replace(shape, ":", "", 1), types)
		if !ok {
			continue
		}
		fitted := make([]*ir.Value, len(args))
		for i, arg := range args {
			fitted[i] = arg
			if n := lengths[i+1]; n != arg.Type.Len() {
				fitted[i] = e.Splat(arg, n)
			}
		}
		return fitted, nil
	}
	return nil, fmt.Errorf("built-in function %q has no overload from %v to %v", name, types[1:], e.result)
}

// match returns the length that each of the result and the arguments must have.
func (s signature) match(letters string, types []ir.Type) (lengths []int, ok bool) {
	if len(letters) != len(types) {
		return nil, false
	}
	var generic ir.Type
	if i := strings.IndexByte(letters, 'T'); i >= 0 {
		if generic = types[i]; !s.types.has(generic) {
			return nil, false
		}
	}
	for i, t := range types {
		if i > 0 && !t.IsVector() && (letters[i] == 'T' || letters[i] == 'N') {
			t = generic.With(t)
		}
		if !letterAllows(letters[i], generic, t) {
			return nil, false
		}
		lengths = append(lengths, t.Len())
	}
	return lengths, true
}

func letterAllows(letter byte, generic, t ir.Type) bool {
	switch letter {
	case 'F':
		return floats.has(t) && t.Len() == generic.Len()
	case 'J':
		return ints.has(t) && t.Len() == generic.Len()
	case 'V':
		return t.IsVector() && t.Elem() == generic.Elem()
	case 'p':
		return t.IsPtr() && !t.IsVector()
	case 'C', 'X', 'Y':
		return imageLetterAllows(letter, t)
	case '*':
		return t != ir.Void
	case 'W':
		return t == generic.With(ir.Int(2*int(generic.Bits)))
	case 'T':
		return t == generic
	case 'E':
		return t == generic.Elem()
	case 'I':
		return t == intsLike(generic)
	case 'N':
		return t == generic.With(ir.I32)
	case 'R':
		return t == comparisonType(generic)
	}
	return t == fixedTypes[strings.IndexByte(fixedLetters, letter)]
}

const fixedLetters = "vbizqcg"

var fixedTypes = [len(fixedLetters)]ir.Type{
	ir.Void, ir.Bool, ir.I32, ir.I64, ir.I32.Vector(4), ir.I8.Vector(4), ir.Ptr(ir.SpaceGeneric),
}

func intsLike(t ir.Type) ir.Type { return t.With(ir.Int(int(t.Bits))) }

func comparisonType(t ir.Type) ir.Type {
	if t.IsVector() {
		return intsLike(t)
	}
	return ir.I32
}
