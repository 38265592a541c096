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

// loadBeforeChoosing turns a load through a choice of private variables, as
// C++'s min and max leave, into a choice of loaded values.
func loadBeforeChoosing(f *ir.Func) (changed bool) {
	for _, b := range f.Blocks {
		written := false
		for v := range b.Values() {
			written = written || v.WritesMemory()
			if v.Op != ir.OpLoad || v.Flags.Has(ir.FlagVolatile) {
				continue
			}
			choice, offset := splitOffset(v.Arg(0))
			switch {
			case choice.Op == ir.OpSelect && allWithinAllocas(choice.Args()[1:], offset, v):
				at := ir.Before(v)
				x, y := loadLike(at, v, choice.Arg(1), offset), loadLike(at, v, choice.Arg(2), offset)
				v.Replace(at.Select(choice.Arg(0), x, y))
				changed = true
			case choice.Op == ir.OpPhi && choice.Block == b && !written && allWithinAllocas(choice.Args(), offset, v):
				phi := prependPhi(b, v.Type, "")
				for i, pred := range b.Preds {
					phi.SetArg(i, loadLike(ir.Before(pred.Last()), v, choice.Arg(i), offset))
				}
				v.Replace(phi)
				changed = true
			}
		}
	}
	return changed
}

// allWithinAllocas reports whether load could safely read at offset from each pointer.
func allWithinAllocas(pointers []*ir.Value, offset int64, load *ir.Value) bool {
	return !slices.ContainsFunc(pointers, func(p *ir.Value) bool {
		base, start := splitOffset(p)
		return base.Op != ir.OpAlloca || !withinObject(base, start+offset, int64(load.Type.Size()))
	})
}

// withinObject reports whether base is a variable that has size bytes at offset.
func withinObject(base *ir.Value, offset, size int64) bool {
	var limit int64
	switch {
	case base.Op == ir.OpAlloca, base.Op == ir.OpParam && base.Flags.Has(ir.FlagByValue):
		limit = base.Imm
	case base.Op == ir.OpGlobal:
		limit = base.Global.Size
	}
	return offset >= 0 && size <= limit-offset
}

// loadLike emits a load of the same type as load, offset bytes after p.
func loadLike(b *ir.Builder, load, p *ir.Value, offset int64) *ir.Value {
	base, start := splitOffset(p)
	return b.Load(load.Type, b.Offset(base, start+offset), alignAt(base.Align, start+offset))
}
