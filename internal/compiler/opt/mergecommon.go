package opt

import (
	"encoding/binary"

	"vitro/internal/compiler/ir"
)

// promises are the flags that two instructions may disagree on and still be
// merged; the result keeps those that both have.
const promises = noWrap | ir.FlagFast | ir.FlagContract

const noWrap = ir.FlagNoSignedWrap | ir.FlagNoUnsignedWrap

// MergeCommon replaces each pure instruction with an equal one that dominates
// it, and each phi with an equal one of its block.
func MergeCommon(f *ir.Func) (changed bool) {
	dom := ir.Dominators(f)
	seen := map[expression]*ir.Value{}
	for _, b := range preorder(dom) {
		for v := range b.Values() {
			if !v.IsPure() && v.Op != ir.OpPhi {
				continue
			}
			key := expressionOf(v)
			if w := seen[key]; w != nil && dom.Dominates(w.Block, b) {
				w.Flags &= v.Flags
				v.Replace(w)
				changed = true
			} else {
				seen[key] = v
			}
		}
	}
	return changed
}

// expression is equal for instructions that compute the same value.
type expression struct {
	imm   int64
	args  [3]int32
	typ   ir.Type
	flags ir.Flags
	op    ir.Op
	dim   uint8
	rest  string // whatever does not fit above
}

func expressionOf(v *ir.Value) expression {
	e := expression{imm: v.Imm, typ: v.Type, flags: v.Flags &^ promises, op: v.Op, dim: v.Dim, rest: v.Sym}
	var rest []byte
	for i, arg := range v.Args() {
		if i < len(e.args) {
			e.args[i] = int32(arg.ID) + 1
		} else {
			rest = binary.AppendUvarint(rest, uint64(arg.ID))
		}
	}
	for _, pick := range v.Elems {
		rest = binary.AppendUvarint(rest, pick)
	}
	if rest != nil {
		e.rest += "\x00" + string(rest)
	}
	swap := e.args[0] > e.args[1]
	switch {
	case v.Op == ir.OpPhi:
		e.imm = int64(v.Block.ID)
	case swap && (v.Op == ir.OpICmp || v.Op == ir.OpFCmp):
		e.imm, e.args[0], e.args[1] = int64(v.Pred().Swapped()), e.args[1], e.args[0]
	case swap && (v.Op.IsCommutative() || v.Op == ir.OpFMA || v.Op == ir.OpMulAdd):
		e.args[0], e.args[1] = e.args[1], e.args[0]
	}
	return e
}
