package cpu

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// workerSpin is how long a thread stays awake for more work, or for the end
	// of a job. It covers the gap between the launches of a busy program.
	workerSpin = 200 * time.Microsecond

	// workerPatience is how long a worker sleeps before it ends.
	workerPatience = 5 * time.Second

	// spareProcs is how many goroutines can run beside those that compute.
	spareProcs = 4
)

// pool lends threads to the jobs of all of a device's streams and sub-devices.
// A job's owner always works too, so the pool has one worker fewer than the
// device has threads. Workers start with the first job, and end when long idle.
type pool struct {
	compiling sync.Mutex // lets one rival at a time take a core from the workers

	size    int
	open    [16]atomic.Pointer[job]
	posted  beacon
	workers atomic.Int32
	procs   sync.Once
}

// run does a job with as many of its seats filled as workers allow, and
// returns when it is done and no worker looks at it any more.
func (p *pool) run(j *job) {
	slot := p.post(j)
	j.work(0)
	if slot != nil {
		slot.Store(nil)
		j.close()
	}
}

// post offers a job to the workers, unless too many are on offer.
func (p *pool) post(j *job) *atomic.Pointer[job] {
	if len(j.seats) == 1 {
		return nil
	}
	for i := range p.open {
		if slot := &p.open[i]; slot.CompareAndSwap(nil, j) {
			j.present.Store(jobOpen)
			p.posted.advance(len(j.seats) - 1)
			p.hire()
			return slot
		}
	}
	return nil
}

func (p *pool) hire() {
	// A thread in kernel code keeps its place in Go's scheduler for up to 10 ms.
	// Without spare places, the host's calls into the driver would wait that long.
	p.procs.Do(func() {
		if want := p.size + spareProcs; runtime.GOMAXPROCS(0) < want {
			runtime.GOMAXPROCS(want)
		}
	})
	for n := p.workers.Load(); int(n) < p.size; n = p.workers.Load() {
		if p.workers.CompareAndSwap(n, n+1) {
			go p.serve()
		}
	}
}

// serve is a worker. Job.work contains every panic.
func (p *pool) serve() {
	defer p.workers.Add(-1)
	for {
		seen := p.posted.count.Load()
		for i := range p.open {
			if j := p.open[i].Load(); j != nil {
				j.join()
			}
		}
		if !p.posted.await(seen, workerSpin, workerPatience) {
			return
		}
	}
}
