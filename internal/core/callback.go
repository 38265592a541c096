package core

import (
	"sync"
	"sync/atomic"
	"time"
)

// callbacks runs the program's own functions, in order, on a goroutine that
// serves no queue. They may therefore enqueue work and wait for it.
var callbacks dispatcher

// callbackGrace bounds how long a wait lingers for callbacks that are due.
// Programs often take them to be over when the wait is, but it cannot insist:
// a callback may need a lock that the waiter holds, or be the waiter.
const callbackGrace = 2 * time.Millisecond

// dispatcher owns a goroutine, which lives while there are functions to run.
type dispatcher struct {
	mu   sync.Mutex
	due  []func()
	idle chan struct{} // closed when the goroutine ends
	busy atomic.Bool
}

func (d *dispatcher) post(f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.due = append(d.due, f)
	if !d.busy.Swap(true) {
		d.idle = make(chan struct{})
		go d.run()
	}
}

func (d *dispatcher) run() {
	for due := d.take(); len(due) > 0; due = d.take() {
		for _, f := range due {
			call(f)
		}
	}
}

func (d *dispatcher) take() (due []func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if due, d.due = d.due, nil; len(due) == 0 {
		d.busy.Store(false)
		close(d.idle)
	}
	return due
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
