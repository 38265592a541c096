package instrument

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// A small private variable that holds pointers has a twin with a tag for each, so that a pointer keeps its object however
// far outside it lies. A tag is the address plus a multiple of the object's id, so it lapses once anything overwrites the pointer.

const maxTaggedBytes = 1024

// tagHolder returns the variable in which an access reads or writes one pointer, if that may have tags.
func tagHolder(a *access) *root {
	if v := a.inst; v.Op != ir.OpLoad && v.Op != ir.OpStore || !accessType(v).IsPtr() || accessType(v).IsVector() || len(a.roots) != 1 {
		return nil
	}
	if t := a.roots[0]; t.value != nil && t.value.Op == ir.OpAlloca && t.Size <= maxTaggedBytes && t.Size >= 8 {
		return t
	}
	return nil
}

// tagPlace returns where the tag of an access's pointer is, or nil if there is none.
func (r *rewriter) tagPlace(b *ir.Builder, a *access) *ir.Value {
	t := tagHolder(a)
	if t == nil || len(r.lookups) == 0 {
		return nil
	}
	if t.tags == nil {
		t.tags = r.prologue.Alloca(t.Size, 8)
		r.prologue.Emit(ir.OpFill, ir.Void, ir.Attrs{Align: 8}, t.tags, r.prologue.Int(ir.I8, 0), r.i64(t.Size))
	}
	return b.Index(t.tags, b.Op(ir.OpUMin, r.field(a.pointer(), fieldOffset), r.i64(t.Size-8)), 1)
}

func tagOf(b *ir.Builder, address, id *ir.Value) *ir.Value {
	const shift = 48
	return b.Op(ir.OpAdd, address, b.Op(ir.OpShl, b.Convert(ir.OpZExt, id, ir.I64), b.Int(ir.I64, shift)))
}

func (r *rewriter) storeTag(b *ir.Builder, a *access) {
	place := r.tagPlace(b, a)
	if place == nil {
		return
	}
	tag := r.i64(0)
	if ptr := a.inst.Arg(1); !slices.Contains(r.sources[ptr].roots, r.elsewhere) {
		tag = tagOf(b, asInteger(b, ptr), r.field(ptr, fieldID))
	}
	b.Store(place, tag, 1)
}

// loadTag returns the tag of the pointer that v gave, or nil.
func (r *rewriter) loadTag(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Op != ir.OpLoad {
		return nil
	}
	if place := r.tagPlace(b, r.accesses[v][0]); place != nil {
		return b.Load(ir.I64, place, 1)
	}
	return nil
}
