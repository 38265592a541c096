package simt

import "vitro/internal/compiler/ir"

// loopCopies writes the copies and fills that are too long for opt.SplitCopies,
// but of a fixed size, as loops that can be widened. It leaves a copy whose
// ranges might overlap.
func loopCopies(f *ir.Func) (changed bool) {
	for v := range f.Values() {
		if v.Op != ir.OpFill && (v.Op != ir.OpCopy || !areDisjoint(v.Arg(0), v.Arg(1))) {
			continue
		}
		if size, ok := v.Arg(2).ConstInt(); ok && size > 0 {
			loopCopy(v, size)
			changed = true
		}
	}
	return changed
}

func loopCopy(v *ir.Value, size int64) {
	// Most elements have 32 bits, and a private array is interleaved only if all
	// its accesses have one size.
	step := min(size&-size, 4)
	b, word := ir.Before(v), ir.Int(8*int(step))
	attrs := ir.Attrs{Align: min(v.Align, uint32(step)), Flags: v.Flags & ir.FlagVolatile}
	b.While([]*ir.Value{b.Int(ir.I64, 0)},
		func(i []*ir.Value) *ir.Value { return b.Cmp(ir.SLT, i[0], b.Int(ir.I64, size/step)) },
		func(i []*ir.Value) []*ir.Value {
			var x *ir.Value
			if v.Op == ir.OpFill {
				x = b.Op(ir.OpMul, b.Convert(ir.OpZExt, v.Arg(1), word), b.Int(word, 0x01010101))
			} else {
				x = b.Emit(ir.OpLoad, word, attrs, b.Index(v.Arg(1), i[0], step))
			}
			b.Emit(ir.OpStore, ir.Void, attrs, b.Index(v.Arg(0), i[0], step), x)
			return []*ir.Value{b.Op(ir.OpAdd, i[0], b.Int(ir.I64, 1))}
		})
	v.Remove()
}

// areDisjoint reports whether two pointers surely lead into different objects.
func areDisjoint(p, q *ir.Value) bool {
	if a, b := p.Type.Space, q.Type.Space; a != b {
		return a != ir.SpaceGeneric && b != ir.SpaceGeneric
	}
	for p.Op == ir.OpIndex {
		p = p.Arg(0)
	}
	for q.Op == ir.OpIndex {
		q = q.Arg(0)
	}
	isObject := func(v *ir.Value) bool { return v.Op == ir.OpAlloca || v.Op == ir.OpGlobal }
	return p != q && isObject(p) && isObject(q)
}
