package opencl

import (
	"unsafe"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
)

// order is how a command relates to others: what it waits for, and where its own event goes.
type order struct {
	command uint32
	waits   handleList
	event   *uintptr // may be nil

	recording *commandBuffer // if not nil, it takes the command, and the rest is unset
}

// submit enqueues a command and, if the call is a blocking one, waits for it.
func (q *queue) submit(o order, blocking bool, c core.Command) error {
	if o.recording != nil {
		return o.recording.add(c)
	}
	waits, err := q.awaited(o.waits, make([]*core.Event, 0, 8))
	if err != nil {
		return err
	}
	if o.event == nil {
		return q.enqueue(c, waits, nil, blocking)
	}
	return q.submitWithEvent(&event{command: o.command}, o.event, c, waits, blocking)
}

// awaited appends the events of a wait list to waits.
func (q *queue) awaited(list handleList, waits []*core.Event) ([]*core.Event, error) {
	if !list.consistent() {
		return nil, cl.INVALID_EVENT_WAIT_LIST
	}
	for _, h := range unsafe.Slice(list.first, list.count) {
		e := events.Lookup(h)
		if e == nil {
			return nil, cl.INVALID_EVENT_WAIT_LIST
		}
		if e.context != q.context {
			return nil, cl.INVALID_CONTEXT
		}
		waits = append(waits, &e.core)
	}
	return waits, nil
}

// submitWithEvent makes e the command's event, and gives the caller its handle.
func (q *queue) submitWithEvent(e *event, h *uintptr, c core.Command, waits []*core.Event, blocking bool) error {
	q.hold()
	e.context, e.queue = q.context, q
	if _, err := publish(&events, e); err != nil {
		return err
	}
	if err := q.enqueue(c, waits, &e.core, blocking); err != nil {
		drop(e)
		return err
	}
	*h = e.handle
	return nil
}

func (q *queue) enqueue(c core.Command, waits []*core.Event, done *core.Event, blocking bool) error {
	if blocking && done == nil {
		done = new(core.Event)
	}
	if err := q.core.Enqueue(c, waits, done); err != nil || !blocking {
		return err
	}
	return q.context.wait(done)
}

func enqueueMarkerWithWaitList(q *queue, o order) error { return q.submit(o, false, core.Marker()) }

func enqueueBarrierWithWaitList(q *queue, o order) error { return q.submit(o, false, core.Barrier()) }

func enqueueBarrier(q *queue) error { return q.submit(order{}, false, core.Barrier()) }

func enqueueMarker(q *queue, e *uintptr) error {
	if e == nil {
		return cl.INVALID_VALUE
	}
	return q.submit(order{command: cl.COMMAND_MARKER, event: e}, false, core.Marker())
}

func enqueueWaitForEvents(q *queue, l handleList) error {
	if _, err := lookUpAll(&events, l, cl.INVALID_EVENT); err != nil {
		return err
	}
	return q.submit(order{waits: l}, false, core.Barrier())
}
