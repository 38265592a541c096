package ptx

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// sortBuffers returns Traits.Inputs, Outputs and Contained. What is read through an
// input cannot change during a launch, unless an output overlaps it.
func sortBuffers(f *ir.Func) (inputs, outputs []int, contained bool) {
	fromParam := map[*ir.Value]bool{}
	for i, p := range f.Params {
		if p.Type != ir.Ptr(ir.SpaceGlobal) && p.Type != ir.Ptr(ir.SpaceConstant) {
			continue
		}
		pointers := derived(p)
		if slices.ContainsFunc(pointers, isMoreThanRead) {
			outputs = append(outputs, i)
		} else {
			inputs = append(inputs, i)
		}
		for _, v := range pointers {
			fromParam[v] = true
		}
	}
	unknown := func(p *ir.Value) bool {
		return p.Type.IsPtr() && (p.Type.Space == ir.SpaceGlobal || p.Type.Space == ir.SpaceGeneric) &&
			!fromParam[p] && !p.IsZero() && p.Op != ir.OpUndef
	}
	contained = true
	for v := range f.Values() {
		if acquires(v) || isStray(v, fromParam[v], unknown) {
			return nil, nil, false
		}
		contained = contained && (!v.ReadsMemory() || !slices.ContainsFunc(v.Args(), unknown))
	}
	return inputs, outputs, contained
}

// derived returns p and the pointers that are computed from it.
func derived(p *ir.Value) []*ir.Value {
	all, seen := []*ir.Value{p}, map[*ir.Value]bool{}
	for i := 0; i < len(all); i++ {
		for _, use := range all[i].Uses() {
			if v := use.User; derives(v) && !seen[v] {
				all, seen[v] = append(all, v), true
			}
		}
	}
	return all
}

func derives(v *ir.Value) bool {
	return v.Op == ir.OpIndex || v.Op == ir.OpPhi || v.Op == ir.OpSelect || v.Op == ir.OpSpaceCast
}

func isMoreThanRead(ptr *ir.Value) bool {
	return slices.ContainsFunc(ptr.Uses(), func(use ir.Use) bool {
		v := use.User
		reads := v.Op == ir.OpLoad || v.Op == ir.OpCopy && use.Index == 1
		return v.Flags.Has(ir.FlagVolatile) || !reads && !derives(v) && v.Op != ir.OpICmp
	})
}

// acquires reports whether v lets the kernel see what the host or another device wrote meanwhile.
func acquires(v *ir.Value) bool {
	return (v.Op == ir.OpAtomic || v.Op == ir.OpFence) && v.Order != ir.Relaxed && v.Scope > ir.ScopeGroup
}

// isStray reports whether v may write global memory by a pointer that comes from
// no parameter, or mixes such a pointer with one that does.
func isStray(v *ir.Value, isFromParam bool, unknown func(pointer *ir.Value) bool) bool {
	switch {
	case v.Op == ir.OpStore || v.Op == ir.OpCopy || v.Op == ir.OpFill || v.Op == ir.OpAtomic:
		return unknown(v.Arg(0))
	case isFromParam || v.Op == ir.OpBuiltin && v.WritesMemory():
		return slices.ContainsFunc(v.Args(), unknown)
	}
	return false
}
