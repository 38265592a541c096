package opencl

import (
	"errors"
	"unsafe"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
)

type queue struct {
	object
	core       *core.Queue
	context    *context
	device     *clDevice
	flags      uint64
	properties properties
}

func createCommandQueue(c *context, d *clDevice, flags uint64) (uintptr, error) {
	return newQueue(c, d, flags, nil)
}

func createCommandQueueWithProperties(c *context, d *clDevice, first *uint64) (uintptr, error) {
	p, ok := readProperties(first, cl.QUEUE_PROPERTIES, cl.QUEUE_SIZE)
	flags, _ := p.get(cl.QUEUE_PROPERTIES)
	if _, sized := p.get(cl.QUEUE_SIZE); !ok || sized && flags&cl.QUEUE_ON_DEVICE == 0 {
		return 0, cl.INVALID_VALUE
	}
	return newQueue(c, d, flags, p)
}

func newQueue(c *context, d *clDevice, flags uint64, p properties) (uintptr, error) {
	switch {
	case !c.has(d):
		return 0, cl.INVALID_DEVICE
	case flags&^(queueFlags|cl.QUEUE_ON_DEVICE|cl.QUEUE_ON_DEVICE_DEFAULT) != 0:
		return 0, cl.INVALID_VALUE
	case flags&^queueFlags != 0:
		return 0, cl.INVALID_QUEUE_PROPERTIES
	}
	inCore, err := c.core.NewQueue(d.core, core.QueueOptions{
		OutOfOrder: flags&cl.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0,
		Timed:      flags&cl.QUEUE_PROFILING_ENABLE != 0,
	})
	if err != nil {
		return 0, err
	}
	q := &queue{core: inCore, context: c, device: d, flags: flags, properties: p}
	c.addQueue(q)
	return publish(&queues, q)
}

// destroy does not wait. The context lasts until the last command has run.
func (q *queue) destroy() {
	queues.Remove(q.handle)
	defer q.core.Close()
	drained := new(core.Event)
	if !errors.Is(q.core.Finish(0), core.ErrTimeout) || q.core.Enqueue(core.Marker(), nil, drained) != nil {
		drained.Signal(nil)
	}
	drained.Notify(core.Complete, func(error) { q.context.removeQueue(q) })
}

func releaseQueue(q *queue) error {
	q.core.Flush()
	return release(q)
}

func flush(q *queue) error {
	q.core.Flush()
	return nil
}

// finish fails if a command did, unless the program has heard of that already.
func finish(q *queue) error {
	defer q.context.tool.Waited()
	if err := q.core.Finish(core.Forever); err != nil && q.context.notice(err) {
		return err
	}
	return nil
}

func getCommandQueueInfo(q *queue, name uint32, a answer) error {
	switch name {
	case cl.QUEUE_CONTEXT:
		return a.address(q.context.handle)
	case cl.QUEUE_DEVICE:
		return a.address(q.device.handle)
	case cl.QUEUE_REFERENCE_COUNT:
		return a.uint32(q.count())
	case cl.QUEUE_PROPERTIES:
		return a.uint64(q.flags)
	case cl.QUEUE_PROPERTIES_ARRAY:
		return list(a, q.properties)
	case cl.QUEUE_DEVICE_DEFAULT:
		return a.address(0)
	case cl.QUEUE_SIZE: // only a device queue has one
		return cl.INVALID_COMMAND_QUEUE
	}
	return cl.INVALID_VALUE
}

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

func enqueueMarkerWithWaitList(q *queue, o order) error  { return q.submit(o, false, core.Marker()) }
func enqueueBarrierWithWaitList(q *queue, o order) error { return q.submit(o, false, core.Barrier()) }
func enqueueBarrier(q *queue) error                      { return q.submit(order{}, false, core.Barrier()) }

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
