package device

// Stream does work in order. One goroutine at a time may use it. Unless it is
// a Pipeline, the work is done when a method returns.
type Stream interface {
	Launch(l *Launch) error
	Copy(c *Copy) error
	Fill(f *Fill) error
	Close()
}

// Pipeline is a Stream whose methods only hand work to hardware that runs it later.
type Pipeline interface {
	Stream

	// Mark returns the point behind all the work handed over so far. Only a
	// timed mark need tell when it was passed, which costs the device more.
	Mark(timed bool) (Mark, error)
}

// Mark is a point in a Pipeline.
type Mark interface {
	// Reached reports, without blocking, whether Wait would return at once.
	Reached() bool

	// Wait returns when the device passed the mark, or the error of the work
	// before it. It is called once, and frees the mark.
	Wait() (Time, error)
}

// Launch is one run of a kernel. A stream does not change it.
type Launch struct {
	Plan Plan

	// Args is laid out as simt.ArgLayout says, except that a local argument holds
	// its offset within the LocalBytes that all local arguments take together.
	Args       []byte
	LocalBytes int64

	Counts *Counts // for the stream to fill in; nil unless the plan is a CountedPlan

	Reading *Reading // if not nil, for the stream of a Metered device to fill in

	Watchers []Watcher // only the CPU device tells them anything
}

// Watcher follows a launch while it runs. It is called on the threads that
// compute, several at once, so it must be brief. Each true is followed by a false.
type Watcher interface {
	// Running tells of the launch's start and end.
	Running(on bool)

	// Busy tells that a compute unit of the stream's device takes up work-groups, or has found no more.
	Busy(unit int, on bool)
}

// Box is the place of a block of rows in memory.
type Box struct {
	Addr       uintptr // of the first byte
	RowPitch   int64
	SlicePitch int64
}

// Extent is the size of a block: bytes in a row, rows in a slice, and slices.
type Extent [3]int64

// Bytes returns how many bytes the block holds.
func (e Extent) Bytes() int64 { return e[0] * e[1] * e[2] }

// Row returns the address of row y of slice z.
func (b Box) Row(y, z int64) uintptr { return b.Addr + uintptr(y*b.RowPitch+z*b.SlicePitch) }

// Copy moves a block that is not empty between any two kinds of memory.
type Copy struct {
	Dst, Src Box
	Extent   Extent
}

// Fill repeats a pattern over Size bytes, cutting the last repeat short if need be.
type Fill struct {
	Addr    uintptr
	Size    int64
	Pattern []byte
}
