package spirv

import (
	"cmp"
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

// function is a Func, with what SPIR-V says of it. An aggregate parameter is
// passed by value in memory, and an aggregate result through a first parameter.
type function struct {
	*ir.Func
	symbol     string // the name that it had before any entry point renamed it
	sourceName string
	result     *typ
	params     []parameter
	start      int // the place of the first instruction after the parameters
}

type parameter struct {
	value
	id id
}

// function declares a function, and sees that its body is read.
func (r *reader) function(target id) *function {
	if r.funcs[target] != nil {
		return r.funcs[target]
	}
	r.visit(target, func() {
		r.require(r.in.name == "Function", "it is used as a function, and is none")
		l := r.linkageOf(target)
		fn := &function{Func: &ir.Func{Name: l.name, Weak: l.kind == linkOnce}, result: r.typ(), sourceName: cmp.Or(r.names[target], l.name)}
		// A translator exports a kernel's body under the name of the entry point that wraps it.
		if l.kind == unlinked || r.kernelNames[l.name] {
			fn.Name, fn.Internal = r.internalName(target), true
		}
		fn.symbol = fn.Name
		if fn.Result = fn.result.Type; fn.result.aggregate {
			fn.NewParam("", ir.Ptr(ir.SpacePrivate))
		}
		r.parameters(fn)
		if r.in.name != "FunctionEnd" {
			r.unread = append(r.unread, func() { r.readBody(fn) })
		} else {
			r.require(l.kind == imported, "a function has no body, and is not imported")
		}
		r.funcs[target] = fn
		r.module.Funcs = append(r.module.Funcs, fn.Func)
	})
	return r.funcs[target]
}

// parameters leaves the cursor at the first label, or at the function's end.
func (r *reader) parameters(fn *function) {
	for in := range r.words.from(r.in.at) {
		switch r.begin(in); in.name {
		case "FunctionParameter":
			r.parameter(fn, r.typ(), r.word())
		case "Label", "FunctionEnd":
			fn.start = in.at
			return
		}
	}
}

func (r *reader) parameter(fn *function, t *typ, result id) {
	r.require(t.Type != ir.Void || t.aggregate, "a parameter cannot have this type")
	p := fn.NewParam(r.names[result], t.Type)
	switch {
	case t.aggregate:
		p.Type, p.Flags, p.Imm, p.Align = ir.Ptr(ir.SpacePrivate), ir.FlagByValue, t.size, t.align
	case r.has(result, decorByValue):
		held := r.pointee(t)
		p.Flags, p.Imm, p.Align = ir.FlagByValue, held.size, r.alignmentOf(result, held)
	case t.IsPtr() && (r.has(result, decorNoAlias) || r.has(result, decorRestrict)):
		p.Flags = ir.FlagRestrict
	}
	fn.params = append(fn.params, parameter{value{p, t}, result})
}

func (r *reader) call(t *typ) *ir.Value {
	callee := r.word()
	if l := r.linkageOf(callee); l.kind == imported {
		if result, ok := r.callKnown(plainName(l.name), t); ok {
			return result
		}
	}
	return r.callDirect(r.function(callee), t)
}

func (r *reader) callDirect(fn *function, t *typ) *ir.Value {
	var args []*ir.Value
	if r.requireLike(t, fn.result); t.aggregate {
		args = append(args, r.temporary(t))
	}
	for r.more() {
		args = append(args, r.argument(r.value()))
	}
	result := r.Call(fn.Func, args...)
	if fn.result.aggregate {
		return args[0]
	}
	return result
}

func (r *reader) argument(x value) *ir.Value {
	if x.typ.aggregate && (x.Type.Space != ir.SpacePrivate || r.unaligned[x.Value]) {
		return r.load(x.typ, x.Value, access{})
	}
	return x.Value
}

// plainName returns the name of a function that is in no namespace, mangled or not.
func plainName(symbol string) string {
	rest, isMangled := strings.CutPrefix(symbol, "_Z")
	name := strings.TrimLeft(rest, "0123456789")
	if n, err := strconv.Atoi(rest[:len(rest)-len(name)]); isMangled && err == nil && n <= len(name) {
		return name[:n]
	}
	return symbol
}

// callKnown stands in for the imports that compilers expect a driver to
// provide. Those with OpenCL C's names are left to builtins.Resolve.
func (r *reader) callKnown(name string, t *typ) (result *ir.Value, ok bool) {
	if which, ok := builtInNamed(name); ok {
		if which <= lastWithDimensions && r.more() {
			return r.builtInDimension(which, r.integer(ir.I32), t.Type), true
		}
		return r.builtInValue(0, which, t), true
	}
	if function, ok := strings.CutPrefix(name, "__spirv_ocl_"); ok {
		return r.callLibrary(function, t), true
	}
	// Marks for Intel's profilers.
	return nil, t.Type == ir.Void && !t.aggregate && strings.HasPrefix(name, "__itt_offload_")
}
