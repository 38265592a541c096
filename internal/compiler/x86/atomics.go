package x86

import "vitro/internal/compiler/ir"

// releases reports whether v is a fence after which even a relaxed update publishes earlier stores. A load in the
// update's place could overtake them, and whoever then clears the word would see neither them nor the update.
func releases(v *ir.Value) bool { return v.Op == ir.OpFence && v.Order != ir.Acquire && !v.IsPause() }

// skipIdleAtomics makes a relaxed minimum, maximum, and or or look at its word first, and leave it alone if
// it would not change it. Most do not, and a load costs far less than taking the word's line from other cores.
func skipIdleAtomics(f *ir.Func) {
	var updates []*ir.Value
	for v := range f.Values() {
		if v.Op != ir.OpAtomic || v.Order != ir.Relaxed || v.Scope < ir.ScopeDevice {
			continue
		}
		switch v.Atomic() {
		case ir.AtomicSMin, ir.AtomicSMax, ir.AtomicUMin, ir.AtomicUMax, ir.AtomicAnd, ir.AtomicOr:
			// One that is written to change nothing is meant as a fence.
			if bits, ok := v.Arg(1).ConstBits(); !ok || bits != v.Atomic().Combine().Identity(v.Type) {
				updates = append(updates, v)
			}
		}
	}
	for _, v := range updates {
		head, look := v.Block, v.Attrs
		look.Imm = int64(ir.AtomicLoad)
		b := ir.Before(v)
		seen := b.Emit(ir.OpAtomic, v.Type, look, v.Arg(0))
		idle := b.Cmp(ir.EQ, b.Op(v.Atomic().Combine(), seen, v.Arg(1)), seen)
		update := ir.SplitBefore(v)
		rest := ir.SplitBefore(v.Next())
		ir.AtEnd(update).Jump(rest)
		ir.AtEnd(head).Branch(idle, rest, update)
		old := rest.NewPhi(v.Type)
		v.ReplaceUses(old)
		old.SetIncoming(head, seen)
		old.SetIncoming(update, v)
	}
}
