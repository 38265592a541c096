package instrument

import (
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

// markerName is the built-in that stands for a byte of a variable that was never written. The
// optimiser knows nothing of its value, so it survives promotion where an undefined one would not.
const markerName = "check.unset"

// flatten leaves the kernel without calls, and with as few variables in memory as it may.
func (r *rewriter) flatten() error {
	r.types = map[int]*ir.SourceType{}
	for v := range r.f.Values() {
		if v.Op == ir.OpDeclare && v.Var != nil && v.Var.Arg > 0 && r.fromC {
			r.types[int(v.Var.Arg)-1] = v.Var.Type
		}
	}
	funcs, seen := []*ir.Func{r.f}, map[*ir.Func]bool{r.f: true}
	for i := 0; i < len(funcs); i++ {
		for v := range funcs[i].Values() {
			if v.Op == ir.OpCall && !seen[v.Callee] && !v.Callee.IsDeclaration() {
				funcs, seen[v.Callee] = append(funcs, v.Callee), true
			}
		}
		if r.Alignment && r.fromC {
			restoreAlignments(funcs[i])
		}
		if r.Races || r.Barriers {
			exposeGroupFunctions(funcs[i])
		}
		r.narrowVectorAccesses(funcs[i])
		if r.fromC {
			r.markSubscripts(funcs[i])
		}
		if r.Unset {
			r.markVariables(funcs[i])
			markDecisions(funcs[i])
		}
	}
	if err := opt.Inline(r.f); err != nil {
		return err
	}
	if r.Barriers && r.fromC {
		markRounds(r.f)
	}
	r.expandImages()
	if r.KeepVariables {
		forwardPointers(r.f)
	} else {
		opt.Expose(r.f)
	}
	return nil
}

// markVariables fills each variable with a marker where its life begins: at its declaration and,
// if a jump can pass that by, where the function does.
func (r *rewriter) markVariables(f *ir.Func) {
	f.Prune()
	dominators := ir.Dominators(f)
	for v := range f.Entry().Values() {
		if v.Op != ir.OpAlloca {
			continue
		}
		object, start := &Object{Size: v.Imm}, v
		if declare := declarationOf(v); declare != nil {
			object.Name = declare.Var.Name
			// An optimiser may have moved a declaration, and a parameter's follows its first store.
			if r.fromC && declare.Var.Arg == 0 {
				start = declare
			}
		}
		if slices.ContainsFunc(v.Uses(), func(use ir.Use) bool { return !dominators.Dominates(start.Block, use.User.Block) }) {
			r.markVariable(after(v), v, object)
		}
		if !isSetAtOnce(v, start) {
			r.markVariable(after(start), v, object)
		}
	}
}

func (r *rewriter) markVariable(b *ir.Builder, alloca *ir.Value, object *Object) {
	marker := b.Emit(ir.OpBuiltin, ir.I8, ir.Attrs{Sym: markerName, Flags: ir.FlagPure}, b.Int(ir.I32, int64(len(r.variables))))
	b.Emit(ir.OpFill, ir.Void, ir.Attrs{Align: alloca.Align}, alloca, marker, b.Int(ir.I64, alloca.Imm))
	r.variables = append(r.variables, object)
}

// decisionName is the placeholder that is given a branch's condition. It stays even if the optimiser finds no need for the branch.
const decisionName = "check.decides"

func markDecisions(f *ir.Func) {
	for v := range f.Values() {
		if v.Op == ir.OpBranch {
			placeholder(ir.Before(v), decisionName, v.Arg(0))
		}
	}
}

func isMarker(v *ir.Value) bool { return v.Sym == markerName }

func declarationOf(v *ir.Value) *ir.Value {
	for _, use := range v.Uses() {
		if use.User.Op == ir.OpDeclare && use.User.Var != nil {
			return use.User
		}
	}
	return nil
}

// isSetAtOnce reports whether the first use of a variable after start writes all of it.
func isSetAtOnce(alloca, start *ir.Value) bool {
	const farthest = 64
	for v, n := start.Next(), 0; v != nil && n < farthest; v, n = v.Next(), n+1 {
		if v.Op == ir.OpDeclare || !slices.Contains(v.Args(), alloca) {
			continue
		}
		switch v.Op {
		case ir.OpStore:
			return v.Arg(0) == alloca && int64(v.Arg(1).Type.Size()) == alloca.Imm
		case ir.OpCopy, ir.OpFill:
			size, _ := v.Arg(2).ConstInt()
			return v.Arg(0) == alloca && size == alloca.Imm
		}
		return false
	}
	return false
}

// restoreAlignments gives an access through a cast of an array of scalars the alignment of the type
// that it was cast to. Clang gives it the array's, which would excuse it.
func restoreAlignments(f *ir.Func) {
	for v := range f.Values() {
		if v.Op != ir.OpLoad && v.Op != ir.OpStore {
			continue
		}
		ptr, size := v.Arg(0), int64(accessType(v).Size())
		isVload := ptr.Op == ir.OpIndex && ptr.Imm == size
		if int64(v.Align) >= size || size&(size-1) != 0 || isVload {
			continue
		}
		base, offset, constant := splitAddress(ptr)
		if variable := variableAt(base); variable == nil || !isArrayOfScalars(variable.Type) {
			continue
		}
		if v.Align = uint32(size); base.Op == ir.OpGlobal {
			base.Global.Align = max(base.Global.Align, v.Align)
			continue
		}
		if base.Align = max(base.Align, v.Align); constant && offset%size != 0 {
			v.Flags |= ir.FlagVolatile // or it would be promoted
		}
	}
}

// splitAddress returns the pointer that another was made from by indexing, and the distance between them if that is constant.
func splitAddress(ptr *ir.Value) (base *ir.Value, offset int64, constant bool) {
	for constant = true; ptr.Op == ir.OpIndex || ptr.Op == ir.OpSpaceCast; ptr = ptr.Arg(0) {
		if ptr.Op == ir.OpIndex {
			n, ok := ptr.Arg(1).ConstInt()
			offset, constant = offset+n*ptr.Imm, constant && ok
		}
	}
	return ptr, offset, constant
}

// variableAt returns the private or local variable whose address v is, or nil.
func variableAt(v *ir.Value) *ir.Variable {
	if v.Op == ir.OpGlobal && v.Global.Space == ir.SpaceLocal {
		return v.Global.Var
	}
	if declare := declarationOf(v); declare != nil && v.Op == ir.OpAlloca {
		return declare.Var
	}
	return nil
}
