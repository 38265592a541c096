package cuda

import (
	"time"
	"unsafe"
)

var (
	streamCreate      = declare("cuStreamCreate")
	streamDestroy     = declare("cuStreamDestroy_v2")
	streamQuery       = declare("cuStreamQuery")
	streamSynchronize = declare("cuStreamSynchronize")
	launchKernel      = declare("cuLaunchKernel")
	memcpy            = declare("cuMemcpyAsync")
	memcpy2D          = declare("cuMemcpy2DAsync_v2")
	memset            = [...]*function{1: declare("cuMemsetD8Async"), 2: declare("cuMemsetD16Async"), 4: declare("cuMemsetD32Async")}

	eventCreate      = declare("cuEventCreate")
	eventDestroy     = declare("cuEventDestroy_v2")
	eventRecord      = declare("cuEventRecord")
	eventQuery       = declare("cuEventQuery")
	eventSynchronize = declare("cuEventSynchronize")
	eventElapsedTime = declare("cuEventElapsedTime")
)

// Stream runs work in order, and apart from all other streams.
type Stream struct {
	context Context
	handle  uintptr
}

// NewStream returns a stream, which must be destroyed.
func (c Context) NewStream() (Stream, error) {
	const nonBlocking = 1
	s := Stream{context: c}
	err := streamCreate.call(c, uintptr(unsafe.Pointer(&s.handle)), nonBlocking)
	return s, err
}

// Destroy frees the stream, unless its context is ruined.
func (s Stream) Destroy() { _ = streamDestroy.call(s.context, s.handle) }

// Query returns ErrNotReady while work is left.
func (s Stream) Query() error { return streamQuery.call(s.context, s.handle) }

// Wait returns when no work is left.
func (s Stream) Wait() error { return streamSynchronize.call(s.context, s.handle) }

// Launch starts a grid. It has copied the parameters when it returns, and ignores any beyond the kernel's.
func (s Stream) Launch(k Kernel, grid, block [3]uint64, sharedBytes int64, params []unsafe.Pointer) error {
	return launchKernel.call(s.context, k.function, uintptr(grid[0]), uintptr(grid[1]), uintptr(grid[2]),
		uintptr(block[0]), uintptr(block[1]), uintptr(block[2]), uintptr(sharedBytes), s.handle, uintptr(unsafe.Pointer(&params[0])), 0)
}

// Copy moves bytes between any kinds of memory. The driver stages what is not
// pinned through pinned buffers of its own, and has done with it on return.
func (s Stream) Copy(to, from uintptr, size int64) error {
	return memcpy.call(s.context, to, from, uintptr(size), s.handle)
}

// Write is Copy from a slice that is not empty.
func (s Stream) Write(to uintptr, data []byte) error {
	return memcpy.call(s.context, to, uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), s.handle)
}

// rows is one side of a CUDA_MEMCPY2D.
type rows struct {
	_, _       uint64 // x and y
	memoryType uint32
	_          uintptr // a host address
	addr       uintptr
	_          uintptr // an array
	pitch      int64
}

// CopyRows is Copy for rows. It gives ErrInvalidValue for pitches that the hardware cannot take.
func (s Stream) CopyRows(to uintptr, toPitch int64, from uintptr, fromPitch, width, height int64) error {
	const unified = 4
	block := struct {
		from, to      rows
		width, height int64
	}{rows{memoryType: unified, addr: from, pitch: fromPitch}, rows{memoryType: unified, addr: to, pitch: toPitch}, width, height}
	return memcpy2D.call(s.context, uintptr(unsafe.Pointer(&block)), s.handle)
}

// Set stores count copies of a value of 1, 2 or 4 bytes, at an address aligned to that.
func (s Stream) Set(to uintptr, value uint32, width int, count int64) error {
	return memset[width].call(s.context, to, uintptr(value), uintptr(count), s.handle)
}

// Event is a point in a stream.
type Event struct {
	context Context
	handle  uintptr
}

// NewEvent returns an event, which must be destroyed. One that is not timed costs the card less.
func (c Context) NewEvent(timed bool) (Event, error) {
	const disableTiming = 2
	e, flags := Event{context: c}, uintptr(disableTiming)
	if timed {
		flags = 0
	}
	err := eventCreate.call(c, uintptr(unsafe.Pointer(&e.handle)), flags)
	return e, err
}

// Destroy frees the event, unless its context is ruined.
func (e Event) Destroy() { _ = eventDestroy.call(e.context, e.handle) }

// Record puts the event behind the stream's work.
func (e Event) Record(s Stream) error { return eventRecord.call(e.context, e.handle, s.handle) }

// Query returns ErrNotReady until the card has passed the event.
func (e Event) Query() error { return eventQuery.call(e.context, e.handle) }

// Wait returns when the card has passed the event.
func (e Event) Wait() error { return eventSynchronize.call(e.context, e.handle) }

// Since returns the time between two timed events that the card has passed.
func (e Event) Since(start Event) (time.Duration, error) {
	var milliseconds float32
	err := eventElapsedTime.call(e.context, uintptr(unsafe.Pointer(&milliseconds)), start.handle, e.handle)
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}
