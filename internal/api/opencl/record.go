package opencl

import (
	"slices"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
)

// recorder is the arguments with which every clCommand…KHR begins, after its command buffer.
type recorder struct {
	queue      uintptr // must be null, since a command buffer has one
	properties *uint64 // none is known
}

// syncPoints is the arguments with which each ends.
type syncPoints struct {
	count   uint32
	awaited *uint32
	own     *uint32  // may be nil
	mutable *uintptr // must be nil, since no command can be changed
}

// record checks what all such calls have in common, and then has the matching
// clEnqueue function check the rest and make its commands.
func (b *commandBuffer) record(r recorder, s syncPoints, enqueue func(q *queue, o order) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch _, known := readProperties(r.properties); {
	case r.queue != 0:
		return cl.INVALID_COMMAND_QUEUE
	case b.finalized:
		return cl.INVALID_OPERATION
	case !known || s.mutable != nil:
		return cl.INVALID_VALUE
	case (s.count == 0) != (s.awaited == nil),
		slices.ContainsFunc(unsafe.Slice(s.awaited, s.count), func(point uint32) bool { return point == 0 || point > b.syncPoints }):
		return cl.INVALID_SYNC_POINT_WAIT_LIST_KHR
	}
	if err := enqueue(b.queue, order{recording: b}); err != nil {
		return err
	}
	b.syncPoints++
	glue.Store(s.own, b.syncPoints)
	return nil
}

// add takes a command in place of the queue. The lock is held.
func (b *commandBuffer) add(c core.Command) error {
	if err := b.held.Append(c, nil, nil); err != nil {
		return err
	}
	b.commands = append(b.commands, c)
	return nil
}

func commandBarrier(b *commandBuffer, r recorder, s syncPoints) error {
	return b.record(r, s, func(*queue, order) error { return nil })
}

func commandNDRangeKernel(b *commandBuffer, r recorder, k *kernel, dimensions uint32, offset, global, local *uint64, s syncPoints) error {
	return b.record(r, s, func(q *queue, o order) error { return enqueueNDRangeKernel(q, k, dimensions, offset, global, local, o) })
}

func commandCopyBuffer(b *commandBuffer, r recorder, from, to *mem, fromOffset, toOffset, size uint64, s syncPoints) error {
	return b.record(r, s, func(q *queue, o order) error { return enqueueCopyBuffer(q, from, to, fromOffset, toOffset, size, o) })
}

func commandCopyBufferRect(b *commandBuffer, r recorder, from, to *mem, inSource, inTarget rectangle, s syncPoints) error {
	return b.record(r, s, func(q *queue, o order) error { return enqueueCopyBufferRect(q, from, to, inSource, inTarget, o) })
}

func commandFillBuffer(b *commandBuffer, r recorder, m *mem, pattern unsafe.Pointer, patternSize, offset, size uint64, s syncPoints) error {
	return b.record(r, s, func(q *queue, o order) error { return enqueueFillBuffer(q, m, pattern, patternSize, offset, size, o) })
}

func commandMemcpy(b *commandBuffer, r recorder, to, from unsafe.Pointer, size uint64, s syncPoints) error {
	return b.record(r, s, func(q *queue, o order) error { return enqueueMemcpy(q, false, to, from, size, o) })
}

func commandMemFill(b *commandBuffer, r recorder, to, pattern unsafe.Pointer, patternSize, size uint64, s syncPoints) error {
	return b.record(r, s, func(q *queue, o order) error { return enqueueMemFill(q, to, pattern, patternSize, size, o) })
}

func commandCopyImage(b *commandBuffer, r recorder, from, to *mem, fromOrigin, toOrigin, size *uint64, s syncPoints) error {
	return b.record(r, s, func(q *queue, o order) error { return enqueueCopyImage(q, from, to, fromOrigin, toOrigin, size, o) })
}

func commandCopyImageToBuffer(b *commandBuffer, r recorder, from, to *mem, origin, size *uint64, offset uint64, s syncPoints) error {
	return b.record(r, s, func(q *queue, o order) error { return enqueueCopyImageToBuffer(q, from, to, origin, size, offset, o) })
}

func commandCopyBufferToImage(b *commandBuffer, r recorder, from, to *mem, offset uint64, origin, size *uint64, s syncPoints) error {
	return b.record(r, s, func(q *queue, o order) error { return enqueueCopyBufferToImage(q, from, to, offset, origin, size, o) })
}

func commandFillImage(b *commandBuffer, r recorder, m *mem, colour unsafe.Pointer, origin, size *uint64, s syncPoints) error {
	return b.record(r, s, func(q *queue, o order) error { return enqueueFillImage(q, m, colour, origin, size, o) })
}
