package instrument

import "vitro/internal/compiler/ir"

// narrowVectorAccesses makes accesses to parts of vectors touch only those parts. Clang reads and
// writes the whole vector, which would invent races and carry unset components to global memory.
func narrowVectorAccesses(f *ir.Func) {
	var vectors []*ir.Value
	for v := range f.Values() {
		if (v.Op == ir.OpLoad || v.Op == ir.OpStore) && accessType(v).IsVector() && v.Arg(0).Type.Space != ir.SpacePrivate {
			vectors = append(vectors, v)
		}
	}
	for _, v := range vectors {
		if v.Op == ir.OpStore {
			narrowStore(v)
		}
	}
	for _, v := range vectors {
		if v.Op == ir.OpLoad {
			narrowLoad(v)
		}
	}
	for v := range f.Values() {
		// The fourth element of a vector of three is padding. Left undefined, it could be given any value's shadow.
		if v.Op == ir.OpShuffle && v.Arg(1).Op == ir.OpUndef && !v.Type.IsPtr() {
			v.SetArg(1, f.Const(v.Arg(1).Type, 0))
		}
	}
}

// narrowStore leaves out the elements that v would only write back.
func narrowStore(v *ir.Value) {
	ptr, x := v.Arg(0), v.Arg(1)
	type element struct {
		of          *ir.Value
		index, lane int
	}
	var changed []element
	var old *ir.Value
	for lane := range x.Type.Len() {
		switch of, index := elementOf(x, lane); {
		case of.Op == ir.OpLoad && of.Arg(0) == ptr && of.Type == x.Type && index == lane && isUndisturbed(of, v):
			old = of
		case of.Op != ir.OpUndef:
			changed = append(changed, element{of, index, lane})
		}
	}
	if old == nil || len(changed) == 0 {
		return
	}
	b, size := ir.Before(v), int64(x.Type.Elem().Size())
	for _, e := range changed {
		offset := int64(e.lane) * size
		b.Store(b.Offset(ptr, offset), b.Extract(e.of, e.index), int(lowestBit(offset, int64(v.Align)))).Flags = v.Flags
	}
	v.Remove()
	removeUnused(x)
	if len(old.Uses()) == 0 {
		old.Remove()
	}
}

// narrowLoad loads only the elements that a swizzle picks.
func narrowLoad(v *ir.Value) {
	last := v
	for len(last.Uses()) == 1 && last.Uses()[0].User.Op == ir.OpShuffle && last.Uses()[0].User.Arg(1).Op == ir.OpUndef {
		last = last.Uses()[0].User
	}
	result, first := last, 0
	if len(last.Uses()) == 1 && last.Uses()[0].User.Op == ir.OpExtract {
		if lane, ok := last.Uses()[0].User.Arg(1).ConstBits(); ok && lane < uint64(last.Type.Len()) {
			result, first = last.Uses()[0].User, int(lane)
		}
	}
	if result.Type.Len() >= v.Type.Len() {
		return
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
	removeUnused(source)
	v.Remove()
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

// isUndisturbed reports whether a load is followed by a store with no write between them.
func isUndisturbed(load, store *ir.Value) bool {
	v := load.Next()
	for v != nil && !v.WritesMemory() {
		v = v.Next()
	}
	return v == store
}

func removeUnused(v *ir.Value) {
	if args := v.Args(); v.Block != nil && v.IsPure() && len(v.Uses()) == 0 {
		v.Remove()
		for _, arg := range args {
			removeUnused(arg)
		}
	}
}
