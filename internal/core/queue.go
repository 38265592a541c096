package core

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"vitro/internal/device"
)

// QueueOptions says how a queue behaves.
type QueueOptions struct {
	OutOfOrder bool // commands wait only for their events and for barriers
	Timed      bool // events get their Times
}

// Queue runs commands on a device.
//
// At most one goroutine drives a queue at a time: a caller that is blocked on
// it anyway, or else the queue's runner, which exists only while the queue is
// in use. Commands start without being flushed. Exported fields never change.
type Queue struct {
	Context *Context
	Device  device.Device
	Number  uint64 // among the runtime's queues, from 1
	QueueOptions

	root      device.Device
	pipelined bool
	spans     spans

	// Only the goroutine that drives uses these.
	stream   device.Stream
	pipeline device.Pipeline // the stream, while it is an open one
	inFlight taskList        // handed to the pipeline

	backlog atomic.Int64 // commands that have not finished
	waits   atomic.Int64 // how often a caller has come to help

	// signalling makes one step of a command's leaving the backlog and its event's
	// completion, so that neither is ever seen without the other. It is taken before mu.
	signalling sync.Mutex

	mu       sync.Mutex
	schedule schedule
	spare    taskList
	driven   bool
	closed   bool
	failure  error  // the first since Finish last returned
	drained  *Event // of Finish's marker, while that is the latest command
	runner   runner
}

// maxBacklog is the number of unfinished commands beyond which Enqueue is slowed down.
const maxBacklog = 1 << 15

// NewQueue returns a queue, which must be closed.
func (c *Context) NewQueue(d device.Device, options QueueOptions) (*Queue, error) {
	stream, err := d.NewStream(c.Runtime.Output())
	if err != nil {
		return nil, err
	}
	q := &Queue{Context: c, Device: d, Number: c.Runtime.queues.Add(1), QueueOptions: options, root: device.Root(d), stream: stream}
	q.pipeline, q.pipelined = stream.(device.Pipeline)
	q.runner.wake = make(chan struct{}, 1)
	return q, nil
}

// Enqueue adds a command that starts once the events in waits have completed,
// and then completes signal, which may be nil. If one of them fails, it fails
// with ErrDependency and does not run. A command's failure does not stop those
// that merely follow it in the queue. Enqueue does not keep the slice.
func (q *Queue) Enqueue(c Command, waits []*Event, signal *Event) error {
	if !q.canRun(c) {
		return ErrDevice
	}
	t := task{queue: q, command: c, signal: signal, observers: q.Context.Runtime.observers.Load()}
	q.spans.apply(&t)
	needs := t.command.needs()
	uses := needs.uses
	if !holdAll(uses) {
		return ErrReleased
	}
	if t.timed = t.observers != nil || needs.measured || signal != nil && (q.Timed || signal.Timed); t.timed {
		t.announce()
	}
	q.mu.Lock()
	if q.closed {
		q.mu.Unlock()
		dropAll(uses)
		return ErrReleased
	}
	q.add(&t, waits)
	if _, isLaunch := c.(*launch); isLaunch && q.pipelined {
		q.handOver()
	} else {
		q.summonRunner(q.runner.eager)
	}
	moving := q.driven || q.schedule.hasWork()
	q.mu.Unlock()

	// Slowing the caller bounds memory, yet cannot hang it as blocking could.
	if moving && q.backlog.Load() > maxBacklog {
		q.Flush()
		time.Sleep(time.Millisecond)
	}
	return nil
}

func (q *Queue) canRun(c Command) bool {
	root := c.needs().root
	return root == nil || root == q.root
}

// add schedules a copy of a task, in a spare one if it can.
func (q *Queue) add(model *task, waits []*Event) {
	t := q.spare.pop()
	if t == nil {
		t = new(task)
	}
	model.waits = t.waits
	*t = *model
	t.waits = append(t.waits, waits...)
	needs := t.command.needs()
	t.follows = needs.follows && len(waits) == 0
	t.blocks = needs.blocks || !q.OutOfOrder
	if t.signal != nil {
		t.signal.queue.Store(q)
	}
	q.drained = nil
	q.backlog.Add(1)
	q.schedule.pending.push(t)
}

// Flush has commands start at once, rather than within a millisecond or so.
func (q *Queue) Flush() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.summonRunner(true)
}

// Finish waits, as Event.Wait does, for all commands enqueued so far. It returns
// ErrTimeout, or the first error of a command that ran since Finish last succeeded in waiting.
func (q *Queue) Finish(timeout time.Duration) error {
	if e := q.drainEvent(); e == nil {
		callbacks.linger()
	} else if errors.Is(e.Wait(timeout), ErrTimeout) {
		return ErrTimeout
	}
	return q.Failure()
}

// Failure returns the first error of a command that ran since it, or Finish, last told of one.
func (q *Queue) Failure() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	failure := q.failure
	q.failure = nil
	return failure
}

// drainEvent returns an event that completes after every command so far, or nil if all have.
func (q *Queue) drainEvent() *Event {
	q.signalling.Lock()
	defer q.signalling.Unlock()
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.backlog.Load() == 0 {
		return nil
	}
	if q.drained == nil {
		e := new(Event)
		q.add(&task{queue: q, command: marker, signal: e}, nil)
		q.drained = e
	}
	return q.drained
}

// Close refuses further commands and returns at once. Those already enqueued
// still run, and the queue's resources are freed after the last.
func (q *Queue) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed {
		q.closed = true
		q.add(&task{queue: q, command: &hostCommand{traits{onHost: true, follows: true}, q.closeStream}}, nil)
		q.summonRunner(true)
	}
}

func (q *Queue) closeStream() error {
	q.stream.Close()
	q.stream, q.pipeline = nil, nil
	return nil
}
