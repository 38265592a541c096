package instrument

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// This file works out which accesses can race, and so which stamps each piece of memory needs.

// pool is objects that one access can reach more than one of, or that overlap. They agree on their shadows.
type pool struct {
	parent *pool
	Shadows
	shared bool                          // it has memory that other groups see
	kinds  map[int]*[numAccessKinds]bool // the accesses in each stretch between barriers
}

func (p *pool) find() *pool {
	for p.parent != nil {
		p = p.parent
	}
	return p
}

func (p *pool) join(q *pool) {
	if p, q = p.find(), q.find(); p != q {
		q.parent, p.shared = p, p.shared || q.shared
	}
}

func (k accessKind) log() Log {
	return [...]Log{plainRead: Reads, plainWrite: Writes, atomicRead: Reads, atomicWrite: Updates}[k]
}

func (k accessKind) conflictsWith(other accessKind) bool {
	return (k.writes() || other.writes()) && (!k.isAtomic() || !other.isAtomic())
}

// planRaces settles which logs each access checks, and whether it enters one. An access needs neither
// if no other can conflict with it: if the launch never writes its buffer, or barriers keep all writes away.
func (r *rewriter) planRaces(accesses []*access, work []*ir.Value) {
	if !r.Races {
		return
	}
	widenBarriers(work)
	r.formPools(accesses)
	r.findSynchronisation(accesses)
	r.findTold(accesses)
	stretches := findStretches(r.f, work)
	kindsNear := func(a *access) *[numAccessKinds]bool {
		stretch := 0
		if !a.pool.shared {
			stretch = stretches[a.inst]
		}
		if a.pool.kinds[stretch] == nil {
			a.pool.kinds[stretch] = new([numAccessKinds]bool)
		}
		return a.pool.kinds[stretch]
	}
	accesses = slices.DeleteFunc(slices.Clone(accesses), func(a *access) bool { return a.pool == nil })
	for _, a := range accesses {
		a.pool = a.pool.find()
		kindsNear(a)[a.kind] = true
	}
	for _, a := range accesses {
		for other, present := range kindsNear(a) {
			if log := accessKind(other).log(); present && a.kind.conflictsWith(accessKind(other)) && !slices.Contains(a.checks, log) {
				a.checks = append(a.checks, log)
			}
		}
		if slices.Sort(a.checks); len(a.checks) > 0 {
			a.pool.Logs[a.kind.log()], a.pool.Cell = true, a.unit(a.pool.Cell)
		}
	}
	for _, t := range r.roots {
		if t.pool != nil {
			t.Shadows = t.pool.find().Shadows
		}
	}
}

func (r *rewriter) formPools(accesses []*access) {
	places := map[int]*root{}
	for _, t := range r.roots {
		if t.Space != ir.SpacePrivate && !t.readOnly {
			t.pool = &pool{Shadows: Shadows{Cell: largestAlign}, shared: isShared(t.Space), kinds: map[int]*[numAccessKinds]bool{}}
			places[t.Place] = t
		}
	}
	firsts := map[int]*root{}
	for _, pair := range r.Aliases {
		for _, place := range pair {
			if t := places[place]; t != nil && firsts[pair[0]] == nil {
				firsts[pair[0]] = t
			} else if t != nil {
				t.pool.join(firsts[pair[0]].pool)
			}
		}
	}
	looksUp := false
	for _, a := range accesses {
		for _, t := range a.roots {
			if t.pool == nil || t == r.elsewhere && !isShared(a.pointer().Type.Space) {
				continue
			}
			if a.pool == nil {
				a.pool = t.pool
			}
			a.pool.join(t.pool)
			looksUp = looksUp || t == r.elsewhere
		}
	}
	for _, t := range r.roots {
		if looksUp && t.isBuffer() {
			t.pool.join(r.elsewhere.pool)
		}
	}
}

// findStretches numbers the accesses, so that a barrier on local memory lies between any two with different numbers.
func findStretches(f *ir.Func, work []*ir.Value) map[*ir.Value]int {
	parents := make([]int, f.NumBlocks())
	for i := range parents {
		parents[i] = i
	}
	find := func(i int) int {
		for ; parents[i] != i; i = parents[i] {
			parents[i] = parents[parents[i]]
		}
		return i
	}
	stretches, current := map[*ir.Value]int{}, 0
	for _, v := range work {
		if v == v.Block.First() {
			current = v.Block.ID
		}
		switch {
		case v.Op == ir.OpBarrier && v.Scope != ir.ScopeSubgroup && v.Imm&ir.FenceLocal != 0:
			current = len(parents)
			parents = append(parents, current)
		case v.Op.IsTerminator():
			for _, succ := range v.Block.Succs {
				parents[find(succ.ID)] = find(current)
			}
		case v.ReadsMemory() || v.WritesMemory():
			stretches[v] = current
		}
	}
	for v, stretch := range stretches {
		stretches[v] = find(stretch)
	}
	return stretches
}
