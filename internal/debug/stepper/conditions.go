package stepper

import (
	"vitro/internal/compiler/ir"
	"vitro/internal/debug/expr"
)

// testConditions has a point pause also if one of its conditions holds.
func (g *generator) testConditions(point int, branch *ir.Value) {
	conditions := g.Conditions[point]
	if len(conditions) == 0 {
		return
	}
	b := ir.Before(branch)
	testing := g.set(b, atHits, b.Int(ir.I64, -1))
	scope := scopeOf(visible(g.variables, g.Points[point].Pos), g.Types, func(v variable) *ir.Value { return g.addressOf(b, v) })
	hits, some := b.Int(ir.I64, 0), branch.Arg(0)
	for i, condition := range conditions {
		if holds, err := condition.Condition(b, scope); err == nil {
			hits = b.Op(ir.OpOr, hits, b.Select(holds, b.Int(ir.I64, 1<<i), b.Int(ir.I64, 0)))
			some = b.Op(ir.OpOr, some, holds)
		}
	}
	branch.SetArg(0, some)
	if g.cannotFault(testing, branch) {
		testing.Remove()
		b = ir.Before(branch.Block.Succs[0].Last())
	}
	g.set(b, atHits, hits)
}

// cannotFault reports whether the code between two instructions is straight, and reads nothing but the frame's variables.
func (g *generator) cannotFault(from, to *ir.Value) bool {
	for v := from.Next(); v != to; v = v.Next() {
		if v == nil {
			return false
		}
		if !v.ReadsMemory() {
			continue
		}
		if v.Op != ir.OpLoad || v.Arg(0).Op != ir.OpIndex || v.Arg(0).Arg(0) != g.own || !v.Arg(0).Arg(1).IsConstant() {
			return false
		}
	}
	return true
}

// scopeOf asks for every address at once, since a condition may split blocks.
func scopeOf(variables []variable, types *expr.Types, address func(variable) *ir.Value) expr.Scope {
	objects := map[string]expr.Object{}
	for _, v := range variables {
		if _, hidden := objects[v.Name]; !hidden {
			objects[v.Name] = expr.Object{Address: address(v), Type: v.Type}
		}
	}
	return expr.Scope{Types: types, Variable: func(name string) (expr.Object, bool) {
		object, ok := objects[name]
		return object, ok
	}}
}

func (g *generator) addressOf(b *ir.Builder, v variable) *ir.Value {
	switch v.home {
	case inFrame:
		return b.Offset(g.own, v.offset)
	case behindFrame:
		return b.Load(ir.Ptr(v.space), b.Offset(g.own, v.offset), 8)
	case inLocal:
		return b.Offset(g.local, v.offset)
	default:
		return g.f.Address(g.globals[v.offset])
	}
}

// Check returns what is wrong with a condition at a site of a module, if anything.
func (s Site) Check(m *ir.Module, condition *expr.Expr, types *expr.Types) error {
	f := &ir.Func{}
	b := ir.Before(ir.AtEnd(f.NewBlock()).Return())
	scope := scopeOf(visible(declared(m, s.Func), s.Pos), types, func(v variable) *ir.Value { return f.Undef(ir.Ptr(v.space)) })
	_, err := condition.Condition(b, scope)
	return err
}

// findWrites returns the copies of the kernel's own instructions that a watchpoint has to see.
func (g *generator) findWrites(copies *ir.Cloner) (writes []*ir.Value) {
	if g.Watches == 0 {
		return nil
	}
	for v := range g.body.Values() {
		if v.Op == ir.OpStore || v.Op == ir.OpCopy || v.Op == ir.OpFill || v.Op == ir.OpAtomic && v.Atomic() != ir.AtomicLoad {
			writes = append(writes, copies.Values[v])
		}
	}
	return writes
}

// compareWithWatches has a write that touches watched memory ask for attention.
func (g *generator) compareWithWatches(write *ir.Value) {
	b := ir.Before(write)
	size := b.Int(ir.I64, int64(write.Arg(1).Type.Size()))
	if write.Op == ir.OpCopy || write.Op == ir.OpFill {
		size = write.Arg(2)
	}
	start := b.Convert(ir.OpPtrToInt, write.Arg(0), ir.I64)
	end, touches := b.Op(ir.OpAdd, start, size), b.Int(ir.Bool, 0)
	for i := range uintptr(g.Watches) {
		from, to := g.get(b, ir.I64, atWatched+16*i), g.get(b, ir.I64, atWatched+16*i+8)
		touches = b.Op(ir.OpOr, touches, b.Op(ir.OpAnd, b.Cmp(ir.ULT, start, to), b.Cmp(ir.UGT, end, from)))
	}
	b.If(touches, ir.FlagUnlikely, func() []*ir.Value {
		g.set(b, atWriter, b.Convert(ir.OpSExt, b.Load(ir.I32, b.Offset(g.item, int64(atPoint)), 4), ir.I64))
		g.set(b, atAttention, b.Int(ir.I64, 1))
		return nil
	}, nil)
}
