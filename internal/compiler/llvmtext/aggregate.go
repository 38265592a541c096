package llvmtext

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// The IR has no aggregate values, so the reader holds one as its leaves: the
// scalars and vectors in it, in order. Clang passes structs through memory, and
// makes such values mostly for operations that have two results.

const maxLeaves = 1 << 12

type leaf struct {
	typ    ir.Type
	offset int64
}

func (r *reader) leaves(t llType) []leaf {
	var all []leaf
	var walk func(t llType, offset int64)
	visits := 0
	walk = func(t llType, offset int64) {
		if visits++; visits > maxLeaves {
			r.unsupported("so large a struct or array as a value")
		}
		if t.aggregate == nil {
			all = append(all, leaf{t.Type, offset})
			return
		}
		for i := range t.count {
			member, at := t.member(i)
			walk(member, offset+at)
		}
	}
	walk(t, 0)
	return all
}

// flatValue reads a value of any type as its leaves.
func (r *reader) flatValue(t llType) (values []*ir.Value) {
	if t.aggregate == nil {
		return []*ir.Value{r.value(t)}
	}
	leaves := r.leaves(t)
	switch word := r.tok; {
	case r.sigil() == '%':
		values = r.aggregates[r.next()]
	case r.accept("undef") || r.accept("poison") || r.accept("zeroinitializer"):
		for _, l := range leaves {
			v := r.Func.Undef(l.typ)
			if word == "zeroinitializer" {
				v = r.Int(l.typ, 0)
			}
			values = append(values, v)
		}
	default:
		r.members(t, func(member llType, _ int64) { values = append(values, r.flatValue(member)...) })
	}
	if len(values) != len(leaves) {
		r.malformed("a struct or array that is already defined")
	}
	return values
}

// path reads a list of indices, and returns the range of t's leaves that it selects.
func (r *reader) path(t llType) (member llType, from, to int) {
	for r.accept(",") {
		if t.aggregate == nil {
			r.malformed("no more indices")
		}
		index := r.number(t.count - 1)
		for i := range index {
			before, _ := t.member(i)
			from += len(r.leaves(before))
		}
		t, _ = t.member(index)
	}
	return t, from, from + len(r.leaves(t))
}

func (r *reader) extractValue() result {
	t := r.typ()
	values := r.flatValue(t)
	member, from, to := r.path(t)
	return resultOf(member, values[from:to])
}

func (r *reader) insertValue() result {
	t := r.typ()
	values := r.flatValue(t)
	r.expect(",")
	inserted := r.flatValue(r.typ())
	_, from, to := r.path(t)
	return result{leaves: slices.Concat(values[:from], inserted, values[to:])}
}

// result is what an instruction gives: nothing, a value, or an aggregate.
type result struct {
	value  *ir.Value
	leaves []*ir.Value
}

func resultOf(t llType, leaves []*ir.Value) result {
	if t.aggregate == nil {
		return result{value: leaves[0]}
	}
	return result{leaves: leaves}
}

func pairOf(a, b *ir.Value) result { return result{leaves: []*ir.Value{a, b}} }
