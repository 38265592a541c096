package opencl

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
	"vitro/internal/device"
)

// The flags that forbid the host to read a buffer, and to write it.
const (
	noHostRead  = cl.MEM_HOST_WRITE_ONLY | cl.MEM_HOST_NO_ACCESS
	noHostWrite = cl.MEM_HOST_READ_ONLY | cl.MEM_HOST_NO_ACCESS
)

// checkRange checks that the queue may use size bytes of m from offset, and
// that m is a buffer with none of the forbidden flags.
func (q *queue) checkRange(m *mem, offset, size, forbidden uint64) error {
	switch {
	case m.image != nil:
		return cl.INVALID_MEM_OBJECT
	case m.context != q.context:
		return fmt.Errorf("%w: the buffer and the queue are of different contexts", cl.INVALID_CONTEXT)
	case !within(offset, size, m.size()):
		return fmt.Errorf("%w: %d bytes at offset %d do not fit in a buffer of %d", cl.INVALID_VALUE, size, offset, m.size())
	case m.flags&forbidden != 0:
		return fmt.Errorf("%w: the buffer's CL_MEM_HOST_ flag forbids this access", cl.INVALID_OPERATION)
	}
	return nil
}

func (q *queue) place(p unsafe.Pointer) core.Place { return q.context.core.At(uintptr(p)) }

func (q *queue) copy(o order, blocking bool, to, from core.Place, size uint64) error {
	return q.copyRect(o, blocking, core.Rect{Place: to}, core.Rect{Place: from}, device.Extent{glue.Size(size), 1, 1})
}

func (q *queue) copyRect(o order, blocking bool, to, from core.Rect, extent device.Extent) error {
	command, err := core.CopyRect(to, from, extent)
	if err != nil {
		return err
	}
	return q.submit(o, blocking, command)
}

func enqueueReadBuffer(q *queue, m *mem, blocking bool, offset, size uint64, host unsafe.Pointer, o order) error {
	if err := q.checkRange(m, offset, size, noHostRead); err != nil {
		return err
	}
	if host == nil {
		return cl.INVALID_VALUE
	}
	return q.copy(o, blocking, q.place(host), m.at(offset), size)
}

func enqueueWriteBuffer(q *queue, m *mem, blocking bool, offset, size uint64, host unsafe.Pointer, o order) error {
	if err := q.checkRange(m, offset, size, noHostWrite); err != nil {
		return err
	}
	if host == nil {
		return cl.INVALID_VALUE
	}
	return q.copy(o, blocking, m.at(offset), q.place(host), size)
}

func enqueueCopyBuffer(q *queue, from, to *mem, fromOffset, toOffset, size uint64, o order) error {
	if err := cmp.Or(q.checkRange(from, fromOffset, size, 0), q.checkRange(to, toOffset, size, 0)); err != nil {
		return err
	}
	if size == 0 {
		return cl.INVALID_VALUE
	}
	if rangesOverlap(from.at(fromOffset).Addr, to.at(toOffset).Addr, size) {
		return cl.MEM_COPY_OVERLAP
	}
	return q.copy(o, false, to.at(toOffset), from.at(fromOffset), size)
}

func rangesOverlap(a, b uintptr, size uint64) bool { return uint64(max(a, b)-min(a, b)) < size }

// checkRectangle is checkRange for a rectangle.
func (q *queue) checkRectangle(m *mem, r rectangle, forbidden uint64) (box, error) {
	b, err := r.check(m.size())
	return b, cmp.Or(q.checkRange(m, 0, 0, forbidden), err)
}

func hostRectangle(host unsafe.Pointer, r rectangle) (box, error) {
	if host == nil {
		return box{}, cl.INVALID_VALUE
	}
	return r.check(hostLimit)
}

func enqueueReadBufferRect(q *queue, m *mem, blocking bool, inBuffer, inHost rectangle, host unsafe.Pointer, o order) error {
	from, fromErr := q.checkRectangle(m, inBuffer, noHostRead)
	to, toErr := hostRectangle(host, inHost)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	return q.copyRect(o, blocking, to.in(q.place(host)), from.in(m.at(0)), to.extent())
}

func enqueueWriteBufferRect(q *queue, m *mem, blocking bool, inBuffer, inHost rectangle, host unsafe.Pointer, o order) error {
	to, toErr := q.checkRectangle(m, inBuffer, noHostWrite)
	from, fromErr := hostRectangle(host, inHost)
	if err := cmp.Or(toErr, fromErr); err != nil {
		return err
	}
	return q.copyRect(o, blocking, to.in(m.at(0)), from.in(q.place(host)), to.extent())
}

func enqueueCopyBufferRect(q *queue, source, target *mem, inSource, inTarget rectangle, o order) error {
	from, fromErr := q.checkRectangle(source, inSource, 0)
	to, toErr := q.checkRectangle(target, inTarget, 0)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	if source == target && from.rowPitch != to.rowPitch && from.slicePitch != to.slicePitch {
		return cl.INVALID_VALUE
	}
	if from.moved(source.core.Addr).overlaps(to.moved(target.core.Addr)) {
		return cl.MEM_COPY_OVERLAP
	}
	return q.copyRect(o, false, to.in(target.at(0)), from.in(source.at(0)), to.extent())
}

// fill enqueues a fill whose start, an offset or an address, and size must be multiples of the pattern's.
func (q *queue) fill(o order, to core.Place, start, size uint64, pattern unsafe.Pointer, patternSize uint64) error {
	if pattern == nil || patternSize == 0 || patternSize > largestType || !atMostOne(patternSize) || (start|size)%patternSize != 0 {
		return cl.INVALID_VALUE
	}
	command, err := core.Fill(to, bytesAt(pattern, patternSize), int64(size))
	if err != nil {
		return err
	}
	return q.submit(o, false, command)
}

func enqueueFillBuffer(q *queue, m *mem, pattern unsafe.Pointer, patternSize, offset, size uint64, o order) error {
	if err := q.checkRange(m, offset, size, 0); err != nil {
		return err
	}
	return q.fill(o, m.at(offset), offset, size, pattern, patternSize)
}

const migrationFlags = cl.MIGRATE_MEM_OBJECT_HOST | cl.MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED

func enqueueMigrateMemObjects(q *queue, list handleList, flags uint64, o order) error {
	moved, err := lookUpAll(&mems, list, cl.INVALID_MEM_OBJECT)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(moved, func(m *mem) bool { return m.context != q.context }) {
		return cl.INVALID_CONTEXT
	}
	if flags&^migrationFlags != 0 {
		return cl.INVALID_VALUE
	}
	return q.submit(o, false, core.Call(nil))
}
