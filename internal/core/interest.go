package core

import (
	"errors"
	"fmt"

	"vitro/internal/compiler/counters"
	"vitro/internal/device"
)

// Interest is what a tool wants of one launch. The zero value only watches it.
type Interest struct {
	Ignore bool // its Enqueued and Launched hooks are not to be called
	Count  bool // the launch is to keep the exact counters
	Parts  int  // as in device.Counts; the most that anyone asks for

	Watcher device.Watcher // if not nil, follows the launch while it runs

	// Reading, if not nil, is for this launch alone. Only the first tool that asks is served: see LaunchRecord.Reading.
	Reading *device.Reading

	// Code, if not nil, is to run in the kernel's place, with Resource as its hidden argument. The tool
	// keeps that memory alive. Only the first tool that asks is served: see LaunchRecord.Code.
	Code      *Code
	Resource  uintptr
	FixGroups bool // Code runs in work-groups of LaunchRecord.GroupSize, rather than as the device likes

	// Bind, if not nil, chooses the resource instead. It is called after Hooks.Starting, only if
	// Code is about to run, and makes the launch run alone too. An error fails the launch.
	Bind func(*LaunchRecord) (resource uintptr, err error)

	// Done, if not nil, is called before the Launched hooks, whether or not the launch, or Code, has run.
	Done func(*LaunchRecord)

	// Run, if not nil, runs the launch in the device's stead, in work-groups of LaunchRecord.GroupSize.
	// It is for a debugger, on a device whose modules have an Assembler. Only one tool may ask.
	Run func(*Execution) error

	// Paused, if not nil, tells such a debugger what Code has newly found when it comes to
	// an ir.Builder.Pause. Given nothing, the debugger does not stop.
	Paused func(*LaunchRecord) string
}

// Measured returns a launch that is run with the given interest, whatever the
// tools want, and whose record goes to done as it would to a Launched hook.
// Any other command, and a launch without work-items, comes back unchanged.
func Measured(c Command, interest Interest, done func(*LaunchRecord)) Command {
	l, ok := c.(*launch)
	if !ok || l.Plan == nil {
		return c
	}
	measured := *l
	measured.measured, measured.interest, measured.done = true, interest, done
	return &measured
}

// open starts the record of a launch, and settles who sees it and which code it runs.
func (t *task) open(l *launch) {
	t.record = &LaunchRecord{Queue: t.queue, Kernel: l.kernel, Range: l.shape, LocalSize: l.Plan.LocalSize(), Thread: t.thread, Times: t.times, given: l}
	all, tools := l.interest, t.observers.list()
	watchers := l.interest.addWatcher(nil)
	l = t.serve(l, &all)
	for _, h := range tools {
		if h.Select == nil {
			continue
		}
		if one := h.Select(t.record); one.Ignore {
			t.observers = t.observers.without(h)
		} else {
			all.Count, all.Parts = all.Count || one.Count, max(all.Parts, one.Parts)
			watchers = one.addWatcher(watchers)
			l = t.serve(l, &one)
		}
	}
	for _, h := range t.observers.list() {
		t.alone = t.alone || h.Starting != nil
	}
	if t.record.run != nil {
		t.record.LocalSize = t.record.GroupSize()
	}
	if code := t.record.Code; all.Count && t.record.run != nil {
		t.record.Uncounted = errors.New("it runs under the debugger")
	} else if all.Count && code != nil {
		t.record.Uncounted = fmt.Errorf("%s has rewritten the kernel", code.Tool)
	} else if all.Count {
		l = l.counted(t.record, all.Parts)
	}
	if watchers != nil || t.record.Reading != nil {
		watched := *l
		watched.Watchers, watched.Reading, l = watchers, t.record.Reading, &watched
	}
	t.command = l
}

// serve notes what one tool wants done around a launch, and returns the launch with its code.
func (t *task) serve(l *launch, want *Interest) *launch {
	if t.record.Reading == nil {
		t.record.Reading = want.Reading
	}
	if want.Done != nil {
		t.record.done = append(t.record.done, want.Done)
	}
	if want.Run != nil {
		t.record.run, t.alone = want.Run, true
	}
	if want.Code == nil {
		return l
	}
	changed := l.rewritten(t.record, want)
	if changed != l {
		t.record.paused = want.Paused
	}
	if changed != l && want.Bind != nil {
		t.record.bind, t.alone = want.Bind, true
	}
	return changed
}

// prepare gives the tools their last word on a launch that runs alone.
func (t *task) prepare() error {
	tell(t.observers, func(h *Hooks) func(*LaunchRecord) { return h.Starting }, t.record)
	if t.record.bind == nil {
		return nil
	}
	resource, err := t.record.bind(t.record)
	t.command.(*launch).setResource(t.record.Code, resource)
	return err
}

func (i Interest) addWatcher(list []device.Watcher) []device.Watcher {
	if i.Watcher == nil {
		return list
	}
	return append(list, i.Watcher)
}

// counted returns the launch that fills in the record's Counts or, if there can be none, l.
func (l *launch) counted(record *LaunchRecord, parts int) *launch {
	r := l.shape
	if required, ok := l.kernel.requiredSize(); ok {
		r.Local = required
	} else if !r.HasLocal() {
		r.Local = counters.LocalSize(r.Global)
	}
	plan, err := l.kernel.loaded.PlanCounted(r)
	if err != nil {
		record.Uncounted = err
		return l
	}
	record.LocalSize, record.Counts = r.Local, device.NewCounts(plan.Table(), parts)
	counted := *l
	counted.Plan, counted.Counts = plan, record.Counts
	return &counted
}
