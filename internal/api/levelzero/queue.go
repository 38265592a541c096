package levelzero

import (
	"fmt"
	"sync/atomic"

	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
)

var (
	queues handle.Table[queue]
	fences handle.Table[fence]
)

// queue is a command queue, or the one within an immediate list. Its commands
// always run in order, which every kind of list allows.
type queue struct {
	*core.Queue
	handle         uintptr
	context        *context
	ordinal, index uint32
	synchronous    bool
}

func newQueue(c *context, d *zeDevice, desc *ze.CommandQueueDesc) (*queue, error) {
	const flags = 1<<3 - 1
	switch {
	case desc.Flags > flags || desc.Mode > ze.COMMAND_QUEUE_MODE_ASYNCHRONOUS || desc.Priority > ze.COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH:
		return nil, ze.INVALID_ENUMERATION
	case int(desc.Ordinal) >= len(queueGroups) || desc.Index >= queuesInGroup:
		return nil, fmt.Errorf("%w: there is no queue %d in group %d", ze.INVALID_ARGUMENT, desc.Index, desc.Ordinal)
	}
	inner, err := c.openQueue(d)
	return &queue{
		Queue: inner, context: c, ordinal: desc.Ordinal, index: desc.Index,
		synchronous: desc.Mode == ze.COMMAND_QUEUE_MODE_SYNCHRONOUS,
	}, err
}

func (q *queue) close() { q.context.closeQueue(q.Queue) }

// settle ends a call that has handed work to the queue.
func (q *queue) settle(err error) error {
	if err == nil && q.synchronous {
		return q.Finish(core.Forever)
	}
	return err
}

func commandQueueCreate(c *context, d *zeDevice, desc *ze.CommandQueueDesc, out *uintptr) error {
	q, err := newQueue(c, d, desc)
	if err != nil {
		return err
	}
	if err = publish(&queues, q, &q.handle, out); err != nil {
		q.close()
	}
	return err
}

func commandQueueDestroy(q *queue) error {
	err := withdraw(&queues, q.handle)
	if err == nil {
		q.close()
	}
	return err
}

func commandQueueGetOrdinal(q *queue, out *uint32) error { return give(out, q.ordinal) }
func commandQueueGetIndex(q *queue, out *uint32) error   { return give(out, q.index) }

func commandQueueSynchronize(q *queue, timeout uint64) error { return q.Finish(timeoutOf(timeout)) }

func commandQueueExecuteCommandLists(q *queue, given handleList, h uintptr) error {
	f := fences.Lookup(h)
	switch {
	case f == nil && h != 0:
		return ze.INVALID_NULL_HANDLE
	case f != nil && f.queue != q:
		return ze.INVALID_SYNCHRONIZATION_OBJECT
	}
	recorded, err := recordedLists(given)
	if err == nil {
		err = q.submit(recorded)
	}
	if err == nil && f != nil {
		done := new(core.Event)
		f.done.Store(done)
		err = q.Enqueue(core.Marker(), nil, done)
	}
	return q.settle(err)
}

// recordedLists returns lists that are ready to run.
func recordedLists(given handleList) ([]*list, error) {
	recorded, err := lookUpRequired(&lists, given)
	if err == nil && len(recorded) == 0 {
		return nil, ze.INVALID_SIZE
	}
	for _, l := range recorded {
		if l.queue != nil {
			return nil, ze.INVALID_COMMAND_LIST_TYPE
		}
		if !l.closed {
			return nil, fmt.Errorf("%w: the command list is not closed", ze.INVALID_ARGUMENT)
		}
	}
	return recorded, err
}

func (q *queue) submit(recorded []*list) error {
	for _, l := range recorded {
		if err := q.Submit(&l.commands); err != nil {
			return err
		}
	}
	return nil
}

// fence tells of the end of the latest submission that named it.
type fence struct {
	handle uintptr
	queue  *queue
	done   atomic.Pointer[core.Event] // nil if there was none since it was reset
}

func fenceCreate(q *queue, desc *ze.FenceDesc, out *uintptr) error {
	if desc.Flags > ze.FENCE_FLAG_SIGNALED {
		return ze.INVALID_ENUMERATION
	}
	f := &fence{queue: q}
	if desc.Flags == ze.FENCE_FLAG_SIGNALED {
		f.done.Store(completed())
	}
	return publish(&fences, f, &f.handle, out)
}

func fenceDestroy(f *fence) error { return withdraw(&fences, f.handle) }

func fenceReset(f *fence) error {
	f.done.Store(nil)
	return nil
}

func fenceQueryStatus(f *fence) error { return fenceHostSynchronize(f, 0) }

func fenceHostSynchronize(f *fence, timeout uint64) error {
	done := f.done.Load()
	if done == nil {
		return ze.NOT_READY
	}
	if err := done.Wait(timeoutOf(timeout)); err != nil {
		return err
	}
	return f.queue.Failure()
}
