package ptx

import (
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

// The hardware does not promise that lanes which have parted meet again, yet
// sub-groups and counters are defined by the lanes that reach an instruction in
// the same iteration of each loop. So a kernel that has either never lets its warps
// part. All 32 lanes walk the blocks in one order; each holds the number of the
// block that it wants next, and is idle in any other. A block that no lane wants
// is skipped, and a loop repeats while any lane wants its header.
//
// Without counters, only the blocks in which lanes meet, and the loops around those,
// need that. Lanes pass through the others each by itself, so one can wait for another.

// nowhere is what a lane wants once it has returned, or if it has no work-item.
const nowhere = -1

type lockstep struct {
	*unit
	parting
	b       *ir.Builder // at the end of the new code
	loops   *ir.LoopForest
	order   []*ir.Block             // the old blocks, in reverse postorder
	next    *ir.Value               // the variable that holds what a lane wants
	phis    map[*ir.Value]*ir.Value // the variable that stands for each
	private map[*ir.Value]bool      // those variables and all others of this pass, which idle lanes may access
	mask    *ir.Value               // the active lanes of the block at hand, of which there are some
	meets   map[*ir.Block]bool      // the old blocks that lanes walk together
	gathers map[*ir.Loop]bool       // the loops that have one
	waiting []tally                 // see addLater
	totals  []*ir.Value             // see startCounts
}

func (u *unit) runInLockstep() {
	f := u.f
	opt.Normalize(f)
	if !u.spec.Counted {
		splitAtMeetings(f)
	}
	dom := ir.Dominators(f)
	l := &lockstep{unit: u, loops: ir.FindLoops(dom), order: slices.Clone(dom.Order), phis: map[*ir.Value]*ir.Value{}, private: map[*ir.Value]bool{}}
	l.findMeetings()
	l.parting = findParting(f, walkOrder(l.loops, nil, l.order), u.hasFullWarps())
	start := f.NewBlock()
	f.Blocks = append([]*ir.Block{start}, l.order...)
	l.b = ir.AtEnd(start)
	l.next = l.variable(ir.I32)
	for v := range f.Values() {
		if v.Op == ir.OpAlloca && v.Block != start {
			v.MoveToEnd(start)
		}
	}
	l.begin()
	l.demote()
	l.walk(nil, l.order)
	if u.spec.Counted {
		l.flushCounts()
	}
	l.b.Return()
	f.Prune()
}

func (u *unit) hasFullWarps() bool {
	n := u.spec.LocalSize
	return n[0] != 0 && n[0]*n[1]*n[2]%ir.WarpSize == 0
}

func isMeeting(v *ir.Value) bool { return v.Op.IsLaneOp() || v.Op == ir.OpBarrier }

// splitAtMeetings lets a lane finish its writes, such as a lock's release, before it waits for the others.
func splitAtMeetings(f *ir.Func) {
	for _, block := range slices.Clone(f.Blocks) {
		values := slices.Collect(block.Values())
		if i := slices.IndexFunc(values, isMeeting); i > 0 && slices.ContainsFunc(values[:i], (*ir.Value).WritesMemory) {
			rest := ir.SplitBefore(values[i])
			ir.AtEnd(block).Jump(rest)
		}
	}
}

func (l *lockstep) findMeetings() {
	l.meets, l.gathers = map[*ir.Block]bool{}, map[*ir.Loop]bool{}
	for _, block := range l.order {
		l.meets[block] = l.spec.Counted || slices.ContainsFunc(slices.Collect(block.Values()), isMeeting)
		for loop := l.loops.Of(block); l.meets[block] && loop != nil && !l.gathers[loop]; loop = loop.Parent {
			l.gathers[loop] = true
		}
	}
}

func (l *lockstep) variable(t ir.Type) *ir.Value {
	v := l.b.Alloca(int64(t.Size()), 1)
	save(l.b, v, l.b.Int(t, 0))
	l.private[v] = true
	return v
}

// begin sends the lanes that have a work-item to the old entry block.
func (l *lockstep) begin() {
	b := l.b
	items := b.Int(ir.I32, 1)
	for d := range 3 {
		items = b.Op(ir.OpMul, items, l.narrowAnswer(b, ir.QueryLocalSize, d))
	}
	hasItem := b.Cmp(ir.ULT, register(b, "tid.x"), items)
	if l.hasFullWarps() {
		hasItem = b.Int(ir.Bool, 1)
	}
	save(b, l.next, b.Select(hasItem, number(b, l.order[0]), b.Int(ir.I32, nowhere)))
	if l.spec.Counted {
		l.startCounts()
	}
}

func number(b *ir.Builder, block *ir.Block) *ir.Value { return b.Int(ir.I32, int64(block.ID)) }

// save and restore access a variable, in which a boolean is a byte.
func save(b *ir.Builder, variable, x *ir.Value) {
	if x.Type.IsBool() {
		x = b.Convert(ir.OpZExt, x, x.Type.With(ir.I8))
	}
	b.Store(variable, x, 1)
}

func restore(b *ir.Builder, variable *ir.Value, t ir.Type) *ir.Value {
	if t.IsBool() {
		return b.Convert(ir.OpTrunc, b.Load(t.With(ir.I8), variable, 1), t)
	}
	return b.Load(t, variable, 1)
}

// demote passes through a variable each value that leaves its block, since blocks
// may now be skipped. An idle lane may overwrite it: in the form that Normalize
// leaves, only a phi carries a value out of an iteration.
func (l *lockstep) demote() {
	var values []*ir.Value
	for _, block := range l.order {
		values = slices.AppendSeq(values, block.Values())
	}
	for _, v := range values {
		if v.Op == ir.OpPhi {
			l.phis[v] = l.variable(v.Type)
			read := restore(ir.Before(v.Block.FirstNonPhi()), l.phis[v], v.Type)
			v.ReplaceUses(read)
			values = append(values, read)
		}
	}
	for _, v := range values {
		var variable *ir.Value
		for _, use := range slices.Clone(v.Uses()) {
			if use.Block() == v.Block {
				continue
			}
			if variable == nil {
				variable = l.variable(v.Type)
				save(ir.Before(v.Next()), variable, v)
			}
			at := use.User
			if at.Op == ir.OpPhi {
				at = use.Block().Terminator()
			}
			use.User.SetArg(use.Index, restore(ir.Before(at), variable, v.Type))
		}
	}
}

// walk emits the blocks of a loop, or with nil of the function, each inner loop in one piece.
func (l *lockstep) walk(loop *ir.Loop, blocks []*ir.Block) {
	for _, block := range blocks {
		switch inner := l.loops.Of(block); {
		case inner == loop:
			l.block(block)
		case inner.Header == block && inner.Parent == loop:
			l.b.While(nil,
				func([]*ir.Value) *ir.Value {
					if !l.gathers[inner] {
						return l.wants(block)
					}
					return l.gather(block, l.wants(block))
				},
				func([]*ir.Value) []*ir.Value {
					l.walk(inner, inner.Blocks)
					return nil
				})
		}
	}
}

func (l *lockstep) wants(block *ir.Block) *ir.Value {
	return l.b.Cmp(ir.EQ, restore(l.b, l.next, ir.I32), number(l.b, block))
}

func (l *lockstep) block(block *ir.Block) {
	active := l.wants(block)
	if block.FirstNonPhi().Op.IsTerminator() {
		l.leave(block, active)
		return
	}
	if !l.meets[block] {
		l.b.If(active, 0, func() []*ir.Value { return l.alone(block) }, nil)
		return
	}
	body := func() []*ir.Value {
		if !l.parted[block] {
			active = l.b.Int(ir.Bool, 1)
		}
		for v := block.FirstNonPhi(); !v.Op.IsTerminator(); v = block.FirstNonPhi() {
			l.b.Pos = v.Pos
			l.instruction(v, active)
		}
		l.leave(block, active)
		return nil
	}
	switch loop := l.loops.Of(block); {
	case loop != nil && loop.Header == block: // the loop has gathered its lanes
		body()
	case block == l.order[0]: // every warp has a work-item
		l.gather(block, active)
		body()
	default:
		l.b.If(l.gather(block, active), 0, body, nil)
	}
}

// alone emits a block for one active lane.
func (l *lockstep) alone(block *ir.Block) []*ir.Value {
	for v := block.FirstNonPhi(); !v.Op.IsTerminator(); v = block.FirstNonPhi() {
		v.MoveToEnd(l.b.Block())
	}
	l.leave(block, l.b.Int(ir.Bool, 1))
	return nil
}

// gather notes the active lanes of the block to come, and returns whether there are any.
func (l *lockstep) gather(block *ir.Block, active *ir.Value) *ir.Value {
	if !l.parted[block] {
		l.mask = l.b.Int(ir.I32, -1)
		return active
	}
	l.mask = ballot(l.b, active)
	return l.b.Cmp(ir.NE, l.mask, l.b.Int(ir.I32, 0))
}

// instruction moves v to the new code. Idle lanes run it too, unless it accesses the kernel's memory.
func (l *lockstep) instruction(v, active *ir.Value) {
	b := l.b
	v.Flags &^= ir.FlagNoSignedWrap | ir.FlagNoUnsignedWrap // an idle lane makes no promise
	switch {
	case v.Op == ir.OpCount:
		l.count(v, active)
		v.Remove()
	case v.Op.IsLaneOp():
		v.Replace(subgroup{b, l.subgroupSize(), active}.lower(v))
	case v.Op == ir.OpBarrier && v.Scope == ir.ScopeSubgroup:
		assemble(b, ir.Void, "bar.warp.sync -1;")
		v.Remove()
	case v.Op == ir.OpBarrier || v.Op == ir.OpFence || !v.ReadsMemory() && !v.WritesMemory() || l.private[v.Arg(0)] || active.IsAllOnes():
		v.MoveToEnd(b.Block())
	default:
		l.guard(v, active)
	}
}

func (l *lockstep) guard(v, active *ir.Value) {
	uses := slices.Clone(v.Uses())
	var result, idle []*ir.Value
	if v.Type != ir.Void {
		result, idle = []*ir.Value{v}, []*ir.Value{l.b.Int(v.Type, 0)}
	}
	merged := l.b.If(active, 0, func() []*ir.Value {
		v.MoveToEnd(l.b.Block())
		return result
	}, func() []*ir.Value { return idle })
	for _, use := range uses {
		use.User.SetArg(use.Index, merged[0])
	}
}

// leave has the active lanes set the phis of the block that they go to, and want it.
func (l *lockstep) leave(block *ir.Block, active *ir.Value) {
	l.addWaiting()
	b, end := l.b, block.Terminator()
	b.Pos = end.Pos
	assign := func(variable, x, when *ir.Value) { save(b, variable, b.Select(when, x, restore(b, variable, x.Type))) }
	for i, succ := range block.Succs {
		goes := active
		if end.Op == ir.OpBranch {
			goes = b.Op(ir.OpAnd, active, b.Op(ir.OpXor, end.Arg(0), b.Int(ir.Bool, int64(i))))
		}
		for phi := range succ.Phis() {
			assign(l.phis[phi], phi.Incoming(block), goes)
		}
		assign(l.next, number(b, succ), goes)
	}
}
