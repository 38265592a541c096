package core

import (
	"errors"
	"time"
)

const (
	// maxSpareTasks bounds the finished tasks that a queue keeps for reuse.
	maxSpareTasks = 1024

	// maxInFlight bounds the tasks that a pipeline has at once.
	maxInFlight = 1024
)

// help drives the queue on the calling thread until e is complete, unless
// another goroutine is driving it or nothing can run.
func (q *Queue) help(e *Event) {
	q.waits.Add(1)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.runner.eager = false
	for start := time.Now(); q.pipelined && q.driven && time.Since(start) < pollLength; q.mu.Lock() {
		q.mu.Unlock()
	}
	if !q.driven && !e.isComplete() {
		q.drive(e)
		q.summonRunner(true)
	}
}

// handOver gives a pipeline the launch that was just enqueued, on the calling
// thread, if nothing comes before it. Waking the runner would take longer than
// the launch. The lock is held.
func (q *Queue) handOver() {
	s := &q.schedule
	if !q.driven && s.hasWork() && s.pending.size == 1 && s.ready.head == nil && len(s.pending.head.waits) == 0 && !s.pending.head.alone {
		var finished taskList
		t := s.next(nil)
		q.driven = true
		q.mu.Unlock()
		q.step(t, &finished)
		q.mu.Lock()
		q.driven = false
		q.recycle(&finished)
	}
	q.summonRunner(s.hasWork())
}

// drive runs tasks until the event is complete or none can run. Without an event it
// does not wait for a pipeline, which would keep the next launch from being handed
// over. It is called with the lock held, and lets go of it for each task.
func (q *Queue) drive(until *Event) {
	q.driven = true
	var awaited []*Event
	var finished taskList
	for until == nil || !until.isComplete() {
		t := q.schedule.next(&awaited)
		if t == nil && len(awaited) == 0 && q.inFlight.head == nil {
			break
		}
		q.mu.Unlock()
		for _, e := range awaited {
			e.flush()
		}
		awaited = awaited[:0]
		busy := t == nil && until == nil && q.inFlight.head != nil && q.nextToLand().isUnderWay()
		if !busy {
			q.step(t, &finished)
		}
		q.mu.Lock()
		q.recycle(&finished)
		if busy {
			break
		}
	}
	q.driven = false
}

// step runs a task or, given none, waits for the oldest that is in flight.
func (q *Queue) step(t *task, finished *taskList) {
	if t == nil {
		q.land(finished)
		return
	}
	for q.inFlight.head != nil && (t.command.needs().onHost || t.alone || q.inFlight.size >= maxInFlight) {
		q.land(finished)
	}
	t.submit()
	if q.pipeline == nil || t.command.needs().onHost {
		q.finish(t, finished)
		return
	}
	q.inFlight.push(t)
	if t.alone {
		q.land(finished)
	}
	for first := q.inFlight.head; first != nil && first.end != nil && first.end.Reached(); first = q.inFlight.head {
		q.land(finished)
	}
}

// nextToLand returns the first task in flight that has a mark. Those that nobody
// watches have none, which spares the device; the last then gets one.
func (q *Queue) nextToLand() *task {
	last := q.inFlight.head
	for last.end == nil && last.next != nil {
		last = last.next
	}
	if last.end == nil {
		last.markEnd(q.pipeline)
	}
	return last
}

// land finishes the tasks in flight up to the first that has a mark.
func (q *Queue) land(finished *taskList) {
	if q.inFlight.head == nil {
		return
	}
	last := q.nextToLand()
	last.awaitMarks()
	for t := q.inFlight.pop(); t != last; t = q.inFlight.pop() {
		t.awaitMarks()
		q.finish(t, finished)
	}
	q.finish(last, finished)
}

func (q *Queue) finish(t *task, finished *taskList) {
	t.conclude()
	if t.err != nil && !errors.Is(t.err, ErrDependency) {
		q.mu.Lock()
		if q.failure == nil {
			q.failure = t.err
		}
		q.mu.Unlock()
	}
	if t.signal != nil {
		q.signalling.Lock()
		defer q.signalling.Unlock()
		t.signal.queue.CompareAndSwap(q, nil)
		t.signal.complete(t.err, t.times, true)
	}
	q.backlog.Add(-1)
	finished.push(t)
}

func (q *Queue) recycle(finished *taskList) {
	for t := finished.pop(); t != nil; t = finished.pop() {
		if q.spare.size < maxSpareTasks {
			clear(t.waits)
			*t = task{waits: t.waits[:0]}
			q.spare.push(t)
		}
	}
}

// resolve notes that an event for which t is parked has completed.
func (q *Queue) resolve(t *task, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.schedule.resolve(t, err)
	q.summonRunner(true)
}
