package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// Scalarize computes each element of a vector on its own. Vectors remain only
// where they enter or leave: a parameter, load or call gives one that only
// extracts with a constant index use, and a store, call or return takes one
// that a build has just made. Tidy keeps that true of parameters, loads and
// stores.
func Scalarize(f *ir.Func) (changed bool) {
	changed = f.Prune()
	if !anyValue(f.Blocks, needsScalarizing) {
		return changed
	}
	s := scalarizer{f, make([][]*ir.Value, f.NumValues())}
	original := slices.Collect(f.Values())
	for _, param := range f.Params {
		s.takeApart(param)
	}
	for _, v := range original {
		s.visit(v)
	}
	for _, v := range original {
		if v.Op == ir.OpPhi && v.Type.IsVector() {
			s.connectPhis(v)
		}
	}
	sweep(f, privateOnly)
	return true
}

// isVectorArithmetic reports whether v can be computed from elements.
func isVectorArithmetic(v *ir.Value) bool {
	return v.Op.IsElementwise() || v.Op == ir.OpBitcast || v.Op == ir.OpPhi || v.Op >= ir.OpBuild && v.Op <= ir.OpShuffle
}

func isVector(v *ir.Value) bool { return v.Type.IsVector() }

func needsScalarizing(v *ir.Value) bool {
	switch {
	case v.Op == ir.OpBuild:
		return false
	case v.Op == ir.OpExtract:
		return v.Arg(1).Op != ir.OpConst || v.Arg(1).Bits(0) >= uint64(v.Arg(0).Type.Len()) ||
			v.Arg(0).IsConstant() || isVectorArithmetic(v.Arg(0))
	case isVectorArithmetic(v):
		return isVector(v) || slices.ContainsFunc(v.Args(), isVector)
	}
	return slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return isVector(arg) && arg.Op != ir.OpBuild })
}

type scalarizer struct {
	f     *ir.Func
	elems [][]*ir.Value // of each vector, by ID
}

// elem returns element i of v. A scalar stands for all elements.
func (s scalarizer) elem(v *ir.Value, i int) *ir.Value {
	switch {
	case !isVector(v):
		return v
	case v.IsConstant():
		return constantElement(s.f, v, i)
	}
	return s.elems[v.ID][i]
}

func (s scalarizer) all(v *ir.Value) []*ir.Value {
	return makeElements(v.Type, func(i int) *ir.Value { return s.elem(v, i) })
}

func makeElements(t ir.Type, elem func(i int) *ir.Value) []*ir.Value {
	elems := make([]*ir.Value, t.Len())
	for i := range elems {
		elems[i] = elem(i)
	}
	return elems
}

// constantElement returns element i of a literal or undefined vector.
func constantElement(f *ir.Func, v *ir.Value, i int) *ir.Value {
	if v.Op == ir.OpUndef {
		return f.Undef(v.Type.Elem())
	}
	return f.Const(v.Type.Elem(), v.Bits(i))
}

// takeApart extracts the elements of a vector that has to stay one.
func (s scalarizer) takeApart(v *ir.Value) {
	if isVector(v) {
		b := after(s.f, v)
		s.elems[v.ID] = makeElements(v.Type, func(i int) *ir.Value { return b.Extract(v, i) })
	}
}

func (s scalarizer) visit(v *ir.Value) {
	if !isVector(v) && !slices.ContainsFunc(v.Args(), isVector) {
		return
	}
	b := ir.Before(v)
	if !isVectorArithmetic(v) {
		for i, arg := range v.Args() {
			if isVector(arg) {
				v.SetArg(i, b.Build(s.all(arg)...))
			}
		}
		s.takeApart(v)
		return
	}
	elems := s.compute(b, v)
	if !isVector(v) {
		v.Replace(elems[0])
		return
	}
	s.elems[v.ID] = elems
}

// compute emits the elements of v.
func (s scalarizer) compute(b *ir.Builder, v *ir.Value) []*ir.Value {
	switch v.Op {
	case ir.OpBuild:
		return slices.Clone(v.Args())
	case ir.OpSplat:
		return slices.Repeat(v.Args(), v.Type.Len())
	case ir.OpBitcast:
		return regroupBits(b, s.all(v.Arg(0)), v.Type)
	case ir.OpExtract:
		return []*ir.Value{pickElement(b, s.all(v.Arg(0)), v.Arg(1))}
	case ir.OpInsert:
		return makeElements(v.Type, func(i int) *ir.Value {
			return selectAt(b, v.Arg(2), i, v.Arg(1), s.elem(v.Arg(0), i))
		})
	case ir.OpShuffle:
		both := append(s.all(v.Arg(0)), s.all(v.Arg(1))...)
		return makeElements(v.Type, func(i int) *ir.Value { return both[v.Elems[i]] })
	}
	args := make([]*ir.Value, len(v.Args()))
	return makeElements(v.Type, func(i int) *ir.Value {
		for k, arg := range v.Args() {
			if v.Op == ir.OpPhi {
				arg = s.f.Undef(arg.Type) // until connectPhis
			}
			args[k] = s.elem(arg, i)
		}
		elem := b.Emit(v.Op, v.Type.Elem(), v.Attrs, args...)
		elem.Name = v.Name
		return elem
	})
}

func (s scalarizer) connectPhis(vector *ir.Value) {
	for i, phi := range s.elems[vector.ID] {
		for k, arg := range vector.Args() {
			phi.SetArg(k, s.elem(arg, i))
		}
	}
}

// selectAt gives x if index is i, and otherwise y.
func selectAt(b *ir.Builder, index *ir.Value, i int, x, y *ir.Value) *ir.Value {
	switch n, known := index.ConstBits(); {
	case known && n == uint64(i):
		return x
	case known || uint64(i) > index.Type.Mask():
		return y
	}
	return b.Select(b.Cmp(ir.EQ, index, b.Int(index.Type, int64(i))), x, y)
}

func pickElement(b *ir.Builder, elems []*ir.Value, index *ir.Value) *ir.Value {
	picked := elems[0]
	for i := 1; i < len(elems); i++ {
		picked = selectAt(b, index, i, elems[i], picked)
	}
	return picked
}

// regroupBits returns the elements of type t that hold the bits of from.
func regroupBits(b *ir.Builder, from []*ir.Value, t ir.Type) []*ir.Value {
	if len(from) == t.Len() {
		return makeElements(t, func(i int) *ir.Value { return b.Convert(ir.OpBitcast, from[i], t.Elem()) })
	}
	have, want := int(from[0].Type.Bits), int(t.Bits)
	for i, x := range from {
		from[i] = b.Convert(ir.OpBitcast, x, ir.Int(have))
	}
	shift := func(op ir.Op, x *ir.Value, n int) *ir.Value {
		if n == 0 {
			return x
		}
		return b.Op(op, x, b.Int(x.Type, int64(n)))
	}
	return makeElements(t, func(i int) *ir.Value {
		first := i * want / have
		word := b.Resize(ir.OpZExt, shift(ir.OpLShr, from[first], i*want%have), ir.Int(want))
		for k := 1; k < want/have; k++ {
			word = b.Op(ir.OpOr, word, shift(ir.OpShl, b.Convert(ir.OpZExt, from[first+k], word.Type), k*have))
		}
		return b.Convert(ir.OpBitcast, word, t.Elem())
	})
}
