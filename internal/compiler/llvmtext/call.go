package llvmtext

import (
	"slices"
	"strings"

	"vitro/internal/compiler/ir"
)

// callSite is a call, as far as it has been read.
type callSite struct {
	typ   llType
	flags ir.Flags
	args  []*ir.Value
	align uint32 // the least that an argument in memory is said to have
	wide  bool   // an argument is an i128
}

func (r *reader) call() result {
	c := callSite{flags: r.attributes().flags, typ: r.typ(), align: maxAlign}
	r.skipGroup() // the parameters of a variadic function
	switch {
	case r.tok == "asm":
		r.unsupported("inline assembly")
	case r.sigil() != '@':
		r.unsupported("function pointers or blocks")
	}
	name := r.next()
	r.expect("(")
	intrinsic, isIntrinsic := strings.CutPrefix(name, "@llvm.")
	switch {
	case intrinsic == "dbg.declare":
		r.declare()
		return result{}
	case isIntrinsic && isIgnored(intrinsic):
		return result{}
	}
	r.list(")", func() { r.argument(&c) })
	if isIntrinsic {
		return r.intrinsic(intrinsic, c)
	}
	return result{value: r.callFunction(r.funcs[name], c)}
}

func (r *reader) argument(c *callSite) {
	t := r.valueType()
	if a := r.attributes(); t.IsPtr() {
		c.align = min(c.align, max(a.align, 1))
	}
	c.args, c.wide = append(c.args, r.value(t)), c.wide || t.wide
}

func (r *reader) callFunction(fn *function, c callSite) *ir.Value {
	if fn == nil {
		r.malformed("a call of a declared function")
	}
	if !fn.defined && fn.Name == "printf" {
		return r.Emit(ir.OpBuiltin, c.typ.Type, ir.Attrs{Sym: "printf"}, c.args...)
	}
	if name, ok := mathOfLibc(fn); ok {
		return r.builtin(name, c.typ.Type, c.flags, c.args...)
	}
	if fn.Result != c.typ.Type || !slices.EqualFunc(fn.Params, c.args, func(p, arg *ir.Value) bool { return p.Type == arg.Type }) {
		r.unsupported("a call of '" + fn.Name + "' that is variadic, or does not match its prototype")
	}
	r.need(fn)
	v := r.Call(fn.Func, c.args...)
	v.Flags = flagsFor(ir.OpCall, c.flags)
	return v
}

// mathOfLibc recognises the calls that clang makes of __builtin_tanf and its kin
// when LLVM has no intrinsic for them.
func mathOfLibc(fn *function) (name string, ok bool) {
	if fn.defined || !fn.pure || !fn.Result.IsFloat() {
		return "", false
	}
	name = fn.Name
	if fn.Result == ir.F32 {
		name = strings.TrimSuffix(name, "f")
	}
	return name, mathArity(name) == len(fn.Params)
}

// mathArity gives the number of arguments of a function that C, LLVM and OpenCL C
// all know by one name, or -1.
func mathArity(name string) int {
	switch name {
	case "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
		"exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "logb",
		"cbrt", "erf", "erfc", "tgamma", "round":
		return 1
	case "pow", "atan2", "hypot", "fdim", "fmod", "remainder", "nextafter", "ldexp":
		return 2
	}
	return -1
}

func (r *reader) builtin(name string, t ir.Type, flags ir.Flags, args ...*ir.Value) *ir.Value {
	return r.Emit(ir.OpBuiltin, t, ir.Attrs{Sym: name, Flags: flagsFor(ir.OpBuiltin, flags) | ir.FlagPure}, args...)
}
