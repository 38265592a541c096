package spirv

import "vitro/internal/compiler/ir"

func addAtomics(t *translations) {
	for name, op := range map[string]ir.AtomicOp{
		"Exchange": ir.AtomicExchange, "IAdd": ir.AtomicAdd, "ISub": ir.AtomicSub,
		"And": ir.AtomicAnd, "Or": ir.AtomicOr, "Xor": ir.AtomicXor,
		"SMin": ir.AtomicSMin, "SMax": ir.AtomicSMax, "UMin": ir.AtomicUMin, "UMax": ir.AtomicUMax,
		"FAddEXT": ir.AtomicFAdd, "FMinEXT": ir.AtomicFMin, "FMaxEXT": ir.AtomicFMax,
	} {
		t.expressions["Atomic"+name] = func(r *reader, t *typ) *ir.Value { return r.atomic(r.site(), op, t.Type, r.operand()) }
	}
	for name, op := range map[string]ir.AtomicOp{"AtomicIIncrement": ir.AtomicAdd, "AtomicIDecrement": ir.AtomicSub} {
		t.expressions[name] = func(r *reader, t *typ) *ir.Value { return r.atomic(r.site(), op, t.Type, r.Int(t.Type, 1)) }
	}
	for _, name := range []string{"AtomicCompareExchange", "AtomicCompareExchangeWeak"} {
		t.expressions[name] = func(r *reader, t *typ) *ir.Value {
			at := r.site()
			r.word() // the order on failure, which is no stronger
			desired, expected := r.operand(), r.operand()
			return r.atomic(at, ir.AtomicCompareExchange, t.Type, expected, desired)
		}
	}
	t.expressions["AtomicLoad"] = func(r *reader, t *typ) *ir.Value { return r.atomic(r.site(), ir.AtomicLoad, t.Type) }
	t.statements["AtomicStore"] = func(r *reader) { r.atomic(r.site(), ir.AtomicStore, ir.Void, r.operand()) }
	t.statements["AtomicFlagClear"] = func(r *reader) { r.atomic(r.site(), ir.AtomicStore, ir.Void, r.Int(ir.I32, 0)) }
	t.expressions["AtomicFlagTestAndSet"] = func(r *reader, _ *typ) *ir.Value {
		return r.isSet(r.atomic(r.site(), ir.AtomicExchange, ir.I32, r.Int(ir.I32, 1)))
	}
	t.statements["MemoryBarrier"] = func(r *reader) { r.fence(r.memoryScope(), r.semantics()) }
	t.statements["ControlBarrier"] = func(r *reader) {
		waiting, scope, s := r.groupScope(), r.memoryScope(), r.semantics()
		if scope > ir.ScopeGroup {
			r.fence(scope, s)
		}
		r.Emit(ir.OpBarrier, ir.Void, ir.Attrs{Imm: s.fences, Scope: waiting})
	}
}

var scopes = [...]ir.MemScope{ir.ScopeSystem, ir.ScopeDevice, ir.ScopeGroup, ir.ScopeSubgroup, ir.ScopeWorkItem}

// memoryScope and semantics give an operand that is not a constant the
// strongest meaning, which is right for any value.
func (r *reader) memoryScope() ir.MemScope {
	if n, ok := r.operand().ConstBits(); ok && n < uint64(len(scopes)) {
		return scopes[n]
	}
	return ir.ScopeSystem
}

// groupScope reads the set of work-items that act together.
func (r *reader) groupScope() ir.MemScope {
	scope := r.memoryScope()
	if scope != ir.ScopeGroup && scope != ir.ScopeSubgroup {
		r.unsupported("any execution scope but a constant Workgroup or Subgroup")
	}
	return scope
}

type semantics struct {
	order  ir.Order
	fences int64
}

func (r *reader) semantics() semantics {
	const (
		acquire, release, acquireRelease, sequential       = 0x2, 0x4, 0x8, 0x10
		workgroupMemory, crossWorkgroupMemory, imageMemory = 0x100, 0x200, 0x800
	)
	mask, ok := r.operand().ConstBits()
	if !ok {
		mask = sequential | workgroupMemory | crossWorkgroupMemory
	}
	var s semantics
	switch {
	case mask&sequential != 0:
		s.order = ir.Sequential
	case mask&acquireRelease != 0, mask&(acquire|release) == acquire|release:
		s.order = ir.AcquireRelease
	case mask&acquire != 0:
		s.order = ir.Acquire
	case mask&release != 0:
		s.order = ir.Release
	}
	if mask&workgroupMemory != 0 {
		s.fences |= ir.FenceLocal
	}
	if mask&(crossWorkgroupMemory|imageMemory) != 0 { // pixels are in global memory
		s.fences |= ir.FenceGlobal
	}
	return s
}

func (r *reader) fence(scope ir.MemScope, s semantics) {
	if s.order != ir.Relaxed {
		r.Emit(ir.OpFence, ir.Void, ir.Attrs{Imm: s.fences, Order: s.order, Scope: scope})
	}
}

// site is the operands that every atomic instruction starts with.
type site struct {
	ptr   *ir.Value
	scope ir.MemScope
	order ir.Order
}

func (r *reader) site() site {
	s := site{r.pointer().Value, r.memoryScope(), r.semantics().order}
	// Translators give OpenCL 1's atomic functions the scope of a work-group,
	// though on global memory they hold for the whole device.
	if s.scope == ir.ScopeGroup && s.ptr.Type.Space == ir.SpaceGlobal {
		s.scope = ir.ScopeDevice
	}
	return s
}

func (r *reader) atomic(at site, op ir.AtomicOp, t ir.Type, operands ...*ir.Value) *ir.Value {
	attrs := ir.Attrs{Imm: int64(op), Order: op.Allowed(at.order), Scope: at.scope}
	return r.Emit(ir.OpAtomic, t, attrs, append([]*ir.Value{at.ptr}, operands...)...)
}
