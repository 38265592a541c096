package handle

import (
	"sync"
	"testing"
	"unsafe"
)

func add(t *testing.T, table *Table[int], object *int) uintptr {
	t.Helper()
	h, err := table.Add(object, 0xd15)
	if err != nil {
		t.Error(err)
	}
	return h
}

func TestOnlyLiveHandlesOfTheTableAreFound(t *testing.T) {
	var mine, other Table[int]
	object := new(int)
	live, stale, foreign := add(t, &mine, object), add(t, &mine, object), add(t, &other, object)
	Share(stale, unsafe.Pointer(object))
	if !mine.Remove(stale) || mine.Remove(stale) || mine.Remove(foreign) {
		t.Error("Remove does not tell live handles from others")
	}
	if mine.Lookup(live) != object {
		t.Error("a live handle is not found")
	}
	for _, h := range []uintptr{0, 1, ^uintptr(0), live + 8, stale, stale + cellBytes, foreign, uintptr(unsafe.Pointer(object))} {
		if mine.Lookup(h) != nil {
			t.Errorf("%#x is found", h)
		}
	}
	if c := cellOf(stale); c.dispatch != 0xd15 || c.data.Load() != 0 {
		t.Errorf("a stale cell holds %#x and %#x, want its dispatch pointer alone", c.dispatch, c.data.Load())
	}
}

func TestCellsAreReusedAfterQuarantine(t *testing.T) {
	var table Table[int]
	lastUse := map[uintptr]int{}
	for i := range 4 * quarantine {
		h := add(t, &table, &i)
		if last, ok := lastUse[h]; ok && i-last <= quarantine {
			t.Fatalf("a handle came back after %d others", i-last)
		}
		lastUse[h] = i
		table.Remove(h)
	}
	if len(lastUse) > quarantine+1 {
		t.Errorf("%d cells served one object at a time", len(lastUse))
	}
}

func TestConcurrentUse(t *testing.T) {
	var table Table[int]
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for i := range 2 * chunkCells {
				h := add(t, &table, &i)
				if table.Lookup(h) != &i || i%2 == 0 && !table.Remove(h) {
					t.Error("a handle names another goroutine's object")
					return
				}
			}
		})
	}
	group.Wait()
}
