package instrument

import (
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

// forwardPointers is as much of promotion as a debugger can bear. A variable that holds one pointer
// keeps its memory and its stores, but its loads are replaced, so that the pointer's origin is known.
func forwardPointers(f *ir.Func) {
	f.Prune()
	uses := map[*ir.Value][]*ir.Value{} // of each variable, in order
	var variables []*ir.Value
	for v := range f.Values() {
		if v.Op == ir.OpAlloca && pointerIn(v) != ir.Void {
			variables, uses[v] = append(variables, v), []*ir.Value{}
		} else if len(v.Args()) > 0 && uses[v.Arg(0)] != nil && v.Op != ir.OpDeclare {
			uses[v.Arg(0)] = append(uses[v.Arg(0)], v)
		}
	}
	ssa := opt.NewSSA(ir.Dominators(f))
	for _, variable := range variables {
		forward(ssa, pointerIn(variable), uses[variable])
	}
}

// pointerIn returns the type of pointer as which a variable is always accessed, or else void.
func pointerIn(alloca *ir.Value) (t ir.Type) {
	for _, use := range alloca.Uses() {
		switch v := use.User; {
		case v.Op == ir.OpDeclare, v.Op == ir.OpFill && isMarker(v.Arg(1)):
		case use.Index != 0, v.Op != ir.OpLoad && v.Op != ir.OpStore, t != ir.Void && t != accessType(v):
			return ir.Void
		default:
			t = accessType(v)
		}
	}
	if !t.IsPtr() || t.IsVector() {
		return ir.Void
	}
	return t
}

func forward(ssa *opt.SSA, t ir.Type, accesses []*ir.Value) {
	ssa.Begin(t, "")
	copies := make([]*ir.Value, len(accesses)) // of what is stored, which may be one of the loads
	for i, v := range accesses {
		switch b := ir.Before(v); v.Op {
		case ir.OpFill:
			copies[i] = b.Convert(ir.OpIntToPtr, b.Convert(ir.OpZExt, v.Arg(1), ir.I64), t)
		case ir.OpStore:
			copies[i] = b.Index(v.Arg(1), b.Int(ir.I64, 0), 1)
		default:
			continue
		}
		ssa.Define(v.Block, copies[i])
	}
	var current *ir.Value
	for i, v := range accesses {
		switch {
		case copies[i] != nil:
			current = copies[i]
			continue
		case i == 0 || accesses[i-1].Block != v.Block:
			current = ssa.AtStart(v.Block)
		}
		v.ReplaceUses(current)
	}
	for _, v := range slices.DeleteFunc(accesses, func(v *ir.Value) bool { return v.Op != ir.OpLoad }) {
		v.Remove()
	}
}
