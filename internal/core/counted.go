package core

import (
	"vitro/internal/compiler/counters"
	"vitro/internal/device"
)

// Interest is what a tool wants of one launch. The zero value only watches it.
type Interest struct {
	Ignore bool // its Enqueued and Launched hooks are not to be called
	Count  bool // the launch is to keep the exact counters
	Parts  int  // as in device.Counts; the most that anyone asks for

	Watcher device.Watcher // if not nil, follows the launch while it runs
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
	t.record = &LaunchRecord{Queue: t.queue, Kernel: l.kernel, Range: l.shape, LocalSize: l.Plan.LocalSize(), Thread: t.thread, Times: t.times}
	all, tools := l.interest, t.observers.list()
	watchers := l.interest.addWatcher(nil)
	for _, h := range tools {
		if h.Select == nil {
			continue
		}
		if one := h.Select(t.record); one.Ignore {
			t.observers = t.observers.without(h)
		} else {
			all.Count, all.Parts = all.Count || one.Count, max(all.Parts, one.Parts)
			watchers = one.addWatcher(watchers)
		}
	}
	if all.Count {
		l = l.counted(t.record, all.Parts)
	}
	if watchers != nil {
		watched := *l
		watched.Watchers, l = watchers, &watched
	}
	t.command = l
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
