package glue

import (
	"testing"

	"golang.org/x/sys/unix"

	"vitro/internal/api/glue/show"
	"vitro/internal/calls"
)

func entryPoint(body func() int32, report *int32) (result int32) {
	guard := &Guard{Failure: -5, Statuses: []show.Constant{{Name: "FAILURE", Value: -5}}}
	defer guard.Watch("entry").End(&result, nil, func() []string { return []string{"1", "2"} })
	Enter()
	defer guard.Leave("entry", &result, report)
	return body()
}

func TestGuard(t *testing.T) {
	forbidden, err := unix.Mmap(-1, 0, 1, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	var seen calls.Call
	calls.Observe(calls.Observer{Called: func(c *calls.Call) { seen = *c }, Arguments: true})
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
		if seen.Name != "entry" || seen.Status != c.want || seen.End < seen.Start || seen.Arguments != "1, 2" ||
			(seen.StatusName == "FAILURE") != (c.want == -5) {
			t.Errorf("%s: observed %+v", name, seen)
		}
	}
}
