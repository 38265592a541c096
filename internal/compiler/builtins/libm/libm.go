// Package libm emits OpenCL C's math functions as scalar IR, within the error
// bounds of the full profile.
//
// The code is written to be widened across work-items: it is straight-line,
// reads no table, and branches only around what rare inputs need. One algorithm
// serves float and double, with coefficients for each; half goes by way of float.
package libm

import "vitro/internal/compiler/ir"

// Target is what the emitted code may assume.
type Target struct {
	// FMA says that ir.OpFMA is as fast as a product.
	FMA bool
	// Fast allows float functions the bounds of -cl-fast-relaxed-math.
	Fast bool
	// RsqrtEstimate, if not nil, emits the hardware's estimate of 1/sqrt(x) for a
	// scalar float. Its relative error is at most 1.5 * 2^-12. It may take a
	// subnormal x for zero, and is otherwise right about special values.
	RsqrtEstimate func(b *ir.Builder, x *ir.Value) *ir.Value
}

// Func emits one function of scalar arguments, and may add blocks to do so.
// Floating-point arguments have one type, and an int is an i32. What OpenCL C
// returns through a pointer is a second result, and the pointer is no argument.
type Func func(b *ir.Builder, t Target, args []*ir.Value) []*ir.Value

// Lookup returns the function that has the given name in OpenCL C.
func Lookup(name string) (Func, bool) {
	f, ok := functions()[name]
	return f, ok
}

// body is a function whose arguments and results are in the emitter's format.
type body func(e *emitter, args []*ir.Value) []*ir.Value

// direct emits f in the format of the first argument, or of its width.
func direct(f body) Func {
	return func(b *ir.Builder, t Target, args []*ir.Value) []*ir.Value {
		format := formatOf(args[0].Type.Bits)
		t.Fast = t.Fast && !format.isDouble()
		return f(&emitter{format, t, b}, args)
	}
}

// widened is direct, except that it computes halves as floats.
func widened(f body) Func {
	return func(b *ir.Builder, t Target, args []*ir.Value) []*ir.Value {
		if args[0].Type != ir.F16 {
			return direct(f)(b, t, args)
		}
		t.Fast = false
		results := direct(f)(b, t, convertFloats(b, ir.OpFPExt, args, ir.F32))
		return convertFloats(b, ir.OpFPTrunc, results, ir.F16)
	}
}

func convertFloats(b *ir.Builder, op ir.Op, values []*ir.Value, to ir.Type) []*ir.Value {
	converted := make([]*ir.Value, len(values))
	for i, v := range values {
		if v.Type.IsFloat() {
			v = b.Convert(op, v, to)
		}
		converted[i] = v
	}
	return converted
}

// relaxed is f with Target.Fast, whatever the program's options.
func relaxed(f Func) Func {
	return func(b *ir.Builder, t Target, args []*ir.Value) []*ir.Value {
		t.Fast = true
		return f(b, t, args)
	}
}

// strict is f without Target.Fast, whatever the program's options.
func strict(f Func) Func {
	return func(b *ir.Builder, t Target, args []*ir.Value) []*ir.Value {
		t.Fast = false
		return f(b, t, args)
	}
}

// value is the underlying type of a num and of a word.
type value = struct {
	*emitter
	v *ir.Value
}

func unary[X, R ~value](f func(X) R) body {
	return func(e *emitter, args []*ir.Value) []*ir.Value {
		return []*ir.Value{value(f(X{e, args[0]})).v}
	}
}

func binary[Y ~value](f func(num, Y) num) body {
	return func(e *emitter, args []*ir.Value) []*ir.Value {
		return []*ir.Value{f(num{e, args[0]}, Y{e, args[1]}).v}
	}
}

func ternary(f func(x, y, z num) num) body {
	return func(e *emitter, args []*ir.Value) []*ir.Value {
		return []*ir.Value{f(num{e, args[0]}, num{e, args[1]}, num{e, args[2]}).v}
	}
}

func unaryWithSecond[S ~value](f func(num) (num, S)) body {
	return func(e *emitter, args []*ir.Value) []*ir.Value {
		first, second := f(num{e, args[0]})
		return []*ir.Value{first.v, value(second).v}
	}
}

func binaryWithSecond(f func(x, y num) (num, word)) body {
	return func(e *emitter, args []*ir.Value) []*ir.Value {
		first, second := f(num{e, args[0]}, num{e, args[1]})
		return []*ir.Value{first.v, second.v}
	}
}
