package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// isStoredBuild reports whether v is a build that a store takes, which is how
// Scalarize leaves a vector store and how it has to stay.
func isStoredBuild(v *ir.Value) bool {
	return v.Op == ir.OpBuild && slices.ContainsFunc(v.Uses(), func(use ir.Use) bool { return use.User.Op == ir.OpStore })
}

// elementIndex returns index as a number, if it is a constant within vector.
func elementIndex(vector, index *ir.Value) (i int, ok bool) {
	n, ok := index.ConstBits()
	return int(n), ok && n < uint64(vector.Type.Len())
}

func (fo *folder) vector(v *ir.Value) *ir.Value {
	switch v.Op {
	case ir.OpBuild:
		return rebuiltVector(v)
	case ir.OpExtract:
		return fo.extract(v.Arg(0), v.Arg(1))
	case ir.OpInsert:
		return fo.insert(v.Arg(0), v.Arg(1), v.Arg(2))
	case ir.OpShuffle:
		return fo.shuffle(v, v.Arg(0), v.Arg(1))
	}
	return nil
}

// rebuiltVector returns the vector whose elements a build puts back in order.
func rebuiltVector(v *ir.Value) *ir.Value {
	var source *ir.Value
	for i, elem := range v.Args() {
		if elem.Op != ir.OpExtract || i > 0 && elem.Arg(0) != source {
			return nil
		}
		source = elem.Arg(0)
		if at, ok := elementIndex(source, elem.Arg(1)); !ok || at != i {
			return nil
		}
	}
	if source.Type != v.Type || isStoredBuild(v) {
		return nil
	}
	return source
}

func (fo *folder) extract(x, index *ir.Value) *ir.Value {
	if x.Op == ir.OpSplat {
		return x.Arg(0)
	}
	if x.Op == ir.OpInsert && x.Arg(2) == index {
		return x.Arg(1)
	}
	i, ok := elementIndex(x, index)
	switch {
	case !ok:
		return nil
	case x.Op == ir.OpBuild:
		return x.Arg(i)
	case x.Op == ir.OpShuffle:
		n := x.Arg(0).Type.Len()
		return fo.Extract(x.Arg(int(x.Elems[i])/n), int(x.Elems[i])%n)
	case x.Op == ir.OpInsert:
		if at, ok := elementIndex(x, x.Arg(2)); ok && at == i {
			return x.Arg(1)
		} else if ok {
			return fo.Extract(x.Arg(0), i)
		}
	}
	if index.Type != ir.I32 {
		return fo.Extract(x, i)
	}
	return nil
}

// insert makes one build of a vector that is filled element by element.
func (fo *folder) insert(x, elem, index *ir.Value) *ir.Value {
	if elem.Op == ir.OpExtract && elem.Arg(0) == x && elem.Arg(1) == index {
		return x
	}
	i, ok := elementIndex(x, index)
	if !ok {
		return nil
	}
	elems := make([]*ir.Value, x.Type.Len())
	elems[i] = elem
	for n := 1; x.Op == ir.OpInsert && n < len(elems); n, x = n+1, x.Arg(0) {
		if i, ok = elementIndex(x, x.Arg(2)); !ok {
			return nil
		} else if elems[i] == nil {
			elems[i] = x.Arg(1)
		}
	}
	for i := range elems {
		switch {
		case elems[i] != nil:
		case x.Op == ir.OpUndef:
			elems[i] = constantElement(fo.Func, x, i)
		case x.Op == ir.OpBuild:
			elems[i] = x.Arg(i)
		default:
			return nil
		}
	}
	return fo.Build(elems...)
}

func (fo *folder) shuffle(v, x, y *ir.Value) *ir.Value {
	n := uint64(x.Type.Len())
	side := v.Elems[0] / n
	inOrder := v.Type == x.Type
	for i, pick := range v.Elems {
		if pick/n != side {
			return nil
		}
		inOrder = inOrder && pick%n == uint64(i)
	}
	if side == 1 {
		x = y
	}
	switch {
	case inOrder:
		return x
	case x.Op == ir.OpSplat:
		return fo.Splat(x.Arg(0), v.Type.Len())
	case x.Op == ir.OpBuild:
		return fo.Build(makeElements(v.Type, func(i int) *ir.Value { return x.Arg(int(v.Elems[i] % n)) })...)
	}
	return nil
}

// storeElement writes only the element that has changed, where clang loads a
// whole vector and stores it back. Other work-items may own the other elements.
func (fo *folder) storeElement(v, p, x *ir.Value) *ir.Value {
	if x.Op != ir.OpInsert || x.Next() != v || fo.limit != anyAccess {
		return nil
	}
	old := x.Arg(0)
	i, ok := elementIndex(old, x.Arg(2))
	if !ok || old.Next() != x || old.Op != ir.OpLoad || old.Arg(0) != p || !isSimpleAccess(old) || !isSimpleAccess(v) {
		return nil
	}
	offset := int64(i * x.Type.Elem().Size())
	return fo.Store(fo.Offset(p, offset), x.Arg(1), alignAt(v.Align, offset))
}
