// Package tracetest reads a timeline as a viewer would, for tests.
package tracetest

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"vitro/internal/trace"
)

// An Event is an element of traceEvents.
type Event struct {
	Ph, Name, Cat, Bp string
	Pid, Tid, ID      int
	Ts, Dur           float64
	Args              struct {
		Name, Result, Options, Size, Error string
		Bytes                              int64
	}

	Track string `json:"-"` // the name of its thread
}

type thread struct{ pid, tid int }

func (e Event) thread() thread { return thread{e.Pid, e.Tid} }
func (e Event) start() int64   { return int64(math.Round(e.Ts * 1000)) }
func (e Event) end() int64     { return e.start() + int64(math.Round(e.Dur*1000)) }

// Timeline is what a viewer shows.
type Timeline struct {
	Slices    []Event  // in the order of the file
	Arrows    []string // each "FROM -> TO", in the names of slices
	Processes []string // sorted
}

// Named returns the slices whose names begin with prefix.
func (t Timeline) Named(prefix string) []Event {
	return slices.DeleteFunc(slices.Clone(t.Slices), func(e Event) bool { return !strings.HasPrefix(e.Name, prefix) })
}

// Parse fails the test unless the slices of each thread nest, and each arrow leads forward from one slice to another.
func Parse(t testing.TB, text string) (timeline Timeline) {
	t.Helper()
	var file struct {
		Metadata    struct{ Version int }
		TraceEvents []Event
	}
	if err := json.Unmarshal([]byte(text), &file); err != nil || file.Metadata.Version != trace.Version {
		t.Fatalf("version %d, error %v, in\n%.2000s", file.Metadata.Version, err, text)
	}
	tracks := map[thread]string{}
	for _, e := range file.TraceEvents {
		switch e.Track = tracks[e.thread()]; {
		case e.Ph == "X":
			timeline.Slices = append(timeline.Slices, e)
		case e.Ph == "M" && e.Name == "thread_name":
			tracks[e.thread()] = e.Args.Name
		case e.Ph == "M" && e.Name == "process_name":
			timeline.Processes = append(timeline.Processes, e.Args.Name)
		}
	}
	slices.Sort(timeline.Processes)
	timeline.Arrows = arrows(t, file.TraceEvents)
	return timeline
}

// arrows replays the events in the order of time, with a stack of open slices for each thread.
func arrows(t testing.TB, events []Event) (found []string) {
	t.Helper()
	events = slices.DeleteFunc(events, func(e Event) bool { return e.Ph == "M" })
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.Ts, b.Ts) })
	stacks, begun := map[thread][]Event{}, map[int]string{}
	for _, e := range events {
		stack := slices.DeleteFunc(stacks[e.thread()], func(open Event) bool { return open.end() <= e.start() })
		top := len(stack) - 1
		switch {
		case e.Ph == "X" && (top < 0 || e.end() <= stack[top].end()):
			stack = append(stack, e)
		case e.Ph == "s" && top >= 0 && begun[e.ID] == "":
			begun[e.ID] = stack[top].Name
		case e.Ph == "f" && e.Bp == "e" && top >= 0 && begun[e.ID] != "":
			found = append(found, begun[e.ID]+" -> "+stack[top].Name)
			delete(begun, e.ID)
		default:
			t.Fatalf("%+v does not fit among the open slices %+v", e, stack)
		}
		stacks[e.thread()] = stack
	}
	if len(begun) > 0 {
		t.Fatalf("arrows have no end: %v", begun)
	}
	return found
}
