package ptx

import (
	"cmp"
	"unsafe"

	"vitro/internal/compiler/ir"
)

// register reads one of the hardware's special registers, such as "laneid".
func register(b *ir.Builder, name string) *ir.Value {
	return b.Emit(ir.OpIntrinsic, ir.I32, ir.Attrs{Sym: "llvm.nvvm.read.ptx.sreg." + name, Flags: ir.FlagPure})
}

var axes = [3]string{".x", ".y", ".z"}

func (u *unit) lowerQueries() {
	for v := range u.f.Values() {
		if v.Op == ir.OpQuery {
			v.Replace(u.answer(ir.Before(v), v.Query(), int(v.Dim), cmp.Or(u.jointRound[v], u.round)))
		}
	}
}

// answer answers for the work-item of a round, which is nil if the thread has only one.
func (u *unit) answer(b *ir.Builder, q ir.Query, d int, round *ir.Value) *ir.Value {
	var l Launch
	switch q {
	case ir.QueryWorkDim:
		return u.field(b, ir.I64, unsafe.Offsetof(l.WorkDim))
	case ir.QueryMaxSubgroupSize:
		return b.Int(ir.I64, int64(u.subgroupSize()))
	case ir.QueryPrintfBuffer:
		return u.field(b, q.Type(), unsafe.Offsetof(l.PrintfBuffer))
	}
	if round != nil && d == u.spec.RoundsDim && (q == ir.QueryGroupID || q == ir.QueryGlobalID) {
		return b.Convert(ir.OpZExt, u.placeIn(b, q, round), ir.I64)
	}
	return b.Convert(ir.OpZExt, u.narrowAnswer(b, q, d), ir.I64)
}

// placeIn returns a group's or a work-item's id in a round. Along x the rounds are neighbouring
// work-groups, so that a warp's accesses stay together. Along y they are neighbouring rows.
func (u *unit) placeIn(b *ir.Builder, q ir.Query, round *ir.Value) *ir.Value {
	exact := ir.Attrs{Flags: ir.FlagNoSignedWrap | ir.FlagNoUnsignedWrap}
	step := func(x *ir.Value, times int, plus *ir.Value) *ir.Value {
		return b.Emit(ir.OpAdd, ir.I32, exact, b.Emit(ir.OpMul, ir.I32, exact, x, b.Int(ir.I32, int64(times))), plus)
	}
	if u.spec.RoundsDim == 1 {
		return step(u.narrowAnswer(b, ir.QueryGlobalID, 1), u.spec.Rounds, round)
	}
	group := step(register(b, "ctaid.x"), u.spec.Rounds, round)
	if q == ir.QueryGroupID {
		return group
	}
	size := u.narrowAnswer(b, ir.QueryEnqueuedLocalSize, 0)
	return b.Emit(ir.OpAdd, ir.I32, exact, b.Emit(ir.OpMul, ir.I32, exact, group, size), u.localID(b, 0))
}

// narrowAnswer answers a query about a dimension, in 32 bits where they suffice.
func (u *unit) narrowAnswer(b *ir.Builder, q ir.Query, d int) *ir.Value {
	var l Launch
	t := ir.I64
	if u.spec.Small {
		t = ir.I32
	}
	ask := func(q ir.Query) *ir.Value { return b.Resize(ir.OpZExt, u.narrowAnswer(b, q, d), t) }
	read := func(t ir.Type, array uintptr) *ir.Value {
		x := u.field(b, t, array+8*uintptr(d))
		if t == ir.I32 { // tells LLVM that it is the same with a sign
			x = b.Op(ir.OpAnd, x, b.Int(t, 1<<31-1))
		}
		return x
	}
	size, exact := int64(u.spec.LocalSize[d]), ir.Attrs{Flags: ir.FlagNoSignedWrap | ir.FlagNoUnsignedWrap}
	switch {
	case q == ir.QueryLocalID:
		return u.localID(b, d)
	case size != 0 && (q == ir.QueryLocalSize || q == ir.QueryEnqueuedLocalSize):
		return b.Int(ir.I32, size)
	case q == ir.QueryLocalSize:
		return read(ir.I32, unsafe.Offsetof(l.LocalSize))
	case q == ir.QueryEnqueuedLocalSize:
		return read(ir.I32, unsafe.Offsetof(l.EnqueuedSize))
	case q == ir.QueryGlobalSize:
		return read(t, unsafe.Offsetof(l.GlobalSize))
	case q == ir.QueryNumGroups:
		return read(t, unsafe.Offsetof(l.NumGroups))
	case q == ir.QueryGlobalOffset && u.spec.Small:
		return b.Int(t, 0)
	case q == ir.QueryGlobalOffset:
		return read(t, unsafe.Offsetof(l.GlobalOffset))
	case q == ir.QueryGroupID && u.spec.Small && !u.spec.Counted: // counts may be wanted for parts of the range
		return register(b, "ctaid"+axes[d])
	case q == ir.QueryGroupID:
		return b.Op(ir.OpAdd, read(t, unsafe.Offsetof(l.FirstGroup)), b.Convert(ir.OpZExt, register(b, "ctaid"+axes[d]), t))
	}
	first := b.Emit(ir.OpMul, t, exact, ask(ir.QueryGroupID), ask(ir.QueryEnqueuedLocalSize))
	return b.Op(ir.OpAdd, b.Emit(ir.OpAdd, t, exact, first, ask(ir.QueryLocalID)), ask(ir.QueryGlobalOffset))
}

func (u *unit) localID(b *ir.Builder, d int) *ir.Value {
	if u.spec.LocalSize[d] == 1 {
		return b.Int(ir.I32, 0)
	}
	if !u.code.Flat {
		return register(b, "tid"+axes[d])
	}
	id := register(b, "tid.x")
	for below := range d {
		id = b.Op(ir.OpUDiv, id, u.narrowAnswer(b, ir.QueryLocalSize, below))
	}
	return b.Op(ir.OpURem, id, u.narrowAnswer(b, ir.QueryLocalSize, d))
}

// leaveOverhang ends the threads that lie beyond the range.
func (u *unit) leaveOverhang() {
	entry := u.f.Entry()
	body, leave := ir.SplitBefore(entry.First()), u.f.NewBlock()
	ir.AtEnd(leave).Return()
	b := ir.AtEnd(entry)
	inside := b.Int(ir.Bool, 1)
	for d, size := range u.spec.LocalSize {
		if size != 1 || d == u.spec.RoundsDim && u.spec.Rounds > 1 {
			id := b.Op(ir.OpSub, b.Query(ir.QueryGlobalID, d), b.Query(ir.QueryGlobalOffset, d))
			inside = b.Op(ir.OpAnd, inside, b.Cmp(ir.ULT, id, b.Query(ir.QueryGlobalSize, d)))
		}
	}
	b.Branch(inside, body, leave)
	gatherAllocas(u.f)
}

// gatherAllocas puts back in the entry block what a split has taken out of it.
func gatherAllocas(f *ir.Func) {
	for v := range f.Values() {
		if v.Op == ir.OpAlloca && v.Block != f.Entry() {
			v.MoveBefore(f.Entry().First())
		}
	}
}
