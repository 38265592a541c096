package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// InferSpaces does the arithmetic of a generic pointer in the address space
// that it is known to point into, and lets accesses, comparisons and OpInSpace
// use that. A cast to generic remains only for what must have one.
func InferSpaces(f *ir.Func) (changed bool) {
	if !anyValue(f.Blocks, isCastToGeneric) {
		return false
	}
	changed = f.Prune()
	changed = specialize(f, inferSpaces(f)) || changed
	for v := range f.Values() {
		changed = lookThroughCasts(f, v) || changed
	}
	return changed
}

func isGeneric(v *ir.Value) bool { return v.Type == ir.Ptr(ir.SpaceGeneric) }

func isCastToGeneric(v *ir.Value) bool { return v.Op == ir.OpSpaceCast && isGeneric(v) }

// carried returns the pointers whose address space v takes on, if any.
func carried(v *ir.Value) []*ir.Value {
	switch {
	case !isGeneric(v):
		return nil
	case v.Op == ir.OpIndex:
		return v.Args()[:1]
	case v.Op == ir.OpPhi || v.Op == ir.OpSelect:
		return merged(v)
	}
	return nil
}

// inferSpaces returns the space of each index, phi and select that has a known
// source: generic if its sources disagree.
func inferSpaces(f *ir.Func) map[*ir.Value]ir.Space {
	spaces := map[*ir.Value]ir.Space{}
	var work []*ir.Value
	meet := func(v *ir.Value, s ir.Space) {
		old, known := spaces[v]
		if known && old != s {
			s = ir.SpaceGeneric
		}
		if !known || old != s {
			spaces[v], work = s, append(work, v)
		}
	}
	for v := range f.Values() {
		for _, arg := range carried(v) {
			switch {
			case isCastToGeneric(arg):
				meet(v, arg.Arg(0).Type.Space)
			case carried(arg) == nil && !fitsAnySpace(arg):
				meet(v, ir.SpaceGeneric)
			}
		}
	}
	for len(work) > 0 {
		v := pop(&work)
		for _, use := range v.Uses() {
			if carried(use.User) != nil {
				meet(use.User, spaces[v])
			}
		}
	}
	return spaces
}

func fitsAnySpace(p *ir.Value) bool { return p.IsZero() || p.Op == ir.OpUndef }

// inSpace returns the pointer of type t that the generic p is, if one is at hand.
func inSpace(f *ir.Func, p *ir.Value, t ir.Type) *ir.Value {
	switch {
	case p.Op == ir.OpUndef:
		return f.Undef(t)
	case p.IsZero():
		return f.Const(t, 0)
	case isCastToGeneric(p) && p.Arg(0).Type == t:
		return p.Arg(0)
	}
	return nil
}

// specialize gives each value its inferred space, and its users a cast.
func specialize(f *ir.Func, spaces map[*ir.Value]ir.Space) (changed bool) {
	var values []*ir.Value
	for v := range f.Values() {
		if s, known := spaces[v]; known && s != ir.SpaceGeneric {
			values = append(values, v)
		}
	}
	for _, v := range values {
		uses := slices.Clone(v.Uses())
		v.Type.Space = spaces[v]
		cast := after(f, v).Convert(ir.OpSpaceCast, v, ir.Ptr(ir.SpaceGeneric))
		for _, use := range uses {
			use.User.SetArg(use.Index, cast)
		}
	}
	for _, v := range values {
		for i, arg := range v.Args() {
			if !isGeneric(arg) {
				continue
			}
			specific := inSpace(f, arg, v.Type)
			if specific == nil { // it comes from null or undefined pointers alone
				specific = after(f, arg).Convert(ir.OpSpaceCast, arg, v.Type)
			}
			v.SetArg(i, specific)
		}
	}
	return len(values) > 0
}

// lookThroughCasts lets v use a pointer from before its cast to generic.
func lookThroughCasts(f *ir.Func, v *ir.Value) (changed bool) {
	i := slices.IndexFunc(v.Args(), isCastToGeneric)
	if i < 0 {
		return false
	}
	p := v.Arg(i).Arg(0)
	switch v.Op {
	case ir.OpInSpace:
		v.Replace(boolean(f, v.Type, p.Type.Space == ir.Space(v.Imm)))
		return true
	case ir.OpICmp:
		if q := inSpace(f, v.Arg(1-i), p.Type); q != nil {
			v.SetArg(i, p)
			v.SetArg(1-i, q)
			return true
		}
	case ir.OpLoad, ir.OpStore, ir.OpFill, ir.OpAtomic, ir.OpCopy:
		if i == 0 || v.Op == ir.OpCopy {
			v.SetArg(i, p)
			lookThroughCasts(f, v) // a copy has two addresses
			return true
		}
	}
	return false
}
