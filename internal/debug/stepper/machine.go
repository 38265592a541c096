package stepper

import (
	"slices"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/llvmtext"
	"vitro/internal/debug/expr"
	"vitro/internal/device/cpu/pages"
)

// MaxConditions is the most conditions at one point.
const MaxConditions = 63

// Variant says what one build of a kernel's state machine tests. All variants have the same points
// and frames, so a launch may change from one to another whenever it stands still.
type Variant struct {
	Conditions map[int][]*expr.Expr // for points that begin lines; one that makes no sense there is false
	Types      *expr.Types          // that they may name
	Watches    int                  // how many spans of memory each write is compared with
	Addresses  bool                 // it tells the address of the instruction at which it pauses
}

// Machine is a variant, for device.Assembler.
type Machine struct {
	Func       *ir.Func
	FrameBytes int64
}

// generator makes a Machine.
type generator struct {
	*Kernel
	Variant
	f     *ir.Func
	frame layout

	control              *ir.Value // the parameter
	index, item, own     *ir.Value // the running work-item's number, state and frame
	local, resumesAt     *ir.Value
	dispatch, done, wait *ir.Block
	pause, next          *ir.Block
	resumes              []ir.Case
}

// Generate makes a variant.
func (k *Kernel) Generate(variant Variant, expand Expander) (m Machine, err error) {
	defer compiler.Explain(k.Name, &err)
	g := &generator{Kernel: k, Variant: variant, f: &ir.Func{Name: k.Name, Scope: k.body.Scope}, frame: k.frame}
	g.control = g.f.NewParam("control", ir.Ptr(ir.SpaceGeneric))
	start := g.emitScheduler()
	copies := g.copyBody(start)
	writes := g.findWrites(copies)
	tests := map[int]*ir.Value{}
	for i := range slices.Backward(k.Points) { // so that splitting a block moves no instruction twice
		tests[i] = g.lowerPoint(int32(i), copies.Values[k.Points[i].at])
	}
	ir.AtEnd(g.dispatch).Switch(g.dispatch.Last(), g.resumes, g.next)
	g.f.Prune()
	g.keepAcrossPoints()
	g.own.Imm = max(pages.RoundUp(g.frame.size, max(g.frame.align, 1)), 1)

	// What follows needs nothing in the frame.
	for i := range k.Points {
		g.testConditions(i, tests[i])
	}
	for _, v := range writes {
		g.compareWithWatches(v)
	}
	if err := expand(g.f); err != nil {
		return m, err
	}
	g.answerQueries()
	return Machine{g.f, g.own.Imm}, ir.VerifyFunc(g.f)
}

func (g *generator) get(b *ir.Builder, t ir.Type, at uintptr) *ir.Value {
	return b.Load(t, b.Offset(g.control, int64(at)), 8)
}

// set is volatile, because the memory is read after a fault too.
func (g *generator) set(b *ir.Builder, at uintptr, x *ir.Value) *ir.Value {
	store := b.Store(b.Offset(g.control, int64(at)), x, 8)
	store.Flags = ir.FlagVolatile
	return store
}

func (g *generator) setResume(b *ir.Builder, resume int32) {
	b.Store(b.Index(g.resumesAt, g.index, 4), b.Int(ir.I32, int64(resume)), 4)
}

// emitScheduler emits the loops over groups and work-items, and returns the empty block at which a work-item starts.
func (g *generator) emitScheduler() (start *ir.Block) {
	f := g.f
	entry, head := f.NewBlock(), f.NewBlock()
	start, g.dispatch, g.done, g.wait, g.pause, g.next = f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock()

	b := ir.AtEnd(entry)
	for i, global := range g.globals {
		b.Store(b.Offset(g.get(b, ir.Ptr(ir.SpaceGeneric), atGlobals), 8*int64(i)), f.Address(global), 8)
	}
	items, frames := g.get(b, ir.Ptr(ir.SpaceGeneric), atItems), g.get(b, ir.Ptr(ir.SpacePrivate), atFrames)
	g.local, g.resumesAt = g.get(b, ir.Ptr(ir.SpaceLocal), atLocal), g.get(b, ir.Ptr(ir.SpaceGeneric), atResumes)
	first := g.get(b, ir.I64, atItem)
	b.Jump(head)

	g.index = head.NewPhi(ir.I64)
	g.index.SetArg(0, first)
	b.SetBlock(head)
	g.set(b, atItem, g.index)
	g.item, g.own = b.Index(items, g.index, itemBytes), b.Emit(ir.OpIndex, frames.Type, ir.Attrs{}, frames, g.index)
	resume := func() *ir.Value { return b.Load(ir.I32, b.Index(g.resumesAt, g.index, 4), 4) }
	b.Branch(b.Cmp(ir.EQ, resume(), b.Int(ir.I32, resumeAtStart)), start, g.dispatch)
	b.SetBlock(g.dispatch)
	resume()

	b.SetBlock(g.done)
	g.setResume(b, resumeNever)
	g.leaveItem(b)
	b.SetBlock(g.wait)
	g.setResume(b, resumeLater)
	g.set(b, atWaited, b.Int(ir.I64, 1))
	g.leaveItem(b)
	b.SetBlock(g.pause)
	g.set(b, atPaused, b.Int(ir.I64, 1))
	b.Return()

	g.emitNext(head)
	return start
}

// leaveItem sees to it that a watchpoint names the work-item that wrote, even if that has no point left to pause at.
func (g *generator) leaveItem(b *ir.Builder) {
	if g.Watches == 0 {
		b.Jump(g.next)
		return
	}
	b.Branch(b.Cmp(ir.NE, g.attention(b), b.Int(ir.I8, 0)), g.pause, g.next).Flags = ir.FlagUnlikely
}

func (g *generator) attention(b *ir.Builder) *ir.Value {
	v := g.get(b, ir.I8, atAttention)
	v.Flags = ir.FlagVolatile
	return v
}

// emitNext goes on with the next work-item, or the next group.
func (g *generator) emitNext(head *ir.Block) {
	b, passed, nextGroup, leave := ir.AtEnd(g.next), g.f.NewBlock(), g.f.NewBlock(), g.f.NewBlock()
	zero, one := b.Int(ir.I64, 0), b.Int(ir.I64, 1)
	following, end := b.Op(ir.OpAdd, g.index, one), g.get(b, ir.I64, atEnd)
	b.Branch(b.Cmp(ir.SLT, following, end), head, passed).Flags = ir.FlagLikely
	g.index.SetIncoming(g.next, following)

	b.SetBlock(passed)
	stay := b.Op(ir.OpOr, b.Cmp(ir.NE, g.get(b, ir.I64, atWaited), zero), b.Cmp(ir.EQ, g.get(b, ir.I64, atMoreGroups), zero))
	b.Branch(stay, leave, nextGroup)
	ir.AtEnd(leave).Return()

	b.SetBlock(nextGroup)
	add := func(at uintptr, x *ir.Value) { g.set(b, at, b.Op(ir.OpAdd, g.get(b, ir.I64, at), x)) }
	add(atMoreGroups, b.Int(ir.I64, -1))
	add(atGroup, one)
	add(atOrigin, g.get(b, ir.I64, atGroupSize))
	b.Emit(ir.OpFill, ir.Void, ir.Attrs{Align: 4}, g.resumesAt, b.Int(ir.I8, resumeAtStart), b.Op(ir.OpMul, end, b.Int(ir.I64, 4)))
	g.index.SetIncoming(b.Jump(head).Block, zero)
}

// copyBody has start read the arguments and lead to a copy of the kernel.
func (g *generator) copyBody(start *ir.Block) *ir.Cloner {
	b, c := ir.AtEnd(start), ir.NewCloner(g.f)
	args := g.get(b, ir.Ptr(ir.SpaceGeneric), atArgs)
	for i, slot := range g.args {
		p, at := g.body.Params[i], b.Offset(args, int64(slot.Offset))
		if p.Flags.Has(ir.FlagByValue) {
			c.Values[p] = b.Convert(ir.OpSpaceCast, at, p.Type)
		} else {
			c.Values[p] = b.Load(p.Type, at, 1)
		}
	}
	c.Values[g.frameParam()], c.Values[g.localParam()] = g.own, g.local
	c.Copy(g.body.Blocks)
	b.Jump(c.Blocks[g.body.Entry()])
	for _, original := range g.body.Blocks {
		switch block := c.Blocks[original]; block.Last().Op {
		case ir.OpUnreachable:
			ir.Before(block.Last()).Trap()
			fallthrough
		case ir.OpReturn:
			block.RemoveTerminator()
			ir.AtEnd(block).Jump(g.done)
		default:
		}
	}
	return c
}

// lowerPoint puts the code of a point in v's place. For one that has conditions, it
// returns the branch that decides whether to pause.
func (g *generator) lowerPoint(point int32, v *ir.Value) (test *ir.Value) {
	kind, head := g.Points[point].Kind, v.Block
	after := ir.SplitBefore(v)
	b := ir.AtEnd(head)
	b.Pos = v.Pos
	g.resumeAt(resumeAfter(point), after)
	if kind.Begins() {
		before := g.f.NewBlock()
		g.resumeAt(resumeBefore(point), before)
		b.Jump(before)
		b.SetBlock(before)
	}
	b.Store(b.Offset(g.item, int64(atPoint)), b.Int(ir.I32, int64(point)), 4).Flags = ir.FlagVolatile
	switch kind {
	case Barrier, Meeting:
		g.exchangeValues(b, v)
		b.Jump(g.wait)
	case Pause:
		b.Jump(g.pauseAt(point))
	default:
		if len(v.Args()) > 0 {
			keep(b, b.Offset(g.own, g.result), v.Arg(0))
		}
		wanted := b.Load(ir.I8, b.Offset(g.control, controlBytes+int64(point)), 1)
		if g.Points[point].polls || g.Watches > 0 {
			wanted = b.Op(ir.OpOr, wanted, g.attention(b))
		}
		test = b.Branch(b.Cmp(ir.NE, wanted, b.Int(ir.I8, 0)), g.pauseAt(point), after)
		test.Flags = ir.FlagUnlikely
	}
	v.Remove()
	return test
}

func (g *generator) resumeAt(resume int32, block *ir.Block) {
	g.resumes = append(g.resumes, ir.Case{Value: g.f.Const(ir.I32, uint64(resume)), Target: block})
}

func (g *generator) pauseAt(point int32) *ir.Block {
	b := ir.AtEnd(g.f.NewBlock())
	b.Pos = g.Points[point].Pos
	g.setResume(b, resumeAfter(point))
	if g.Addresses {
		g.set(b, atAddress, b.Emit(ir.OpIntrinsic, ir.I64, ir.Attrs{Sym: llvmtext.Assembly("=r", "leaq -7(%rip), $0")}))
	}
	return b.Jump(g.pause).Block
}

// keepAcrossPoints moves to the frame each value that a work-item can need after it has resumed.
// With the edges from the dispatcher in place, those are the values that no longer dominate a use.
func (g *generator) keepAcrossPoints() {
	dom := ir.Dominators(g.f)
	for _, v := range slices.Collect(g.f.Values()) {
		far := slices.DeleteFunc(slices.Clone(v.Uses()), func(use ir.Use) bool { return dom.Dominates(v.Block, use.Block()) })
		if len(far) == 0 {
			continue
		}
		offset, next := g.frame.reserve(int64(storedAs(v.Type).Size()), 8), v.Next()
		if v.Op == ir.OpPhi {
			next = v.Block.FirstNonPhi()
		}
		b := ir.Before(next)
		keep(b, b.Offset(g.own, offset), v)
		for _, use := range far {
			b := beforeUse(use)
			use.User.SetArg(use.Index, b.Convert(ir.OpTrunc, b.Load(storedAs(v.Type), b.Offset(g.own, offset), 8), v.Type))
		}
	}
}

// storedAs returns the type that a value has in memory, where a boolean is a byte.
func storedAs(t ir.Type) ir.Type {
	if t.Elem() == ir.Bool {
		return t.With(ir.I8)
	}
	return t
}

func keep(b *ir.Builder, at, v *ir.Value) { b.Store(at, b.Convert(ir.OpZExt, v, storedAs(v.Type)), 8) }
