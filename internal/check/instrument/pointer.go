package instrument

import (
	"math"
	"slices"
	"unsafe"

	"vitro/internal/compiler/ir"
)

// A field is a value that travels with a pointer. It is computed only if something asks for it.
type field int

const (
	fieldOffset  field = iota // from the start of the object
	fieldWritten              // the same place in the shadow that says which bytes were written

	// These stay as they are when the pointer moves.

	fieldLead // the offset at which the pointer began
	fieldSize
	fieldRoom
	fieldID
	fieldSpace
	fieldHasWritten
	fieldOrigin // in each byte, that of a buffer, whose shadow names none; otherwise all ones
	fieldTracked
	fieldStamps // one for each log
	numFields   = fieldStamps + field(NumLogs)
)

func (f field) typ() ir.Type {
	switch {
	case f == fieldWritten || f >= fieldStamps:
		return generic
	case f == fieldID || f == fieldSpace || f == fieldHasWritten:
		return ir.I32
	}
	return ir.I64
}

type fieldKey struct {
	ptr *ir.Value
	field
}

type pointers struct {
	fields     map[fieldKey]*ir.Value
	openFields []fieldKey // phis that still lack their arguments
}

// field returns one of a pointer's fields.
func (r *rewriter) field(ptr *ir.Value, f field) *ir.Value {
	key, roots := fieldKey{ptr, f}, r.sources[ptr].roots
	if v := r.fields[key]; v != nil {
		return v
	}
	if len(roots) == 0 { // it is only ever computed from itself
		return r.rootField(r.nowhere, f)
	}
	if roots[0] != r.elsewhere && len(roots) == 1 && (f >= fieldLead || parentsOf(ptr) == nil) {
		return r.rootField(roots[0], f)
	}
	return r.setField(key, r.deriveField(ptr, f))
}

func (r *rewriter) setField(key fieldKey, v *ir.Value) *ir.Value {
	if r.fields == nil {
		r.fields = map[fieldKey]*ir.Value{}
	}
	r.fields[key] = v
	return v
}

func (r *rewriter) deriveField(ptr *ir.Value, f field) *ir.Value {
	if ptr.Op == ir.OpPhi {
		r.openFields = append(r.openFields, fieldKey{ptr, f})
		return ptr.Block.NewPhi(f.typ())
	}
	b, parents := ir.Before(ptr), parentsOf(ptr)
	first := r.field(parents[0], f)
	switch {
	case ptr.Op == ir.OpSelect:
		return choose(b, ptr.Arg(0), first, r.field(parents[1], f))
	case ptr.Op == ir.OpSpaceCast || f >= fieldLead:
		return first
	}
	index, scale := ptr.Arg(len(ptr.Args())-1), ptr.Imm
	if ptr.Op == ir.OpIntToPtr {
		index, scale = b.Op(ir.OpSub, index, asInteger(b, parents[0])), 1
	}
	if f == fieldWritten {
		return b.Index(first, index, scale)
	}
	if n, ok := index.ConstInt(); ok {
		return add(b, first, r.i64(n*scale))
	}
	return add(b, first, b.Op(ir.OpMul, b.Convert(ir.OpSExt, index, ir.I64), r.i64(scale)))
}

func (r *rewriter) finishPointers() {
	for i := 0; i < len(r.openFields); i++ {
		key := r.openFields[i]
		for edge, arg := range key.ptr.Args() {
			r.fields[key].SetArg(edge, r.field(arg, key.field))
		}
	}
}

func (r *rewriter) rootField(t *root, f field) *ir.Value {
	if t.fields[f] == nil {
		t.fields[f] = r.makeRootField(t, f)
	}
	return t.fields[f]
}

func (r *rewriter) makeRootField(t *root, f field) *ir.Value {
	b := r.prologue
	switch {
	case f == fieldID:
		return r.i32(t.id)
	case f == fieldSpace:
		return r.i32(int(t.Space))
	case f == fieldLead:
		return r.rootField(t, fieldOffset)
	case f == fieldOrigin && t.isBuffer():
		return repeated(r.f, ir.I64, r.originOf(t.Object))
	case f == fieldOrigin:
		return r.i64(-1)
	case t.record >= 0 && (isShared(t.Space) || f == fieldSize || f == fieldRoom):
		at := uintptr(headerBytes + int64(t.record)*recordBytes)
		return recordField(b, f, r.addressOf(t), func(offset uintptr) *ir.Value { return r.word(at + offset) })
	case f == fieldSize, f == fieldRoom && !t.readOnly:
		return r.i64(t.Size)
	case f == fieldHasWritten && t.canUnset:
		return r.i32(1)
	case f == fieldWritten && t.canUnset && t.Space == ir.SpacePrivate:
		return b.Convert(ir.OpSpaceCast, b.Alloca(t.Size, int(t.value.Align)), generic)
	case f == fieldWritten && t.canUnset:
		return r.localWritten(t)
	case f == fieldTracked && t.Space == ir.SpaceLocal && t.Ratio() > 0:
		return r.i64(math.MaxInt64)
	case f >= fieldStamps && t.Space == ir.SpaceLocal && t.Logs[f-fieldStamps]:
		return b.Convert(ir.OpSpaceCast, r.zeroed(r.capacity(t)*t.Scale()), generic)
	}
	return r.f.Const(f.typ(), 0)
}

// addressOf returns the address at which the kernel is given an object.
func (r *rewriter) addressOf(t *root) *ir.Value {
	b := r.prologue
	if t.inside >= 0 {
		return b.Load(ir.I64, b.Offset(t.value, t.inside), 1)
	}
	return asInteger(b, t.value)
}

// recordField computes a field of the pointer with some address from a Record, whose words read gives.
func recordField(b *ir.Builder, f field, address *ir.Value, read func(offset uintptr) *ir.Value) *ir.Value {
	var record Record
	pointer := func(offset uintptr) *ir.Value {
		return b.Convert(ir.OpSpaceCast, b.Convert(ir.OpIntToPtr, read(offset), ir.Ptr(ir.SpaceGlobal)), generic)
	}
	switch f {
	case fieldOffset, fieldLead:
		return b.Op(ir.OpSub, address, read(unsafe.Offsetof(record.Base)))
	case fieldWritten:
		return b.Index(pointer(unsafe.Offsetof(record.Written)), recordField(b, fieldOffset, address, read), 1)
	case fieldSize:
		return read(unsafe.Offsetof(record.Size))
	case fieldRoom:
		return read(unsafe.Offsetof(record.Room))
	case fieldSpace:
		return b.Int(ir.I32, int64(ir.SpaceGlobal))
	case fieldOrigin:
		return b.Int(ir.I64, -1)
	case fieldHasWritten:
		return b.Convert(ir.OpZExt, nonZero(b, read(unsafe.Offsetof(record.Written))), ir.I32)
	case fieldTracked:
		return read(unsafe.Offsetof(record.Tracked))
	}
	return pointer(unsafe.Offsetof(record.Stamps) + StampBytes*uintptr(f-fieldStamps))
}

// lookUp gives the pointer that v made the fields of the object that its tag names, or of the nearest that has escaped.
// One that may point into global memory must be within that object, or just behind it, and is otherwise found in the table.
func (r *rewriter) lookUp(v, ptr *ir.Value) {
	b, space := after(ptr), ptr.Type.Space
	address, nearest := asInteger(b, ptr), r.i64(-1)
	tag := r.loadTag(b, v)
	var fields [numFields]*ir.Value
	if isShared(space) {
		fields, nearest = r.searchTable(b, address), r.i64(2)
	} else {
		for f := range numFields {
			fields[f] = r.rootField(r.anywhere, f)
		}
	}
	for _, t := range r.candidates(space) {
		r.keepApart(t)
		start := r.addressOf(t)
		if !isShared(t.Space) { // on a GPU, its generic address is another
			start = asInteger(b, b.Convert(ir.OpSpaceCast, t.value, ptr.Type))
		}
		moved := b.Op(ir.OpSub, address, start)
		offset := add(b, moved, r.rootField(t, fieldOffset))
		beyond := b.Op(ir.OpSub, b.Op(ir.OpAdd, offset, r.i64(1)), r.rootField(t, fieldSize))
		distance := b.Op(ir.OpSMax, b.Op(ir.OpSMax, beyond, r.i64(0)), b.Op(ir.OpMul, offset, r.i64(-2)))
		nearer := b.Cmp(ir.ULT, distance, nearest)
		if nearest = b.Select(nearer, distance, nearest); tag != nil {
			named := b.Cmp(ir.EQ, tag, tagOf(b, address, r.i32(t.id)))
			nearer, nearest = b.Op(ir.OpOr, nearer, named), b.Select(named, r.i64(0), nearest)
		}
		for f := range numFields {
			own := r.rootField(t, f)
			switch f {
			case fieldOffset, fieldLead:
				own = offset
			case fieldWritten:
				own = b.Index(own, moved, 1)
			}
			fields[f] = choose(b, nearer, own, fields[f])
		}
	}
	for f, x := range fields {
		r.setField(fieldKey{ptr, field(f)}, x)
	}
}

// keepApart puts unused bytes behind a variable, so that a pointer to its end is not one to the next.
func (r *rewriter) keepApart(t *root) {
	const gap = 64
	switch v := t.value; {
	case v.Op == ir.OpAlloca:
		v.Imm = t.Size + gap
	case v.Op == ir.OpGlobal && t.record < 0:
		v.Global.Size = t.Size + gap
	}
}

// searchTable finds the last entry that begins at or below an address. The first begins at zero.
func (r *rewriter) searchTable(b *ir.Builder, address *ir.Value) (fields [numFields]*ir.Value) {
	r.Table = &r.elsewhere.Shadows
	table := b.Offset(r.header, headerBytes+int64(len(r.Recorded))*recordBytes)
	read := func(index *ir.Value, offset uintptr) *ir.Value {
		return b.Load(ir.I64, b.Offset(b.Index(table, index, recordBytes), int64(offset)), 8)
	}
	length := r.prologue.Convert(ir.OpTrunc, r.word(unsafe.Offsetof(Header{}.TableLength)), ir.I32)
	index := b.While([]*ir.Value{r.i32(0), length},
		func(s []*ir.Value) *ir.Value { return b.Cmp(ir.SGT, s[1], r.i32(1)) },
		func(s []*ir.Value) []*ir.Value {
			half := b.Op(ir.OpLShr, s[1], r.i32(1))
			middle := b.Op(ir.OpAdd, s[0], half)
			onward := b.Cmp(ir.ULE, read(middle, unsafe.Offsetof(Record{}.From)), address)
			return []*ir.Value{b.Select(onward, middle, s[0]), b.Op(ir.OpSub, s[1], half)}
		})[0]
	for f := range numFields {
		if f == fieldID {
			fields[f] = b.Op(ir.OpAdd, index, r.i32(len(r.Objects)))
		} else {
			fields[f] = recordField(b, f, address, func(offset uintptr) *ir.Value { return read(index, offset) })
		}
	}
	return fields
}

// isIn returns whether an access is to memory in a space, which for global includes constant memory.
func (r *rewriter) isIn(b *ir.Builder, a *access, space ir.Space) *ir.Value {
	ptr := a.pointer()
	if own := ptr.Type.Space; own != ir.SpaceGeneric {
		return truth(b, own == space || isShared(own) && isShared(space))
	}
	if !slices.ContainsFunc(a.roots, func(t *root) bool { return t.Space == space }) {
		return truth(b, false)
	}
	return equals(b, r.field(ptr, fieldSpace), int64(space))
}
