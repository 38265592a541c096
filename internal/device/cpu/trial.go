package cpu

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

const (
	// A launch under trial has room for so many heats, spread over all its work-groups.
	// In a heat, each of the two variants runs one slice of them, next to the other's.
	heatsPerLaunch  = 32
	slicesPerLaunch = 256
	// A slice that is any shorter would measure the clock.
	minSlice = 10 * time.Microsecond

	// A rival loses early if it takes twice as long in each heat, and wins early if it takes half as
	// long. Otherwise it must be clearly faster over many.
	heatsToLose, heatsToWin, manyHeats = 3, 6, 24
	rout, clearWin                     = 2.0, 0.93
)

// trial times a rival against the champion on the program's own launches. Each work-group still
// runs once, and all variants compute the same.
type trial struct {
	contest  *contest
	variants [2]*variant // the champion and the rival

	mu     sync.Mutex
	heats  []heat
	over   bool
	paused []progress // of threads whose launch has ended
}

// heat is the nanoseconds that the champion and the rival took for a work-group.
type heat [2]float64

func (h heat) ratio() float64 { return h[1] / h[0] }

// weight lets costly parts of a launch count for more, but not a thread that lost its core for a while.
func (h heat) weight() float64 { return min(h[0], h[1]) }

func (t *trial) record(h heat) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.over {
		return
	}
	t.heats = append(t.heats, h)
	if winner, decided := judge(t.heats); decided {
		t.over = true
		t.contest.conclude(t.variants[winner])
	}
}

// judge returns the index of the winner, once the heats show one. It sorts them.
func judge(heats []heat) (winner int, decided bool) {
	slices.SortFunc(heats, func(a, b heat) int { return cmp.Compare(a.ratio(), b.ratio()) })
	switch n := len(heats); {
	case n >= heatsToLose && heats[0].ratio() > rout:
		return 0, true
	case n >= heatsToWin && heats[n-1].ratio() < 1/rout:
		return 1, true
	case n < manyHeats:
		return 0, false
	}
	var balance float64
	for _, h := range heats {
		if h.ratio() < clearWin {
			balance += h.weight()
		} else {
			balance -= h.weight()
		}
	}
	if balance > 0 {
		return 1, true
	}
	return 0, true
}

// racer is one thread's way through a launch of a kernel that has a contest.
type racer struct {
	runner
	contest *contest

	trial *trial // that the fields below belong to
	progress
	rest uint64 // work-groups for the champion before the next heat
}

// progress outlasts a launch, so that one with a work-group for each thread can be tried too.
type progress struct {
	plan *plan
	heat heat // so far
	turn int  // slices run: 0 and 1 are one heat, 2 and 3 the next, in the other order
}

func (t *trial) resume(p *plan) progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.paused) == 0 {
		return progress{plan: p}
	}
	next := t.paused[0]
	if t.paused = t.paused[1:]; next.plan != p {
		return progress{plan: p}
	}
	return next
}

func (r *racer) pause() {
	if t := r.trial; t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.paused = append(t.paused, r.progress)
	}
}

func (r *racer) run(first, count uint64) error {
	for count > 0 {
		v, n, side := r.pick(count)
		start := time.Now()
		if err := r.runWith(v, first, n); err != nil {
			return err
		}
		took := time.Since(start)
		if side >= 0 {
			r.finishSlice(side, float64(took+1)/float64(n))
		} else if r.trial == nil {
			r.contest.spend(took)
		}
		first, count = first+n, count-n
	}
	return nil
}

// pick returns the variant for the next n of count work-groups and, if they are a slice, its side in the heat.
func (r *racer) pick(count uint64) (v *variant, n uint64, side int) {
	if t := r.contest.trial.Load(); t != r.trial {
		if r.trial, r.rest = t, 0; t != nil {
			r.progress = t.resume(r.launch.plan)
		}
	}
	switch {
	case r.trial == nil || r.plan.slice() > r.plan.groups:
		return r.contest.champion.Load(), count, -1
	case r.rest > 0:
		n = min(r.rest, count)
		r.rest -= n
		return r.trial.variants[0], n, -1
	default:
		side = (r.turn + r.turn/2) % 2
		return r.trial.variants[side], min(r.plan.slice(), count), side
	}
}

func (r *racer) finishSlice(side int, each float64) {
	r.heat[side] = each
	if r.turn++; r.turn%2 == 0 {
		r.trial.record(r.heat)
		period := r.plan.groups / heatsPerLaunch
		r.rest = period - min(period, 2*r.plan.slice())
	}
}

// slice returns how many work-groups a variant runs in a heat.
func (p *plan) slice() uint64 {
	slice := max(p.groups/slicesPerLaunch, 1)
	if each := p.variant.itemPicoseconds.Load(); each != 0 {
		group := float64(each) / 1000 * p.items / float64(p.groups)
		slice = max(slice, uint64(float64(minSlice)/group))
	}
	return slice
}
