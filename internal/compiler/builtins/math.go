package builtins

import (
	"strings"

	"vitro/internal/compiler/builtins/libm"
	"vitro/internal/compiler/ir"
)

// mathShapes holds the functions of package libm that have one result.
var mathShapes = [...]struct{ shape, names string }{
	{"T:T", `acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc
		exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt
		sin sinh sinpi sqrt tan tanh tanpi tgamma trunc
		half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10
		half_recip half_rsqrt half_sin half_sqrt half_tan
		native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10
		native_recip native_rsqrt native_sin native_sqrt native_tan`},
	{"T:TT", `atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder
		half_divide half_powr native_divide native_powr`},
	{"T:TTT", "fma mad"},
	{"T:TN", "ldexp pown rootn"},
	{"N:T", "ilogb"},
	{"T:I", "nan"},
}

// mathPairs holds the functions that store a second result through a pointer.
// Each becomes two pure calls, NAME.returned and NAME.stored, and a store.
var mathPairs = [...]struct{ name, params, stored string }{
	{"fract", "T", "T"}, {"modf", "T", "T"}, {"sincos", "T", "T"},
	{"frexp", "T", "N"}, {"lgamma_r", "T", "N"}, {"remquo", "TT", "N"},
}

func addMath(t table) {
	for _, group := range mathShapes {
		for name := range strings.FieldsSeq(group.names) {
			t.math(name, group.shape, name, 0)
		}
	}
	for _, pair := range mathPairs {
		returned, stored := pair.name+".returned", pair.name+".stored"
		t.math(returned, "T:"+pair.params, pair.name, 0)
		t.math(stored, pair.stored+":"+pair.params, pair.name, 1)
		t.native(pair.name, floats, "T:"+pair.params+"p", func(e *emitter, args []*ir.Value) *ir.Value {
			ptr, operands := args[len(args)-1], args[:len(args)-1]
			second := e.result
			if pair.stored == "N" {
				second = second.With(ir.I32)
			}
			result := e.deferred(returned, e.result, operands...)
			e.Store(ptr, e.deferred(stored, second, operands...), storageSize(second))
			return result
		})
	}
}

// math adds one result of a function of package libm, for scalars and vectors.
func (t table) math(name, shape, libmName string, which int) {
	if fn, ok := libm.Lookup(libmName); ok {
		t.pure(name, floats, shape, func(e *emitter, args []*ir.Value) *ir.Value {
			return e.build(e.result.Len(), func(i int) *ir.Value { return e.mathElement(libmName, fn, args, i)[which] })
		})
	}
}

// mathCall identifies one element of a call, so that two results are computed together.
type mathCall struct {
	name    string
	args    [3]*ir.Value
	element int
	fast    bool
}

func (e *emitter) mathElement(name string, fn libm.Func, args []*ir.Value, i int) []*ir.Value {
	key := mathCall{name: name, element: i, fast: e.target.Fast}
	copy(key.args[:], args)
	if e.computed[key] == nil {
		elems := make([]*ir.Value, len(args))
		for j, arg := range args {
			elems[j] = e.Extract(arg, i)
		}
		e.computed[key] = fn(e.Builder, e.target, elems)
	}
	return e.computed[key]
}
