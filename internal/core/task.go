package core

import (
	"container/list"
	"errors"
	"fmt"
	"os"

	"vitro/internal/calls"
	"vitro/internal/device"
)

// task is one enqueueing of a command.
type task struct {
	queue     *Queue
	command   Command
	waits     []*Event
	signal    *Event
	observers *observers
	record    *LaunchRecord // of an observed launch

	follows, blocks bool // as in traits, for this queue and these events
	timed           bool
	alone           bool // a tool needs the device to be idle before and after it
	thread          int  // that enqueued it, if there are observers
	unmet           int  // events of waits that are not complete
	place           *list.Element
	next            *task

	err        error
	times      Times
	start, end device.Mark // in a pipeline
}

// taskList is a first-in, first-out list. A task is in at most one.
type taskList struct {
	head, tail *task
	size       int
}

func (l *taskList) push(t *task) {
	if l.head == nil {
		l.head = t
	} else {
		l.tail.next = t
	}
	l.tail = t
	l.size++
}

func (l *taskList) pop() *task {
	t := l.head
	if t != nil {
		l.head, t.next = t.next, nil
		l.size--
	}
	return t
}

// announce notes that the task is being enqueued.
func (t *task) announce() {
	defer contain(&t.err)
	t.times.Queued = device.Now()
	if t.observers != nil {
		t.thread = calls.Thread()
	}
	t.announceLaunch()
}

func (t *task) announceLaunch() {
	if l, ok := t.command.(*launch); ok && (t.observers != nil || l.measured) && l.Plan != nil {
		t.open(l)
		tell(t.observers, func(h *Hooks) func(*LaunchRecord) { return h.Enqueued }, t.record)
	}
}

// submit gives the command to the stream, unless it has failed already.
func (t *task) submit() {
	defer contain(&t.err)
	t.resolve()
	if t.alone && t.err == nil {
		t.err = t.prepare()
	}
	if t.timed {
		now := device.Now()
		t.times.Submitted, t.times.Start, t.times.End = now, now, now
	}
	if t.err != nil {
		return
	}
	if t.signal != nil {
		t.signal.start()
	}
	q := t.queue
	if q.pipeline != nil && !t.command.needs().onHost {
		t.err = t.submitMarked(q.pipeline)
		return
	}
	if t.alone && t.record.run != nil {
		t.err = t.record.run(&Execution{t.record, &t.command.(*launch).Launch})
	} else {
		t.err = t.command.submit(q.stream)
	}
	if t.timed {
		t.times.End = device.Now()
	}
}

func (t *task) submitMarked(p device.Pipeline) (err error) {
	if t.timed {
		if t.start, err = p.Mark(true); err != nil {
			return err
		}
	}
	if err = t.command.submit(p); err == nil && (t.timed || t.signal != nil) {
		t.end, err = p.Mark(t.timed)
	}
	return err
}

// isUnderWay reports whether awaitMarks would block.
func (t *task) isUnderWay() bool { return t.end != nil && !t.end.Reached() }

// awaitMarks blocks until the device has passed the task's marks.
func (t *task) awaitMarks() {
	defer contain(&t.err)
	if t.start != nil {
		// An error here belongs to earlier work, and the device repeats it for the end.
		if at, err := t.start.Wait(); err == nil {
			t.times.Start = max(at, t.times.Submitted)
		}
	}
	if t.end != nil {
		at, err := t.end.Wait()
		if t.err == nil {
			t.err = err
		}
		t.times.End = at
	}
	t.times.End = max(t.times.End, t.times.Start)
	if t.record != nil && t.err == nil && t.record.Reading.IsMeasured() {
		r := t.record.Reading // which leaves out what reading took
		t.times.Start, t.times.End = r.Start, r.Start+device.Time(r.Time)
	}
}

// conclude does all that must precede the completion of the task's event.
func (t *task) conclude() {
	defer contain(&t.err)
	defer dropAll(t.command.needs().uses)
	if fault, ok := errors.AsType[*device.Fault](t.err); ok {
		fmt.Fprintf(os.Stderr, "vitro: %v\n", fault)
	}
	if t.record != nil {
		t.record.Times, t.record.Err = t.times, t.err
		for _, done := range t.record.done {
			done(t.record)
		}
		tell(t.observers, func(h *Hooks) func(*LaunchRecord) { return h.Launched }, t.record)
		if l := t.command.(*launch); l.measured {
			l.done(t.record)
		}
	} else if c, ok := t.command.(*transfer); ok && t.observers != nil {
		record := &TransferRecord{Queue: t.queue, Direction: c.direction, Bytes: c.bytes, Thread: t.thread, Times: t.times, Err: t.err}
		record.To, record.From, record.Extent = c.to, c.from, c.extent
		tell(t.observers, func(h *Hooks) func(*TransferRecord) { return h.Transferred }, record)
	}
}

// markEnd gives the last task of a pipeline the mark that it was spared.
func (t *task) markEnd(p device.Pipeline) {
	defer contain(&t.err)
	var err error
	if t.end, err = p.Mark(false); t.err == nil {
		t.err = err
	}
}
