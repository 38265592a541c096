package trace

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"vitro/internal/device"
	"vitro/internal/report"
)

// Version is that of a timeline's format.
const Version = 1

// A Timeline writes events in Chrome's JSON trace format, which Perfetto opens.
type Timeline struct {
	out    *bufio.Writer // which keeps its first error for Flush
	origin device.Time   // time 0
	line   []byte
	lines  uint64

	processes map[int]bool
	tracks    map[trackKey][]lane
	lanes     int

	devices []string // those that events named
	counts  [kinds]uint64

	// First is the process of the first event.
	First report.Process
}

// A track is a queue or, as queue 0, the builds of a process.
type trackKey struct {
	pid   int
	queue uint64
}

// The slices of one thread must nest, so a track has a lane for each of its events that overlap.
// To the format, a lane is a thread.
type lane struct {
	thread int
	end    device.Time
}

const (
	firstLane = 1 << 22 // past Linux's thread ids
	maxTracks = 1 << 16 // beyond that they are forgotten, and get new lanes if they come again
)

// NewTimeline starts the timeline of a command line.
func NewTimeline(w io.Writer, command []string, origin device.Time) *Timeline {
	t := &Timeline{out: bufio.NewWriterSize(w, 1<<16), origin: origin, processes: map[int]bool{}, tracks: map[trackKey][]lane{}}
	t.raw(`{"displayTimeUnit":"ns","metadata":{"format":"vitro-trace"`).number("version", Version)
	t.text("command", strings.Join(command, " ")).raw(`},"traceEvents":[`).emit()
	return t
}

// Add writes an event of a process.
func (t *Timeline) Add(p report.Process, e *Event) {
	t.counts[e.Kind]++
	t.introduce(p, e.Device)
	thread := e.Thread
	if e.Kind != Call {
		thread = t.place(p.PID, e)
	}
	// A slice without a length could hold no end of an arrow.
	t.begin("X", title(e), p.PID, thread).text("cat", categories[e.Kind]).time("ts", e.Start-t.origin).time("dur", max(e.End-e.Start, 1))
	t.arguments(e).raw("}").emit()
	if e.Queue != 0 {
		// An arrow's ends belong to the slices that enclose them: the enqueueing call, and the command.
		id := int64(t.lines)
		t.begin("s", "enqueue", p.PID, e.Thread).raw(`,"cat":"flow"`).number("id", id).time("ts", e.Queued-t.origin).raw("}").emit()
		t.begin("f", "enqueue", p.PID, thread).raw(`,"cat":"flow","bp":"e"`).number("id", id).time("ts", e.Start-t.origin).raw("}").emit()
	}
}

var categories = [kinds]string{Call: "api", Build: "build", Compile: "compile", Launch: "kernel", Transfer: "transfer"}

func (t *Timeline) arguments(e *Event) *Timeline {
	t.raw(`,"args":{`)
	switch e.Kind {
	case Call:
		t.text("result", e.Detail)
	case Build:
		t.text("options", e.Detail)
	case Launch:
		t.text("size", e.Detail)
	case Transfer:
		t.number("bytes", e.Bytes)
	}
	if e.Failure != "" {
		t.text("error", e.Failure)
	}
	return t.raw("}")
}

// introduce names a process, and notes a device, when they first appear.
func (t *Timeline) introduce(p report.Process, deviceName string) {
	if deviceName != "" && !slices.Contains(t.devices, deviceName) {
		t.devices = append(t.devices, strings.Clone(deviceName))
	}
	if t.processes[p.PID] {
		return
	}
	t.processes[p.PID], t.First = true, cmp.Or(t.First, p)
	name := "Process"
	if p.Rank != nil {
		name = "Rank " + strconv.Itoa(*p.Rank)
	}
	t.name("process_name", p.PID, p.PID, name)
}

// place returns the first lane of an event's track that is free by its start.
func (t *Timeline) place(pid int, e *Event) (thread int) {
	key, end := trackKey{pid, e.Queue}, max(e.End, e.Start+1)
	lanes := t.tracks[key]
	if i := slices.IndexFunc(lanes, func(l lane) bool { return l.end <= e.Start }); i >= 0 {
		lanes[i].end = end
		return lanes[i].thread
	}
	if len(t.tracks) == maxTracks {
		clear(t.tracks)
	}
	thread = firstLane + t.lanes
	t.lanes++
	t.tracks[key] = append(lanes, lane{thread, end})
	name := "Builds"
	if e.Queue != 0 {
		name = "Queue " + strconv.FormatUint(e.Queue, 10) + ": " + e.Device
	}
	t.name("thread_name", pid, thread, name)
	return thread
}

func (t *Timeline) name(what string, pid, thread int, name string) {
	t.begin("M", what, pid, thread).raw(`,"args":{`).text("name", name).raw("}}").emit()
}

// Summary says in one line what the timeline, which is saved at path, holds.
func (t *Timeline) Summary(path string) string {
	where := cmp.Or(strings.Join(t.devices, ", "), "no device")
	return report.Printable(fmt.Sprintf("vitro: traced on %s: calls %d, builds %d, transfers %d, launches %d; open %s at https://ui.perfetto.dev",
		where, t.counts[Call], t.counts[Build], t.counts[Transfer], t.counts[Launch], path))
}

// Flush writes what is buffered, and returns the first error so far.
func (t *Timeline) Flush() error { return t.out.Flush() }

// Close completes the document.
func (t *Timeline) Close() error {
	t.raw("\n]}\n").emit()
	return t.Flush()
}

// A busy program has millions of events, so the rest writes JSON without reflection.

func (t *Timeline) begin(phase, name string, pid, thread int) *Timeline {
	if t.lines++; t.lines > 1 {
		t.raw(",")
	}
	return t.raw("\n{").text("ph", phase).text("name", name).number("pid", int64(pid)).number("tid", int64(thread))
}

func (t *Timeline) emit() {
	_, _ = t.out.Write(t.line)
	t.line = t.line[:0]
}

func (t *Timeline) raw(text string) *Timeline {
	t.line = append(t.line, text...)
	return t
}

func (t *Timeline) key(key string) {
	if t.line[len(t.line)-1] != '{' {
		t.raw(",")
	}
	t.raw(`"`).raw(key).raw(`":`)
}

func (t *Timeline) text(key, value string) *Timeline {
	t.key(key)
	if !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return t.raw(`"`).raw(value).raw(`"`)
	}
	quoted, _ := json.Marshal(value) // any string can be
	t.line = append(t.line, quoted...)
	return t
}

func (t *Timeline) number(key string, value int64) *Timeline {
	t.key(key)
	t.line = strconv.AppendInt(t.line, value, 10)
	return t
}

// time writes nanoseconds as the format's microseconds.
func (t *Timeline) time(key string, ns device.Time) *Timeline {
	ns = max(ns, 0)
	t.number(key, int64(ns/1000))
	t.line = append(t.line, '.', byte('0'+ns/100%10), byte('0'+ns/10%10), byte('0'+ns%10))
	return t
}
