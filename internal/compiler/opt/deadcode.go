package opt

import "vitro/internal/compiler/ir"

// DeadCode removes unreachable blocks, private memory that is never read, and
// every instruction that no effect depends on, cycles of phis included.
func DeadCode(f *ir.Func) (changed bool) { return deadCode(f, anyAccess) }

func deadCode(f *ir.Func, limit license) (changed bool) {
	changed = f.Prune()
	changed = sweep(f, limit) || changed
	for dropUnreadWrites(f, limit) {
		sweep(f, limit)
		changed = true
	}
	return changed
}

// sweep marks what is needed and removes the rest.
func sweep(f *ir.Func, limit license) (changed bool) {
	live := make([]bool, f.NumValues())
	var work []*ir.Value
	for v := range f.Values() {
		if v.HasEffect() || limit == privateOnly && touchesShared(v) {
			live[v.ID] = true
			work = append(work, v)
		}
		for len(work) > 0 {
			for _, arg := range pop(&work).Args() {
				if !live[arg.ID] {
					live[arg.ID] = true
					work = append(work, arg)
				}
			}
		}
	}
	for v := range f.Values() {
		if !live[v.ID] {
			v.Remove()
			changed = true
		}
	}
	return changed
}

func dropUnreadWrites(f *ir.Func, limit license) (changed bool) {
	for _, alloca := range allocas(f) {
		uses := usesOfPointer(alloca)
		if uses.escapes || len(uses.reads) > 0 {
			continue
		}
		for _, v := range append(uses.writes, uses.declares...) {
			if limit == anyAccess || !touchesShared(v) {
				v.Remove()
				changed = true
			}
		}
	}
	return changed
}

// touchesShared reports whether v may access memory that is not private.
func touchesShared(v *ir.Value) bool {
	switch v.Op {
	case ir.OpLoad, ir.OpStore, ir.OpFill:
		return !isPrivate(v.Arg(0))
	case ir.OpCopy:
		return !isPrivate(v.Arg(0)) || !isPrivate(v.Arg(1))
	}
	return v.ReadsMemory() || v.WritesMemory()
}
