package opt

import (
	"cmp"
	"slices"

	"vitro/internal/compiler/ir"
)

const (
	maxFieldBytes = 256 // overlapping accesses that span more stay in memory
	maxBulkPieces = 512 // a copy or fill of more fields is not split
)

// field is a range of an object's bytes, and the type in which it is held.
type field struct {
	offset, size int64
	typ          ir.Type
}

func fieldOf(offset int64, t ir.Type) field { return field{offset, int64(t.Size()), t} }

func (f field) end() int64 { return f.offset + f.size }

func (f field) tooLarge() bool { return f.size > maxFieldBytes }

// shapes returns the range and type of each load and store.
func (o *object) shapes() []field {
	shapes := make([]field, len(o.accesses))
	for i, a := range o.accesses {
		shapes[i] = fieldOf(a.offset, accessType(a.inst))
	}
	return shapes
}

// mergeFields sorts shapes and unites those that overlap. Of the types that
// cover a field it prefers pointers, whose origin a detour through integers
// would hide, and then vectors, whose parts are cheapest to reach.
func mergeFields(shapes []field) []field {
	slices.SortFunc(shapes, func(a, b field) int {
		return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(b.size, a.size),
			cmp.Compare(typePreference(b.typ), typePreference(a.typ)))
	})
	var fields []field
	for _, s := range shapes {
		if len(fields) == 0 || s.offset >= fields[len(fields)-1].end() {
			fields = append(fields, s)
		} else if last := &fields[len(fields)-1]; s.end() > last.end() {
			last.size = s.end() - last.offset
			elem := last.typ.Elem()
			if grain := alignAt(uint32(elem.Size()), last.size); grain != elem.Size() || elem.IsPtr() {
				elem = ir.Int(8 * grain)
			}
			last.typ = elem.Vector(int(min(last.size, maxFieldBytes)) / elem.Size())
		}
	}
	return fields
}

// typePreference orders all types of one size.
func typePreference(t ir.Type) int {
	rank := int(t.Kind)<<16 | int(t.Bits)<<8 | int(t.Space)
	switch {
	case t.IsPtr():
		return 2<<24 | rank
	case t.IsVector():
		return 1<<24 | rank
	}
	return rank
}

// fieldAt returns the index of the first field that ends after offset.
func fieldAt(fields []field, offset int64) int {
	i, _ := slices.BinarySearchFunc(fields, offset+1, func(f field, end int64) int { return cmp.Compare(f.end(), end) })
	return i
}

// splitBulkAccesses turns the copies and fills of the objects into loads and
// stores of their fields.
func splitBulkAccesses(objects []*object) (changed bool) {
	layouts := shareLayouts(objects)
	for _, o := range objects {
		if len(o.bulk) == 0 {
			continue
		}
		fields := mergeFields(layouts[o].shapes)
		pieces := make([][]field, len(o.bulk))
		fits := !slices.ContainsFunc(fields, field.tooLarge)
		for i, a := range o.bulk {
			if fits && a.inst.Block != nil {
				pieces[i], fits = cutRange(fields, a)
			}
		}
		for i, a := range o.bulk {
			if fits && a.inst.Block != nil {
				splitBulk(a.inst, pieces[i])
				changed = true
			}
		}
	}
	return changed
}

// layout holds the shapes in which an object, or one that is copied to or from
// it, is accessed.
type layout struct {
	shapes []field
	known  map[field]bool
	links  []copyLink
}

// copyLink says that size bytes at offset are copied to or from another object.
type copyLink struct {
	offset, size int64
	other        *layout
	otherOffset  int64
}

// shareLayouts spreads shapes along the copies between objects, so that a
// temporary which is only copied is cut as its neighbours are.
func shareLayouts(objects []*object) map[*object]*layout {
	type finding struct {
		in    *layout
		shape field
	}
	var work []finding
	layouts, firstEnd := map[*object]*layout{}, map[*ir.Value]copyLink{}
	for _, o := range objects {
		if len(o.bulk) == 0 {
			continue
		}
		l := &layout{known: map[field]bool{}}
		layouts[o] = l
		for _, shape := range o.shapes() {
			work = append(work, finding{l, shape})
		}
		for _, a := range o.bulk {
			if far, ok := firstEnd[a.inst]; ok {
				size, _ := accessSize(a.inst)
				l.links = append(l.links, copyLink{a.offset, size, far.other, far.otherOffset})
				far.other.links = append(far.other.links, copyLink{far.otherOffset, size, l, a.offset})
			}
			firstEnd[a.inst] = copyLink{other: l, otherOffset: a.offset}
		}
	}
	for len(work) > 0 {
		found := pop(&work)
		l, shape := found.in, found.shape
		if l.known[shape] || len(l.shapes) > 4*maxBulkPieces {
			continue
		}
		l.known[shape], l.shapes = true, append(l.shapes, shape)
		for _, link := range l.links {
			if shape.offset >= link.offset && shape.end() <= link.offset+link.size {
				work = append(work, finding{link.other, fieldOf(shape.offset-link.offset+link.otherOffset, shape.typ)})
			}
		}
	}
	return layouts
}

// cutRange divides the bytes of a copy or fill into the fields that it covers,
// and integers for the rest. Offsets in the result count from its first byte.
func cutRange(fields []field, a access) (pieces []field, ok bool) {
	size, _ := accessSize(a.inst)
	fields = fields[fieldAt(fields, a.offset):]
	for at, end := a.offset, a.offset+size; at < end; {
		if len(pieces) == maxBulkPieces {
			return nil, false
		}
		if len(fields) > 0 && fields[0].end() <= at {
			fields = fields[1:]
		}
		var t ir.Type
		switch {
		case len(fields) == 0:
			t = filler(at, end, a.inst.Align)
		case fields[0].offset > at:
			t = filler(at, min(end, fields[0].offset), a.inst.Align)
		case fields[0].offset < at || fields[0].end() > end:
			t = filler(at, min(end, fields[0].end()), a.inst.Align)
		default:
			t = fields[0].typ
		}
		pieces = append(pieces, fieldOf(at-a.offset, t))
		at += int64(t.Size())
	}
	return pieces, true
}

// filler returns an integer type for the first of the bytes from at to end.
func filler(at, end int64, align uint32) ir.Type {
	size := alignAt(min(max(align, 4), 8), at)
	for int64(size) > end-at {
		size /= 2
	}
	return ir.Int(8 * size)
}

// splitBulk replaces a copy or fill with an access to each piece. All loads
// come first, because the ranges may overlap.
func splitBulk(v *ir.Value, pieces []field) {
	b := ir.Before(v)
	values := make([]*ir.Value, len(pieces))
	for i, p := range pieces {
		if v.Op == ir.OpCopy {
			values[i] = b.Load(p.typ, b.Offset(v.Arg(1), p.offset), alignAt(v.Align, p.offset))
		} else {
			values[i] = repeatByte(b, v.Arg(1), p.typ)
		}
	}
	for i, p := range pieces {
		b.Store(b.Offset(v.Arg(0), p.offset), values[i], alignAt(v.Align, p.offset))
	}
	v.Remove()
}

// repeatByte returns the value of type t that has x in every byte.
func repeatByte(b *ir.Builder, x *ir.Value, t ir.Type) *ir.Value {
	const everyByte = 0x0101010101010101
	if bits, ok := x.ConstBits(); ok {
		return b.Func.Const(t, bits*everyByte)
	}
	word := intOfSize(t.Elem())
	elem := b.Op(ir.OpMul, b.Convert(ir.OpZExt, x, word), b.Func.Const(word, everyByte))
	return b.Splat(reinterpret(b, elem, t.Elem()), t.Len())
}
