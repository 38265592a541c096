package instrument

import "vitro/internal/compiler/ir"

// alignedName is the placeholder for the check of a whole vector's
// alignment, where only a part of it is accessed. Its arguments are the site and the address.
const alignedName = "check.aligned"

// narrowVectorAccesses makes accesses to parts of vectors touch only those parts. Clang reads and
// writes the whole vector, which would invent races and carry unset components to global memory.
func (r *rewriter) narrowVectorAccesses(f *ir.Func) {
	var vectors []*ir.Value
	for v := range f.Values() {
		if (v.Op == ir.OpLoad || v.Op == ir.OpStore) && accessType(v).IsVector() && v.Arg(0).Type.Space != ir.SpacePrivate {
			vectors = append(vectors, v)
		}
	}
	for _, v := range vectors {
		if v.Op == ir.OpStore && (narrowSubscriptedStore(v) || narrowStore(v)) {
			r.retire(v)
		}
	}
	for _, v := range vectors {
		if v.Op == ir.OpLoad && v.Block != nil && narrowLoad(v) {
			r.retire(v)
		}
	}
	for v := range f.Values() {
		// The fourth element of a vector of three is padding. Left undefined, it could be given any value's shadow.
		if v.Op == ir.OpShuffle && v.Arg(1).Op == ir.OpUndef && !v.Type.IsPtr() {
			v.SetArg(1, f.Const(v.Arg(1).Type, 0))
		}
	}
}

// retire removes an access that narrower ones stand for, with what only it needed, and keeps the check of its alignment.
// That is not done for a generic pointer, since the private variable that it may lead to could no longer be promoted.
func (r *rewriter) retire(v *ir.Value) {
	ptr, t := v.Arg(0), accessType(v)
	if r.Alignment && int(v.Align) > t.Elem().Size() && ptr.Type.Space != ir.SpaceGeneric {
		b, site := ir.Before(v), Site{Pos: v.Pos, Writes: v.Op == ir.OpStore, Bytes: int64(t.Size()), Align: min(int(v.Align), largestAlign)}
		placeholder(b, alignedName, b.Int(ir.I32, int64(r.addSite(site))), ptr)
	}
	stored := v.Arg(len(v.Args()) - 1)
	if v.Remove(); v.Op == ir.OpStore {
		removeUnused(stored, ptr)
	}
}

func (r *rewriter) checkAligned(v *ir.Value) {
	b, ptr := ir.Before(v), v.Arg(1)
	index, _ := v.Arg(0).ConstInt()
	site, offset := r.Sites[index], r.field(ptr, fieldOffset)
	moved := offset
	if r.sources[ptr].grain >= int64(site.Align) {
		moved = r.field(ptr, fieldLead)
	}
	if aligned := isMultiple(b, moved, int64(site.Align)); !aligned.IsAllOnes() {
		when(b, b.Not(aligned), ir.FlagUnlikely, func() {
			r.call(b, "bad_access", v.Arg(0), r.group, r.local, r.field(ptr, fieldID), offset, r.i64(site.Bytes), r.i64(-1), r.i32(site.Align), r.shadowOrZero(ptr))
		})
	}
	v.Remove()
}

// narrowStore stores the elements of v but for those that it would only write back, if there are such.
func narrowStore(v *ir.Value) (done bool) {
	ptr, x := v.Arg(0), v.Arg(1)
	type element struct {
		of          *ir.Value
		index, lane int
	}
	var changed []element
	writesBack := false
	for lane := range x.Type.Len() {
		switch of, index := elementOf(x, lane); {
		case of.Op == ir.OpLoad && of.Arg(0) == ptr && of.Type == x.Type && index == lane && isUndisturbed(of, v):
			writesBack = true
		case of.Op != ir.OpUndef:
			changed = append(changed, element{of, index, lane})
		}
	}
	if !writesBack || len(changed) == 0 {
		return false
	}
	b, size := ir.Before(v), int64(x.Type.Elem().Size())
	for _, e := range changed {
		offset := int64(e.lane) * size
		b.Store(b.Offset(ptr, offset), b.Extract(e.of, e.index), int(lowestBit(offset, int64(v.Align)))).Flags = v.Flags
	}
	return true
}

// narrowSubscriptedStore stores only the one element, if v is an assignment such as to vector[i].
func narrowSubscriptedStore(v *ir.Value) (done bool) {
	ptr, x := v.Arg(0), v.Arg(1)
	insert, _ := elementOf(x, 0)
	if insert.Op != ir.OpInsert {
		return false
	}
	old, _ := elementOf(insert.Arg(0), 0)
	n := insert.Type.Len()
	if old.Op != ir.OpLoad || old.Arg(0) != ptr || !isUndisturbed(old, v) || !startsLike(x, insert, n) || !startsLike(insert.Arg(0), old, n) {
		return false
	}
	b := ir.Before(v)
	element, align := subscript(b, v, insert.Arg(2), n)
	b.Store(element, insert.Arg(1), align).Flags = v.Flags
	return true
}

// subscript returns the address and the alignment of one of the first n elements that a load or a store moves.
func subscript(b *ir.Builder, access, index *ir.Value, n int) (ptr *ir.Value, align int) {
	size := int64(accessType(access).Elem().Size())
	ptr = b.Index(access.Arg(0), index, size)
	ptr.Length = uint32(n)
	return ptr, int(lowestBit(size, int64(access.Align)))
}

// startsLike reports whether the first n elements of x are those of y.
func startsLike(x, y *ir.Value, n int) bool {
	for lane := range n {
		if lane >= x.Type.Len() {
			return false
		}
		if of, index := elementOf(x, lane); of != y || index != lane {
			return false
		}
	}
	return true
}

// onlyUser returns the one instruction that uses v, if it is an op, or else nil.
func onlyUser(v *ir.Value, op ir.Op) *ir.Value {
	if uses := v.Uses(); len(uses) == 1 && uses[0].User.Op == op {
		return uses[0].User
	}
	return nil
}

// narrowLoad loads only the elements that a swizzle or a subscript picks, if those are not all.
func narrowLoad(v *ir.Value) (done bool) {
	last := v
	for next := onlyUser(v, ir.OpShuffle); next != nil && next.Arg(1).Op == ir.OpUndef; next = onlyUser(next, ir.OpShuffle) {
		last = next
	}
	result, first := last, 0
	if extract := onlyUser(last, ir.OpExtract); extract != nil {
		if lane, ok := extract.Arg(1).ConstBits(); ok && lane < uint64(last.Type.Len()) {
			result, first = extract, int(lane)
		} else if startsLike(last, v, last.Type.Len()) && isUndisturbed(v, extract) {
			loadElement(v, extract)
			return true
		}
	}
	if result.Type.Len() >= v.Type.Len() {
		return false
	}
	b, elem := ir.Before(v), v.Type.Elem()
	parts := make([]*ir.Value, result.Type.Len())
	for i := range parts {
		parts[i] = b.Func.Const(elem, 0)
		if of, index := elementOf(last, first+i); of == v {
			offset := int64(index * elem.Size())
			parts[i] = b.Load(elem, b.Offset(v.Arg(0), offset), int(lowestBit(offset, int64(v.Align))))
			parts[i].Flags = v.Flags
		}
	}
	source := result.Arg(0)
	result.Replace(b.Build(parts...))
	removeUnused(source, nil)
	return true
}

// loadElement loads the one element that extract picks, by a subscript, of what a load gives.
func loadElement(load, extract *ir.Value) {
	b, vector := ir.Before(extract), extract.Arg(0)
	ptr, align := subscript(b, load, extract.Arg(1), vector.Type.Len())
	element := b.Load(extract.Type, ptr, align)
	element.Flags = load.Flags
	extract.Replace(element)
	removeUnused(vector, nil)
}

// elementOf follows one element of a vector back through inserts and shuffles.
func elementOf(x *ir.Value, lane int) (of *ir.Value, index int) {
	for {
		switch x.Op {
		case ir.OpInsert:
			at, ok := x.Arg(2).ConstInt()
			if !ok {
				return x, lane
			}
			if int(at) == lane {
				return x.Arg(1), 0
			}
			x = x.Arg(0)
		case ir.OpShuffle:
			n, pick := x.Arg(0).Type.Len(), int(x.Elems[lane])
			x, lane = x.Arg(pick/n), pick%n
		default:
			return x, lane
		}
	}
}

// isUndisturbed reports whether a load is followed by an instruction with no write between them.
func isUndisturbed(load, later *ir.Value) bool {
	v := load.Next()
	for v != nil && v != later && !v.WritesMemory() {
		v = v.Next()
	}
	return v == later
}

// removeUnused removes v, and in turn its operands, if they are unused and either pure or loaded from ptr.
func removeUnused(v, ptr *ir.Value) {
	if args := v.Args(); v.Block != nil && len(v.Uses()) == 0 && (v.IsPure() || v.Op == ir.OpLoad && args[0] == ptr) {
		v.Remove()
		for _, arg := range args {
			removeUnused(arg, ptr)
		}
	}
}
