package simt

import (
	"cmp"
	"slices"

	"vitro/internal/compiler/ir"
)

// mergeAccesses joins scalar loads, or stores, of neighbouring addresses into
// one vector access: the fields of a struct, or a[2*i] and a[2*i+1]. Alone each
// has a stride and must skip the others' elements; together they are dense.
func mergeAccesses(f *ir.Func) {
	for _, b := range f.Blocks {
		// A run is loads only or stores only, with no other access to their address space between.
		var runs [ir.SpaceGeneric][]*ir.Value
		endAll := func() {
			for space, run := range runs {
				mergeRun(run)
				runs[space] = nil
			}
		}
		for v := range b.Values() {
			switch {
			case !v.ReadsMemory() && !v.WritesMemory():
			case v.Op != ir.OpLoad && v.Op != ir.OpStore, v.Flags.Has(ir.FlagVolatile), v.Arg(0).Type.Space == ir.SpaceGeneric:
				endAll()
			default:
				run := &runs[v.Arg(0).Type.Space]
				if len(*run) > 0 && !continues(v, (*run)[0]) {
					mergeRun(*run)
					*run = nil
				}
				*run = append(*run, v)
			}
		}
		endAll()
	}
}

// record is an array element: the one at root + index*size.
type record struct {
	root, index *ir.Value
	size        int64
	signed      bool // the index is sign-extended
}

// member is an access to a record, offset bytes into it.
type member struct {
	*ir.Value
	offset int64
	order  int
}

// recordOf takes an address apart. Its index is nil if that is not possible.
func recordOf(v *ir.Value) (r record, offset int64) {
	ptr, offset := constantOffset(v.Arg(0))
	if ptr.Op != ir.OpIndex || ptr.Type.Space == ir.SpacePrivate || accessType(v).IsVector() || accessType(v).IsPtr() {
		return record{}, 0
	}
	r = record{root: ptr.Arg(0), index: ptr.Arg(1), size: ptr.Imm, signed: true}
	for {
		x := r.index
		if x.Op == ir.OpSExt && r.signed || x.Op == ir.OpZExt {
			r.index, r.signed = x.Arg(0), x.Op == ir.OpSExt
			continue
		}
		if x.Op != ir.OpAdd && x.Op != ir.OpMul && x.Op != ir.OpShl {
			return r, offset
		}
		n, constant := x.Arg(1).ConstInt()
		factor, scales := constantFactor(x)
		keeps := x.Type.Bits == 64 || r.signed && x.Flags.Has(ir.FlagNoSignedWrap)
		switch {
		case !constant || !keeps || x.Op != ir.OpAdd && !scales:
			return r, offset
		case x.Op == ir.OpAdd:
			offset += n * r.size
		default:
			r.size *= factor
		}
		r.index = x.Arg(0)
	}
}

// continues reports whether v may join the run that starts with first. Stores
// move past each other, so they must be to one record, where overlap can be seen.
func continues(v, first *ir.Value) bool {
	a, _ := recordOf(v)
	b, _ := recordOf(first)
	return v.Op == first.Op && (v.Op == ir.OpLoad || a == b)
}

func mergeRun(run []*ir.Value) {
	var records []record
	members := map[record][]member{}
	for i, v := range run {
		if r, offset := recordOf(v); r.index != nil && r.size > int64(accessType(v).Size()) {
			if members[r] == nil {
				records = append(records, r)
			}
			members[r] = append(members[r], member{v, offset, i})
		}
	}
	for _, r := range records {
		list := members[r]
		slices.SortStableFunc(list, func(a, b member) int { return cmp.Compare(a.offset, b.offset) })
		if list[0].Op == ir.OpStore && (len(list) < len(run) || overlap(list)) {
			continue
		}
		for len(list) > 0 {
			n := denseLength(list, r.size)
			if n > 1 {
				mergeMembers(list[:n])
			}
			list = list[n:]
		}
	}
}

func overlap(sorted []member) bool {
	for i := 1; i < len(sorted); i++ {
		if sorted[i].offset < sorted[i-1].offset+int64(accessType(sorted[i-1].Value).Size()) {
			return true
		}
	}
	return false
}

// denseLength returns how many of the members to merge with the first.
func denseLength(sorted []member, recordSize int64) int {
	size := int64(accessType(sorted[0].Value).Size())
	n := 1
	for n < min(len(sorted), maxInterleave, int(recordSize/size)) &&
		int64(accessType(sorted[n].Value).Size()) == size && sorted[n].offset == sorted[0].offset+int64(n)*size {
		n++
	}
	return n
}

// mergeMembers loads where the earliest load was, or stores where the latest store was.
func mergeMembers(members []member) {
	byOrder := func(a, b member) int { return cmp.Compare(a.order, b.order) }
	at := slices.MinFunc(members, byOrder)
	if at.Op == ir.OpStore {
		at = slices.MaxFunc(members, byOrder)
	}
	b, elem := ir.Before(at.Value), accessType(at.Value)
	ptr, align := b.Offset(at.Arg(0), members[0].offset-at.offset), int(members[0].Align)
	if at.Op == ir.OpLoad {
		all := b.Load(elem.Vector(len(members)), ptr, align)
		for i, m := range members {
			m.ReplaceUses(b.Convert(ir.OpBitcast, b.Extract(all, i), m.Type))
		}
	} else {
		elems := make([]*ir.Value, len(members))
		for i, m := range members {
			elems[i] = b.Convert(ir.OpBitcast, m.Arg(1), elem)
		}
		b.Store(ptr, b.Build(elems...), align)
	}
	for _, m := range members {
		m.Remove()
	}
}
