package instrument

import (
	"slices"
	"unsafe"

	"vitro/internal/compiler/ir"
)

// Fences and barriers name the memory that they order, so a work-item keeps a time for each.
const (
	globalTime = iota
	localTime
	numTimes
)

var timeFences = [numTimes]int64{ir.FenceGlobal, ir.FenceLocal}

// clock is a work-item's state, in private variables that the optimiser promotes.
type clock struct {
	self  *ir.Value // the base and the ids of its stamps
	times [numTimes][NumLevels]*ir.Value

	acquires bool                // some atomic's result is used, so that it can tell of another work-item
	fenced   [numTimes]*ir.Value // the stamp at the latest fence, or zero
	knows    *ir.Value           // a bit for each class of atomic address whose releases it has acquired
	pending  *ir.Value           // likewise, from relaxed loads, for the next fence to acquire
	agreed   *ir.Value           // in local memory: what the group knew at its barriers

	barriers     map[*ir.Value]int
	firstBarrier int       // the site
	arrivals     *ir.Value // the cells of the routine bad_barrier
}

func (r *rewriter) planClock(accesses []*access, work []*ir.Value) {
	r.barriers, r.firstBarrier = map[*ir.Value]int{}, len(r.Sites)
	fences := false
	for _, v := range work {
		switch {
		case v.Op == ir.OpBarrier && v.Scope == ir.ScopeSubgroup:
			r.Times[SubgroupLevel] = true
		case v.Op == ir.OpBarrier:
			r.Times[GroupLevel], fences = true, fences || v.Imm&ir.FenceGlobal != 0
			r.barriers[v] = r.addSite(Site{Pos: v.Pos}) - r.firstBarrier
		case v.Op == ir.OpFence, v.Op == ir.OpAtomic && v.Order >= ir.Release:
			fences = true
		}
	}
	if !slices.ContainsFunc(accesses, func(a *access) bool { return len(a.checks) > 0 }) {
		r.Races, r.Times = false, [NumLevels]bool{}
		return
	}
	r.acquires = slices.ContainsFunc(accesses, func(a *access) bool { return a.kind.isAtomic() && a.used })
	r.Releases = r.acquires && fences
	r.Times[LaneLevel] = r.Releases
	r.startClock()
}

func levelWord(level int, offset uintptr) uintptr {
	return unsafe.Offsetof(Header{}.Levels) + uintptr(level)*unsafe.Sizeof(Level{}) + offset
}

func (r *rewriter) startClock() {
	b := r.prologue
	local := b.Convert(ir.OpZExt, r.local, ir.I64)
	ids := [NumLevels]*ir.Value{r.group, r.i64(0), local}
	if r.Times[SubgroupLevel] {
		size := b.Query(ir.QueryMaxSubgroupSize, 0)
		ids[SubgroupLevel], ids[LaneLevel] = b.Op(ir.OpUDiv, local, size), b.Op(ir.OpURem, local, size)
	}
	r.self = r.word(unsafe.Offsetof(Header{}.Base))
	for level, id := range ids {
		r.self = b.Op(ir.OpOr, r.self, b.Op(ir.OpShl, id, r.word(levelWord(level, unsafe.Offsetof(Level{}.Shift)))))
		for time := range numTimes {
			r.times[time][level] = r.variable(ir.I64)
		}
	}
	r.knows, r.pending, r.fenced = r.variable(ir.I64), r.variable(ir.I64), [numTimes]*ir.Value{r.variable(ir.I64), r.variable(ir.I64)}
}

// variable returns private memory that starts as zero.
func (r *rewriter) variable(t ir.Type) *ir.Value {
	v := r.prologue.Alloca(int64(t.Size()), t.Size())
	set(r.prologue, v, r.f.Const(t, 0))
	return v
}

func get(b *ir.Builder, v *ir.Value) *ir.Value { return b.Load(ir.Int(8*int(v.Imm)), v, int(v.Imm)) }
func set(b *ir.Builder, v, x *ir.Value)        { b.Store(v, x, x.Type.Size()) }

// now returns the stamp of an access, but for its site.
func (r *rewriter) now(b *ir.Builder, time int) *ir.Value {
	sum := r.i64(0)
	for level, advances := range r.Times {
		if advances {
			sum = add(b, sum, get(b, r.times[time][level]))
		}
	}
	return add(b, r.self, sum)
}

func (r *rewriter) known(b *ir.Builder) *ir.Value {
	if !r.acquires {
		return r.i64(0)
	}
	return get(b, r.knows)
}

// advance steps the time of a level in the memory that fences names.
func (r *rewriter) advance(b *ir.Builder, level int, fences int64) {
	step, last := r.word(levelWord(level, unsafe.Offsetof(Level{}.TimeStep))), r.word(levelWord(level, unsafe.Offsetof(Level{}.TimeMask)))
	for time, fence := range timeFences {
		if fences&fence == 0 {
			continue
		}
		times := r.times[time]
		set(b, times[level], b.Op(ir.OpSMin, b.Op(ir.OpAdd, get(b, times[level]), step), last))
		for _, lower := range times[level+1:] {
			set(b, lower, r.i64(0))
		}
		if r.Releases {
			set(b, r.fenced[time], r.now(b, time))
		}
	}
}

func (r *rewriter) fence(v *ir.Value) {
	if !r.Releases || v.Scope == ir.ScopeWorkItem {
		return
	}
	b := ir.Before(v)
	if v.Order != ir.Acquire {
		r.advance(b, LaneLevel, v.Imm)
	}
	if v.Order != ir.Release {
		r.learn(b, r.knows, get(b, r.pending))
	}
}

func (r *rewriter) learn(b *ir.Builder, v, classes *ir.Value) {
	set(b, v, b.Op(ir.OpOr, get(b, v), classes))
}

// classOf sorts the address of an atomic into one of 64 classes. Neighbours get different
// ones, and so do the groups of an atomic that synchronises only within its own.
func (r *rewriter) classOf(b *ir.Builder, a *access) *ir.Value {
	word := b.Op(ir.OpLShr, asInteger(b, a.pointer()), r.i64(2))
	class := b.Op(ir.OpAdd, word, b.Op(ir.OpLShr, word, r.i64(6)))
	narrow := r.isIn(b, a, ir.SpaceLocal)
	if v := a.inst; v.Op == ir.OpAtomic && v.Scope <= ir.ScopeGroup {
		narrow = truth(b, true)
	}
	class = add(b, class, choose(b, narrow, r.group, r.i64(0)))
	return b.Op(ir.OpAnd, class, r.i64(int64(len(Header{}.Knowledge)-1)))
}

// release lets an atomic write, which has not run yet, publish what came before the work-item's latest fences.
func (r *rewriter) release(b *ir.Builder, a *access) {
	if !r.Releases || a.kind != atomicWrite {
		return
	}
	if a.inst.Order >= ir.Release {
		r.advance(b, LaneLevel, ir.FenceGlobal|ir.FenceLocal)
	}
	global, local := get(b, r.fenced[globalTime]), get(b, r.fenced[localTime])
	when(b, nonZero(b, b.Op(ir.OpOr, global, local)), 0, func() {
		r.call(b, "release", b.Convert(ir.OpTrunc, r.classOf(b, a), ir.I32), get(b, r.knows), global, local)
	})
}

// acquire learns of the releases that an atomic, which has run, may have read. OpenCL C 1 has only
// relaxed updates, and its programs put no fence behind them, so they acquire too.
func (r *rewriter) acquire(b *ir.Builder, a *access) {
	if v := a.inst; r.acquires && a.kind.isAtomic() && (a.used || v.Order == ir.Acquire || v.Order >= ir.AcquireRelease) && v.Type != ir.Void {
		class, into := r.classOf(b, a), r.knows
		if v.Op == ir.OpAtomic && v.Atomic() == ir.AtomicLoad && v.Order == ir.Relaxed {
			into = r.pending
		}
		passed := b.Load(ir.I64, b.Index(b.Offset(r.header, int64(unsafe.Offsetof(Header{}.Knowledge))), class, 8), 8)
		r.learn(b, into, b.Op(ir.OpOr, passed, b.Op(ir.OpShl, r.i64(1), class)))
	}
}

// shareKnowledge passes what any work-item has acquired to all that meet it at a barrier.
func (r *rewriter) shareKnowledge(before, behind *ir.Builder, level int) {
	own := before.Op(ir.OpOr, get(before, r.knows), get(before, r.pending))
	if level == SubgroupLevel {
		set(before, r.knows, before.Emit(ir.OpLaneReduce, ir.I64, ir.Attrs{Imm: int64(ir.OpOr)}, own))
		return
	}
	if r.agreed == nil {
		r.agreed = r.zeroed(8)
	}
	before.Emit(ir.OpAtomic, ir.I64, ir.Attrs{Imm: int64(ir.AtomicOr), Scope: ir.ScopeGroup}, r.agreed, own)
	set(behind, r.knows, behind.Load(ir.I64, r.agreed, 8))
}
