package ptx

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// A thread can run several work-items jointly: each instruction that differs between them is
// repeated, and the others serve all. Loads that the items share are then made once, as in
// a register-blocked matrix product or stencil, and the rest are in flight together. This is
// unroll-and-jam of the loop over rounds. It needs the items to take the same branches.
//
// A guard such as y < height is taken to go the same way for all. In the few threads where it
// does not, nothing has been written yet, and they start again with one item after another.

const (
	// maxJoint is the most work-items that a thread runs jointly.
	maxJoint = 4

	// maxJointValues bounds their instructions, and maxJointWords the registers that their loops carry.
	maxJointValues, maxJointWords = 2400, 48
)

// most returns how many neighbours can run jointly.
func (n *neighbours) most() int {
	values, words := 1, 1
	mayHaveWritten := n.blocksAfterWrites()
	for v := range n.f.Values() {
		if !isJoinable(v) || v.Op == ir.OpBranch && n.varies[v] && (mayHaveWritten[v.Block] || !n.isGuard(v)) {
			return 1
		}
		if v.Op == ir.OpStore && n.loops.Of(v.Block) != nil {
			return 1 // LLVM could not keep a sum in a register, beside the stores of other items
		}
		if values++; v.Op == ir.OpPhi && n.varies[v] {
			words += (v.Type.Size() + 3) / 4
		}
	}
	return max(min(maxJoint, maxJointValues/values, maxJointWords/words), 1)
}

// isJoinable reports whether work-items can take turns at v without being able to tell.
func isJoinable(v *ir.Value) bool {
	if v.Op == ir.OpLoad || v.Op == ir.OpStore {
		space := v.Arg(0).Type.Space
		isOwn := space == ir.SpaceLocal || space == ir.SpaceGeneric || space == ir.SpacePrivate && v.Op == ir.OpStore
		return !isOwn && !v.Flags.Has(ir.FlagVolatile)
	}
	return v.Op != ir.OpAlloca && !v.WritesMemory() && !v.IsConvergent()
}

func (n *neighbours) blocksAfterWrites() map[*ir.Block]bool {
	after := map[*ir.Block]bool{}
	var work []*ir.Block
	for v := range n.f.Values() {
		if v.WritesMemory() {
			work = append(work, v.Block)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if block := work[0]; !after[block] {
			after[block], work = true, append(work, block.Succs...)
		}
	}
	return after
}

// isGuard reports whether a branch goes the same way for long runs of neighbours, and ends no loop.
func (n *neighbours) isGuard(branch *ir.Value) bool {
	const depth = 10
	loop := n.loops.Of(branch.Block)
	return (loop == nil || !leaves(branch.Block, loop)) && n.isSteady(branch.Arg(0), depth)
}

// isSteady reports whether v is made of ids by sums, products and comparisons.
func (n *neighbours) isSteady(v *ir.Value, depth int) bool {
	if !n.varies[v] || v.Op == ir.OpQuery {
		return true
	}
	if v.Op == ir.OpICmp && slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return !n.varies[arg] && n.moves[arg] }) {
		return false // as in j != i, where a loop's counter comes to pass between any two neighbours
	}
	isLogic := v.Type.IsBool() && slices.Contains([]ir.Op{ir.OpICmp, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSelect}, v.Op)
	return depth > 0 && (isLinear(v) || v.Op == ir.OpSub || isLogic) &&
		!slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return !n.isSteady(arg, depth-1) })
}

// loads reports whether the kernel loads anything, and whether a loop loads something that the neighbours share.
func (n *neighbours) loads() (some, shared bool) {
	for v := range n.f.Values() {
		if v.Op == ir.OpLoad && v.Arg(0).Type.Space != ir.SpacePrivate {
			some, shared = true, shared || !n.varies[v] && n.loops.Of(v.Block) != nil
		}
	}
	return some, shared
}

// jointRounds returns Traits.Joint. Neighbouring rows mostly read the same lines of memory, but neighbours along x only in a loop.
func jointRounds(f *ir.Func, groupBlind bool) (joint [2]int) {
	for dim := range joint {
		n := neighboursAlong(f, dim)
		if some, shared := n.loads(); dim == 0 && shared || dim == 1 && some && groupBlind && len(n.varies) > 0 {
			joint[dim] = n.most()
		}
	}
	return joint
}

// joiner copies a kernel for all of a thread's rounds at once.
type joiner struct {
	*neighbours
	u       *unit
	apart   *ir.Block                 // where a thread starts again
	blocks  map[*ir.Block]*ir.Block   // the copy of each old block
	origins map[*ir.Block]*ir.Block   // the old block whose end each new one stands for
	copies  map[*ir.Value][]*ir.Value // for each round, or one for all
}

// join makes the thread run its rounds jointly, and keeps the old code for those that cannot.
func (u *unit) join(n *neighbours) {
	f, order := u.f, u.f.ReversePostorder()
	j := &joiner{n, u, f.Entry(), map[*ir.Block]*ir.Block{}, map[*ir.Block]*ir.Block{}, map[*ir.Value][]*ir.Value{}}
	for _, block := range order {
		j.blocks[block] = f.NewBlock()
	}
	for _, block := range order {
		j.copyBlock(block)
	}
	for _, block := range order {
		for phi := range block.Phis() {
			j.fillPhi(phi)
		}
		block.Unroll = ir.UnrollNever // it seldom runs
	}
	u.repeat(order, false).Unroll = ir.UnrollNever
	start := slices.Index(f.Blocks, j.blocks[j.apart])
	f.Blocks[0], f.Blocks[start] = f.Blocks[start], f.Blocks[0]
}

// in returns what stands for an old value in a round.
func (j *joiner) in(round int, v *ir.Value) *ir.Value {
	if made := j.copies[v]; made != nil {
		return made[round%len(made)]
	}
	return v
}

func (j *joiner) copyBlock(old *ir.Block) {
	block := j.blocks[old]
	block.Unroll, j.origins[block] = old.Unroll, old
	b := ir.AtEnd(block)
	for v := range old.Values() {
		if b.Pos = v.Pos; len(old.Succs) > 0 && v == old.Terminator() {
			j.copyEnd(b, v)
			return
		}
		for round := 0; round == 0 || j.varies[v] && round < j.u.spec.Rounds; round++ {
			j.copies[v] = append(j.copies[v], j.copyValue(b, v, round))
		}
	}
}

func (j *joiner) copyValue(b *ir.Builder, v *ir.Value, round int) *ir.Value {
	if v.Op == ir.OpPhi {
		return b.Block().NewPhi(v.Type)
	}
	args := make([]*ir.Value, len(v.Args()))
	for i, arg := range v.Args() {
		args[i] = j.in(round, arg)
	}
	made := b.Emit(v.Op, v.Type, v.Attrs, args...)
	if v.Op == ir.OpQuery {
		j.u.jointRound[made] = b.Int(ir.I32, int64(round))
	}
	return made
}

func (j *joiner) copyEnd(b *ir.Builder, end *ir.Value) {
	succs := end.Block.Succs
	switch {
	case end.Op == ir.OpJump:
		b.Jump(j.blocks[succs[0]])
	case !j.varies[end]:
		b.Branch(j.in(0, end.Arg(0)), j.blocks[succs[0]], j.blocks[succs[1]]).Flags = end.Flags
	default:
		all, some := j.in(0, end.Arg(0)), j.in(0, end.Arg(0))
		for _, cond := range j.copies[end.Arg(0)][1:] {
			all, some = b.Op(ir.OpAnd, all, cond), b.Op(ir.OpOr, some, cond)
		}
		notAll := j.f.NewBlock()
		j.origins[notAll] = end.Block
		b.Branch(all, j.blocks[succs[0]], notAll).Flags = end.Flags
		ir.AtEnd(notAll).Branch(some, j.apart, j.blocks[succs[1]]).Flags = ir.FlagUnlikely
	}
}

func (j *joiner) fillPhi(old *ir.Value) {
	for round, phi := range j.copies[old] {
		args := make([]*ir.Value, len(phi.Block.Preds))
		for i, pred := range phi.Block.Preds {
			args[i] = j.in(round, old.Incoming(j.origins[pred]))
		}
		phi.SetArgs(args...)
	}
}
