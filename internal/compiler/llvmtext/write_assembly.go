package llvmtext

import (
	"strings"

	"vitro/internal/compiler/ir"
)

const assemblyPrefix = "asm "

// Assembly returns the Sym of an OpIntrinsic that stands for inline assembly, given
// LLVM's constraints and template. Without FlagPure it is convergent and has effects.
func Assembly(constraints, template string) string {
	return assemblyPrefix + constraints + " " + template
}

func (w *writer) assembly(v *ir.Value) string {
	constraints, template, _ := strings.Cut(strings.TrimPrefix(v.Sym, assemblyPrefix), " ")
	kind, attributes := "asm sideeffect", "convergent nounwind"
	if v.Flags.Has(ir.FlagPure) {
		kind, attributes = "asm", "nounwind willreturn memory(none)"
	}
	return "call " + w.typ(v.Type) + " " + kind + " " + quote(template) + ", " + quote(constraints) +
		"(" + joinArgs(v.Args(), w.typed) + ") " + attributes
}
