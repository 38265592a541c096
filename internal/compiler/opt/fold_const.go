package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/eval"
)

// evaluate returns what v computes from literals, or nil if it is not
// arithmetic. An undefined argument counts as zero.
func evaluate(f *ir.Func, v *ir.Value, args []*ir.Value) *ir.Value {
	bits := make([][]uint64, len(args))
	for i, arg := range args {
		bits[i] = make([]uint64, arg.Type.Len())
		for k := range bits[i] {
			bits[i][k] = arg.Bits(k)
		}
	}
	result, ok := eval.Pure(v, bits)
	switch {
	case !ok:
		return nil
	case len(result) == 1:
		return f.Const(v.Type, result[0])
	}
	return f.ConstVector(v.Type, result)
}

// evaluateWith returns the literal that v is if each value has the one that
// given returns for it, looking through at most depth instructions; or nil.
func evaluateWith(f *ir.Func, v *ir.Value, depth int, given func(*ir.Value) *ir.Value) *ir.Value {
	if w := given(v); w != nil {
		v, depth = w, 0
	}
	if v.Op == ir.OpConst {
		return v
	}
	if depth == 0 || !v.Op.IsElementwise() {
		return nil
	}
	args := make([]*ir.Value, len(v.Args()))
	for i, arg := range v.Args() {
		if args[i] = evaluateWith(f, arg, depth-1, given); args[i] == nil {
			return nil
		}
	}
	return evaluate(f, v, args)
}

// constant folds an instruction whose arguments are all literals.
func (fo *folder) constant(v *ir.Value) *ir.Value {
	args := v.Args()
	if len(args) == 0 || slices.ContainsFunc(args, func(arg *ir.Value) bool { return !isLiteral(arg) }) ||
		!v.IsPure() || isStoredBuild(v) {
		return nil
	}
	undefined := !slices.ContainsFunc(args, func(arg *ir.Value) bool { return arg.Op != ir.OpUndef })
	if undefined && (v.Op == ir.OpTrunc || v.Op >= ir.OpBitcast && v.Op <= ir.OpShuffle) || v.Op == ir.OpExtract && args[0].Op == ir.OpUndef {
		return fo.Func.Undef(v.Type)
	}
	if v.Op == ir.OpSpaceCast && v.Arg(0).IsZero() {
		return fo.Int(v.Type, 0)
	}
	return evaluate(fo.Func, v, args)
}

// literalChoice matches a value that is one of two literals, as cond says.
func (fo *folder) literalChoice(v *ir.Value) (cond, ifTrue, ifFalse *ir.Value) {
	switch {
	case v.Op == ir.OpSelect && v.Arg(1).Op == ir.OpConst && v.Arg(2).Op == ir.OpConst:
		return v.Arg(0), v.Arg(1), v.Arg(2)
	case v.Op == ir.OpZExt && v.Arg(0).Type.IsBool():
		return v.Arg(0), fo.Int(v.Type, 1), fo.Int(v.Type, 0)
	case v.Op == ir.OpSExt && v.Arg(0).Type.IsBool():
		return v.Arg(0), fo.Int(v.Type, -1), fo.Int(v.Type, 0)
	}
	return nil, nil, nil
}

// throughChoice computes v for both values of its only variable argument, when
// that is a choice of two literals. This unwinds the conversions through which
// C and OpenCL's relational functions pass a truth value.
func (fo *folder) throughChoice(v *ir.Value) *ir.Value {
	if !v.Op.IsElementwise() || v.Op == ir.OpIndex {
		return nil
	}
	varies := func(arg *ir.Value) bool { return arg.Op != ir.OpConst }
	i := slices.IndexFunc(v.Args(), varies)
	if i < 0 || slices.ContainsFunc(v.Args()[i+1:], varies) || v.Arg(i).Type.Lanes != v.Type.Lanes {
		return nil
	}
	cond, ifTrue, ifFalse := fo.literalChoice(v.Arg(i))
	if v.Op == ir.OpICmp && v.Arg(i).Type.IsBool() {
		cond, ifTrue, ifFalse = v.Arg(i), fo.Int(v.Type, 1), fo.Int(v.Type, 0)
	}
	if cond == nil {
		return nil
	}
	with := func(literal *ir.Value) *ir.Value {
		args := slices.Clone(v.Args())
		args[i] = literal
		return evaluate(fo.Func, v, args)
	}
	if x, y := with(ifTrue), with(ifFalse); x != nil && y != nil {
		return fo.Select(cond, x, y)
	}
	return nil
}

// load reads a constant table at a constant place.
func (fo *folder) load(v *ir.Value) *ir.Value {
	base, offset := splitOffset(v.Arg(0))
	g, size := base.Global, int64(v.Type.Size())
	if base.Op != ir.OpGlobal || fo.limit != anyAccess || v.Flags.Has(ir.FlagVolatile) ||
		!g.ReadOnly || g.External || g.Weak || g.Space == ir.SpaceLocal || !withinObject(base, offset, size) {
		return nil
	}
	for _, r := range g.Relocs {
		switch {
		case r.Offset == offset && v.Type == ir.Ptr(r.Target.Space):
			return fo.Offset(fo.Func.Address(r.Target), r.Addend)
		case r.Offset < offset+size && offset < r.Offset+8:
			return nil
		}
	}
	elems, width := make([]uint64, v.Type.Len()), int64(v.Type.Elem().Size())
	for i := range min(size, int64(len(g.Init))-offset) {
		elems[i/width] |= uint64(g.Init[offset+i]) << (i % width * 8)
	}
	return fo.Func.ConstVector(v.Type, elems)
}

// isIdleWrite reports whether v writes nothing, or bits that do not matter.
func (fo *folder) isIdleWrite(v *ir.Value) bool {
	idle := v.Op == ir.OpStore && v.Arg(1).Op == ir.OpUndef || isBulk(v) && v.Arg(2).IsZero()
	return idle && !v.Flags.Has(ir.FlagVolatile) && (fo.limit == anyAccess || !touchesShared(v))
}
