package llvmtext

import (
	"strings"

	"vitro/internal/compiler/ir"
)

func (r *reader) alloca() *ir.Value {
	t := r.typ()
	size := t.stride()
	if resume := r.scanner; r.accept(",") && startsType(r.tok) {
		count, ok := r.operand().ConstInt()
		if !ok || count < 0 {
			r.unsupported("private memory of variable size")
		}
		r.checkSize(count, size)
		size *= count
	} else {
		r.scanner = resume
	}
	align := r.align(t)
	if r.Block() != r.Func.Entry() {
		return r.Alloca(size, int(align))
	}
	return r.Emit(ir.OpAlloca, ir.Ptr(ir.SpacePrivate), ir.Attrs{Imm: size, Align: align})
}

// align reads the alignment that ends an access to t.
func (r *reader) align(t llType) uint32 {
	if r.accept(",") && r.accept("align") {
		return uint32(r.number(maxAlign))
	}
	return uint32(t.alignment())
}

// alignAt is what is left of an alignment at an offset.
func alignAt(align uint32, offset int64) uint32 {
	both := int64(align) | offset
	return uint32(both & -both)
}

// inMemory gives the type in which the IR loads and stores t.
func (r *reader) inMemory(t ir.Type) ir.Type {
	if t.IsBool() && t.IsVector() {
		r.unsupported("vectors of bool")
	}
	if t.IsBool() {
		return ir.I8
	}
	return t
}

func (r *reader) load() result {
	atomic := r.accept("atomic")
	flags := r.flags() & ir.FlagVolatile
	t := r.typ()
	ptr := r.nextOperand().Value
	if atomic {
		return result{value: r.atomic(ir.AtomicLoad, r.ordering(), t.Type, ptr)}
	}
	align := r.align(t)
	load := func(l leaf) *ir.Value {
		v := r.Emit(ir.OpLoad, r.inMemory(l.typ), ir.Attrs{Flags: flags, Align: alignAt(align, l.offset)}, r.Offset(ptr, l.offset))
		return r.Convert(ir.OpTrunc, v, l.typ)
	}
	if t.aggregate == nil {
		return result{value: load(leaf{typ: t.Type})}
	}
	var values []*ir.Value
	for _, l := range r.leaves(t) {
		values = append(values, load(l))
	}
	return result{leaves: values}
}

func (r *reader) store() {
	if r.accept("atomic") {
		r.flags()
		x, ptr := r.operand().Value, r.nextOperand().Value
		r.atomic(ir.AtomicStore, r.ordering(), ir.Void, ptr, x)
		return
	}
	flags := r.flags() & ir.FlagVolatile
	if strings.Contains(r.attached, "!nontemporal") {
		flags |= ir.FlagStreaming
	}
	t := r.typ()
	values := r.flatValue(t)
	ptr := r.nextOperand().Value
	align := r.align(t)
	for i, l := range r.leaves(t) {
		x := r.Convert(ir.OpZExt, values[i], r.inMemory(l.typ))
		r.Emit(ir.OpStore, ir.Void, ir.Attrs{Flags: flags, Align: alignAt(align, l.offset)}, r.Offset(ptr, l.offset), x)
	}
}

// The names that LLVM has for memory orders and atomic operations.
var (
	orderNames  = [...]string{"monotonic", "acquire", "release", "acq_rel", "seq_cst"}
	updateNames = [...]string{
		ir.AtomicExchange: "xchg", ir.AtomicAdd: "add", ir.AtomicSub: "sub",
		ir.AtomicAnd: "and", ir.AtomicOr: "or", ir.AtomicXor: "xor",
		ir.AtomicSMin: "min", ir.AtomicSMax: "max", ir.AtomicUMin: "umin", ir.AtomicUMax: "umax",
		ir.AtomicFAdd: "fadd", ir.AtomicFMin: "fmin", ir.AtomicFMax: "fmax",
	}
)

// ordering reads a scope, if any, and an order.
func (r *reader) ordering() ir.Attrs {
	a := ir.Attrs{Scope: ir.ScopeSystem}
	if r.accept("syncscope") {
		r.expect("(")
		switch r.next() {
		case `"singlethread"`:
			a.Scope = ir.ScopeWorkItem
		case `"subgroup"`:
			a.Scope = ir.ScopeSubgroup
		case `"workgroup"`:
			a.Scope = ir.ScopeGroup
		case `"device"`:
			a.Scope = ir.ScopeDevice
		}
		r.expect(")")
	}
	for order, name := range orderNames {
		if name == r.tok {
			a.Order = ir.Order(order)
		}
	}
	r.next()
	return a
}

// atomic passes pointers as integers.
func (r *reader) atomic(op ir.AtomicOp, a ir.Attrs, t ir.Type, ptr *ir.Value, operands ...*ir.Value) *ir.Value {
	a.Imm = int64(op)
	args := []*ir.Value{ptr}
	for _, x := range operands {
		if x.Type.IsPtr() {
			x = r.Convert(ir.OpPtrToInt, x, ir.I64)
		}
		args = append(args, x)
	}
	if t.IsVector() || args[len(args)-1].Type.IsVector() {
		r.unsupported("atomic operations on more than 64 bits")
	}
	if t.IsPtr() {
		return r.Convert(ir.OpIntToPtr, r.Emit(ir.OpAtomic, ir.I64, a, args...), t)
	}
	return r.Emit(ir.OpAtomic, t, a, args...)
}

func (r *reader) atomicUpdate() *ir.Value {
	r.flags()
	name := r.next()
	ptr, x := r.operand().Value, r.nextOperand().Value
	a := r.ordering()
	for op, known := range updateNames {
		if known == name {
			return r.atomic(ir.AtomicOp(op), a, x.Type, ptr, x)
		}
	}
	if name != "fsub" {
		r.unsupported("the atomic operation '" + name + "'")
	}
	return r.atomic(ir.AtomicFAdd, a, x.Type, ptr, r.Op(ir.OpFNeg, x))
}

func (r *reader) compareExchange() result {
	r.flags()
	ptr, expected, desired := r.operand().Value, r.nextOperand().Value, r.nextOperand().Value
	old := r.atomic(ir.AtomicCompareExchange, r.ordering(), expected.Type, ptr, expected, desired)
	return pairOf(old, r.Cmp(ir.EQ, old, expected))
}

func (r *reader) fence() {
	a := r.ordering()
	a.Imm = ir.FenceLocal | ir.FenceGlobal
	r.Emit(ir.OpFence, ir.Void, a)
}
