package ptx

import (
	"fmt"

	"vitro/internal/compiler/ir"
)

// Atomics are written in PTX, since LLVM 16 drops their order and scope.

var scopeNames = [...]string{
	ir.ScopeWorkItem: "cta", ir.ScopeSubgroup: "cta", ir.ScopeGroup: "cta", ir.ScopeDevice: "gpu", ir.ScopeSystem: "sys",
}

// updates holds the operations that the hardware has, each with the letter of its type.
var updates = map[ir.AtomicOp]string{
	ir.AtomicExchange: "exch.b", ir.AtomicCompareExchange: "cas.b", ir.AtomicAdd: "add.u",
	ir.AtomicAnd: "and.b", ir.AtomicOr: "or.b", ir.AtomicXor: "xor.b",
	ir.AtomicSMin: "min.s", ir.AtomicSMax: "max.s", ir.AtomicUMin: "min.u", ir.AtomicUMax: "max.u",
	ir.AtomicFAdd: "add.f",
}

func fence(b *ir.Builder, order ir.Order, scope ir.MemScope) {
	switch order {
	case ir.Relaxed:
	case ir.Sequential:
		assemble(b, ir.Void, "fence.sc."+scopeNames[scope]+";")
	default:
		assemble(b, ir.Void, "fence.acq_rel."+scopeNames[scope]+";")
	}
}

// lowerAtomic emits a relaxed access, between the fences that give it its order.
func lowerAtomic(v *ir.Value) {
	b, op, ptr := ir.Before(v), v.Atomic(), v.Arg(0)
	scope, space := v.Scope, ""
	switch ptr.Type.Space {
	case ir.SpaceLocal:
		scope, space = ir.ScopeGroup, ".shared"
	case ir.SpaceGlobal, ir.SpaceConstant:
		space = ".global"
	}
	if v.Order != ir.Acquire {
		fence(b, v.Order, v.Scope)
	}
	w := word{b, ptr, "relaxed." + scopeNames[scope] + space}
	switch {
	case op == ir.AtomicStore:
		assemble(b, ir.Void, fmt.Sprintf("st.%s.b%d [$0], $1;", w.qualifiers, v.Arg(1).Type.Bits), ptr, v.Arg(1))
	case op == ir.AtomicLoad:
		v.ReplaceUses(w.load(v.Type))
	case op == ir.AtomicSub:
		v.ReplaceUses(w.update(ir.AtomicAdd, b.Op(ir.OpSub, b.Int(v.Type, 0), v.Arg(1))))
	case op == ir.AtomicFAdd && v.Type == ir.F32 && ptr.Type.Space != ir.SpaceLocal:
		v.ReplaceUses(w.addFloat(v.Arg(1)))
	case updates[op] == "":
		v.ReplaceUses(w.retry(op.Combine(), v.Arg(1)))
	default:
		v.ReplaceUses(w.update(op, v.Args()[1:]...))
	}
	if v.Order != ir.Relaxed && v.Order != ir.Release {
		fence(b, ir.Acquire, v.Scope)
	}
	v.Remove()
}

// word is the place of an atomic operation.
type word struct {
	b          *ir.Builder
	ptr        *ir.Value
	qualifiers string
}

func (w word) load(t ir.Type) *ir.Value {
	return assemble(w.b, t, fmt.Sprintf("ld.%s.b%d $0, [$1];", w.qualifiers, t.Bits), w.ptr)
}

func (w word) update(op ir.AtomicOp, operands ...*ir.Value) *ir.Value {
	t, list := operands[0].Type, "$2"
	if len(operands) == 2 {
		list = "$2, $3"
	}
	template := fmt.Sprintf("atom.%s.%s%d $0, [$1], %s;", w.qualifiers, updates[op], t.Bits, list)
	return assemble(w.b, t, template, append([]*ir.Value{w.ptr}, operands...)...)
}

// addFloat keeps subnormal numbers, which the hardware's addition flushes. They cannot matter to a sum with a larger x.
func (w word) addFloat(x *ir.Value) *ir.Value {
	const least = 0x1p-100
	b := w.b
	return b.If(b.Cmp(ir.FOLT, b.Op(ir.OpFAbs, x), b.Float(ir.F32, least)), ir.FlagUnlikely,
		func() []*ir.Value { return []*ir.Value{w.retry(ir.OpFAdd, x)} },
		func() []*ir.Value { return []*ir.Value{w.update(ir.AtomicFAdd, x)} })[0]
}

// retry combines the word with x by compare-and-swap, and returns its old value.
func (w word) retry(combine ir.Op, x *ir.Value) *ir.Value {
	b, bits := w.b, ir.Int(int(x.Type.Bits))
	last := b.While([]*ir.Value{b.Int(ir.Bool, 1), w.load(bits)},
		func(state []*ir.Value) *ir.Value { return state[0] },
		func(state []*ir.Value) []*ir.Value {
			wanted := b.Op(combine, b.Convert(ir.OpBitcast, state[1], x.Type), x)
			wanted = b.Convert(ir.OpBitcast, wanted, bits)
			found := b.If(b.Cmp(ir.NE, wanted, state[1]), 0, // an update that changes nothing need not contend
				func() []*ir.Value { return []*ir.Value{w.update(ir.AtomicCompareExchange, state[1], wanted)} },
				func() []*ir.Value { return []*ir.Value{state[1]} })[0]
			return []*ir.Value{b.Cmp(ir.NE, found, state[1]), found}
		})
	return b.Convert(ir.OpBitcast, last[1], x.Type)
}
