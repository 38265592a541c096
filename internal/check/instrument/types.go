package instrument

import (
	"fmt"

	"vitro/internal/compiler/ir"
)

// maxTypeBytes bounds the types whose padding is worked out.
const maxTypeBytes = 1 << 16

// pointee returns the type of the memory that an argument or a variable of type t names.
func pointee(t *ir.SourceType) *ir.SourceType {
	if t = t.Underlying(); t != nil && t.Kind == ir.SourcePointer {
		return t.Elem
	}
	return t
}

func isArrayOfScalars(t *ir.SourceType) bool {
	if t = t.Underlying(); t == nil || t.Kind != ir.SourceArray {
		return false
	}
	elem := t.Elem.Underlying()
	return isArrayOfScalars(elem) || elem != nil && elem.Kind >= ir.SourceSigned && elem.Kind <= ir.SourceFloat
}

// typesOfSize returns t, or else the outermost parts of it, that have some size.
func typesOfSize(t *ir.SourceType, size int64) (found []*ir.SourceType) {
	switch t = t.Underlying(); {
	case t == nil || t.Size < size || size > maxTypeBytes:
	case t.Size == size:
		return []*ir.SourceType{t}
	case t.Kind == ir.SourceArray:
		return typesOfSize(t.Elem, size)
	case t.Kind == ir.SourceStruct || t.Kind == ir.SourceUnion:
		for _, f := range t.Fields {
			found = append(found, typesOfSize(f.Type, size)...)
		}
	}
	return found
}

// usedBytes returns 0xff for each byte that every value of a type has set.
func usedBytes(t *ir.SourceType) []byte {
	mask := make([]byte, t.Size)
	put := func(mask []byte, offset int64, part *ir.SourceType) []byte {
		if part = part.Underlying(); part != nil && offset >= 0 && part.Size <= t.Size-offset {
			copy(mask[offset:], usedBytes(part))
		}
		return mask
	}
	switch elem := t.Elem.Underlying(); t.Kind {
	case ir.SourceOpaque:
	case ir.SourceArray, ir.SourceVector:
		for i := int64(0); elem != nil && i < min(t.Count, t.Size); i++ {
			put(mask, i*elem.Size, elem)
		}
	case ir.SourceStruct:
		for _, f := range t.Fields {
			put(mask, f.Offset, f.Type)
		}
	case ir.SourceUnion:
		var common []byte
		for _, f := range t.Fields {
			common = intersect(common, put(make([]byte, t.Size), 0, f.Type))
		}
		copy(mask, common)
	default:
		for i := range mask {
			mask[i] = 0xff
		}
	}
	return mask
}

// intersect changes a, which stands for all bytes if it is nil.
func intersect(a, b []byte) []byte {
	if a == nil {
		return b
	}
	for i := range a {
		a[i] &= b[i]
	}
	return a
}

// fieldName returns how the source selects the pointer that a struct holds at an offset.
func fieldName(t *ir.SourceType, offset int64) string {
	switch t = t.Underlying(); {
	case t == nil:
	case t.Kind == ir.SourceArray && t.Elem.Underlying() != nil && t.Elem.Underlying().Size > 0:
		size := t.Elem.Underlying().Size
		return fmt.Sprintf("[%d]%s", offset/size, fieldName(t.Elem, offset%size))
	case t.Kind == ir.SourceStruct:
		for _, f := range t.Fields {
			if part := f.Type.Underlying(); part != nil && f.Name != "" && offset >= f.Offset && offset < f.Offset+part.Size {
				return "." + f.Name + fieldName(part, offset-f.Offset)
			}
		}
	case offset == 0:
		return ""
	}
	return fmt.Sprintf(" (the pointer at byte %d)", offset)
}
