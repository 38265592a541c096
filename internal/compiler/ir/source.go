package ir

import "strings"

// The types in this file tie the IR to its source. None changes once its
// module is built, so values, functions and clones share them freely.

// Pos is a place in the source.
type Pos struct {
	Line, Column int32
	Scope        *Scope // never nil
	InlinedAt    *Pos   // the call that brought this code here, if any
}

// File returns the name of the file that holds p.
func (p *Pos) File() string { return p.Scope.File }

// Outermost returns the function into which all of p's chain of calls was inlined.
func (p *Pos) Outermost() *Scope {
	for p.InlinedAt != nil {
		p = p.InlinedAt
	}
	return p.Function()
}

// Function returns the function whose text holds p.
func (p *Pos) Function() *Scope {
	s := p.Scope
	for s.Parent != nil {
		s = s.Parent
	}
	return s
}

// UsersLine returns the innermost place in p's chain of calls that is outside the system's headers.
// Failing that, it returns the declaration of the outermost function if that is, or else the
// outermost place. The line is zero if p is nil or tells nothing.
func (p *Pos) UsersLine() (file string, line int) {
	for call := p; call != nil; call = call.InlinedAt {
		if call.Line == 0 || call.File() == "" {
			continue
		}
		if file, line = call.File(), int(call.Line); !IsSystemHeader(file) {
			return file, line
		}
	}
	if line != 0 {
		if s := p.Outermost(); s.File != "" && !IsSystemHeader(s.File) {
			return s.File, int(s.Line)
		}
	}
	return file, line
}

// IsSystemHeader reports whether a file belongs to a compiler or a library rather than to the user.
func IsSystemHeader(file string) bool {
	for _, part := range []string{"/usr/include/", "/include/sycl/", "/include/CL/", "/include/c++/", "/include/oneapi/", "/lib/clang/"} {
		if strings.Contains(file, part) {
			return true
		}
	}
	return false
}

// Scope is a function's body or a block within one.
type Scope struct {
	Name   string // of a function; empty for a block
	File   string
	Line   int32
	Parent *Scope // nil for a function
}

// Variable is a variable or parameter of the source.
type Variable struct {
	Name  string
	Type  *SourceType // nil if unknown
	Scope *Scope      // nil at program scope
	Line  int32
	Arg   int32 // a parameter's place, from 1; otherwise 0
}

// SourceKind is the class of a source type.
type SourceKind uint8

// The classes of source type.
const (
	SourceOpaque SourceKind = iota
	SourceBool
	SourceSigned
	SourceUnsigned
	SourceFloat
	SourcePointer // to Elem, which is nil for void, in Space
	SourceVector  // of Count times Elem
	SourceArray   // of Count times Elem
	SourceStruct  // of Fields
	SourceUnion   // of Fields
	SourceEnum    // of Fields that have a value in Offset and no type
	SourceAlias   // another name for Elem
)

// SourceType is a type as the source declared it. Types may form cycles.
type SourceType struct {
	Kind   SourceKind
	Name   string
	Size   int64 // in bytes
	Space  Space
	Count  int64
	Elem   *SourceType
	Fields []Field
}

// Underlying returns what a typedef stands for, and any other type itself. It gives a typedef only
// if that stands for nothing, or if a module's debug information has made a circle of them.
func (t *SourceType) Underlying() *SourceType {
	const maxAliases = 1 << 10
	for n := 0; t != nil && t.Kind == SourceAlias && t.Elem != nil && n < maxAliases; n++ {
		t = t.Elem
	}
	return t
}

// Field is a member of a struct, union or enumeration.
type Field struct {
	Name   string
	Offset int64
	Type   *SourceType
}
