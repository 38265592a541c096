package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// reserve hands out scratch memory, and returns its offset.
func (k *kernel) reserve(size int64, align int) int64 {
	offset := int64(ir.RoundUp(int(k.reserved), max(align, 1)))
	k.reserved = offset + size
	return offset
}

// scratchAt returns a pointer into scratch memory.
func (k *kernel) scratchAt(b *ir.Builder, space ir.Space, offset int64) *ir.Value {
	return b.Offset(b.Convert(ir.OpSpaceCast, k.scratch, ir.Ptr(space)), offset)
}

// aligned rounds a pointer up, if scratch memory does not promise so much. The
// caller must have reserved slack(align) more bytes.
func aligned(b *ir.Builder, ptr *ir.Value, align int) *ir.Value {
	if slack(align) == 0 {
		return ptr
	}
	address := b.Convert(ir.OpPtrToInt, ptr, ir.I64)
	return b.Index(ptr, b.Op(ir.OpAnd, b.Op(ir.OpSub, b.Int(ir.I64, 0), address), b.Int(ir.I64, int64(align-1))), 1)
}

func slack(align int) int64 { return int64(max(align-ScratchAlign, 0)) }

// registerBytes is the alignment of arrays in scratch memory, at which no
// access of a whole register straddles a cache line.
const registerBytes = 64

// lowerMemory lays out scratch memory: the slots of counts, then local
// variables, then private ones.
func (k *kernel) lowerMemory() {
	k.reserve(8*int64(k.CountSlots), 8)
	locals := map[*ir.Global]*ir.Value{}
	for v := range k.Values() {
		for i, arg := range v.Args() {
			g := arg.Global
			if g == nil || g.Space != ir.SpaceLocal {
				continue
			}
			if locals[g] == nil {
				b, align := ir.Before(k.Entry().First()), int(g.Align)
				locals[g] = aligned(b, k.scratchAt(b, ir.SpaceLocal, k.reserve(g.Size+slack(align), max(min(align, ScratchAlign), registerBytes))), align)
			}
			v.SetArg(i, locals[g])
		}
	}
	privateStart := k.reserve(0, ScratchAlign)
	for v := range k.Entry().Values() {
		if v.Op == ir.OpAlloca {
			k.lowerAlloca(v)
		}
	}
	for v := range k.Values() {
		switch {
		case v.Op == ir.OpInSpace:
			v.Replace(k.inSpace(ir.Before(v), v.Arg(0), ir.Space(v.Imm), privateStart))
		case v.Op == ir.OpDeclare, v.Op == ir.OpFence && v.Scope <= ir.ScopeGroup, v.Op == ir.OpBarrier && !isGroupBarrier(v):
			// A work-group runs on one thread, and a sub-group in lockstep.
			v.Remove()
		}
	}
}

// lowerAlloca gives each lane a copy of a private variable, and if the kernel
// has barriers each gang as well.
func (k *kernel) lowerAlloca(v *ir.Value) {
	b, align := ir.Before(v), max(int(v.Align), 1)
	size := int64(ir.RoundUp(int(max(v.Imm, 1)), align))
	laneStep := size
	if elem := interleavable(v); elem != 0 && k.gang.Lanes > 1 {
		size = int64(ir.RoundUp(int(size), elem))
		laneStep = int64(elem)
		interleave(v, elem, k.gang.Lanes)
	}
	slot := b.Op(ir.OpAdd, queryBelow(b, ir.QueryPart, 0, k.gang.Columns), scaled(b, queryBelow(b, ir.QueryPart, 1, k.gang.Rows), k.gang.Columns))
	slots := k.gang.parts()
	if k.UsesBarriers {
		gang, gangs := k.gangIndex(b)
		slot, slots = b.Op(ir.OpAdd, scaled(b, gang, slots), slot), slots*gangs
	}
	slotSize := size * int64(k.gang.Lanes)
	offset := k.reserve(slotSize*int64(slots)+slack(align), max(min(align, ScratchAlign), registerBytes))
	ptr := b.Index(aligned(b, k.scratchAt(b, ir.SpacePrivate, offset), align), slot, slotSize)
	v.Replace(b.Index(ptr, queryBelow(b, ir.QueryLane, 0, k.gang.Lanes), laneStep))
}

// interleavable returns the element size of a variable that is only ever read
// and written in aligned elements of that one size, or else 0.
func interleavable(alloca *ir.Value) (elem int) {
	steps := int64(0) // every offset is a multiple of the lowest bit set here
	for work := []*ir.Value{alloca}; len(work) > 0; work = work[1:] {
		for _, use := range work[0].Uses() {
			user := use.User
			switch {
			case user.Op == ir.OpDeclare:
			case use.Index != 0:
				return 0
			case user.Op == ir.OpIndex:
				n, constant := user.Arg(1).ConstInt()
				if !constant {
					n = 1
				}
				steps |= n * user.Imm
				work = append(work, user)
			case user.Op != ir.OpLoad && user.Op != ir.OpStore, elem != 0 && elem != accessType(user).Elem().Size():
				return 0
			default:
				elem = accessType(user).Elem().Size()
			}
		}
	}
	if elem == 0 || steps%int64(elem) != 0 {
		return 0
	}
	return elem
}

// accessType returns what a load or store moves.
func accessType(v *ir.Value) ir.Type {
	if v.Op == ir.OpStore {
		return v.Arg(1).Type
	}
	return v.Type
}

// interleave lays a variable out as [element][lane], so that an index that the
// lanes share reaches consecutive memory.
func interleave(ptr *ir.Value, elem, lanes int) {
	for _, use := range slices.Clone(ptr.Uses()) {
		switch user := use.User; {
		case user.Op == ir.OpIndex:
			user.Imm *= int64(lanes)
			interleave(user, elem, lanes)
		case user.Op != ir.OpDeclare && accessType(user).IsVector():
			splitAccess(user, int64(elem*lanes))
		}
	}
}

// splitAccess turns a vector load or store into scalar ones, step bytes apart.
func splitAccess(v *ir.Value, step int64) {
	b, t := ir.Before(v), accessType(v)
	elems := make([]*ir.Value, t.Len())
	for i := range elems {
		ptr := b.Offset(v.Arg(0), int64(i)*step)
		if v.Op == ir.OpLoad {
			elems[i] = b.Load(t.Elem(), ptr, t.Elem().Size())
		} else {
			b.Store(ptr, b.Extract(v.Arg(1), i), t.Elem().Size())
		}
	}
	if v.Op == ir.OpLoad {
		v.ReplaceUses(b.Build(elems...))
	}
	v.Remove()
}

// inSpace tells address spaces apart by address: scratch memory is local,
// except for the private variables, which end where reservations now stand.
func (k *kernel) inSpace(b *ir.Builder, ptr *ir.Value, space ir.Space, privateStart int64) *ir.Value {
	offset := b.Op(ir.OpSub, b.Convert(ir.OpPtrToInt, ptr, ir.I64), b.Convert(ir.OpPtrToInt, k.scratch, ir.I64))
	inScratch := b.Cmp(ir.ULT, offset, k.scratchSize)
	private := b.Cmp(ir.ULT, b.Op(ir.OpSub, offset, b.Int(ir.I64, privateStart)), b.Int(ir.I64, k.reserved-privateStart))
	switch space {
	case ir.SpacePrivate:
		return private
	case ir.SpaceLocal:
		return b.Op(ir.OpAnd, inScratch, b.Not(private))
	}
	return b.Not(inScratch)
}
