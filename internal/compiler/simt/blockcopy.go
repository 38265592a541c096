package simt

import "vitro/internal/compiler/ir"

// maxUnrolledCopy is the most words of a copy or fill that go without a loop.
const maxUnrolledCopy = 16

// expandCopies writes copies and fills of a fixed size as loads and stores,
// which can be widened. It leaves a long copy whose ranges might overlap.
func expandCopies(f *ir.Func) (changed bool) {
	for v := range f.Values() {
		if v.Op != ir.OpCopy && v.Op != ir.OpFill {
			continue
		}
		size, ok := v.Arg(2).ConstInt()
		if !ok || size < 0 {
			continue
		}
		// Most fields have 32 bits, and a private array is interleaved only if all
		// its accesses have one size.
		word := ir.Int(8 * int(min(size&-size, 4)))
		if size == 0 {
			word = ir.I8
		}
		words := size / int64(word.Size())
		switch b := ir.Before(v); {
		case words <= maxUnrolledCopy:
			moveWords(b, v, word, words)
		case v.Op == ir.OpFill || areDisjoint(v.Arg(0), v.Arg(1)):
			b.While([]*ir.Value{b.Int(ir.I64, 0)},
				func(i []*ir.Value) *ir.Value { return b.Cmp(ir.SLT, i[0], b.Int(ir.I64, words)) },
				func(i []*ir.Value) []*ir.Value {
					writeWord(b, v, i[0], readWord(b, v, i[0], word))
					return []*ir.Value{b.Op(ir.OpAdd, i[0], b.Int(ir.I64, 1))}
				})
		default:
			continue
		}
		v.Remove()
		changed = true
	}
	return changed
}

// moveWords reads everything before it writes, so the ranges may overlap.
func moveWords(b *ir.Builder, v *ir.Value, word ir.Type, n int64) {
	words := make([]*ir.Value, n)
	for i := range n {
		words[i] = readWord(b, v, b.Int(ir.I64, i), word)
	}
	for i := range n {
		writeWord(b, v, b.Int(ir.I64, i), words[i])
	}
}

func wordAttrs(v *ir.Value, word ir.Type) ir.Attrs {
	return ir.Attrs{Align: min(max(v.Align, 1), uint32(word.Size())), Flags: v.Flags & ir.FlagVolatile}
}

func readWord(b *ir.Builder, v, index *ir.Value, word ir.Type) *ir.Value {
	if v.Op == ir.OpFill {
		return b.Op(ir.OpMul, b.Convert(ir.OpZExt, v.Arg(1), word), b.Int(word, 0x01010101))
	}
	return b.Emit(ir.OpLoad, word, wordAttrs(v, word), b.Index(v.Arg(1), index, int64(word.Size())))
}

func writeWord(b *ir.Builder, v, index, x *ir.Value) {
	b.Emit(ir.OpStore, ir.Void, wordAttrs(v, x.Type), b.Index(v.Arg(0), index, int64(x.Type.Size())), x)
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
