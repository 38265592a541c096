package x86

import "vitro/internal/compiler/ir"

// widenMasks keeps vectors of booleans as 32-bit words of all ones or all zeros,
// the form that SSE and AVX2 compare into and blend by. LLVM would hold them in
// 16 or 8 bits between blocks, and pack and unpack them at every step.
func widenMasks(f *ir.Func) {
	w := maskWidener{f: f, words: map[*ir.Value]*ir.Value{}}
	var masks []*ir.Value
	for _, b := range f.ReversePostorder() {
		for v := range b.Values() {
			if isMask(v) {
				masks = append(masks, v)
			}
		}
	}
	for _, v := range masks {
		w.words[v] = w.widen(v)
	}
	for _, v := range masks {
		if v.Op == ir.OpPhi {
			for i, arg := range v.Args() {
				w.words[v].SetArg(i, w.of(arg))
			}
		}
		w.rewriteUses(v)
	}
}

type maskWidener struct {
	f     *ir.Func
	words map[*ir.Value]*ir.Value
}

func isMask(v *ir.Value) bool { return v.Type.IsBool() && v.Type.IsVector() }

// isLogic reports whether v makes a mask of other masks in a way that works on words too.
func isLogic(v *ir.Value) bool {
	switch v.Op {
	case ir.OpPhi, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSelect, ir.OpShuffle:
		return isMask(v)
	}
	return false
}

func (w *maskWidener) of(v *ir.Value) *ir.Value {
	t := v.Type.With(ir.I32)
	switch v.Op {
	case ir.OpUndef:
		return w.f.Undef(t)
	case ir.OpConst:
		elems := make([]uint64, t.Len())
		for i := range elems {
			elems[i] = -v.Bits(i)
		}
		return w.f.ConstVector(t, elems)
	}
	return w.words[v]
}

func (w *maskWidener) widen(v *ir.Value) *ir.Value {
	t := v.Type.With(ir.I32)
	if v.Op == ir.OpPhi {
		return v.Block.NewPhi(t)
	}
	b := ir.Before(v.Next())
	switch {
	case v.Op == ir.OpSplat:
		return b.Splat(b.Convert(ir.OpSExt, v.Arg(0), ir.I32), t.Len())
	case !isLogic(v):
		return b.Convert(ir.OpSExt, v, t)
	case v.Op == ir.OpSelect && isMask(v.Arg(0)):
		return b.Select(signs(b, w.of(v.Arg(0))), w.of(v.Arg(1)), w.of(v.Arg(2)))
	case v.Op == ir.OpSelect:
		return b.Select(v.Arg(0), w.of(v.Arg(1)), w.of(v.Arg(2)))
	}
	return b.Emit(v.Op, t, v.Attrs, w.of(v.Arg(0)), w.of(v.Arg(1)))
}

// signs is free: blends, masked moves and movmsk look at the sign bits alone.
func signs(b *ir.Builder, words *ir.Value) *ir.Value {
	return b.Cmp(ir.SLT, words, b.Int(words.Type, 0))
}

// rewriteUses makes whatever consumes v read the words, unless it can have a
// comparison from its own block.
func (w *maskWidener) rewriteUses(v *ir.Value) {
	words := w.words[v]
	for _, use := range append([]ir.Use(nil), v.Uses()...) {
		user := use.User
		isFresh := !isLogic(v) && v.Op != ir.OpSplat && user.Block == v.Block
		if !isLogic(user) && !isFresh {
			user.SetArg(use.Index, signs(ir.Before(user), words))
		}
	}
}
