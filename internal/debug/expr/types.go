package expr

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

// maxDepth ends a walk through types, which may form cycles.
const maxDepth = 32

// OpenCL C's scalar types.
var (
	boolType   = &ir.SourceType{Kind: ir.SourceBool, Name: "bool", Size: 1}
	charType   = &ir.SourceType{Kind: ir.SourceSigned, Name: "char", Size: 1}
	ucharType  = &ir.SourceType{Kind: ir.SourceUnsigned, Name: "uchar", Size: 1}
	shortType  = &ir.SourceType{Kind: ir.SourceSigned, Name: "short", Size: 2}
	ushortType = &ir.SourceType{Kind: ir.SourceUnsigned, Name: "ushort", Size: 2}
	intType    = &ir.SourceType{Kind: ir.SourceSigned, Name: "int", Size: 4}
	uintType   = &ir.SourceType{Kind: ir.SourceUnsigned, Name: "uint", Size: 4}
	longType   = &ir.SourceType{Kind: ir.SourceSigned, Name: "long", Size: 8}
	ulongType  = &ir.SourceType{Kind: ir.SourceUnsigned, Name: "ulong", Size: 8}
	halfType   = &ir.SourceType{Kind: ir.SourceFloat, Name: "half", Size: 2}
	floatType  = &ir.SourceType{Kind: ir.SourceFloat, Name: "float", Size: 4}
	doubleType = &ir.SourceType{Kind: ir.SourceFloat, Name: "double", Size: 8}

	scalarTypes = [...]*ir.SourceType{
		boolType, charType, ucharType, shortType, ushortType, intType, uintType, longType, ulongType, halfType, floatType, doubleType,
	}
	unknownType = &ir.SourceType{Name: "void"}
)

// scalarOf returns the predefined type of that kind and size, or nil.
func scalarOf(kind ir.SourceKind, size int64) *ir.SourceType {
	for _, t := range scalarTypes {
		if t.Kind == kind && t.Size == size {
			return t
		}
	}
	return nil
}

func isVectorLength(n int64) bool { return n == 2 || n == 3 || n == 4 || n == 8 || n == 16 }

// vectorOf gives elem itself for a length of one.
func vectorOf(elem *ir.SourceType, n int) *ir.SourceType {
	if n == 1 {
		return elem
	}
	return &ir.SourceType{Kind: ir.SourceVector, Elem: elem, Count: int64(n), Size: elem.Size * int64(n+n&1)}
}

func pointerTo(elem *ir.SourceType, space ir.Space) *ir.SourceType {
	return &ir.SourceType{Kind: ir.SourcePointer, Elem: elem, Space: space, Size: 8}
}

// predefined returns the type that OpenCL C gives that name, or nil.
func predefined(name string) *ir.SourceType {
	switch name {
	case "size_t", "uintptr_t":
		return &ir.SourceType{Kind: ir.SourceAlias, Name: name, Elem: ulongType, Size: 8}
	case "ptrdiff_t", "intptr_t":
		return &ir.SourceType{Kind: ir.SourceAlias, Name: name, Elem: longType, Size: 8}
	}
	for _, t := range scalarTypes {
		if digits, ok := strings.CutPrefix(name, t.Name); ok && digits == "" {
			return t
		} else if n, _ := strconv.Atoi(digits); ok && t != boolType && isVectorLength(int64(n)) {
			return vectorOf(t, n)
		}
	}
	return nil
}

// under returns what t stands for. It is never nil.
func under(t *ir.SourceType) *ir.SourceType {
	if t = t.Underlying(); t != nil && t.Kind != ir.SourceAlias {
		return t
	}
	return unknownType
}

// sizeOf looks behind a typedef, which may have been read before its struct was.
func sizeOf(t *ir.SourceType) int64 { return max(under(t).Size, 0) }

// numeric returns the predefined scalar type that a number of type t, or each
// element of a vector, behaves as. It is nil for any other type.
func numeric(t *ir.SourceType) *ir.SourceType {
	if t = under(t); t.Kind == ir.SourceVector && isVectorLength(t.Count) {
		t = under(t.Elem)
	}
	if t.Kind == ir.SourceEnum {
		return scalarOf(ir.SourceSigned, t.Size)
	}
	return scalarOf(t.Kind, t.Size)
}

func lengthOf(t *ir.SourceType) int {
	if t = under(t); t.Kind == ir.SourceVector {
		return int(t.Count)
	}
	return 1
}

func isPointer(t *ir.SourceType) bool { return under(t).Kind == ir.SourcePointer }

func isInteger(t *ir.SourceType) bool {
	n := numeric(t)
	return n != nil && n.Kind != ir.SourceFloat
}

// machineType returns the type of t's values in the IR, or void if they live only in memory.
func machineType(t *ir.SourceType) ir.Type {
	switch n := numeric(t); {
	case isPointer(t):
		return ir.Ptr(under(t).Space)
	case n == nil:
		return ir.Void
	case n.Kind == ir.SourceFloat:
		return ir.Float(8 * int(n.Size)).Vector(lengthOf(t))
	default:
		return ir.Int(8 * int(n.Size)).Vector(lengthOf(t))
	}
}

func isQualifier(word string) bool {
	return word == "const" || word == "volatile" || word == "restrict"
}

func spaceNamed(word string) (space ir.Space, ok bool) {
	for ; space <= ir.SpaceGeneric; space++ {
		if strings.TrimPrefix(word, "__") == space.String() {
			return space, true
		}
	}
	return 0, false
}

// isTypeWord reports whether word starts a type in every scope.
func isTypeWord(word string) bool {
	_, isSpace := spaceNamed(word)
	return isSpace || isQualifier(word) || predefined(word) != nil ||
		slices.Contains([]string{"struct", "union", "enum", "signed", "unsigned", "void"}, word)
}

// TypeName spells t as OpenCL C does in a cast.
func TypeName(t *ir.SourceType) string { return spell(t, "", 0) }

// spell puts t before a declarator, which is what stands around a variable's name.
func spell(t *ir.SourceType, declarator string, depth int) string {
	name := "void"
	switch {
	case t == nil || depth > maxDepth:
	case t.Kind == ir.SourcePointer && t.Space == ir.SpaceGeneric:
		return spell(t.Elem, "*"+declarator, depth+1)
	case t.Kind == ir.SourcePointer && t.Elem != nil && t.Elem.Kind == ir.SourcePointer:
		return spell(t.Elem, t.Space.String()+" *"+declarator, depth+1)
	case t.Kind == ir.SourcePointer:
		return t.Space.String() + " " + spell(t.Elem, "*"+declarator, depth+1)
	case t.Kind == ir.SourceArray:
		if strings.Contains(declarator, "*") && !strings.HasPrefix(declarator, "(") && !strings.HasPrefix(declarator, "[") {
			declarator = "(" + declarator + ")"
		}
		return spell(t.Elem, fmt.Sprintf("%s[%d]", declarator, t.Count), depth+1)
	case t.Kind == ir.SourceVector && numeric(t) != nil:
		name = fmt.Sprint(numeric(t).Name, t.Count)
	default:
		name = strings.TrimSpace(tagWord(t) + " " + cmp.Or(t.Name, "{...}"))
	}
	return strings.TrimSpace(name + " " + declarator)
}

func tagWord(t *ir.SourceType) string {
	return map[ir.SourceKind]string{ir.SourceStruct: "struct", ir.SourceUnion: "union", ir.SourceEnum: "enum"}[t.Kind]
}

// Definition spells what t stands for, with the members of a struct, union or enumeration.
func Definition(t *ir.SourceType) string {
	t = under(t)
	if tagWord(t) == "" {
		return TypeName(t)
	}
	text := strings.TrimSpace(tagWord(t)+" "+t.Name) + " {\n"
	for _, f := range t.Fields {
		if t.Kind == ir.SourceEnum {
			text += fmt.Sprintf("    %s = %d,\n", f.Name, f.Offset)
		} else {
			text += "    " + spell(f.Type, f.Name, 0) + ";\n"
		}
	}
	return text + "}"
}
