package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// Hoist moves work out of loops: pure instructions whose arguments do not
// change, after regrouping sums to make more of them, and accesses to one place
// in memory, which becomes a variable while the loop runs.
func Hoist(f *ir.Func) (changed bool) {
	changed = shapeLoops(f)
	dom := ir.Dominators(f)
	forest := ir.FindLoops(dom)
	for _, b := range dom.Order {
		loop := forest.Of(b)
		if loop == nil {
			continue
		}
		for v := range b.Values() {
			if !v.IsPure() {
				continue
			}
			if part := regroup(loop, v); part != nil {
				v, changed = part, true
			}
			changed = hoistValue(dom, loop, v) || changed
		}
	}
	if hoistAccesses(dom, forest) {
		Promote(f)
		changed = true
	}
	return changed
}

func isInvariant(loop *ir.Loop, v *ir.Value) bool { return !loop.Contains(v.Block) }

// hoistValue moves v out of as many loops as it can leave.
func hoistValue(dom *ir.DomTree, loop *ir.Loop, v *ir.Value) (changed bool) {
	if isAddressingMode(v) {
		return false
	}
	for ; loop != nil; loop = loop.Parent {
		varies := slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return !isInvariant(loop, arg) })
		if varies || cost(v) >= costly && !dom.Dominates(v.Block, loop.Latches[0]) {
			break
		}
		v.MoveBefore(loop.Preheader().Last())
		changed = true
	}
	return changed
}

// isAddressingMode reports whether v is a constant offset that costs nothing
// where it is, and would take a register elsewhere.
func isAddressingMode(v *ir.Value) bool {
	return v.Op == ir.OpIndex && v.Arg(1).Op == ir.OpConst &&
		!slices.ContainsFunc(v.Uses(), func(use ir.Use) bool { return !isPlainAccess(use) })
}

// regroup rewrites (a op x) op b, in which only x varies, as x op (a op b), and
// returns the new invariant part, or nil. Constants stay outside, where they
// become offsets. So do the promises of a narrow sum, which regrouping would
// lose and from which the vectorizer learns that lanes are adjacent.
func regroup(loop *ir.Loop, v *ir.Value) *ir.Value {
	fixed := func(x *ir.Value) bool { return x.Op != ir.OpConst && isInvariant(loop, x) }
	inner := func(x *ir.Value) bool {
		return x.Op == v.Op && x.Type == v.Type && usedOnce(x) && !isInvariant(loop, x)
	}
	if v.Op == ir.OpIndex {
		first := v.Arg(0)
		if isVector(v) || !inner(first) || !fixed(v.Arg(1)) || !isInvariant(loop, first.Arg(0)) || isInvariant(loop, first.Arg(1)) {
			return nil
		}
		part := ir.Before(v).Index(first.Arg(0), v.Arg(1), v.Imm)
		v.SetArgs(part, first.Arg(1))
		v.Imm = first.Imm
		first.Remove()
		return part
	}
	if !v.Op.IsCommutative() || !v.Type.IsInt() || v.Flags.Has(noWrap) && v.Type.Bits < 64 {
		return nil
	}
	return eitherOrder(v.Arg(0), v.Arg(1), func(first, b *ir.Value) *ir.Value {
		if !inner(first) || !fixed(b) {
			return nil
		}
		return eitherOrder(first.Arg(0), first.Arg(1), func(a, x *ir.Value) *ir.Value {
			if !fixed(a) || isInvariant(loop, x) {
				return nil
			}
			part := ir.Before(v).Op(v.Op, a, b)
			v.SetArgs(x, part)
			v.Flags = 0
			first.Remove()
			return part
		})
	})
}
