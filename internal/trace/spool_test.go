package trace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vitro/internal/device"
	"vitro/internal/report"
)

func numbered(i int) Event {
	return Event{Kind: Launch, Start: device.Time(i), End: device.Time(2 * i), Name: strings.Repeat("k", i%300), Queue: 1, Bytes: int64(i)}
}

func TestFollowerKeepsUpAndRemovesWhatItHasRead(t *testing.T) {
	const events = 20000
	folder := t.TempDir()
	s, err := createSpool(folder, report.Process{PID: 7})
	if err != nil {
		t.Fatal(err)
	}
	written := make(chan error)
	go func() {
		var err error
		for i := 0; i < events && err == nil; i++ {
			err = s.add(new(numbered(i)))
		}
		written <- err
	}()
	follower, seen := new(Follower), 0
	for running := true; running && err == nil; {
		select {
		case err = <-written:
			running = false
		default:
		}
		if failure := follower.Poll(folder, func(p report.Process, e *Event) {
			if p.PID != 7 || *e != numbered(seen) {
				t.Fatalf("event %d is %+v, of %+v", seen, e, p)
			}
			seen++
		}); failure != nil {
			t.Fatal(failure)
		}
	}
	if left, _ := filepath.Glob(s.folder + "/[0-9]*"); err != nil || seen != events || len(left) != 1 || s.next < 3 {
		t.Errorf("error %v, %d events in %d segments, of which %q are left", err, seen, s.next, left)
	}
}

func TestDamagedSpoolKeepsWhatCameBefore(t *testing.T) {
	folder := t.TempDir()
	s, err := createSpool(folder, report.Process{PID: 7})
	if err != nil || s.add(new(numbered(1))) != nil {
		t.Fatal(err)
	}
	head(s.segment).Add(3) // part of an event
	follower, seen := new(Follower), 0
	count := func(report.Process, *Event) { seen++ }
	if first, second := follower.Poll(folder, count), follower.Poll(folder, count); first == nil || second != nil || seen != 1 {
		t.Errorf("%d events, and the errors %v and %v", seen, first, second)
	}
	if err := os.RemoveAll(folder); err != nil {
		t.Fatal(err)
	}
	if s.addSegment() == nil {
		t.Error("the spool grew without its folder")
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(string(new(numbered(1000)).append(nil)))
	f.Add("\x00\x00\x00\x00\x00\x00\x00\x7e")
	f.Fuzz(func(t *testing.T, data string) {
		var e, again Event
		if size, err := e.decode(data); err != nil || size > maxText {
			return
		}
		if _, err := again.decode(string(e.append(nil))); err != nil || again != e {
			t.Errorf("%+v came back as %+v, %v", e, again, err)
		}
	})
}
