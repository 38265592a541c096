package instrument

import "vitro/internal/compiler/ir"

// roundName is the placeholder that follows a barrier in a loop. Its argument is a hash of the iterations of the loops around it.
const roundName = "check.round"

// markRounds tells each barrier which iteration it is in. F must not have been optimised, which could join two loops.
func markRounds(f *ir.Func) {
	f.Prune()
	loops, rounds := ir.FindLoops(ir.Dominators(f)), map[*ir.Loop]*ir.Value{}
	for v := range f.Values() {
		if loop := loops.Of(v.Block); loop != nil && v.Op == ir.OpBarrier && v.Scope != ir.ScopeSubgroup {
			placeholder(after(v), roundName, roundOf(loop, rounds))
		}
	}
}

func roundOf(loop *ir.Loop, rounds map[*ir.Loop]*ir.Value) *ir.Value {
	const scatter = 0x3779b1
	if rounds[loop] != nil {
		return rounds[loop]
	}
	round := loop.Header.NewPhi(ir.I32)
	for edge, pred := range loop.Header.Preds {
		switch b := ir.Before(pred.Last()); {
		case loop.Contains(pred):
			round.SetArg(edge, b.Op(ir.OpAdd, round, b.Int(ir.I32, 1)))
		case loop.Parent != nil:
			round.SetArg(edge, b.Op(ir.OpMul, roundOf(loop.Parent, rounds), b.Int(ir.I32, scatter)))
		default:
			round.SetArg(edge, b.Int(ir.I32, 0))
		}
	}
	rounds[loop] = round
	return round
}

func (r *rewriter) barrier(v *ir.Value) {
	var round *ir.Value
	if mark := v.Next(); mark.Sym == roundName {
		round = mark.Arg(0)
	}
	before, behind := ir.Before(v), after(v)
	level := GroupLevel
	if v.Scope == ir.ScopeSubgroup {
		level = SubgroupLevel
	}
	if r.Races {
		r.advance(behind, level, v.Imm)
	}
	if r.Races && r.acquires {
		r.shareKnowledge(before, behind, level)
	}
	switch {
	case !r.Barriers:
	case level == GroupLevel:
		r.countArrivals(before, behind, r.barriers[v], round)
	default:
		r.countLanes(before, v)
	}
}

// countArrivals has a work-item that leaves a barrier see whether the whole group has come to it as often, and in the
// same round if there is one. The device lets those that wait go on once no other can run, so this never hangs.
func (r *rewriter) countArrivals(before, b *ir.Builder, barrier int, round *ir.Value) {
	const firstCount = 2
	if r.arrivals == nil {
		r.arrivals = r.zeroed(4 * int64(firstCount+len(r.barriers)))
	}
	count, expected := r.prologue.Offset(r.arrivals, 4*int64(firstCount+barrier)), r.variable(ir.I32)
	before.Emit(ir.OpAtomic, ir.I32, ir.Attrs{Imm: int64(ir.AtomicAdd), Scope: ir.ScopeGroup}, count, r.i32(1))
	set(b, expected, b.Op(ir.OpAdd, get(b, expected), r.groupSize))
	apart := b.Cmp(ir.SLT, b.Op(ir.OpSub, b.Load(ir.I32, count, 4), get(b, expected)), r.i32(0))
	if round != nil {
		apart = b.Op(ir.OpOr, apart, r.roundsDiffer(before, b, round))
	}
	when(b, apart, ir.FlagUnlikely, func() {
		r.call(b, "bad_barrier", r.i32(r.firstBarrier), r.i32(barrier), r.i32(len(r.barriers)), asInteger(b, r.arrivals), r.groupSize, r.group, r.local)
	})
}

// roundsDiffer compares a work-item's round with that of the last to arrive. Two
// cells take turns, since another work-item may be back at the barrier already.
func (r *rewriter) roundsDiffer(before, behind *ir.Builder, round *ir.Value) *ir.Value {
	turn := r.variable(ir.I32)
	set(before, turn, before.Op(ir.OpXor, get(before, turn), r.i32(1)))
	cell := before.Index(r.zeroed(8), get(before, turn), 4)
	before.Store(cell, round, 4).Flags = ir.FlagVolatile
	last := behind.Load(ir.I32, cell, 4)
	last.Flags = ir.FlagVolatile
	return behind.Cmp(ir.NE, last, round)
}

func (r *rewriter) countLanes(b *ir.Builder, barrier *ir.Value) {
	full := b.Convert(ir.OpTrunc, b.Query(ir.QueryMaxSubgroupSize, 0), ir.I32)
	first := b.Op(ir.OpSub, r.local, b.Op(ir.OpURem, r.local, full))
	size := b.Op(ir.OpUMin, full, b.Op(ir.OpSub, r.groupSize, first))
	present := b.Op(ir.OpPopCount, b.Emit(ir.OpLaneBallot, ir.I32, ir.Attrs{}, truth(b, true)))
	when(b, b.Cmp(ir.NE, present, size), ir.FlagUnlikely, func() {
		r.call(b, "bad_value", r.i32(int(Diverged)), r.i32(r.addSite(Site{Pos: barrier.Pos})), r.group, r.local, r.i64(0))
	})
}
