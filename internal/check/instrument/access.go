package instrument

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// accessKind is what an access does, as far as races go.
type accessKind uint8

const (
	plainRead accessKind = iota
	plainWrite
	atomicRead
	atomicWrite
	numAccessKinds
)

func (k accessKind) writes() bool   { return k == plainWrite || k == atomicWrite }
func (k accessKind) isAtomic() bool { return k >= atomicRead }

// access is the use that an instruction makes of one of its pointers. A copy has two.
type access struct {
	inst  *ir.Value
	arg   int
	kind  accessKind
	site  int
	align int64
	roots []*root
	used  bool // whether the result is
	told  bool // a branch before it may depend on what an atomic gave

	pool   *pool
	checks []Log
}

func (a *access) pointer() *ir.Value { return a.inst.Arg(a.arg) }

func (a *access) bytes() *ir.Value {
	if v := a.inst; v.Op == ir.OpCopy || v.Op == ir.OpFill {
		return v.Arg(2)
	}
	return a.inst.Block.Func.Const(ir.I64, uint64(accessType(a.inst).Size()))
}

// unit returns a power of two, up to most, of which the access's offset and size are multiples.
func (a *access) unit(most int64) int64 {
	n, ok := a.bytes().ConstInt()
	if !ok {
		return 1
	}
	return lowestBit(n|a.align, most)
}

// accessKinds returns what v does through each of its first arguments.
func accessKinds(v *ir.Value) []accessKind {
	switch v.Op {
	case ir.OpLoad:
		return []accessKind{plainRead}
	case ir.OpStore, ir.OpFill:
		return []accessKind{plainWrite}
	case ir.OpCopy:
		return []accessKind{plainWrite, plainRead}
	case ir.OpAtomic:
		if v.Atomic() == ir.AtomicLoad {
			return []accessKind{atomicRead}
		}
		return []accessKind{atomicWrite}
	}
	return nil
}

func (r *rewriter) findAccesses(work []*ir.Value) (all []*access) {
	r.accesses = map[*ir.Value][]*access{}
	for _, v := range work {
		align := int64(max(v.Align, 1))
		if v.Op == ir.OpAtomic {
			align = int64(accessType(v).Size())
		}
		for i, kind := range accessKinds(v) {
			a := &access{inst: v, arg: i, kind: kind, used: len(v.Uses()) > 0, align: min(align, largestAlign)}
			size, _ := a.bytes().ConstInt()
			a.site = r.addSite(Site{Pos: v.Pos, Writes: kind.writes(), Atomic: kind.isAtomic(), Bytes: size, Align: int(a.align)})
			r.accesses[v], all = append(r.accesses[v], a), append(all, a)
		}
	}
	return all
}

// guard makes v run, with its shadows, only if it is sound. It returns what stands for v's result,
// which is zero for an access that was skipped.
func (r *rewriter) guard(v *ir.Value) (result *ir.Value) {
	b, accesses, uses := after(v), r.accesses[v], slices.Clone(v.Uses())
	sound, all := make([]*ir.Value, len(accesses)), truth(b, true)
	for i, a := range accesses {
		sound[i] = r.isSound(b, a)
		all = and(b, all, sound[i])
	}
	if all.IsZero() { // the instruction must still have a place, for the optimiser to remove it from
		all = b.Not(truth(b, true))
	}
	var types []ir.Type
	results := either(b, all, ir.FlagLikely,
		func() []*ir.Value {
			results := r.perform(b, v, accesses)
			for _, x := range results {
				types = append(types, x.Type)
			}
			return results
		},
		func() (zeros []*ir.Value) {
			for i, a := range accesses {
				if len(accesses) == 1 {
					r.reportAccess(b, a)
				} else { // either side of a copy may be at fault
					when(b, b.Not(sound[i]), 0, func() { r.reportAccess(b, a) })
				}
			}
			for _, t := range types {
				zeros = append(zeros, r.f.Const(t, 0))
			}
			return zeros
		})
	if len(results) == 0 {
		return v
	}
	for _, use := range uses {
		use.User.SetArg(use.Index, results[0])
	}
	if len(results) > 1 {
		r.setShadow(results[0], results[1])
	} else {
		r.setShadow(results[0], nil)
	}
	return results[0]
}

// isSound returns whether an access is within its object, aligned, allowed, and at an address that is set.
// All that does not depend on the offset goes into its limit, which is then the same for a whole gang.
func (r *rewriter) isSound(b *ir.Builder, a *access) *ir.Value {
	ptr, bytes, extent := a.pointer(), a.bytes(), fieldSize
	if a.kind.writes() {
		extent = fieldRoom
	}
	offset, size := r.field(ptr, fieldOffset), r.field(ptr, extent)
	fits, sound := below(b, bytes, add(b, size, r.i64(1))), truth(b, true)
	switch {
	case !r.Alignment:
	case r.sources[ptr].grain >= a.align:
		fits = and(b, fits, isMultiple(b, r.field(ptr, fieldLead), a.align))
	default:
		sound = isMultiple(b, offset, a.align)
	}
	var limit *ir.Value
	if n, ok := bytes.ConstInt(); ok {
		limit = add(b, size, r.i64(1-n))
	} else {
		limit = b.Op(ir.OpSub, add(b, size, r.i64(1)), bytes)
	}
	sound = and(b, sound, below(b, offset, choose(b, fits, limit, r.i64(0))))
	if shadow := r.shadow(ptr); shadow != nil {
		sound = and(b, sound, equals(b, shadow, 0))
	}
	return choose(b, equals(b, bytes, 0), truth(b, true), sound)
}

func (r *rewriter) reportAccess(b *ir.Builder, a *access) {
	ptr, align := a.pointer(), 1
	if r.Alignment {
		align = int(a.align)
	}
	r.call(b, "bad_access", r.i32(a.site), r.group, r.local, r.field(ptr, fieldID), r.field(ptr, fieldOffset), a.bytes(),
		r.field(ptr, fieldSize), r.i32(align), r.shadowOrZero(ptr))
}

// perform moves v to b and does the same to the shadows. It returns v's result, if any, and then its shadow, if any.
func (r *rewriter) perform(b *ir.Builder, v *ir.Value, accesses []*access) []*ir.Value {
	a := accesses[0]
	for _, a := range slices.Backward(accesses) {
		r.checkRaces(b, a)
	}
	var shadow *ir.Value
	switch {
	case v.Op == ir.OpStore:
		r.storeShadow(b, a, r.shadowOrZero(v.Arg(1)))
		r.storeTag(b, a)
	case v.Op == ir.OpFill:
		r.fillShadow(b, a)
	case v.Op == ir.OpCopy:
		r.copyShadow(b, a, accesses[1])
	case a.kind == atomicWrite:
		shadow = r.updateShadow(b, a)
	}
	r.release(b, a)
	place(b, v)
	r.acquire(b, a)
	if a.kind == plainWrite {
		r.stampWrite(b, a)
	}
	if !a.kind.writes() && a.used {
		shadow = r.loadShadow(b, a, r.i64(0), shadowType(v.Type), a.align)
	}
	switch {
	case v.Type == ir.Void:
		return nil
	case shadow == nil:
		return []*ir.Value{v}
	}
	return []*ir.Value{v, shadow}
}

// place moves v to where b inserts.
func place(b *ir.Builder, v *ir.Value) {
	mark := b.Query(ir.QueryWorkDim, 0)
	v.MoveBefore(mark)
	mark.Remove()
}
