package opt

import (
	"math/bits"

	"vitro/internal/compiler/ir"
)

// This file reads and writes parts of a value as memory would: by byte offset,
// with the lowest byte first.

// reinterpret gives the bits of x another type of the same size.
func reinterpret(b *ir.Builder, x *ir.Value, t ir.Type) *ir.Value {
	if x.Type == t {
		return x
	}
	if x.Type.IsPtr() {
		x = b.Convert(ir.OpPtrToInt, x, x.Type.With(ir.I64))
	}
	if t.IsPtr() {
		return b.Convert(ir.OpIntToPtr, b.Convert(ir.OpBitcast, x, t.With(ir.I64)), t)
	}
	return b.Convert(ir.OpBitcast, x, t)
}

// intOfSize returns the integer type that has the size of t.
func intOfSize(t ir.Type) ir.Type { return ir.Int(8 * t.Size()) }

// withinElement reports whether a part at offset can be shifted out of one
// element of whole.
func withinElement(whole ir.Type, offset int, part ir.Type) bool {
	size := whole.Elem().Size()
	return offset%size+part.Size() <= size && bits.OnesCount(uint(part.Size())) == 1
}

// asGrains views whole as a vector in which a part at offset is a run of elements.
func asGrains(b *ir.Builder, whole *ir.Value, offset int, part ir.Type) (vector *ir.Value, grain int) {
	size := whole.Type.Elem().Size()
	if grain = alignAt(uint32(size), int64(offset|part.Size())); grain == size {
		return whole, grain
	}
	return reinterpret(b, whole, ir.Int(8*grain).Vector(whole.Type.Size()/grain)), grain
}

// extractBytes returns the value of type t that lies offset bytes into whole.
func extractBytes(b *ir.Builder, whole *ir.Value, offset int, t ir.Type) *ir.Value {
	switch size := whole.Type.Elem().Size(); {
	case whole.Type.Size() == t.Size():
		return reinterpret(b, whole, t)
	case !withinElement(whole.Type, offset, t):
		vector, grain := asGrains(b, whole, offset, t)
		elems := make([]*ir.Value, t.Size()/grain)
		for i := range elems {
			elems[i] = b.Extract(vector, offset/grain+i)
		}
		return reinterpret(b, b.Build(elems...), t)
	case whole.Type.IsVector():
		return extractBytes(b, b.Extract(whole, offset/size), offset%size, t)
	}
	word := reinterpret(b, whole, intOfSize(whole.Type))
	word = b.Op(ir.OpLShr, word, b.Int(word.Type, int64(8*offset)))
	return reinterpret(b, b.Convert(ir.OpTrunc, word, intOfSize(t)), t)
}

// insertBytes returns whole with x in place of the bytes at offset.
func insertBytes(b *ir.Builder, whole *ir.Value, offset int, x *ir.Value) *ir.Value {
	switch size := whole.Type.Elem().Size(); {
	case whole.Type.Size() == x.Type.Size():
		return reinterpret(b, x, whole.Type)
	case !withinElement(whole.Type, offset, x.Type):
		vector, grain := asGrains(b, whole, offset, x.Type)
		x = reinterpret(b, x, vector.Type.Vector(x.Type.Size()/grain))
		for i := range x.Type.Len() {
			vector = b.Insert(vector, b.Extract(x, i), offset/grain+i)
		}
		return reinterpret(b, vector, whole.Type)
	case whole.Type.IsVector():
		return b.Insert(whole, insertBytes(b, b.Extract(whole, offset/size), offset%size, x), offset/size)
	}
	word, field := intOfSize(whole.Type), intOfSize(x.Type)
	kept := b.Op(ir.OpAnd, reinterpret(b, whole, word), b.Func.Const(word, ^(field.Mask()<<(8*offset))))
	moved := b.Op(ir.OpShl, b.Convert(ir.OpZExt, reinterpret(b, x, field), word), b.Int(word, int64(8*offset)))
	return reinterpret(b, b.Op(ir.OpOr, kept, moved), whole.Type)
}
