package opt

import "vitro/internal/compiler/ir"

// DirectAtomics makes one atomic operation of each usual way to update a floating-point number with
// integer atomics. That is what the code does when no other work-item comes between its steps, whereas
// lanes that take them in lockstep get in each other's way, and need a round each.
func DirectAtomics(f *ir.Func) (changed bool) {
	var swaps []*ir.Value
	for v := range f.Values() {
		switch {
		case isAtomic(v, ir.AtomicExchange):
			changed = joinExchanges(v) || changed
		case isAtomic(v, ir.AtomicCompareExchange):
			swaps = append(swaps, v)
		}
	}
	if swaps == nil {
		return changed
	}
	loops := ir.FindLoops(ir.Dominators(f))
	for _, swap := range swaps {
		if loop := loops.Of(swap.Block); loop != nil && loop.Header == swap.Block {
			changed = endRetries(swap, loop) || changed
		}
	}
	f.Prune()
	return changed
}

func isAtomic(v *ir.Value, op ir.AtomicOp) bool { return v.Op == ir.OpAtomic && v.Atomic() == op }

func withoutCasts(v *ir.Value) *ir.Value {
	for v.Op == ir.OpBitcast {
		v = v.Arg(0)
	}
	return v
}

// An update combines a word with an operand.
type update struct {
	op      ir.AtomicOp
	operand *ir.Value
	negate  bool
}

// updateOf returns the update that makes next of old, if there is one.
func updateOf(next, old *ir.Value) (u update, ok bool) {
	next = withoutCasts(next)
	u.op, ok = map[ir.Op]ir.AtomicOp{ir.OpFAdd: ir.AtomicFAdd, ir.OpFSub: ir.AtomicFAdd, ir.OpFMin: ir.AtomicFMin, ir.OpFMax: ir.AtomicFMax}[next.Op]
	if !ok || next.Type.IsVector() {
		return u, false
	}
	u.operand, u.negate = next.Arg(1), next.Op == ir.OpFSub
	if withoutCasts(next.Arg(0)) == old {
		return u, true
	}
	u.operand = next.Arg(0)
	return u, !u.negate && withoutCasts(next.Arg(1)) == old
}

// emit does the update to the word that like addresses, and returns what that held as a value of type t.
func (u update) emit(b *ir.Builder, like *ir.Value, t ir.Type) *ir.Value {
	operand, attrs := u.operand, like.Attrs
	if u.negate {
		operand = b.Op(ir.OpFNeg, operand)
	}
	attrs.Imm = int64(u.op)
	return b.Convert(ir.OpBitcast, b.Emit(ir.OpAtomic, operand.Type, attrs, like.Arg(0), operand), t)
}

// joinExchanges handles xchg(p, xchg(p, c) + x), whose result is then c.
func joinExchanges(second *ir.Value) bool {
	between := map[*ir.Value]bool{}
	first := second.Prev()
	for ; first != nil && first.IsPure() && len(between) < 4; first = first.Prev() {
		between[first] = true
	}
	if first == nil || !isAtomic(first, ir.AtomicExchange) || first.Arg(0) != second.Arg(0) || first.Type != second.Type ||
		first.Order != second.Order || first.Scope != second.Scope {
		return false
	}
	u, ok := updateOf(second.Arg(1), first)
	if !ok || between[u.operand] || u.operand == first {
		return false
	}
	second.Replace(first.Arg(1))
	first.Replace(u.emit(ir.Before(first), first, first.Type))
	return true
}

// endRetries handles a loop that does nothing but try swap, with the word as it last saw it, until that succeeds.
func endRetries(swap *ir.Value, loop *ir.Loop) bool {
	seen, exit := withoutCasts(swap.Arg(1)), exitOnSuccess(swap)
	u, ok := updateOf(swap.Arg(2), seen)
	if !ok || exit == nil || loop.Contains(exit) || len(loop.Latches) != 1 || len(loop.Exits()) != 1 ||
		loop.Contains(u.operand.Block) || loop.Contains(swap.Arg(0).Block) || !followsWord(seen, swap, loop) {
		return false
	}
	var reads []*ir.Value
	for _, b := range loop.Blocks {
		for v := range b.Values() {
			switch {
			case readsWord(v, swap):
				reads = append(reads, v)
			case v != swap && v != seen && (v.Op == ir.OpPhi || !v.IsPure() && v.Op != ir.OpJump && v != loop.Header.Terminator()):
				return false
			}
		}
	}
	if len(reads) > 1 || len(reads) == 1 && reads[0] != seen && reads[0].Block == loop.Header {
		return false
	}
	seen.Replace(u.emit(ir.Before(loop.Header.FirstNonPhi()), swap, seen.Type))
	swap.Replace(swap.Arg(1))
	loop.Header.KeepEdge(exit)
	return true
}

// exitOnSuccess returns where swap's block branches if, and only if, swap succeeds.
func exitOnSuccess(swap *ir.Value) *ir.Block {
	end := swap.Block.Terminator()
	if end.Op != ir.OpBranch || !testsSuccess(end.Arg(0), swap) {
		return nil
	}
	if end.Arg(0).Pred() == ir.EQ {
		return swap.Block.Succs[0]
	}
	return swap.Block.Succs[1]
}

func testsSuccess(cond, swap *ir.Value) bool {
	if cond.Op != ir.OpICmp || cond.Pred() != ir.EQ && cond.Pred() != ir.NE {
		return false
	}
	x, y, seen := withoutCasts(cond.Arg(0)), withoutCasts(cond.Arg(1)), withoutCasts(swap.Arg(1))
	return x == swap && y == seen || x == seen && y == swap
}

func readsWord(v, swap *ir.Value) bool {
	return (v.Op == ir.OpLoad || isAtomic(v, ir.AtomicLoad) && v.Order == ir.Relaxed) && v.Arg(0) == swap.Arg(0)
}

// followsWord reports whether each try after a failure has a newer value of the word in seen. Otherwise the loop waits for some value.
func followsWord(seen, swap *ir.Value, loop *ir.Loop) bool {
	if seen.Op == ir.OpPhi && seen.Block == loop.Header {
		seen = withoutCasts(seen.Incoming(loop.Latches[0]))
		if seen.Op == ir.OpSelect && testsSuccess(seen.Arg(0), swap) && seen.Arg(0).Pred() == ir.EQ {
			seen = withoutCasts(seen.Arg(2))
		}
	}
	return seen == swap || readsWord(seen, swap) && loop.Contains(seen.Block)
}
