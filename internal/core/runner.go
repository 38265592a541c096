package core

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	// runnerNap is how long work can go unnoticed while the runner is not eager.
	runnerNap = time.Millisecond

	// runnerNaps is how many naps in a row with nothing enqueued end the runner.
	runnerNaps = 4

	// runnerGrace is how long the runner leaves new work to a caller who may be about to wait for it.
	runnerGrace = 10 * time.Microsecond

	// pollGap is how long the runner sleeps between looks at a pipeline that has
	// work. One look is over within pollLength, so a waiter can afford to see it out.
	pollGap    = 20 * time.Microsecond
	pollLength = 50 * time.Microsecond

	// waiterSpin is how long a waiter that cannot help stays awake. It is short,
	// since all cores may be computing.
	waiterSpin = 10 * time.Microsecond
)

// runner is the state of the goroutine that runs what nobody waits for. The
// queue starts it on demand, and it ends by itself when the queue falls idle.
//
// Waking it costs many times what a small launch does, and is wasted when the
// caller waits next. So it naps and looks by itself, and is woken for each
// command only once the program has shown that it leaves work to it.
type runner struct {
	wake     chan struct{}
	alive    bool
	summoned bool // since it last looked
	eager    bool
}

// summonRunner sees to it that work which nobody is driving gets run. The lock is held.
func (q *Queue) summonRunner(atOnce bool) {
	if !q.needsDriver() {
		return
	}
	r := &q.runner
	r.summoned = true
	if !r.alive {
		r.alive = true
		go q.run()
	} else if atOnce && len(r.wake) == 0 {
		r.wake <- struct{}{}
	}
}

func (q *Queue) needsDriver() bool {
	return !q.driven && (q.schedule.hasWork() || q.inFlight.head != nil)
}

func (q *Queue) run() {
	defer contain(nil)
	nap := time.NewTimer(runnerNap)
	for naps := 0; q.look(&naps); {
		nap.Reset(runnerNap)
		select {
		case <-q.runner.wake:
		case <-nap.C:
		}
	}
}

// look drives the queue if it needs that, and reports whether the runner is to live on.
func (q *Queue) look(naps *int) bool {
	r := &q.runner
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.needsDriver() {
		waits := q.waits.Load()
		q.mu.Unlock()
		spinUntil(func() bool { return q.waits.Load() != waits }, runnerGrace)
		q.mu.Lock()
		if q.waits.Load() != waits {
			*naps = 0
			return true
		}
	}
	for q.needsDriver() {
		r.eager = true
		if q.drive(nil); q.inFlight.head != nil {
			q.mu.Unlock()
			_ = unix.Nanosleep(&unix.Timespec{Nsec: int64(pollGap)}, nil) // Go's timers take a millisecond; a signal only cuts it short
			q.mu.Lock()
		}
	}
	if *naps++; r.summoned {
		*naps, r.summoned = 0, false
	}
	r.alive = *naps < runnerNaps
	return r.alive
}

func spinUntil(done func() bool, limit time.Duration) {
	if done() {
		return
	}
	for start := time.Now(); !done() && time.Since(start) < limit; {
		continue
	}
}
