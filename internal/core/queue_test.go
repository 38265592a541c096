package core_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"vitro/internal/core"
	"vitro/internal/device/cpu/cputest"
	"vitro/internal/must"
)

func expect(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func newContext(t *testing.T) *core.Context { return cputest.NewContext(t, cputest.Target{Threads: 2}) }

func newQueue(t *testing.T, c *core.Context, options core.QueueOptions) *core.Queue {
	t.Helper()
	q, err := c.NewQueue(c.Devices[0], options)
	must.Do(t, err)
	t.Cleanup(q.Close)
	return q
}

func enqueue(t *testing.T, q *core.Queue, c core.Command, waits ...*core.Event) *core.Event {
	t.Helper()
	e := new(core.Event)
	must.Do(t, q.Enqueue(c, waits, e))
	return e
}

// journal records the order in which the commands of one queue run.
type journal []string

func (j *journal) note(name string) core.Command {
	return core.Call(func() error { *j = append(*j, name); return nil })
}

func (j *journal) expect(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(*j, want) {
		t.Errorf("ran %v, want %v", *j, want)
	}
}

func TestInOrderQueueWaitsForItsHead(t *testing.T) {
	q, gate := newQueue(t, newContext(t), core.QueueOptions{}), new(core.Event)
	var j journal
	enqueue(t, q, j.note("a"), gate)
	enqueue(t, q, j.note("b"))
	expect(t, "Finish behind a gate", q.Finish(5*time.Millisecond), core.ErrTimeout)
	j.expect(t)
	gate.Signal(nil)
	must.Do(t, q.Finish(core.Forever))
	j.expect(t, "a", "b")
}

func TestOutOfOrderQueuePassesMarkersButNotBarriers(t *testing.T) {
	q, gate := newQueue(t, newContext(t), core.QueueOptions{OutOfOrder: true}), new(core.Event)
	var j journal
	enqueue(t, q, j.note("gated"), gate)
	marker := enqueue(t, q, core.Marker())
	free := enqueue(t, q, j.note("free"))
	enqueue(t, q, core.Barrier(), free)
	past := enqueue(t, q, j.note("past"))
	enqueue(t, q, core.Barrier())
	last := enqueue(t, q, j.note("last"))
	must.Do(t, past.Wait(core.Forever))
	expect(t, "the command behind the barrier", last.Wait(5*time.Millisecond), core.ErrTimeout)
	expect(t, "the marker", marker.Wait(0), core.ErrTimeout)
	gate.Signal(nil)
	must.Do(t, q.Finish(core.Forever))
	must.Do(t, marker.Wait(0))
	j.expect(t, "free", "past", "gated", "last")
}

func TestWorkStartsUnasked(t *testing.T) {
	q, ran := newQueue(t, newContext(t), core.QueueOptions{}), make(chan bool)
	for _, pause := range []time.Duration{0, 0, 20 * time.Millisecond} {
		time.Sleep(pause)
		must.Do(t, q.Enqueue(core.Call(func() error { ran <- true; return nil }), nil, nil))
		<-ran
		must.Do(t, q.Finish(core.Forever))
	}
}

func TestFailureReachesOnlyDependents(t *testing.T) {
	c := newContext(t)
	q, other := newQueue(t, c, core.QueueOptions{}), newQueue(t, c, core.QueueOptions{})
	var j journal
	broken := enqueue(t, q, core.Call(func() error { panic("on purpose") }))
	dependent := enqueue(t, other, j.note("dependent"), broken)
	late := enqueue(t, q, j.note("late"), dependent)
	enqueue(t, q, j.note("follower"))
	expect(t, "Finish", q.Finish(core.Forever), core.ErrInternal)
	must.Do(t, q.Finish(core.Forever))
	expect(t, "the command that panicked", broken.Err(), core.ErrInternal)
	expect(t, "its dependent's dependent", late.Err(), core.ErrDependency)
	j.expect(t, "follower")
}

func TestClosedQueueFinishesItsWork(t *testing.T) {
	q, gate := newQueue(t, newContext(t), core.QueueOptions{}), new(core.Event)
	done := enqueue(t, q, core.Marker(), gate)
	q.Close()
	expect(t, "Enqueue", q.Enqueue(core.Marker(), nil, nil), core.ErrReleased)
	if !gate.Signal(nil) || gate.Signal(core.ErrValue) {
		t.Error("Signal must work exactly once")
	}
	must.Do(t, done.Wait(core.Forever))
}

func TestCallbacksComeInOrderAndMayCallBack(t *testing.T) {
	q, gate := newQueue(t, newContext(t), core.QueueOptions{}), new(core.Event)
	e, seen, ended := enqueue(t, q, core.Marker(), gate), make(chan core.State, 3), make(chan error, 3)
	for _, state := range []core.State{core.Complete, core.Submitted, core.Running} {
		e.Notify(state, func(err error) {
			seen <- state
			ended <- errors.Join(err, q.Enqueue(core.Marker(), nil, nil), q.Finish(core.Forever))
		})
	}
	gate.Signal(nil)
	must.Do(t, errors.Join(<-ended, <-ended, <-ended))
	if got := []core.State{<-seen, <-seen, <-seen}; !slices.IsSorted(got) {
		t.Errorf("callbacks came in the order %v", got)
	}
}

func TestCallbackMayWaitForALaterOne(t *testing.T) {
	var gate core.Event
	var over [4]core.Event
	for i := range over {
		gate.Notify(core.Complete, func(err error) {
			if i+1 < len(over) {
				err = over[i+1].Wait(core.Forever)
			}
			over[i].Signal(err)
		})
	}
	gate.Signal(nil)
	must.Do(t, over[0].Wait(time.Minute))
}

func TestListIsReplayedWithResetEvents(t *testing.T) {
	q := newQueue(t, newContext(t), core.QueueOptions{Timed: true})
	var list core.List
	var gate, done core.Event
	var j journal
	must.Do(t, list.Append(j.note("a"), []*core.Event{&gate}, nil))
	must.Do(t, list.Append(core.Call(func() error { gate.Reset(); return nil }), nil, &done))
	var before core.Times
	for range 3 {
		done.Reset()
		must.Do(t, q.Submit(&list))
		expect(t, "the list before its gate opens", done.Wait(time.Millisecond), core.ErrTimeout)
		gate.Signal(nil)
		must.Do(t, done.Wait(core.Forever))
		must.Do(t, q.Finish(0))
		now := done.Times()
		if now.Queued <= before.End || now.Submitted < now.Queued || now.Start < now.Submitted || now.End < now.Start {
			t.Errorf("times %+v after %+v", now, before)
		}
		before = now
	}
	j.expect(t, "a", "a", "a")
}

func TestDeepBacklogBehindAGateDoesNotBlock(t *testing.T) {
	q, gate := newQueue(t, newContext(t), core.QueueOptions{}), new(core.Event)
	enqueue(t, q, core.Marker(), gate)
	ran := 0
	count := core.Call(func() error { ran++; return nil })
	for range 100000 {
		must.Do(t, q.Enqueue(count, nil, nil))
	}
	gate.Signal(nil)
	must.Do(t, q.Finish(core.Forever))
	if ran != 100000 {
		t.Errorf("%d commands ran", ran)
	}
}

func TestManyThreadsKeepDependencies(t *testing.T) {
	c := newContext(t)
	var queues []*core.Queue
	for i := range 4 {
		queues = append(queues, newQueue(t, c, core.QueueOptions{OutOfOrder: i%2 == 0}))
	}
	var threads sync.WaitGroup
	for seed := range uint64(16) {
		threads.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			var steps atomic.Int64
			var last []*core.Event
			for step := range int64(500) {
				q, e := queues[random.IntN(len(queues))], new(core.Event)
				err := q.Enqueue(core.Call(func() error {
					if !steps.CompareAndSwap(step, step+1) {
						t.Errorf("step %d ran out of turn", step)
					}
					return nil
				}), last, e)
				last = []*core.Event{e}
				switch choice := random.IntN(8); {
				case choice == 0 || step == 499:
					err = errors.Join(err, e.Wait(core.Forever))
				case choice == 1:
					err = errors.Join(err, q.Finish(core.Forever), e.Wait(0))
				case choice == 2:
					err = errors.Join(err, q.Enqueue(core.Barrier(), nil, nil))
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	threads.Wait()
}
