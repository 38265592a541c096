package builtins

import "vitro/internal/compiler/ir"

func addSynchronisation(t table) {
	for name, scope := range map[string]ir.MemScope{
		"barrier": ir.ScopeGroup, "work_group_barrier": ir.ScopeGroup, "sub_group_barrier": ir.ScopeSubgroup,
	} {
		t.native(name, fixed, "v:i v:ii", func(e *emitter, args []*ir.Value) *ir.Value {
			if len(args) > 1 && scopeOf(args[1]) > ir.ScopeGroup {
				e.fence(args[0], ir.AcquireRelease, scopeOf(args[1]))
			}
			e.barrier(scope, fencesOf(args[0]))
			return nil
		})
	}
	for name, order := range map[string]ir.Order{
		"mem_fence": ir.AcquireRelease, "read_mem_fence": ir.Acquire, "write_mem_fence": ir.Release,
	} {
		t.native(name, fixed, "v:i", unary(func(e *emitter, flags *ir.Value) *ir.Value {
			e.fence(flags, order, ir.ScopeGroup)
			return nil
		}))
	}
	t.native("atomic_work_item_fence", fixed, "v:iii", ternary(func(e *emitter, flags, order, scope *ir.Value) *ir.Value {
		e.fence(flags, orderOf(order), scopeOf(scope))
		return nil
	}))
}

func (e *emitter) barrier(scope ir.MemScope, fences int64) {
	e.Emit(ir.OpBarrier, ir.Void, ir.Attrs{Imm: fences, Scope: scope})
}

func (e *emitter) fence(flags *ir.Value, order ir.Order, scope ir.MemScope) {
	if order != ir.Relaxed {
		e.Emit(ir.OpFence, ir.Void, ir.Attrs{Imm: fencesOf(flags), Order: order, Scope: scope})
	}
}

// fencesOf, orderOf and scopeOf read an argument as clang numbers it. One that
// is not a literal gets the strongest meaning, which is right for any value.
func fencesOf(flags *ir.Value) int64 {
	n, ok := flags.ConstInt()
	switch {
	case !ok:
		return ir.FenceLocal | ir.FenceGlobal
	case n&ir.FenceImage != 0: // pixels are in global memory
		n |= ir.FenceGlobal
	}
	return n & (ir.FenceLocal | ir.FenceGlobal | ir.FenceImage)
}

func orderOf(order *ir.Value) ir.Order {
	orders := [...]ir.Order{ir.Relaxed, ir.Acquire, ir.Acquire, ir.Release, ir.AcquireRelease}
	if n, ok := order.ConstBits(); ok && n < uint64(len(orders)) {
		return orders[n]
	}
	return ir.Sequential
}

func scopeOf(scope *ir.Value) ir.MemScope {
	scopes := [...]ir.MemScope{ir.ScopeWorkItem, ir.ScopeGroup, ir.ScopeDevice, ir.ScopeSystem, ir.ScopeSubgroup}
	if n, ok := scope.ConstBits(); ok && n < uint64(len(scopes)) {
		return scopes[n]
	}
	return ir.ScopeSystem
}

// ordering is how an atomic operation is ordered, and for whom.
type ordering struct {
	order ir.Order
	scope ir.MemScope
}

// legacy is the ordering of OpenCL 1's atomic functions.
var legacy = ordering{ir.Relaxed, ir.ScopeDevice}

// orderingOf reads the optional order and scope that end a C11 call.
func orderingOf(optional []*ir.Value) ordering {
	o := ordering{ir.Sequential, ir.ScopeDevice}
	if len(optional) > 0 {
		o.order = orderOf(optional[0])
	}
	if len(optional) > 1 {
		o.scope = scopeOf(optional[1])
	}
	return o
}

func addAtomics(t table) {
	for _, a := range []struct {
		sign, name string
		op         ir.AtomicOp
	}{
		{"", "add", ir.AtomicAdd}, {"", "sub", ir.AtomicSub},
		{"", "and", ir.AtomicAnd}, {"", "or", ir.AtomicOr}, {"", "xor", ir.AtomicXor},
		{"s_", "min", ir.AtomicSMin}, {"s_", "max", ir.AtomicSMax}, {"u_", "min", ir.AtomicUMin}, {"u_", "max", ir.AtomicUMax},
	} {
		t.legacyAtomic(a.sign+"atomic_"+a.name, ints, "T:pT", a.op)
		t.update(a.sign+"atomic_fetch_"+a.name, ints, a.op)
	}
	t.legacyAtomic("atomic_xchg", numbers, "T:pT", ir.AtomicExchange)
	t.legacyAtomic("atomic_cmpxchg", ints, "T:pTT", ir.AtomicCompareExchange)
	for name, op := range map[string]ir.AtomicOp{"atomic_inc": ir.AtomicAdd, "atomic_dec": ir.AtomicSub} {
		t.native(name, ints|scalars, "T:p", unary(func(e *emitter, ptr *ir.Value) *ir.Value {
			return e.atomic(op, legacy, e.result, ptr, e.Int(e.result, 1))
		}))
	}

	t.update("atomic_exchange", numbers, ir.AtomicExchange)
	t.update("f_atomic_fetch_add", floats, ir.AtomicFAdd)
	t.update("f_atomic_fetch_min", floats, ir.AtomicFMin)
	t.update("f_atomic_fetch_max", floats, ir.AtomicFMax)
	t.native("f_atomic_fetch_sub", floats|scalars, updateShapes, func(e *emitter, args []*ir.Value) *ir.Value {
		return e.atomic(ir.AtomicFAdd, orderingOf(args[2:]), e.result, args[0], e.Op(ir.OpFNeg, args[1]))
	})
	for _, name := range []string{"atomic_compare_exchange_strong", "atomic_compare_exchange_weak"} {
		t.native(name, numbers|scalars, "b:ppT b:ppTii b:ppTiii", compareExchange)
	}
	addAtomicAccesses(t)
}

func addAtomicAccesses(t table) {
	t.native("atomic_init", numbers|scalars, "v:pT", binary(func(e *emitter, ptr, x *ir.Value) *ir.Value {
		return e.Store(ptr, x, x.Type.Size())
	}))
	t.native("atomic_load", numbers|scalars, "T:p T:pi T:pii", func(e *emitter, args []*ir.Value) *ir.Value {
		return e.atomic(ir.AtomicLoad, orderingOf(args[1:]), e.result, args[0])
	})
	t.native("atomic_store", numbers|scalars, "v:pT v:pTi v:pTii", func(e *emitter, args []*ir.Value) *ir.Value {
		return e.atomic(ir.AtomicStore, orderingOf(args[2:]), ir.Void, args[:2]...)
	})
	t.native("atomic_flag_clear", fixed, "v:p v:pi v:pii", func(e *emitter, args []*ir.Value) *ir.Value {
		return e.atomic(ir.AtomicStore, orderingOf(args[1:]), ir.Void, args[0], e.Int(ir.I32, 0))
	})
	t.native("atomic_flag_test_and_set", fixed, "b:p b:pi b:pii", func(e *emitter, args []*ir.Value) *ir.Value {
		return e.cmpInt(ir.NE, e.atomic(ir.AtomicExchange, orderingOf(args[1:]), ir.I32, args[0], e.Int(ir.I32, 1)), 0)
	})
}

func (t table) legacyAtomic(name string, types class, shapes string, op ir.AtomicOp) {
	t.native(name, types|scalars, shapes, func(e *emitter, args []*ir.Value) *ir.Value {
		return e.atomic(op, legacy, e.result, args...)
	})
}

const updateShapes = "T:pT T:pTi T:pTii"

func (t table) update(name string, types class, op ir.AtomicOp) {
	t.native(name, types|scalars, updateShapes, func(e *emitter, args []*ir.Value) *ir.Value {
		return e.atomic(op, orderingOf(args[2:]), e.result, args[:2]...)
	})
}

func (e *emitter) atomic(op ir.AtomicOp, o ordering, t ir.Type, args ...*ir.Value) *ir.Value {
	return e.Emit(ir.OpAtomic, t, ir.Attrs{Imm: int64(op), Order: op.Allowed(o.order), Scope: o.scope}, args...)
}

// compareExchange compares bits, so that a NaN can equal itself. The order on
// failure may be no stronger than that on success, which serves for both.
func compareExchange(e *emitter, args []*ir.Value) *ir.Value {
	ptr, expectedAt, desired := args[0], args[1], args[2]
	var optional []*ir.Value
	if len(args) > 3 {
		optional = append([]*ir.Value{args[3]}, args[5:]...)
	}
	t := desired.Type
	expected := e.bitsOf(e.Load(t, expectedAt, t.Size()))
	old := e.atomic(ir.AtomicCompareExchange, orderingOf(optional), expected.Type, ptr, expected, e.bitsOf(desired))
	exchanged := e.Cmp(ir.EQ, old, expected)
	e.when(e.Not(exchanged), func() { e.Store(expectedAt, e.Convert(ir.OpBitcast, old, t), t.Size()) })
	return exchanged
}
