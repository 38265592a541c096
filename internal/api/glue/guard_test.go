package glue

import (
	"testing"

	"golang.org/x/sys/unix"
)

func entryPoint(body func() int32, report *int32) (result int32) {
	defer Guard{Failure: -5}.Leave("entry", Enter(), &result, report)
	return body()
}

func TestGuard(t *testing.T) {
	forbidden, err := unix.Mmap(-1, 0, 1, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	var seen Call
	Observe(func(c Call) { seen = c })
	defer observer.Store(nil)
	for name, c := range map[string]struct {
		body func() int32
		want int32
	}{
		"return": {func() int32 { return 7 }, 7},
		"panic":  {func() int32 { panic("on purpose") }, -5},
		"fault":  {func() int32 { return int32(forbidden[0]) }, -5},
	} {
		var reported int32
		if got := entryPoint(c.body, &reported); got != c.want || reported != c.want {
			t.Errorf("%s: returned %d and reported %d, want %d", name, got, reported, c.want)
		}
		if seen.Name != "entry" || seen.Result != c.want || seen.End.Before(seen.Start) {
			t.Errorf("%s: observed %+v", name, seen)
		}
	}
}
