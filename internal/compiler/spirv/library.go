package spirv

import (
	"slices"
	"strings"

	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
)

// library emits a function of package builtins.
func (r *reader) library(name string, result ir.Type, args ...*ir.Value) *ir.Value {
	v, err := builtins.Call(r.module, r.Builder, name, result, args...)
	if err != nil {
		r.malformed("%v", err)
	}
	return v
}

func (r *reader) extended(t *typ) *ir.Value {
	switch set, number := r.sets[r.word()], r.word(); set {
	case setUnknown:
		r.unsupported("this extended instruction set")
	case setLibrary:
		return r.standard(libraryNames(number), t)
	case setIgnored:
	default:
		r.debugInstruction(node{set, number, r.rest})
	}
	return nil
}

// standard reads an instruction of OpenCL.std. Only the loads and stores of
// vectors differ from the library's functions, by their literal operands.
func (r *reader) standard(name string, t *typ) *ir.Value {
	if !strings.HasPrefix(name, "vload") && !strings.HasPrefix(name, "vstore") {
		return r.callLibrary(name, t)
	}
	name, rounds := strings.CutSuffix(name, "_r")
	name = strings.TrimSuffix(name, "n") + "n"
	if strings.HasPrefix(name, "vload") {
		return r.library(name, t.Type, r.integer(ir.I64), r.pointer().Value)
	}
	x, index, ptr := r.operand(), r.integer(ir.I64), r.pointer().Value
	if rounds {
		name += string(r.rounding(r.word()))
	}
	return r.library(name, t.Type, x, index, ptr)
}

// callLibrary calls a function with all the operands that are left.
func (r *reader) callLibrary(name string, t *typ) *ir.Value {
	if t.isOdd() && !slices.Contains([]string{"s_abs", "s_min", "s_max", "u_min", "u_max", "popcount"}, name) {
		r.unsupported(name + " on an integer of this width")
	}
	next := (*reader).operand
	if strings.HasPrefix(name, "s_") {
		next = (*reader).signed
	}
	args := r.operands(next)
	if name == "printf" {
		r.require(len(args) > 0 && args[0].Type.IsPtr() && t.Type == ir.I32, "printf takes a format and gives a 32-bit integer")
		return r.Emit(ir.OpBuiltin, t.Type, ir.Attrs{Sym: name}, args...)
	}
	v := r.library(name, t.Type, args...)
	if v != nil && v.Op == ir.OpBuiltin {
		v.Flags |= r.floatFlags() & ir.FlagFast
	}
	return v
}
