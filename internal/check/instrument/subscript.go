package instrument

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// subscriptName is the placeholder for the check of a subscript. Its arguments are the site,
// the subscript, how many elements there are and, unless they are a vector's, the address.
const subscriptName = "check.subscript"

// markSubscripts checks the subscripts of vectors, and of arrays within larger objects, whose overruns the bounds of
// the object cannot show. Only one that is accessed on the spot counts, since a pointer may lead to an array's end or
// range over all the rows. F must not have been optimised: an optimiser may count on from one row into the next.
func (r *rewriter) markSubscripts(f *ir.Func) {
	for _, v := range slices.Collect(f.Values()) {
		for i, kind := range accessKinds(v) {
			site := Site{Pos: v.Pos, Writes: kind.writes(), Atomic: kind.isAtomic(), Align: 1}
			for ptr := v.Arg(i); isSelection(ptr); ptr = ptr.Arg(0) {
				if ptr.Length > 0 {
					r.markSubscript(v, site, ptr.Arg(1), int(ptr.Length), v.Arg(i))
				}
			}
		}
		if v.Op == ir.OpExtract || v.Op == ir.OpInsert {
			site := Site{Pos: v.Pos, Writes: v.Op == ir.OpInsert, Align: 1}
			r.markSubscript(v, site, v.Arg(len(v.Args())-1), v.Arg(0).Type.Len())
		}
	}
}

// isSelection reports whether ptr picks an element or a member of what its parent points to.
func isSelection(ptr *ir.Value) bool {
	if ptr.Op != ir.OpIndex {
		return false
	}
	offset, constant := ptr.Arg(1).ConstInt()
	return ptr.Length > 0 || constant && offset >= 0 && ptr.Imm == 1
}

func (r *rewriter) markSubscript(v *ir.Value, site Site, index *ir.Value, length int, address ...*ir.Value) {
	if n, constant := index.ConstBits(); constant && n < uint64(length) {
		return
	}
	b := after(v)
	args := []*ir.Value{b.Int(ir.I32, int64(r.addSite(site))), b.Convert(ir.OpSExt, index, ir.I64), b.Int(ir.I64, int64(length))}
	placeholder(b, subscriptName, append(args, address...)...)
}

// checkedAddress returns the address whose subscript or alignment v checks, or nil.
func checkedAddress(v *ir.Value) *ir.Value {
	if args := v.Args(); (v.Sym == subscriptName || v.Sym == alignedName) && args[len(args)-1].Type.IsPtr() {
		return args[len(args)-1]
	}
	return nil
}

func (r *rewriter) checkSubscript(v *ir.Value) {
	b, site, index, length := ir.Before(v), v.Arg(0), v.Arg(1), v.Arg(2)
	outside := and(b, b.Not(below(b, index, length)), equals(b, r.shadowOrZero(index), 0))
	when(b, outside, ir.FlagUnlikely, func() {
		object := r.i32(r.nowhere.id)
		if ptr := checkedAddress(v); ptr != nil {
			object = r.field(ptr, fieldID)
		}
		r.call(b, "bad_subscript", site, r.group, r.local, object, index, length)
	})
	v.Remove()
}
