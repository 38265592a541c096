package builtins

import "vitro/internal/compiler/ir"

// emitter writes the code of one call.
type emitter struct {
	*ir.Builder
	result   ir.Type
	target   Target
	cells    *ir.Value                // the local memory of a work-group collective
	computed map[mathCall][]*ir.Value // results that are available here
}

func nullary(f func(e *emitter) *ir.Value) emitFunc {
	return func(e *emitter, _ []*ir.Value) *ir.Value { return f(e) }
}

func unary(f func(e *emitter, x *ir.Value) *ir.Value) emitFunc {
	return func(e *emitter, args []*ir.Value) *ir.Value { return f(e, args[0]) }
}

func binary(f func(e *emitter, x, y *ir.Value) *ir.Value) emitFunc {
	return func(e *emitter, args []*ir.Value) *ir.Value { return f(e, args[0], args[1]) }
}

func ternary(f func(e *emitter, x, y, z *ir.Value) *ir.Value) emitFunc {
	return func(e *emitter, args []*ir.Value) *ir.Value { return f(e, args[0], args[1], args[2]) }
}

func operation(op ir.Op) emitFunc {
	return func(e *emitter, args []*ir.Value) *ir.Value { return e.Op(op, args...) }
}

// deferred emits a call of a pure function, for Expand to replace.
func (e *emitter) deferred(name string, t ir.Type, args ...*ir.Value) *ir.Value {
	flags := ir.FlagPure
	if e.target.Fast {
		flags |= ir.FlagFast
	}
	return e.Emit(ir.OpBuiltin, t, ir.Attrs{Sym: name, Flags: flags}, args...)
}

func (e *emitter) add(x, y *ir.Value) *ir.Value { return e.Op(ir.OpAdd, x, y) }
func (e *emitter) sub(x, y *ir.Value) *ir.Value { return e.Op(ir.OpSub, x, y) }
func (e *emitter) mul(x, y *ir.Value) *ir.Value { return e.Op(ir.OpMul, x, y) }
func (e *emitter) and(x, y *ir.Value) *ir.Value { return e.Op(ir.OpAnd, x, y) }
func (e *emitter) or(x, y *ir.Value) *ir.Value  { return e.Op(ir.OpOr, x, y) }
func (e *emitter) xor(x, y *ir.Value) *ir.Value { return e.Op(ir.OpXor, x, y) }

func (e *emitter) negate(x *ir.Value) *ir.Value { return e.sub(e.Int(x.Type, 0), x) }

// exact emits integer arithmetic whose signed result is known to fit.
func (e *emitter) exact(op ir.Op, x, y *ir.Value) *ir.Value {
	return e.Emit(op, x.Type, ir.Attrs{Flags: ir.FlagNoSignedWrap}, x, y)
}

// opInt applies op to x and a constant.
func (e *emitter) opInt(op ir.Op, x *ir.Value, n int64) *ir.Value {
	return e.Op(op, x, e.Int(x.Type, n))
}

func (e *emitter) cmpInt(p ir.Pred, x *ir.Value, n int64) *ir.Value {
	return e.Cmp(p, x, e.Int(x.Type, n))
}

func (e *emitter) cmpFloat(p ir.Pred, x *ir.Value, c float64) *ir.Value {
	return e.Cmp(p, x, e.Float(x.Type, c))
}

func (e *emitter) isNegative(x *ir.Value) *ir.Value { return e.cmpInt(ir.SLT, x, 0) }

// signFill gives -1 for a negative integer and 0 for any other.
func (e *emitter) signFill(x *ir.Value) *ir.Value {
	return e.opInt(ir.OpAShr, x, int64(x.Type.Bits)-1)
}

// bitsOf reads a number as integers of the same width.
func (e *emitter) bitsOf(x *ir.Value) *ir.Value {
	return e.Convert(ir.OpBitcast, x, intsLike(x.Type))
}

// truth gives a condition as OpenCL C does: 1 in a scalar, -1 in a vector.
func (e *emitter) truth(cond *ir.Value) *ir.Value {
	if e.result.IsVector() {
		return e.Convert(ir.OpSExt, cond, e.result)
	}
	return e.Convert(ir.OpZExt, cond, e.result)
}

// build makes a vector of n elements, or for one a scalar.
func (e *emitter) build(n int, elem func(i int) *ir.Value) *ir.Value {
	elems := make([]*ir.Value, n)
	for i := range elems {
		elems[i] = elem(i)
	}
	return e.Build(elems...)
}

// eachElement applies a function of scalars to every element of x.
func (e *emitter) eachElement(x *ir.Value, f func(x *ir.Value) *ir.Value) *ir.Value {
	return e.build(x.Type.Len(), func(i int) *ir.Value { return f(e.Extract(x, i)) })
}

// fold combines the elements of x, from the first.
func (e *emitter) fold(op ir.Op, x *ir.Value) *ir.Value {
	result := e.Extract(x, 0)
	for i := 1; i < x.Type.Len(); i++ {
		result = e.Op(op, result, e.Extract(x, i))
	}
	return result
}

// when emits code that runs only if cond holds.
func (e *emitter) when(cond *ir.Value, then func()) {
	e.If(cond, 0, func() []*ir.Value { then(); return nil }, nil)
}

// accumulate emits a loop of i from 0 up to n, and returns the last value of body.
func (e *emitter) accumulate(n, initial *ir.Value, body func(i, sofar *ir.Value) *ir.Value) *ir.Value {
	return e.While([]*ir.Value{e.Int(n.Type, 0), initial},
		func(s []*ir.Value) *ir.Value { return e.Cmp(ir.ULT, s[0], n) },
		func(s []*ir.Value) []*ir.Value {
			next := body(s[0], s[1])
			return []*ir.Value{e.opInt(ir.OpAdd, s[0], 1), next}
		})[1]
}

// single gives a number of half precision in single, and any other as it is.
func (e *emitter) single(x *ir.Value) *ir.Value {
	if x.Type.Elem() != ir.F16 {
		return x
	}
	return e.Convert(ir.OpFPExt, x, x.Type.With(ir.F32))
}

// storageSize returns the size and alignment of t in OpenCL C, where a vector
// of three takes the room of four.
func storageSize(t ir.Type) int {
	if t.Len() == 3 {
		t = t.Vector(4)
	}
	return t.Size()
}
