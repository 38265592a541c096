package opencl

import (
	"sync"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
)

// commandBuffer is a recording of cl_khr_command_buffer. Its commands run in the
// order in which they were recorded, which honours every sync point and barrier.
type commandBuffer struct {
	object
	queue      *queue
	properties properties

	mu         sync.Mutex
	finalized  bool
	syncPoints uint32         // how many were handed out; they count from 1
	commands   []core.Command // they never change once it is finalized
	held       core.List      // keeps what they use alive
}

func createCommandBuffer(list handleList, first *uint64) (uintptr, error) {
	if list.count != 1 {
		return 0, cl.INVALID_VALUE
	}
	chosen, err := lookUpAll(&queues, list, cl.INVALID_COMMAND_QUEUE)
	if err != nil {
		return 0, err
	}
	p, ok := readProperties(first, cl.COMMAND_BUFFER_FLAGS_KHR)
	if flags, _ := p.get(cl.COMMAND_BUFFER_FLAGS_KHR); !ok || flags&^cl.COMMAND_BUFFER_SIMULTANEOUS_USE_KHR != 0 {
		return 0, cl.INVALID_VALUE
	}
	chosen[0].hold()
	return publish(&commandBuffers, &commandBuffer{queue: chosen[0], properties: p})
}

func (b *commandBuffer) destroy() {
	commandBuffers.Remove(b.handle)
	b.held.Reset()
	drop(b.queue)
}

func finalizeCommandBuffer(b *commandBuffer) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.finalized {
		return cl.INVALID_OPERATION
	}
	b.finalized = true
	return nil
}

func (b *commandBuffer) isFinalized() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.finalized
}

func getCommandBufferInfo(b *commandBuffer, name uint32, a answer) error {
	switch name {
	case cl.COMMAND_BUFFER_QUEUES_KHR:
		return a.address(b.queue.handle)
	case cl.COMMAND_BUFFER_NUM_QUEUES_KHR:
		return a.uint32(1)
	case cl.COMMAND_BUFFER_REFERENCE_COUNT_KHR:
		return a.uint32(b.count())
	case cl.COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
		return list(a, b.properties)
	case cl.COMMAND_BUFFER_CONTEXT_KHR:
		return a.address(b.queue.context.handle)
	case cl.COMMAND_BUFFER_STATE_KHR:
		if b.isFinalized() {
			return a.uint32(cl.COMMAND_BUFFER_STATE_EXECUTABLE_KHR)
		}
		return a.uint32(cl.COMMAND_BUFFER_STATE_RECORDING_KHR)
	}
	return cl.INVALID_VALUE
}

func enqueueCommandBuffer(list handleList, b *commandBuffer, o order) error {
	q, err := b.queueAmong(list)
	if err != nil {
		return err
	}
	if !b.isFinalized() {
		return cl.INVALID_OPERATION
	}
	waits, err := q.awaited(o.waits, nil)
	if err != nil {
		return err
	}
	if len(b.commands) == 0 {
		return q.submit(o, false, core.Call(nil))
	}
	steps, err := q.replay(b.commands, waits, o.event != nil)
	if err != nil || o.event == nil {
		return err
	}
	return q.submitWithEvent(&event{command: o.command, first: steps[0]}, o.event, core.Call(nil), steps, false)
}

// queueAmong returns the queue that is to run b: its own, or the one that a list puts in its place.
func (b *commandBuffer) queueAmong(list handleList) (*queue, error) {
	if !list.consistent() || list.count > 1 {
		return nil, cl.INVALID_VALUE
	}
	if list.count == 0 {
		return b.queue, nil
	}
	switch q := queues.Lookup(*list.first); {
	case q == nil:
		return nil, cl.INVALID_COMMAND_QUEUE
	case q.context != b.queue.context:
		return nil, cl.INVALID_CONTEXT
	case q.device != b.queue.device:
		return nil, cl.INVALID_DEVICE
	default:
		return q, nil
	}
}

// replay enqueues commands to run in turn, and none of them if an awaited event
// fails. It returns an event for each if they are watched. Only an out-of-order
// queue chains them by those events, since that keeps a GPU from running ahead.
func (q *queue) replay(commands []core.Command, waits []*core.Event, watched bool) (steps []*core.Event, err error) {
	for _, c := range commands {
		var done *core.Event
		if watched || q.core.OutOfOrder {
			done = new(core.Event)
			steps = append(steps, done)
		}
		if err := q.core.Enqueue(c, waits, done); err != nil {
			return nil, err
		}
		if q.core.OutOfOrder {
			waits = steps[len(steps)-1:]
		}
	}
	return steps, nil
}
