package spirv

import "vitro/internal/compiler/ir"

func addMemory(t *translations) {
	t.expressions["Variable"] = (*reader).variable
	t.expressions["Load"] = func(r *reader, t *typ) *ir.Value {
		from := r.word()
		if which, ok := r.builtInOf(from); ok {
			return r.builtInValue(from, which, t)
		}
		return r.load(t, r.asPointer(r.lookup(from)).Value, r.access())
	}
	t.statements["Store"] = func(r *reader) { r.store(r.pointer().Value, r.value(), r.access()) }
	t.statements["CopyMemory"] = func(r *reader) {
		to, from := r.pointer(), r.pointer()
		r.copyMemory(to, from, r.Int(ir.I64, r.pointee(to.typ).size))
	}
	t.statements["CopyMemorySized"] = func(r *reader) { r.copyMemory(r.pointer(), r.pointer(), r.integer(ir.I64)) }
	for _, name := range []string{"AccessChain", "InBoundsAccessChain"} {
		t.expressions[name] = func(r *reader, _ *typ) *ir.Value {
			base := r.pointer()
			return r.chain(base.Value, r.pointee(base.typ))
		}
	}
	for _, name := range []string{"PtrAccessChain", "InBoundsPtrAccessChain"} {
		t.expressions[name] = func(r *reader, _ *typ) *ir.Value {
			base := r.pointer()
			pointee := r.pointee(base.typ)
			return r.chain(r.step(base.Value, pointee.size), pointee)
		}
	}
	t.expressions["PtrDiff"] = func(r *reader, t *typ) *ir.Value {
		x, y := r.pointer(), r.pointer()
		bytes := r.Op(ir.OpSub, r.Convert(ir.OpPtrToInt, x.Value, ir.I64), r.Convert(ir.OpPtrToInt, y.Value, ir.I64))
		return r.Resize(ir.OpSExt, r.Op(ir.OpSDiv, bytes, r.Int(ir.I64, r.pointee(x.typ).size)), t.Type)
	}
	t.expressions["SizeOf"] = func(r *reader, t *typ) *ir.Value { return r.Int(t.Type, r.pointee(r.pointer().typ).size) }
}

// pointer reads an operand that is an address, in whichever space it really is.
func (r *reader) pointer() value { return r.asPointer(r.lookup(r.word())) }

func (r *reader) asPointer(x value) value {
	r.require(x.typ.IsPtr(), "a pointer is wanted")
	return x
}

func (r *reader) temporary(t *typ) *ir.Value { return r.Alloca(t.size, int(t.align)) }

func (r *reader) variable(pointer *typ) *ir.Value {
	r.require(r.space(r.word()) == ir.SpacePrivate, "a function's variable must be in the Function storage class")
	t := r.pointee(pointer)
	v := r.Alloca(t.size, int(r.alignmentOf(r.result, t)))
	v.Name = r.names[r.result]
	if r.more() {
		r.store(v, r.value(), access{})
	}
	return v
}

// access is what an instruction says of how it reaches memory.
type access struct {
	flags ir.Flags
	align uint32 // zero if it does not say
}

func (r *reader) access() (a access) {
	const volatile, aligned, withOperand = 0x1, 0x2, 0x8 | 0x10 | 0x10000 | 0x20000
	mask := r.optional()
	if mask&volatile != 0 {
		a.flags = ir.FlagVolatile
	}
	if mask&aligned != 0 {
		a.align = r.word()
	}
	for rest := mask & withOperand; rest != 0; rest &= rest - 1 {
		r.word()
	}
	return a
}

func (r *reader) attrs(ptr *ir.Value, t *typ, a access) ir.Attrs {
	switch {
	case a.align != 0:
	case r.unaligned[ptr]:
		a.align = 1
	default:
		a.align = t.align
	}
	return ir.Attrs{Flags: a.flags, Align: a.align}
}

// bytesOf returns the bytes that a load or store of t touches.
func bytesOf(t *typ) int64 {
	switch {
	case t.aggregate:
		return t.size
	case t.isOdd() && !t.IsVector():
		return int64(t.width+7) / 8
	}
	return int64(t.Size())
}

func (r *reader) copyValue(to, from *ir.Value, t *typ, attrs ir.Attrs) {
	attrs.Align = min(attrs.Align, t.align)
	r.Emit(ir.OpCopy, ir.Void, attrs, to, from, r.Int(ir.I64, bytesOf(t)))
}

func (r *reader) load(t *typ, ptr *ir.Value, a access) *ir.Value {
	attrs := r.attrs(ptr, t, a)
	if t.aggregate || bytesOf(t) != int64(t.Size()) {
		own := r.temporary(t)
		if r.copyValue(own, ptr, t, attrs); t.aggregate {
			return own
		}
		return r.Load(t.Type, own, int(t.align))
	}
	x := r.Emit(ir.OpLoad, t.stored(), attrs, ptr)
	if t.IsBool() {
		return r.isSet(x)
	}
	return x
}

func (r *reader) store(ptr *ir.Value, x value, a access) {
	switch t, attrs := x.typ, r.attrs(ptr, x.typ, a); {
	case t.aggregate:
		attrs.Align = min(attrs.Align, r.attrs(x.Value, t, access{}).Align)
		r.copyValue(ptr, x.Value, t, attrs)
	case bytesOf(t) != int64(t.Size()):
		own := r.temporary(t)
		r.Store(own, x.Value, int(t.align))
		r.copyValue(ptr, own, t, attrs)
	default:
		r.Emit(ir.OpStore, ir.Void, attrs, ptr, r.Convert(ir.OpZExt, x.Value, t.stored()))
	}
}

func (r *reader) copyMemory(to, from value, size *ir.Value) {
	writing := r.access()
	reading := writing
	if r.more() {
		reading = r.access()
	}
	attrs := ir.Attrs{Flags: writing.flags | reading.flags, Align: max(min(writing.align, reading.align), 1)}
	r.Emit(ir.OpCopy, ir.Void, attrs, to.Value, from.Value, size)
}

// step reads an index, and moves ptr by so many strides.
func (r *reader) step(ptr *ir.Value, stride int64) *ir.Value {
	index := r.signed()
	r.require(index.Type.IsInt() && !index.Type.IsVector(), "an index must be an integer")
	if index.IsZero() {
		return ptr
	}
	moved := r.Index(ptr, index, stride)
	r.inherit(moved, ptr, false)
	return moved
}

// part gives the address of a member of the t at ptr.
func (r *reader) part(ptr *ir.Value, t *typ, m member) *ir.Value {
	moved := r.Offset(ptr, m.offset)
	r.inherit(moved, ptr, t.packed)
	return moved
}

func (r *reader) inherit(moved, from *ir.Value, packed bool) {
	if packed || r.unaligned[from] {
		r.unaligned[moved] = true
	}
}

func (r *reader) chain(ptr *ir.Value, t *typ) *ir.Value {
	for r.more() {
		if t.elem != nil {
			ptr, t = r.step(ptr, t.elem.size), t.elem
			continue
		}
		m := r.member(t, r.number(r.word()))
		ptr, t = r.part(ptr, t, m), m.typ
	}
	return ptr
}
