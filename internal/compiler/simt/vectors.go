package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// confineVectors leaves no short vector that is used outside its own block, since only scalars can be
// carried out of a loop. Scalarize leaves none, but folding and merging may have shared one since.
func confineVectors(f *ir.Func) {
	for v := range f.Values() {
		if v.Op != ir.OpBuild && v.Op != ir.OpLoad || !v.Type.IsVector() {
			continue
		}
		for _, use := range slices.Clone(v.Uses()) {
			switch user := use.User; {
			case user.Block == v.Block:
			case user.Op == ir.OpExtract:
				user.MoveBefore(v.Next())
			default:
				user.SetArg(use.Index, ir.Before(user).Emit(ir.OpBuild, v.Type, ir.Attrs{}, elementsOf(v)...))
			}
		}
	}
}

func elementsOf(v *ir.Value) []*ir.Value {
	if v.Op == ir.OpBuild {
		return v.Args()
	}
	b, elems := ir.Before(v.Next()), make([]*ir.Value, v.Type.Len())
	for i := range elems {
		elems[i] = b.Extract(v, i)
	}
	return elems
}
