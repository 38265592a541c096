package opt

import (
	"math/rand/v2"
	"slices"

	"vitro/internal/compiler/ir"
)

// generator makes a random function in the style of an unoptimised front end:
// variables live in allocas, and every operation is defined on every input.
type generator struct {
	*ir.Builder
	rand     *rand.Rand
	buffers  []*ir.Value
	arrays   []*ir.Value
	cells    map[ir.Type][]*ir.Value
	counters []*ir.Value // the variables of the enclosing counted loops
	breaks   []*ir.Block
	recent   []*ir.Value // computed in this statement
	exit     *ir.Block
}

const arrayBytes = 32

var (
	intTypes   = []ir.Type{ir.I8, ir.I16, ir.I32, ir.I32, ir.I32, ir.I64, ir.I32.Vector(4), ir.I8.Vector(4), ir.I16.Vector(2)}
	valueTypes = append(slices.Clone(intTypes), ir.F32, ir.F32.Vector(4))
)

func pick[T any](g *generator, choices ...T) T { return choices[g.rand.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.rand.IntN(n) == 0 }

// randomModule returns one function: with arbitrary jumps for an odd seed, and
// nested statements for an even one.
func randomModule(seed uint64) *ir.Module {
	f := &ir.Func{Name: "f", Result: ir.I32}
	g := &generator{Builder: ir.AtEnd(f.NewBlock()), rand: rand.New(rand.NewPCG(seed, 1)), cells: map[ir.Type][]*ir.Value{}}
	for range 3 {
		g.buffers = append(g.buffers, f.NewParam("", ir.Ptr(ir.SpaceGlobal)))
	}
	g.buffers[0].Flags = ir.FlagRestrict
	g.declareVariables()
	g.exit = f.NewBlock()
	if seed%2 == 1 {
		g.tangle(3 + g.rand.IntN(8))
	} else {
		g.statements(3)
		g.Jump(g.exit)
	}
	g.SetBlock(g.exit)
	for i, t := range valueTypes {
		g.Store(g.Offset(g.buffers[1], int64(1024+16*i)), g.tame(g.Load(t, g.cells[t][0], 1)), 1)
	}
	g.Return(g.Load(ir.I32, g.address(ir.I32), 1))
	return &ir.Module{Funcs: []*ir.Func{f}}
}

func (g *generator) declareVariables() {
	for _, t := range valueTypes {
		cell := g.Alloca(int64(t.Size()), 16)
		g.Store(cell, g.Func.NewParam("", t), 1)
		g.cells[t] = append(g.cells[t], cell)
	}
	for range 3 {
		array := g.Alloca(arrayBytes, 16)
		g.Emit(ir.OpFill, ir.Void, ir.Attrs{Align: 4}, array, g.Int(ir.I8, int64(g.rand.IntN(3))), g.Int(ir.I64, arrayBytes))
		g.arrays = append(g.arrays, array)
	}
}

// tangle joins blocks at random. Each spends fuel, so that all cycles end.
func (g *generator) tangle(n int) {
	fuel := g.Alloca(4, 4)
	g.Store(fuel, g.Int(ir.I32, 24), 4)
	blocks := make([]*ir.Block, n)
	for i := range blocks {
		blocks[i] = g.Func.NewBlock()
	}
	g.Branch(g.expression(ir.Bool, 2), blocks[0], pick(g, blocks...))
	for _, b := range blocks {
		g.SetBlock(b)
		g.statement(0)
		left := g.Op(ir.OpSub, g.Load(ir.I32, fuel, 4), g.Int(ir.I32, 1))
		g.Store(fuel, left, 4)
		next, out := g.Func.NewBlock(), g.Func.NewBlock()
		g.Branch(g.Cmp(ir.SGT, left, g.Int(ir.I32, 0)), next, pick(g, out, g.exit))
		ir.AtEnd(out).Return(left)
		g.SetBlock(next)
		g.recent = nil
		g.Branch(g.expression(ir.Bool, 2), pick(g, blocks...), pick(g, blocks...))
	}
}

func (g *generator) statements(depth int) {
	for range 1 + g.rand.IntN(3) {
		g.statement(depth)
	}
}

func (g *generator) statement(depth int) {
	g.recent = nil
	defer func() { g.recent = nil }()
	arm := func() []*ir.Value { g.statements(depth - 1); return nil }
	switch kind := g.rand.IntN(8 + 4*min(depth, 2)); {
	case kind < 5:
		t := pick(g, valueTypes...)
		g.Store(g.address(t), g.tame(g.expression(t, 1+g.rand.IntN(4))), 1)
	case kind < 7:
		p := g.address(ir.I32)
		g.Store(p, g.Op(ir.OpAdd, g.Load(ir.I32, p, 1), g.expression(ir.I32, 1)), 1)
	case kind < 8:
		size := pick(g, ir.I32.Vector(4), ir.I64, ir.I8.Vector(3))
		g.Emit(ir.OpCopy, ir.Void, ir.Attrs{Align: 1}, g.memory(size), g.memory(size), g.Int(ir.I64, int64(size.Size())))
	case kind < 10:
		g.If(g.condition(), 0, arm, pick(g, arm, nil))
	case kind < 11:
		out, next := pick(g, append([]*ir.Block{g.exit}, g.breaks...)...), g.Func.NewBlock()
		g.Branch(g.condition(), out, next)
		g.SetBlock(next)
	case kind < 12:
		offset := int64(g.rand.IntN(4) * 4)
		store := func() []*ir.Value {
			g.recent = nil
			g.Store(g.Offset(g.buffers[2], offset), g.expression(ir.I32, 1), 1)
			return nil
		}
		g.If(g.condition(), 0, store, store)
	default:
		g.loop(depth)
	}
}

// condition is sometimes a && b, as clang compiles it.
func (g *generator) condition() *ir.Value {
	if !g.oneIn(3) {
		return g.expression(ir.Bool, 2)
	}
	cond := g.If(g.expression(ir.Bool, 1), 0,
		func() []*ir.Value { return []*ir.Value{g.expression(ir.Bool, 2)} },
		func() []*ir.Value { return []*ir.Value{boolean(g.Func, ir.Bool, g.oneIn(2))} })[0]
	g.recent = nil
	return cond
}

func (g *generator) loop(depth int) {
	counter, header, body, done := g.Alloca(4, 4), g.Func.NewBlock(), g.Func.NewBlock(), g.Func.NewBlock()
	start := pick(g, g.Int(ir.I32, 0), g.Int(ir.I32, 0), g.small(1))
	limit := pick(g, g.Int(ir.I32, int64(g.rand.IntN(5))), g.small(3), g.nsw(ir.OpAdd, start, g.Int(ir.I32, 2)))
	g.Store(counter, start, 4)
	g.Jump(header)
	g.SetBlock(header)
	g.Branch(g.Cmp(ir.SLT, g.Load(ir.I32, counter, 4), limit), body, done)
	g.SetBlock(body)
	g.counters, g.breaks = append(g.counters, counter), append(g.breaks, done)
	g.statements(depth - 1)
	pop(&g.counters)
	pop(&g.breaks)
	g.Store(counter, g.nsw(ir.OpAdd, g.Load(ir.I32, counter, 4), g.Int(ir.I32, 1)), 4)
	g.Block().Unroll = pick(g, ir.UnrollDefault, ir.UnrollFully, ir.UnrollNever)
	g.Jump(header)
	g.SetBlock(done)
}

func (g *generator) nsw(op ir.Op, x, y *ir.Value) *ir.Value {
	return g.Emit(op, x.Type, ir.Attrs{Flags: ir.FlagNoSignedWrap}, x, y)
}

// small returns an i32 from 0 to mask.
func (g *generator) small(mask int64) *ir.Value {
	return g.Op(ir.OpAnd, g.Load(ir.I32, pick(g, g.cells[ir.I32]...), 1), g.Int(ir.I32, mask))
}

func (g *generator) address(t ir.Type) *ir.Value {
	if g.oneIn(2) {
		return pick(g, g.cells[t]...)
	}
	return g.memory(t)
}

// memory returns an address, in an array or a buffer, that has room for t.
func (g *generator) memory(t ir.Type) *ir.Value {
	objects := pick(g, g.arrays, g.buffers)
	p := pick(g, objects...)
	if g.oneIn(4) {
		p = g.Convert(ir.OpSpaceCast, p, ir.Ptr(ir.SpaceGeneric))
	}
	if g.oneIn(8) {
		other := g.Convert(ir.OpSpaceCast, pick(g, objects...), ir.Ptr(ir.SpaceGeneric))
		p = g.Select(g.expression(ir.Bool, 0), g.Convert(ir.OpSpaceCast, p, other.Type), other)
	}
	i := g.Int(ir.I32, int64(g.rand.IntN(4)))
	switch {
	case len(g.counters) > 0 && g.oneIn(2):
		i = g.Load(ir.I32, pick(g, g.counters...), 4)
	case g.oneIn(6):
		i = g.nsw(ir.OpAdd, g.nsw(ir.OpMul, g.nsw(ir.OpSub, g.small(1), g.Int(ir.I32, 1)), g.Int(ir.I32, -2)), g.small(1))
	}
	return g.Index(p, g.Convert(ir.OpSExt, i, ir.I64), pick(g, 4, 4, int64(min(t.Elem().Size(), 4))))
}

// tame replaces NaNs, whose bits are not specified.
func (g *generator) tame(x *ir.Value) *ir.Value {
	if !x.Type.IsFloat() {
		return x
	}
	return g.Select(g.Cmp(ir.FUNO, x, x), g.Float(x.Type, 3), x)
}

func (g *generator) expression(t ir.Type, depth int) *ir.Value {
	again := slices.DeleteFunc(slices.Clone(g.recent), func(v *ir.Value) bool { return v.Type != t || v.Block != g.Block() })
	var v *ir.Value
	switch {
	case len(again) > 0 && g.oneIn(3):
		return pick(g, again...)
	case t.IsBool():
		v = g.truthValue(t, depth)
	case depth <= 0 && g.oneIn(3):
		return g.literal(t)
	case depth <= 0:
		v = g.Load(t, g.address(t), 1)
	case g.oneIn(7):
		v = g.Select(g.expression(pick(g, t.With(ir.Bool), ir.Bool), depth-1), g.operand(t, depth), g.operand(t, depth))
	case t.IsVector() && g.oneIn(2):
		v = g.rearranged(t, depth)
	case t.IsFloat():
		v = g.floatValue(t, depth)
	default:
		v = g.intValue(t, depth)
	}
	g.recent = append(g.recent, v)
	return v
}

func (g *generator) operand(t ir.Type, depth int) *ir.Value {
	if g.oneIn(3) {
		return g.literal(t)
	}
	return g.expression(t, depth-1)
}

func (g *generator) literal(t ir.Type) *ir.Value {
	if t.IsFloat() {
		return g.Func.Const(t, t.FloatBits(pick(g, 0, 1, 2, 0.1, 3))^pick(g, 0, signBit(t)))
	}
	if t.IsVector() && g.oneIn(4) {
		return g.Func.ConstVector(t, []uint64{0, 255, 1, ^uint64(6)}[:t.Len()])
	}
	return g.Func.Const(t, pick(g, 0, 0, 1, 1, 2, 4, 7, 255, 256, ^uint64(0), ^uint64(0), ^uint64(3), signBit(t), signBit(t)-1))
}

// related returns an integer type with as many elements as t.
func (g *generator) related(t ir.Type) ir.Type {
	return pick(g, slices.DeleteFunc(slices.Clone(intTypes), func(u ir.Type) bool { return u.Lanes != t.Lanes })...)
}

func (g *generator) truthValue(t ir.Type, depth int) *ir.Value {
	switch kind := g.rand.IntN(8); {
	case kind == 0 && depth > 0:
		return g.Not(g.expression(t, depth-1))
	case kind == 1 && depth > 0:
		return g.Op(pick(g, ir.OpAnd, ir.OpOr, ir.OpXor), g.expression(t, depth-1), g.expression(t, depth-1))
	case kind == 2 && t.Lanes != 2:
		return g.Cmp(ir.FOEQ+ir.Pred(g.rand.IntN(14)), g.expression(t.With(ir.F32), depth-1), g.operand(t.With(ir.F32), depth))
	}
	u := g.related(t)
	return g.Cmp(ir.Pred(g.rand.IntN(int(ir.FOEQ))), g.expression(u, depth-1), g.operand(u, depth))
}

func (g *generator) intValue(t ir.Type, depth int) *ir.Value {
	width, ext := int64(t.Bits), pick(g, ir.OpZExt, ir.OpSExt)
	switch g.rand.IntN(12) {
	case 0:
		return g.Convert(ext, g.expression(t.With(ir.Bool), depth), t)
	case 1, 2, 3:
		return g.Resize(ext, g.expression(g.related(t), depth-1), t)
	case 4, 5:
		count := pick(g, g.Int(t, pick(g, 0, 1, 4, width/2, width-4, width-1)), g.Op(ir.OpAnd, g.expression(t, 0), g.Int(t, width-1)))
		return g.Op(pick(g, ir.OpShl, ir.OpLShr, ir.OpAShr), g.expression(t, depth-1), count)
	case 6:
		return g.Op(pick(g, ir.OpSDiv, ir.OpUDiv, ir.OpSRem, ir.OpURem), g.expression(t, depth-1), g.Int(t, pick[int64](g, 1, 2, 3, 16, -4)))
	case 7:
		if t == ir.I32 {
			return pick(g,
				g.Extract(g.expression(t.Vector(4), depth-1), g.rand.IntN(4)),
				g.Emit(ir.OpExtract, t, ir.Attrs{}, g.expression(t.Vector(4), 0), g.small(3)),
				g.Convert(ir.OpBitcast, g.expression(pick(g, ir.I8.Vector(4), ir.I16.Vector(2)), depth-1), t))
		}
	}
	op := pick(g, ir.OpAdd, ir.OpAdd, ir.OpSub, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpAnd, ir.OpOr, ir.OpOr, ir.OpXor,
		pick(g, ir.OpSMin, ir.OpSMax, ir.OpUMin, ir.OpUMax))
	return g.Op(op, g.operand(t, depth), g.operand(t, depth))
}

func (g *generator) floatValue(t ir.Type, depth int) *ir.Value {
	op := pick(g, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv)
	switch wide := t.With(ir.F64); g.rand.IntN(7) {
	case 0:
		return g.Op(pick(g, ir.OpFNeg, ir.OpFAbs), g.expression(t, depth-1))
	case 1:
		return g.Convert(pick(g, ir.OpSIToFP, ir.OpUIToFP), g.expression(g.related(t), depth-1), t)
	case 2:
		return g.Op(ir.OpFMA, g.operand(t, depth), g.operand(t, depth), g.operand(t, depth))
	case 3:
		return g.Convert(ir.OpFPTrunc, g.Op(op, g.Convert(ir.OpFPExt, g.expression(t, depth-1), wide), g.literal(wide)), t)
	}
	return g.Op(op, g.operand(t, depth), g.operand(t, depth))
}

func (g *generator) rearranged(t ir.Type, depth int) *ir.Value {
	elem := func(int) *ir.Value { return g.operand(t.Elem(), depth-1) }
	switch kind := g.rand.IntN(6); {
	case kind == 0:
		return g.Build(makeElements(t, elem)...)
	case kind == 1:
		return g.Splat(elem(0), t.Len())
	case kind == 2:
		return g.Op(ir.OpInsert, g.operand(t, depth), elem(0), pick(g, g.small(1), g.Int(ir.I32, 0), g.Int(ir.I32, 1)))
	case kind == 3 && t.Size() == 4:
		return g.Convert(ir.OpBitcast, g.expression(pick(g, ir.I32, ir.I16.Vector(2)), depth-1), t)
	}
	picks := make([]uint64, t.Len())
	for i := range picks {
		picks[i] = uint64(g.rand.IntN(pick(g, 1, 2) * t.Len()))
	}
	return g.Shuffle(g.operand(t, depth), g.operand(t, depth), picks)
}
