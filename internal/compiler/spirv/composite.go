package spirv

import "vitro/internal/compiler/ir"

func addComposites(t *translations) {
	t.expressions["Undef"] = func(r *reader, t *typ) *ir.Value {
		if t.aggregate {
			return r.temporary(t)
		}
		return r.Func.Undef(t.Type)
	}
	for _, name := range []string{"CopyObject", "CopyLogical", "ExpectKHR", "ArithmeticFenceEXT"} {
		t.expressions[name] = func(r *reader, t *typ) *ir.Value { return r.valueLike(t).Value }
	}
	t.expressions["Select"] = (*reader).choose
	t.expressions["CompositeConstruct"] = (*reader).construct
	t.expressions["CompositeExtract"] = (*reader).extract
	t.expressions["CompositeInsert"] = (*reader).insert
	t.expressions["VectorShuffle"] = (*reader).shuffle
	t.expressions["VectorExtractDynamic"] = func(r *reader, t *typ) *ir.Value {
		return r.Emit(ir.OpExtract, t.Type, ir.Attrs{}, r.operand(), r.operand())
	}
	t.expressions["VectorInsertDynamic"] = func(r *reader, _ *typ) *ir.Value {
		return r.Op(ir.OpInsert, r.operand(), r.operand(), r.operand())
	}
}

// valueLike reads an operand that must be laid out as t is.
func (r *reader) valueLike(t *typ) value {
	x := r.value()
	r.requireLike(x.typ, t)
	return x
}

func (r *reader) requireLike(a, b *typ) {
	r.require(a.Type == b.Type && a.size == b.size && a.aggregate == b.aggregate, "an operand has the wrong type")
}

func (r *reader) choose(t *typ) *ir.Value {
	cond, x, y := r.operand(), r.valueLike(t), r.valueLike(t)
	if !t.aggregate {
		return r.Select(cond, x.Value, y.Value)
	}
	own := r.temporary(t)
	take := func(v value) func() []*ir.Value {
		return func() []*ir.Value {
			r.store(own, v, access{})
			return nil
		}
	}
	r.If(cond, 0, take(x), take(y))
	return own
}

func (r *reader) construct(t *typ) *ir.Value {
	if t.aggregate {
		r.require(int64(len(r.rest)) == t.count, "it must have one operand for each part of its type")
		own := r.temporary(t)
		for i := uint64(0); r.more(); i++ {
			m := r.member(t, i)
			r.store(r.part(own, t, m), r.valueLike(m.typ), access{})
		}
		return own
	}
	r.require(r.more() && len(r.rest) <= t.Len(), "it has too few or too many operands")
	var elements []*ir.Value
	for _, x := range r.operands((*reader).operand) {
		elements = append(elements, r.elements(x)...)
	}
	return r.Build(elements...)
}

func (r *reader) elements(x *ir.Value) []*ir.Value {
	all := make([]*ir.Value, x.Type.Len())
	for i := range all {
		all[i] = r.Extract(x, i)
	}
	return all
}

// pair makes the struct of an instruction that has two results.
func (r *reader) pair(t *typ, first, second *ir.Value) *ir.Value {
	r.require(t.aggregate && t.count == 2, "the result must be a struct of two members")
	own := r.temporary(t)
	for i, x := range []*ir.Value{first, second} {
		m := r.member(t, uint64(i))
		r.require(m.Type == x.Type && !m.isOdd(), "a member of the result has the wrong type")
		r.store(r.part(own, t, m), value{x, m.typ}, access{})
	}
	return own
}

// descend reads literal indices, and gives the address of the part of an aggregate that they name.
func (r *reader) descend(ptr *ir.Value, t *typ, want *typ) *ir.Value {
	for r.more() {
		m := r.member(t, uint64(r.word()))
		ptr, t = r.part(ptr, t, m), m.typ
	}
	r.requireLike(t, want)
	return ptr
}

// lane reads the literal index of an element of a vector.
func (r *reader) lane(x value) int {
	i := r.word()
	r.require(int64(i) < x.typ.count, "an index is out of range")
	return int(i)
}

func (r *reader) extract(t *typ) *ir.Value {
	whole := r.value()
	if !whole.typ.aggregate {
		return r.Extract(whole.Value, r.lane(whole))
	}
	ptr := r.descend(whole.Value, whole.typ, t)
	if t.aggregate {
		return ptr
	}
	return r.load(t, ptr, access{})
}

func (r *reader) insert(t *typ) *ir.Value {
	part, whole := r.value(), r.valueLike(t)
	if !t.aggregate {
		return r.Insert(whole.Value, part.Value, r.lane(whole))
	}
	own := r.load(t, whole.Value, access{})
	r.store(r.descend(own, t, part.typ), part, access{})
	return own
}

func (r *reader) shuffle(t *typ) *ir.Value {
	const undefined = 0xffffffff
	x, y := r.operand(), r.operand()
	r.require(len(r.rest) == t.Len(), "it must pick each element of the result")
	picks := make([]uint64, t.Len())
	for i := range picks {
		if pick := r.word(); pick != undefined {
			r.require(int64(pick) < int64(x.Type.Len()+y.Type.Len()), "an index is out of range")
			picks[i] = uint64(pick)
		}
	}
	if x.Type == y.Type {
		return r.Shuffle(x, y, picks)
	}
	elements := make([]*ir.Value, len(picks))
	for i, pick := range picks {
		if n := x.Type.Len(); int(pick) < n {
			elements[i] = r.Extract(x, int(pick))
		} else {
			elements[i] = r.Extract(y, int(pick)-n)
		}
	}
	return r.Build(elements...)
}
