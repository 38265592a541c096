package core

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"vitro/internal/device"
)

// State is how far an event has come.
type State int32

// The states, in order. An event that failed is Complete, with an error.
const (
	Queued State = iota
	Submitted
	Running
	Complete
)

// Times is when a command reached each state.
type Times struct {
	Queued, Submitted, Start, End device.Time
}

// Forever is the timeout that never passes.
const Forever time.Duration = math.MaxInt64

// Event is a flag that a command or the host signals, and that commands and
// the host wait for. The zero Event is Queued; it holds nothing that must be released.
type Event struct {
	Timed bool // it gets its Times on any queue; set before its first use

	state atomic.Int32
	queue atomic.Pointer[Queue] // of the command that is to signal it, if any

	mu        sync.Mutex
	err       error
	times     Times
	tasks     []*task // that are parked until it completes
	sleepers  *sleepers
	callbacks []callback
}

type callback struct {
	state State
	f     func(error)
}

// State returns how far the event has come. A program that polls is waiting,
// so the event's queue is flushed.
func (e *Event) State() State {
	state := State(e.state.Load())
	if state == Queued {
		e.flush()
	}
	return state
}

func (e *Event) flush() {
	if q := e.queue.Load(); q != nil {
		q.Flush()
	}
}

func (e *Event) isComplete() bool { return State(e.state.Load()) == Complete }

// Err returns why a complete event failed, or nil.
func (e *Event) Err() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.err
}

// Times returns the times of a complete event, if its queue takes them.
func (e *Event) Times() Times {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.times
}

// Signal completes the event from the host and reports true, unless it is
// complete already. With an error, the commands that wait for it fail too.
func (e *Event) Signal(err error) bool {
	now := device.Now()
	return e.complete(err, Times{now, now, now, now}, false)
}

// Reset makes the event Queued again. Whoever was waiting when it completed is not held back.
func (e *Event) Reset() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.err, e.times = nil, Times{}
	e.state.Store(int32(Queued))
}

// Notify has f called once, with the event's error, when it has reached a
// state. If it has already, f runs before Notify returns, and otherwise on a
// goroutine that starts all such functions in order. It may call back into the
// core, and wait for another such function.
func (e *Event) Notify(state State, f func(err error)) {
	e.mu.Lock()
	reached, err := State(e.state.Load()) >= state, e.err
	if !reached {
		e.callbacks = append(e.callbacks, callback{state, f})
		slices.SortStableFunc(e.callbacks, func(a, b callback) int { return int(a.state - b.state) })
	}
	e.mu.Unlock()
	if reached {
		f(err)
	}
}

// Wait returns the event's error once it is complete, or ErrTimeout. A caller
// that waits Forever runs the commands of the event's queue itself if it can.
func (e *Event) Wait(timeout time.Duration) error {
	var start time.Time
	if timeout != Forever {
		start = time.Now()
	}
	q := e.queue.Load()
	if q != nil && timeout > 0 {
		if o := q.Context.Runtime.observers.Load(); o != nil {
			defer o.waited(device.Now())
		}
	}
	if q != nil && timeout == Forever {
		q.help(e)
	} else {
		e.flush()
	}
	if timeout > 0 {
		spinUntil(e.isComplete, min(timeout, waiterSpin))
		defer callbacks.linger()
	}
	e.mu.Lock()
	if err := e.err; e.isComplete() {
		e.mu.Unlock()
		return err
	}
	if e.sleepers == nil {
		e.sleepers = &sleepers{woken: make(chan struct{})}
	}
	s := e.sleepers
	e.mu.Unlock()
	return s.sleep(start, timeout)
}

// subscribe has t told of the event's completion, and reports true, unless that is past.
func (e *Event) subscribe(t *task) (subscribed bool, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.isComplete() {
		return false, e.err
	}
	e.tasks = append(e.tasks, t)
	return true, nil
}

func (e *Event) start() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.isComplete() {
		e.reach(Running)
	}
}

// complete signals the event. Only a command may do so again, to leave its times.
func (e *Event) complete(err error, times Times, again bool) bool {
	e.mu.Lock()
	if e.isComplete() && !again {
		e.mu.Unlock()
		return false
	}
	e.err, e.times = err, times
	e.reach(Complete)
	if s := e.sleepers; s != nil {
		s.wake(err)
	}
	tasks := e.tasks
	e.tasks, e.sleepers = nil, nil
	e.mu.Unlock()
	for _, t := range tasks {
		t.queue.resolve(t, err)
	}
	return true
}

func (e *Event) reach(state State) {
	for len(e.callbacks) > 0 && e.callbacks[0].state <= state {
		f, err := e.callbacks[0].f, e.err
		callbacks.post(func() { f(err) })
		e.callbacks = e.callbacks[1:]
	}
	e.state.Store(int32(state))
}
