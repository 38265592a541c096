package simt

import (
	"slices"
	"unsafe"

	"vitro/internal/compiler/ir"
)

// group is the function for one gang, on its way to running a whole work-group.
type group struct {
	*kernel
	f        *ir.Func
	prologue *ir.Block // runs once for each work-group
	counts   [3]*ir.Value
}

// buildGroup turns f, which runs one gang and has k's parameters, into the
// function that Launch describes.
func (k *kernel) buildGroup(f *ir.Func, report *Report) {
	g := &group{kernel: k, f: f, prologue: f.NewBlock()}
	start := f.Entry()
	f.Blocks = slices.Concat([]*ir.Block{g.prologue}, f.Blocks[:len(f.Blocks)-1])
	b := ir.Before(ir.AtEnd(g.prologue).Jump(start))
	for v := range start.Values() {
		if v.Op == ir.OpAlloca {
			v.MoveBefore(g.prologue.Last())
		}
	}
	g.bindParams(b)
	g.splitRegions(report)
}

// bindParams gives the function its real signature, and reads what it needs of
// the arguments and the launch.
func (g *group) bindParams(b *ir.Builder) {
	old := g.f.Params
	g.f.Params = nil
	args, launch := g.f.NewParam("args", ir.Ptr(ir.SpaceConstant)), g.f.NewParam("launch", ir.Ptr(ir.SpaceConstant))
	g.scratch = g.f.NewParam("scratch", ir.Ptr(ir.SpaceGeneric))
	ids := [3]*ir.Value{g.f.NewParam("x", ir.I64), g.f.NewParam("y", ir.I64), g.f.NewParam("z", ir.I64)}
	r := launchReader{b, launch, ids}

	for i, offset := range g.offsets {
		p, ptr := old[i], b.Offset(args, int64(offset))
		switch {
		case isInArguments(p):
			p.ReplaceUses(ptr)
		case p.Type == ir.Ptr(ir.SpaceLocal):
			p.ReplaceUses(b.Index(g.scratchAt(b, ir.SpaceLocal, 0), b.Load(ir.I64, ptr, 8), 1))
		default:
			p.ReplaceUses(b.Load(p.Type, ptr, 1))
		}
	}
	hidden := old[len(g.offsets):]
	hidden[0].ReplaceUses(g.scratch)
	hidden[1].ReplaceUses(r.field(ir.I64, unsafe.Offsetof(Launch{}.ScratchBytes), 0))

	for dim, size := range g.extent(b) {
		tile := g.gang.Tile()[dim]
		g.counts[dim] = b.Op(ir.OpUDiv, b.Op(ir.OpAdd, size, b.Int(ir.I64, int64(tile-1))), b.Int(ir.I64, int64(tile)))
	}
	for v := range g.f.Values() {
		if v.Op != ir.OpQuery || v.Query() == ir.QueryGang {
			continue
		}
		if r.b = b; v.Block == g.prologue {
			r.b = ir.Before(v)
		}
		v.Replace(r.answer(v.Query(), int(v.Dim)))
	}
}

// launchReader answers queries from a Launch.
type launchReader struct {
	b      *ir.Builder
	launch *ir.Value
	ids    [3]*ir.Value
}

func (r launchReader) field(t ir.Type, offset uintptr, dim int) *ir.Value {
	return r.b.Load(t, r.b.Offset(r.launch, int64(offset)+8*int64(dim)), 8)
}

var launchFields = map[ir.Query]uintptr{
	ir.QueryGlobalSize:        unsafe.Offsetof(Launch{}.GlobalSize),
	ir.QueryGlobalOffset:      unsafe.Offsetof(Launch{}.GlobalOffset),
	ir.QueryEnqueuedLocalSize: unsafe.Offsetof(Launch{}.LocalSize),
	ir.QueryNumGroups:         unsafe.Offsetof(Launch{}.NumGroups),
	ir.QueryWorkDim:           unsafe.Offsetof(Launch{}.WorkDim),
	ir.QueryPrintfBuffer:      unsafe.Offsetof(Launch{}.PrintfBuffer),
}

// LaunchOffset returns where a Launch has the answer to a query that is the same for all work-groups.
func LaunchOffset(q ir.Query) uintptr { return launchFields[q] }

func (r launchReader) answer(q ir.Query, dim int) *ir.Value {
	switch q {
	case ir.QueryGroupID:
		return r.ids[dim]
	case ir.QueryLocalSize:
		size := r.answer(ir.QueryEnqueuedLocalSize, dim)
		left := r.b.Op(ir.OpSub, r.answer(ir.QueryGlobalSize, dim), r.b.Op(ir.OpMul, r.ids[dim], size))
		return r.b.Op(ir.OpUMin, size, left)
	}
	return r.field(q.Type(), launchFields[q], dim)
}

// eachGang emits loops over the gangs of the group around body, which is given
// the gang's id in each dimension. No count is zero.
func (g *group) eachGang(b *ir.Builder, body func(ids [3]*ir.Value)) {
	var ids [3]*ir.Value
	var loop func(dim int)
	loop = func(dim int) {
		switch {
		case dim < 0:
			body(ids)
		case g.gangCounts()[dim] == 1:
			ids[dim] = b.Int(ir.I64, 0)
			loop(dim - 1)
		default:
			header, after := g.f.NewBlock(), g.f.NewBlock()
			b.Jump(header)
			b.SetBlock(header)
			ids[dim] = newPhis(header, []*ir.Value{b.Int(ir.I64, 0)})[0]
			loop(dim - 1)
			next := b.Emit(ir.OpAdd, ir.I64, ir.Attrs{Flags: ir.FlagNoSignedWrap}, ids[dim], b.Int(ir.I64, 1))
			b.Branch(b.Cmp(ir.SLT, next, g.counts[dim]), header, after)
			ids[dim].SetArg(1, next)
			b.SetBlock(after)
		}
	}
	loop(2)
}
