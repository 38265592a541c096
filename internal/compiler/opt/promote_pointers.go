package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// readAtSource removes each alloca that is only ever a copy of memory that
// cannot change, a constant table or an argument, and reads that instead.
func readAtSource(f *ir.Func, limit license) (changed bool) {
	for _, alloca := range allocas(f) {
		uses := usesOfPointer(alloca)
		if uses.escapes || len(uses.writes) != 1 || !copiesFixedMemory(uses.writes[0], alloca, limit) {
			continue
		}
		fill := uses.writes[0]
		base, offset := splitOffset(fill.Arg(1))
		source := ir.Before(alloca).Offset(base, offset)
		for _, read := range uses.reads {
			read.Align = min(read.Align, fill.Align)
		}
		for _, v := range append(uses.declares, fill) {
			v.Remove()
		}
		alloca.Replace(source)
		for _, v := range uses.derived {
			if v.Type.Space = source.Type.Space; v.Op == ir.OpSpaceCast {
				v.Replace(v.Arg(0))
			}
		}
		changed = true
	}
	return changed
}

// copiesFixedMemory reports whether v sets all of alloca from unchanging memory.
func copiesFixedMemory(v, alloca *ir.Value, limit license) bool {
	if v.Op != ir.OpCopy {
		return false
	}
	to, offset := splitOffset(v.Arg(0))
	if size, ok := accessSize(v); !ok || size != alloca.Imm || to != alloca || offset != 0 {
		return false
	}
	from, _ := splitOffset(v.Arg(1))
	if from.Op == ir.OpGlobal {
		return from.Global.ReadOnly && limit == anyAccess
	}
	return isUnwrittenArgument(from)
}

// isUnwrittenArgument reports whether p is a by-value parameter that is only read.
func isUnwrittenArgument(p *ir.Value) bool {
	if p.Op != ir.OpParam || !p.Flags.Has(ir.FlagByValue) {
		return false
	}
	uses := usesOfPointer(p)
	return !uses.escapes && len(uses.writes) == 0
}

// loadBeforeChoosing turns a load through a choice of pointers, as C++'s min
// and max leave, into a choice of loaded values, if that can free an alloca.
func loadBeforeChoosing(dom *ir.DomTree, limit license) (changed bool) {
	for _, b := range dom.Order {
		written := false
		for v := range b.Values() {
			written = written || v.WritesMemory()
			if v.Op != ir.OpLoad || !isSimpleAccess(v) {
				continue
			}
			choice, offset := splitOffset(v.Arg(0))
			movable := choice.Op == ir.OpSelect || choice.Op == ir.OpPhi && choice.Block == b && !written
			if load := (chosenLoad{v, choice, offset}); movable && load.pays(dom, limit) {
				v.Replace(load.distribute())
				changed = true
			}
		}
	}
	return changed
}

// chosenLoad is a load at an offset from a phi or select.
type chosenLoad struct {
	load, choice *ir.Value
	offset       int64
}

// pays reports whether each of the pointers is safe to read, and one is an alloca.
func (c chosenLoad) pays(dom *ir.DomTree, limit license) bool {
	frees := false
	for _, p := range merged(c.choice) {
		base, start := splitOffset(p)
		frees = frees || base.Op == ir.OpAlloca
		private := isOwnCopy(base) && withinObject(base, start+c.offset, int64(c.load.Type.Size()))
		if !private && (limit != anyAccess || c.offset != 0 || !c.isReadAnyway(dom, p)) {
			return false
		}
	}
	return frees
}

func (c chosenLoad) isReadAnyway(dom *ir.DomTree, p *ir.Value) bool {
	if isCastToGeneric(p) && c.isReadAnyway(dom, p.Arg(0)) {
		return true
	}
	return slices.ContainsFunc(p.Uses(), func(use ir.Use) bool {
		v := use.User
		return v.Op == ir.OpLoad && v.Type == c.load.Type && isSimpleAccess(v) && dom.Dominates(v.Block, c.choice.Block) &&
			(c.choice.Op == ir.OpSelect || v.Block != c.choice.Block)
	})
}

// distribute emits a load through each pointer, and returns the choice of them.
func (c chosenLoad) distribute() *ir.Value {
	read := func(at, p *ir.Value) *ir.Value {
		b := ir.Before(at)
		b.Pos = c.load.Pos
		return b.Load(c.load.Type, b.Offset(p, c.offset), 1) // only the chosen one need be aligned
	}
	if c.choice.Op == ir.OpSelect {
		return ir.Before(c.load).Select(c.choice.Arg(0), read(c.load, c.choice.Arg(1)), read(c.load, c.choice.Arg(2)))
	}
	phi := prependPhi(c.choice.Block, c.load.Type, "")
	for i, pred := range phi.Block.Preds {
		phi.SetArg(i, read(pred.Last(), c.choice.Arg(i)))
	}
	return phi
}
