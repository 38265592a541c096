package core

import (
	"sync"
	"sync/atomic"
	"time"
)

// callbacks runs the program's own functions on goroutines that serve no
// queue. They may therefore enqueue work and wait for it.
var callbacks dispatcher

const (
	// callbackGrace bounds how long a wait lingers for callbacks that are due.
	// Programs often take them to be over when the wait is, but it cannot insist:
	// a callback may need a lock that the waiter holds, or be the waiter.
	callbackGrace = 2 * time.Millisecond

	// callbackPatience is how long a callback may hold up the next, for which it could be waiting.
	callbackPatience = 50 * time.Millisecond

	// maxOvertaken bounds the callbacks that others have passed, each of which keeps a thread.
	maxOvertaken = 256
)

// dispatcher starts functions in order, each when the one before has returned
// or has outlasted callbackPatience. Its goroutine lives while there are
// functions to run. One that is overtaken ends when its function returns.
type dispatcher struct {
	mu        sync.Mutex
	due       []func()
	turn      uint64 // rises when a function is taken or overtaken
	overtaken int
	watched   bool          // a timer is to call watch
	idle      chan struct{} // closed when nothing is left to run
	busy      atomic.Bool
}

func (d *dispatcher) post(f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.due = append(d.due, f)
	if !d.busy.Swap(true) {
		d.idle = make(chan struct{})
		go d.run(d.turn)
	}
	if !d.watched {
		d.watchLater()
	}
}

func (d *dispatcher) run(turn uint64) {
	for f := d.take(&turn); f != nil; f = d.take(&turn) {
		call(f)
	}
}

// take returns the next function for the goroutine that had the given turn, or nil if it is to end.
func (d *dispatcher) take(turn *uint64) (f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case *turn != d.turn:
		d.overtaken--
	case len(d.due) == 0:
		d.busy.Store(false)
		close(d.idle)
	default:
		d.turn++
		f, *turn = d.due[0], d.turn
		d.due[0], d.due = nil, d.due[1:]
	}
	return f
}

func (d *dispatcher) watchLater() {
	d.watched = true
	turn := d.turn
	time.AfterFunc(callbackPatience, func() { d.watch(turn) })
}

// watch hands the functions that are due to a new goroutine, if none was taken since the given turn.
func (d *dispatcher) watch(turn uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.due) == 0 {
		d.watched = false
		return
	}
	if turn == d.turn && d.overtaken < maxOvertaken {
		d.turn++
		d.overtaken++
		go d.run(d.turn)
	}
	d.watchLater()
}

func (d *dispatcher) linger() {
	if !d.busy.Load() {
		return
	}
	d.mu.Lock()
	idle := d.idle
	d.mu.Unlock()
	select {
	case <-idle:
	case <-time.After(callbackGrace):
	}
}

func call(f func()) {
	defer contain(nil)
	f()
}
