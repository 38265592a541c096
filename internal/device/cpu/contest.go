package cpu

import (
	"math"
	"sync"
	"sync/atomic"
	"time"

	"vitro/internal/compiler/x86"
)

const (
	// DefaultTuneAfter is about a third of what a variant takes to compile.
	DefaultTuneAfter = 20 * time.Millisecond
	// Each trial waits this many times as long as the one before, so that their cost vanishes.
	// They never end, since the best variant may change with the data.
	trialBackoff = 3
	// Good code for a bulky kernel takes about TuneAfter to build for each so many instructions.
	builtInTuneAfter = 40
)

// contest finds the fastest of the variants that can run the same work-groups. The cost model picks
// the first, but cannot know trip counts, how lanes diverge, or what gathers cost on this processor.
// Once the kernel has run long enough, each rival in turn is compiled in the background and gets a trial.
// A quick variant has one rival, the good code that it stands in for, which takes over without a trial.
type contest struct {
	kernel   *kernel
	champion atomic.Pointer[variant]
	trial    atomic.Pointer[trial] // nil between trials
	credit   atomic.Int64          // thread time left until the next trial

	mu      sync.Mutex
	busy    bool    // a rival is being built or tried
	trials  int     // that have ended
	entries []entry // the champion's too
	next    int     // of entries
}

// entry is a contestant. It has no variant before its first trial.
type entry struct {
	spec    x86.Spec
	variant *variant
}

// newContest returns nil if the variant has no rival.
func (k *kernel) newContest(spec x86.Spec, first *variant, rivalWidths []int) *contest {
	wait := k.module.device.config.TuneAfter
	if wait == 0 || len(rivalWidths) == 0 && !spec.Quick {
		return nil
	}
	c := &contest{kernel: k, entries: []entry{{spec, first}}}
	if spec.Quick {
		spec.Quick, rivalWidths = false, []int{spec.Width}
		wait *= time.Duration(k.program.Module.Func(k.name).Size() / builtInTuneAfter)
	}
	for _, spec.Width = range rivalWidths {
		c.entries = append(c.entries, entry{spec: spec})
	}
	c.champion.Store(first)
	c.credit.Store(int64(wait))
	return c
}

// spend records that a thread has run the kernel for so long.
func (c *contest) spend(took time.Duration) {
	if c.credit.Add(-int64(took)) > 0 || !c.mu.TryLock() {
		return
	}
	defer c.mu.Unlock()
	if c.busy {
		return
	}
	c.busy = true
	if c.entries[c.next].variant == c.champion.Load() {
		c.next = (c.next + 1) % len(c.entries)
	}
	go c.challenge(&c.entries[c.next])
	c.next = (c.next + 1) % len(c.entries)
}

// challenge opens a trial. Its goroutine ends with the one compilation. If that fails, so does the contest.
func (c *contest) challenge(rival *entry) {
	defer func() { _ = recover() }() // the champion runs on
	if rival.variant == nil {
		pool := c.kernel.module.device.pool
		pool.compiling.Lock()
		defer pool.compiling.Unlock()
		code, err := c.kernel.compile(rival.spec)
		if err != nil {
			return
		}
		if rival.variant, err = c.kernel.load(code); err != nil {
			return
		}
	}
	if c.entries[0].spec.Quick {
		c.champion.Store(rival.variant) // and the contest stays busy for ever
		return
	}
	c.trial.Store(&trial{contest: c, variants: [2]*variant{c.champion.Load(), rival.variant}})
}

// conclude ends the trial.
func (c *contest) conclude(winner *variant) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.champion.Store(winner)
	c.trial.Store(nil)
	c.busy, c.trials = false, c.trials+1
	wait := float64(c.kernel.module.device.config.TuneAfter) * math.Pow(trialBackoff, float64(c.trials))
	c.credit.Store(int64(min(wait, float64(time.Hour))))
}
