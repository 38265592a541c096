// Package host makes the checker's notes on a program's use of OpenCL and Level Zero: the calls that
// fail, and the objects that are never released.
package host

import (
	"fmt"
	"sync"
	"sync/atomic"

	"vitro/internal/calls"
	"vitro/internal/check/record"
	"vitro/internal/core"
	"vitro/internal/report/findings"
)

// maxObjects bounds the memory that a program which leaks without end can make us use.
const maxObjects = 1 << 20

// An object is one to which the program holds references. Those that the driver holds do not count.
type object struct {
	references int
	alive      *atomic.Uint64 // counts the objects that were made at the same place
}

type watcher struct {
	recorder *record.Recorder

	mu      sync.Mutex
	objects map[uintptr]object
}

// Attach gives the recorder its notes and backtraces, for as long as the process lives.
func Attach(rt *core.Runtime, r *record.Recorder) {
	w := &watcher{recorder: r, objects: map[uintptr]object{}}
	calls.Observe(calls.Observer{Called: w.called, Details: true})
	// An API tells only that a build has failed, and keeps the reason in a log.
	rt.Observe(&core.Hooks{Built: func(b *core.Build) {
		if b.Err != nil {
			calls.Explain(b.Err)
		}
	}})
}

func (w *watcher) called(c *calls.Call) {
	switch {
	case c.Status == 0:
		if w.recorder.Checks.Has(findings.Leak) {
			w.follow(c)
		}
	case isFailure(c) && w.recorder.Checks.Has(findings.APIError):
		w.recorder.NoteCall(findings.APIError, c, func() string {
			return fmt.Sprintf("%s(%s) failed with %s: %s", c.Name, c.Arguments, c.StatusName, reasonOf(c))
		})
	}
}

// follow keeps the counts of live objects exact at all times, since no code of ours need run when the process ends.
func (w *watcher) follow(c *calls.Call) {
	if c.Made == nil && c.Retained == 0 && c.Released == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.change(c.Retained, 1)
	for _, handle := range c.Released {
		w.change(handle, -1)
	}
	for _, handle := range c.Made {
		// An address can be used again before the thread that freed it has told us.
		if handle == 0 || w.change(handle, 1) || len(w.objects) >= maxObjects {
			continue
		}
		message := func() string { return fmt.Sprintf("%s from %s was never released", madeBy(c.Name), c.Name) }
		if alive := w.recorder.NoteCall(findings.Leak, c, message); alive != nil {
			w.objects[handle] = object{1, alive}
		}
	}
}

// change adds to the references of an object, and reports whether it is known.
func (w *watcher) change(handle uintptr, by int) bool {
	o, known := w.objects[handle]
	if o.references += by; known && o.references > 0 {
		w.objects[handle] = o
	} else if known {
		delete(w.objects, handle)
		o.alive.Add(^uint64(0))
	}
	return known
}
