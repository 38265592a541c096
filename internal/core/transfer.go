package core

import (
	"math"
	"math/bits"
	"slices"

	"vitro/internal/device"
)

// Place is an address, and the memory that it is in. With no Memory, it is the
// caller's own, and must stay valid until the commands that use it have run.
type Place struct {
	Addr   uintptr
	Memory *Memory

	module *Module // if the address is in one of its variables
}

// At returns the place at an offset from the start of m.
func (m *Memory) At(offset int64) Place { return Place{Addr: m.Addr + uintptr(offset), Memory: m} }

// At returns the place of any address.
func (c *Context) At(addr uintptr) Place { return Place{Addr: addr, Memory: c.Allocation(addr)} }

func (p Place) isOnHost() bool {
	return p.module == nil && (p.Memory == nil || p.Memory.Kind == device.HostMemory)
}

// Rect is the place of the first byte of a block of rows, and the distances between them.
type Rect struct {
	Place
	RowPitch, SlicePitch int64
}

// transfer is the command that copies or, with a pattern, fills.
type transfer struct {
	traits
	copy      device.Copy
	fill      device.Fill
	direction Direction
	bytes     int64
	to, from  Rect
	extent    device.Extent
}

func (t *transfer) submit(s device.Stream) error {
	switch {
	case t.bytes == 0:
		return nil
	case t.direction == Filling:
		return t.submitFill(s)
	}
	return s.Copy(&t.copy)
}

// submitFill fills the first row, and then doubles the rows and the slices that are done.
func (t *transfer) submitFill(s device.Stream) error {
	err, block := s.Fill(&t.fill), t.to.box()
	done := device.Extent{t.fill.Size, 1, 1}
	for d, pitch := range [...]int64{block.RowPitch, block.SlicePitch} {
		for want := t.extent[d+1]; done[d+1] < want && err == nil; {
			c := device.Copy{Dst: block, Src: block, Extent: done}
			c.Dst.Addr += uintptr(done[d+1] * pitch)
			c.Extent[d+1] = min(done[d+1], want-done[d+1])
			done[d+1] += c.Extent[d+1]
			err = s.Copy(&c)
		}
	}
	return err
}

// Copy returns a command that copies size bytes.
func Copy(dst, src Place, size int64) (Command, error) {
	return CopyRect(Rect{Place: dst}, Rect{Place: src}, device.Extent{size, 1, 1})
}

// CopyRect returns a command that copies a block of rows.
func CopyRect(dst, src Rect, extent device.Extent) (Command, error) {
	t := &transfer{direction: directionOf(dst.Place, src.Place), bytes: extent.Bytes(), to: dst, from: src, extent: extent}
	for _, r := range [...]Rect{dst, src} {
		if err := t.use(r, extent); err != nil {
			return nil, err
		}
	}
	t.copy = device.Copy{Dst: dst.box(), Src: src.box(), Extent: extent}
	return t, nil
}

// Fill returns a command that repeats a pattern over size bytes.
func Fill(dst Place, pattern []byte, size int64) (Command, error) {
	return FillRect(Rect{Place: dst}, pattern, device.Extent{size, 1, 1})
}

// FillRect returns a command that repeats a pattern over each row of a block.
func FillRect(dst Rect, pattern []byte, extent device.Extent) (Command, error) {
	if len(pattern) == 0 {
		return nil, errorf(ErrSize, "an empty pattern")
	}
	t := &transfer{direction: Filling, bytes: extent.Bytes(), to: dst, extent: extent}
	if err := t.use(dst, extent); err != nil {
		return nil, err
	}
	if row := extent[0]; dst.RowPitch == row && dst.SlicePitch == row*extent[1] && row%int64(len(pattern)) == 0 {
		t.extent = device.Extent{t.bytes, 1, 1}
	}
	t.fill = device.Fill{Addr: dst.Addr, Size: t.extent[0], Pattern: slices.Clone(pattern)}
	return t, nil
}

func directionOf(dst, src Place) Direction {
	switch {
	case src.isOnHost() && dst.isOnHost():
		return HostToHost
	case src.isOnHost():
		return HostToDevice
	case dst.isOnHost():
		return DeviceToHost
	}
	return DeviceToDevice
}

// use checks that a block lies within its memory, and keeps that alive.
func (t *transfer) use(r Rect, extent device.Extent) error {
	span, ok := r.span(extent)
	if !ok {
		return errorf(ErrBounds, "a block of %v with pitches %d and %d", extent, r.RowPitch, r.SlicePitch)
	}
	if r.module != nil {
		t.uses = append(t.uses, r.module)
	}
	m := r.Memory
	if m == nil {
		if r.Addr == 0 && span > 0 {
			return errorf(ErrValue, "a null address")
		}
		return nil
	}
	if offset := uint64(r.Addr - m.Addr); offset > uint64(m.Size) || span > uint64(m.Size)-offset {
		return errorf(ErrBounds, "%d bytes at offset %d of %d", span, int64(offset), m.Size)
	}
	t.uses = append(t.uses, m)
	return nil
}

// span returns the distance from a block's first byte to just past its last,
// unless a size is negative or the result is not an int64.
func (r Rect) span(extent device.Extent) (span uint64, ok bool) {
	if least := min(extent[0], extent[1], extent[2]); least <= 0 || r.RowPitch < 0 || r.SlicePitch < 0 {
		return 0, least == 0
	}
	span = uint64(extent[0])
	for d, pitch := range [...]int64{r.RowPitch, r.SlicePitch} {
		high, step := bits.Mul64(uint64(extent[d+1]-1), uint64(pitch))
		if high != 0 || step > math.MaxInt64-span {
			return 0, false
		}
		span += step
	}
	return span, true
}

func (r Rect) box() device.Box {
	return device.Box{Addr: r.Addr, RowPitch: r.RowPitch, SlicePitch: r.SlicePitch}
}

// TransferRecord describes one copy or fill.
type TransferRecord struct {
	Queue     *Queue
	Direction Direction
	Bytes     int64
	To, From  Rect // From is zero for a fill
	Extent    device.Extent
	Thread    int // that enqueued it
	Times     Times
	Err       error
}

// Direction says between which sides a transfer moves bytes.
type Direction uint8

// The directions. Memory is on the host's side if it is unknown to the context
// or of the kind device.HostMemory.
const (
	HostToDevice Direction = iota
	DeviceToHost
	DeviceToDevice
	HostToHost
	Filling
)

func (d Direction) String() string {
	return [...]string{"host to device", "device to host", "device to device", "host to host", "fill"}[d]
}
