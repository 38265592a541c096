package core

import (
	"slices"
	"time"

	"vitro/internal/device"
)

// Hooks is how a tool watches the runtime. Any may be nil. They are called on
// any goroutine, several at once, and under no lock. Those that tell of a
// finished command return before its event completes, and must not wait for its queue.
type Hooks struct {
	// Building may change the source, its name and the options.
	Building func(b *Build)

	// Built follows each compilation, link or build, failed or not.
	Built func(b *Build)

	// Opened tells of a new context.
	Opened func(c *Context)

	// Loaded tells of a module before any of its kernels exists.
	Loaded func(m *Module)

	// Compiled tells of machine code that was made, or fetched from the cache, for a launch.
	Compiled func(m *Module, kernel string, took time.Duration)

	// Select says what the tool wants of a launch, before anyone's Enqueued. It
	// gets their record, whose LocalSize may yet change.
	Select func(l *LaunchRecord) Interest

	// Enqueued and Launched get the same record, before and after the launch runs.
	// A tool that begins to observe between the two gets neither.
	Enqueued func(l *LaunchRecord)
	Launched func(l *LaunchRecord)

	// Starting comes between them, once the launch's dependencies are met and just before it runs.
	// The launch then runs alone: the device has finished the queue's earlier commands,
	// and is given no later one until Launched has returned.
	Starting func(l *LaunchRecord)

	Transferred func(t *TransferRecord)

	// HostWrote tells of bytes that the host has written, or may write, with no transfer.
	HostWrote func(m *Memory, offset, size int64)

	// Freeing tells the first tool that has it that nothing uses m any more. The addresses
	// are not used again until the tool calls free.
	Freeing func(m *Memory, free func())

	// Waited follows each time that a caller has blocked on a command that had not finished.
	Waited func(took time.Duration)
}

// observers is the hooks of every tool. A list never changes once it is published.
type observers []*Hooks

// Observe adds a tool's hooks, after those already there, until stop is called.
func (r *Runtime) Observe(h *Hooks) (stop func()) {
	r.changeObservers(func(o observers) observers { return append(o, h) })
	return func() {
		r.changeObservers(func(o observers) observers { return *o.without(h) })
	}
}

func (r *Runtime) changeObservers(change func(observers) observers) {
	r.observing.Lock()
	defer r.observing.Unlock()
	if changed := change(slices.Clone(r.observers.Load().list())); len(changed) > 0 {
		r.observers.Store(&changed)
	} else {
		r.observers.Store(nil)
	}
}

func (o *observers) list() observers {
	if o == nil {
		return nil
	}
	return *o
}

func (o *observers) without(h *Hooks) *observers {
	rest := slices.DeleteFunc(slices.Clone(*o), func(other *Hooks) bool { return other == h })
	return &rest
}

func (o *observers) waited(since device.Time) {
	took := device.Now().Sub(since)
	for _, h := range *o {
		if h.Waited != nil {
			h.Waited(took)
		}
	}
}

// tell calls one hook of each tool.
func tell[R Build | LaunchRecord | TransferRecord](o *observers, hook func(*Hooks) func(*R), record *R) {
	for _, h := range o.list() {
		if f := hook(h); f != nil {
			f(record)
		}
	}
}
