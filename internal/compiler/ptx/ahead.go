package ptx

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// maxAheadBytes bounds the registers that loadAhead takes for each round.
const maxAheadBytes = 16

// loadAhead makes the first loads of all rounds before the first. LLVM would not move them over a barrier or a branch.
func (u *unit) loadAhead() {
	rounds := make([]ahead, u.spec.Rounds)
	for i := range rounds {
		b := ir.Before(u.f.Entry().Terminator())
		rounds[i] = ahead{u, b, map[*ir.Value]*ir.Value{u.round: b.Int(ir.I32, int64(i))}}
	}
	room := maxAheadBytes
	for _, v := range slices.Collect(u.round.Block.Values()) {
		if v.Op != ir.OpLoad || !slices.Contains(u.unchanging, baseOf(v.Arg(0))) || v.Type.Size() > room || rounds[0].value(v) == nil {
			continue
		}
		room -= v.Type.Size()
		b, chosen := ir.Before(v), rounds[0].value(v)
		for i, r := range rounds[1:] {
			chosen = b.Select(b.Cmp(ir.EQ, u.round, b.Int(ir.I32, int64(i+1))), r.value(v), chosen)
		}
		v.Replace(chosen)
	}
}

func baseOf(pointer *ir.Value) *ir.Value {
	for pointer.Op == ir.OpIndex {
		pointer = pointer.Arg(0)
	}
	return pointer
}

// ahead computes, before the loop, what values of its first block will be in one round.
type ahead struct {
	*unit
	b      *ir.Builder
	copies map[*ir.Value]*ir.Value
}

// value returns nil for one that depends on memory which may change.
func (a ahead) value(v *ir.Value) *ir.Value {
	if made, ok := a.copies[v]; ok {
		return made
	}
	if v.Block != a.round.Block {
		return v
	}
	a.copies[v] = nil
	if isFixed := v.Op == ir.OpLoad && (baseOf(v.Arg(0)) == a.launch || slices.Contains(a.unchanging, baseOf(v.Arg(0)))); !isFixed && !v.IsPure() {
		return nil
	}
	args := make([]*ir.Value, len(v.Args()))
	for i, arg := range v.Args() {
		if args[i] = a.value(arg); args[i] == nil {
			return nil
		}
	}
	a.b.Pos = v.Pos
	a.copies[v] = a.b.Emit(v.Op, v.Type, v.Attrs, args...)
	return a.copies[v]
}
