package opencl

import (
	"errors"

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
