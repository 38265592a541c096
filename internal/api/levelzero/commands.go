package levelzero

import (
	"fmt"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/core"
	"vitro/internal/device"
)

// A list runs in order, so a barrier only has to wait for its events.
func appendBarrier(l *list, o order) error { return l.add(core.Marker(), o) }

func appendMemoryRangesBarrier(l *list, _ uint32, _ *uint64, _ *uintptr, o order) error {
	return appendBarrier(l, o)
}

func appendSignalEvent(l *list, e *event) error { return appendBarrier(l, order{signal: e.handle}) }

// The specification refuses a null array even if it is empty, but DPC++ passes one.
func appendWaitOnEvents(l *list, waits handleList) error {
	if waits.first == nil && waits.count > 0 {
		return ze.INVALID_NULL_POINTER
	}
	return appendBarrier(l, order{waits: waits})
}

func appendEventReset(l *list, e *event) error {
	if e.pool.counterBased {
		return errCounterBased
	}
	return l.add(core.Call(func() error { return eventHostReset(e) }), order{})
}

func appendMemoryCopy(l *list, to, from uintptr, size uint64, o order) error {
	return appendMemoryCopyFromContext(l, to, l.context, from, size, o)
}

func appendMemoryCopyFromContext(l *list, to uintptr, source *context, from uintptr, size uint64, o order) error {
	c, err := core.Copy(l.context.At(to), source.At(from), glue.Size(size))
	if err != nil {
		return err
	}
	return l.add(c, o)
}

func appendMemoryFill(l *list, to uintptr, pattern *byte, patternSize, size uint64, o order) error {
	if patternSize == 0 || patternSize > max(size, maxFillPattern) {
		return fmt.Errorf("%w: a pattern of %d bytes", ze.INVALID_SIZE, patternSize)
	}
	c, err := core.Fill(l.context.At(to), unsafe.Slice(pattern, patternSize), glue.Size(size))
	if err != nil {
		return err
	}
	return l.add(c, o)
}

func appendMemoryCopyRegion(l *list, to uintptr, toRegion *ze.CopyRegion, toPitch, toSlicePitch uint32,
	from uintptr, fromRegion *ze.CopyRegion, fromPitch, fromSlicePitch uint32, o order,
) error {
	extent := extentOf(fromRegion)
	if extent != extentOf(toRegion) {
		return fmt.Errorf("%w: the regions differ in size", ze.INVALID_ARGUMENT)
	}
	return l.addCopy(l.rect(to, toRegion, toPitch, toSlicePitch), l.rect(from, fromRegion, fromPitch, fromSlicePitch), extent, o)
}

func (l *list) addCopy(to, from core.Rect, extent device.Extent, o order) error {
	c, err := core.CopyRect(to, from, extent)
	if err != nil {
		return err
	}
	return l.add(c, o)
}

// A depth of zero marks a region with two dimensions.
func extentOf(r *ze.CopyRegion) device.Extent {
	return device.Extent{int64(r.Width), int64(r.Height), int64(max(r.Depth, 1))}
}

func (l *list) rect(base uintptr, r *ze.CopyRegion, pitch, slicePitch uint32) core.Rect {
	if r.Depth == 0 {
		slicePitch = 0
	}
	place := l.context.At(base)
	place.Addr += uintptr(r.OriginX) + uintptr(r.OriginY)*uintptr(pitch) + uintptr(r.OriginZ)*uintptr(slicePitch)
	return core.Rect{Place: place, RowPitch: int64(pitch), SlicePitch: int64(slicePitch)}
}

// Prefetches and advice are hints, of which no device makes use.
func appendMemoryPrefetch(*list, uintptr, uint64) error { return nil }

func appendMemAdvise(_ *list, _ *zeDevice, _ uintptr, _ uint64, advice uint32) error {
	if advice > ze.MEMORY_ADVICE_CLEAR_SYSTEM_MEMORY_PREFERRED_LOCATION {
		return ze.INVALID_ENUMERATION
	}
	return nil
}

// storeLater returns a command that writes a value, which it gets only when it runs.
func storeLater[T any](c *context, address uintptr, value func() T) (core.Command, error) {
	return core.Store(c.At(address), int64(unsafe.Sizeof(*new(T))), func() []byte {
		v := value()
		return unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v))
	})
}

func appendWriteGlobalTimestamp(l *list, to *uint64, o order) error {
	c, err := storeLater(l.context, addressOf(to), func() uint64 { return ticks(device.Now()) })
	if err != nil {
		return err
	}
	return l.add(c, o)
}

func appendQueryKernelTimestamps(l *list, given handleList, to uintptr, offsets *uint64, o order) error {
	queried, err := lookUpRequired(&events, given)
	if err != nil {
		return err
	}
	stores := make([]core.Command, len(queried))
	for i, e := range queried {
		offset := uintptr(i) * unsafe.Sizeof(ze.KernelTimestampResult{})
		if offsets != nil {
			offset = uintptr(glue.Element(offsets, i))
		}
		if stores[i], err = storeLater(l.context, to+offset, e.timestamps); err != nil {
			return err
		}
	}
	return l.addAll(stores, o)
}
