package core_test

import (
	"math"
	"testing"

	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/must"
)

func alloc(t *testing.T, c *core.Context, size int64) *core.Memory {
	t.Helper()
	m, err := c.Alloc(nil, device.DeviceMemory, size, 0)
	must.Do(t, err)
	t.Cleanup(m.Release)
	return m
}

func TestRegistryFindsTheSmallestHolder(t *testing.T) {
	c := newContext(t)
	whole := alloc(t, c, 1000)
	wide, err := whole.Part(100, 800)
	must.Do(t, err)
	narrow, err := c.Wrap(whole.Addr+200, 10)
	must.Do(t, err)
	for offset, want := range map[uintptr]*core.Memory{0: whole, 99: whole, 100: wide, 209: narrow, 210: wide, 900: whole, 1000: nil} {
		if got := c.Find(whole.Addr + offset); got != want {
			t.Errorf("at offset %d: got %+v, want %+v", offset, got, want)
		}
	}
	if c.Allocation(narrow.Addr) != whole || len(c.Allocations()) != 1 {
		t.Error("parts and wrapped memory are not allocations")
	}
	narrow.Release()
	whole.Release()
	if c.Allocation(whole.Addr) != nil || c.Find(whole.Addr) != whole {
		t.Error("released memory that a part keeps alive is for Find alone")
	}
	wide.Release()
	if c.Find(wide.Addr) != nil {
		t.Error("freed memory is still registered")
	}
}

func TestCommandsKeepMemoryAlive(t *testing.T) {
	c := newContext(t)
	q, gate, m := newQueue(t, c, core.QueueOptions{}), new(core.Event), alloc(t, c, 64)
	freed := make(chan int, 2)
	m.OnFree(func() { freed <- 1 })
	m.OnFree(func() { freed <- 2 })
	fill, err := core.Fill(m.At(0), []byte{7}, 64)
	must.Do(t, err)
	enqueue(t, q, fill, gate)
	m.Release()
	if len(freed) != 0 {
		t.Fatal("freed while a command needs it")
	}
	gate.Signal(nil)
	if first, second := <-freed, <-freed; first != 2 || second != 1 {
		t.Error("the latest function must be called first")
	}
	expect(t, "a command on freed memory", q.Enqueue(fill, nil, nil), core.ErrReleased)
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadMemoryRequests(t *testing.T) {
	c := newContext(t)
	m := alloc(t, c, 100)
	rows := core.Rect{Place: m.At(0), RowPitch: math.MaxInt64 / 2}
	expect(t, "no bytes", errorOf(c.Alloc(nil, device.HostMemory, 0, 0)), core.ErrSize)
	expect(t, "too many bytes", errorOf(c.Alloc(nil, device.HostMemory, math.MaxInt64, 0)), core.ErrSize)
	expect(t, "odd alignment", errorOf(c.Alloc(nil, device.HostMemory, 8, 3)), core.ErrAlignment)
	expect(t, "huge alignment", errorOf(c.Alloc(nil, device.HostMemory, 8, 1<<62)), device.ErrOutOfMemory)
	expect(t, "a part past the end", errorOf(m.Part(1, math.MaxInt64)), core.ErrBounds)
	expect(t, "a copy past the end", errorOf(core.Copy(m.At(51), m.At(0), 50)), core.ErrBounds)
	expect(t, "a copy before the start", errorOf(core.Copy(m.At(0), m.At(-1), 1)), core.ErrBounds)
	expect(t, "a negative size", errorOf(core.Copy(m.At(0), m.At(0), -1)), core.ErrBounds)
	expect(t, "a null address", errorOf(core.Copy(m.At(0), core.Place{}, 1)), core.ErrValue)
	expect(t, "pitches that overflow", errorOf(core.CopyRect(rows, rows, device.Extent{1, 5, 1})), core.ErrBounds)
	expect(t, "no pattern", errorOf(core.Fill(m.At(0), nil, 1)), core.ErrSize)
}
