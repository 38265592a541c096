package cpu

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"vitro/internal/device"
)

// task is work that comes in numbered, independent pieces.
type task interface {
	// perform does pieces on the calling thread, as long as the seat gives it any.
	perform(s *seat) error
}

// job shares a task's pieces among threads. A stream reuses one for all its work.
//
// Each seat starts with an equal, contiguous share, so that a thread meets the
// same data in launch after launch. It claims ever smaller chunks of that, and
// then of the others' shares, which evens out unequal pieces and late threads.
type job struct {
	task  task
	seats []seat
	grain uint64 // the smallest chunk

	present atomic.Int32 // workers that have joined and not left, plus jobOpen
	taken   atomic.Int32 // seats, besides the owner's
	left    beacon
	err     atomic.Pointer[error]
}

const jobOpen = 1 << 30

// seat is one thread's part in a job.
type seat struct {
	next atomic.Uint64 // of its share
	end  uint64
	_    [112]byte // other threads read the share, which is on cache lines of its own

	job     *job
	index   int
	visited int    // shares that it has found used up
	claimed uint64 // pieces
	busy    time.Duration
	_       [88]byte
}

// reset readies the job for the pieces from first up to end.
func (j *job) reset(t task, first, end uint64, threads int) {
	n := min(uint64(threads), end-first)
	j.task, j.grain = t, max((end-first)/(n*128), 1)
	j.seats = slices.Grow(j.seats[:0], int(n))[:n]
	j.taken.Store(0)
	j.err.Store(nil)
	for i := range j.seats {
		s := &j.seats[i]
		s.next.Store(first)
		first += (end - first) / (n - uint64(i))
		s.end, s.job, s.index, s.visited, s.claimed = first, j, i, 0, 0
	}
}

// claim returns the next chunk of pieces. The count is zero when none is left or the job has failed.
func (s *seat) claim() (first, count uint64) {
	j := s.job
	for s.visited < len(j.seats) && j.err.Load() == nil {
		share := &j.seats[(s.index+s.visited)%len(j.seats)]
		first = share.next.Load()
		if count = share.end - first; count == 0 {
			s.visited++
			continue
		}
		if len(j.seats) > 1 {
			count = min(count, max(count/4, j.grain))
		}
		if share.next.CompareAndSwap(first, first+count) {
			s.claimed += count
			return first, count
		}
	}
	return 0, 0
}

// join has a worker take a seat, if the job is still open and has one free.
func (j *job) join() {
	for {
		present := j.present.Load()
		if present&jobOpen == 0 {
			return
		}
		if j.present.CompareAndSwap(present, present+1) {
			break
		}
	}
	if index := int(j.taken.Add(1)); index < len(j.seats) {
		j.work(index)
	}
	if j.present.Add(-1) == 0 {
		j.left.advance(1)
	}
}

// close lets no more workers join, and waits for those that have.
func (j *job) close() {
	j.present.Add(-jobOpen)
	for seen := j.left.count.Load(); j.present.Load() != 0; seen = j.left.count.Load() {
		j.left.await(seen, workerSpin, workerPatience)
	}
}

func (j *job) work(index int) {
	s, start := &j.seats[index], time.Now()
	if err := perform(j.task, s); err != nil {
		j.fail(err)
	}
	s.busy = time.Since(start)
}

func (j *job) fail(err error) { j.err.CompareAndSwap(nil, &err) }

func (j *job) failure() error {
	if err := j.err.Load(); err != nil {
		return *err
	}
	return nil
}

// perform turns a panic, such as that of a copy to a bad address, into an error.
func perform(t task, s *seat) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = &device.Fault{Cause: invalidAccess(cause.Addr())}
		default:
			err = &device.Fault{Cause: fmt.Sprint(cause)}
		}
	}()
	return t.perform(s)
}
