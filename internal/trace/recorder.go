package trace

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"vitro/internal/calls"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/filter"
	"vitro/internal/report"
	"vitro/internal/sources"
)

// What a recorder can be asked for, in a list with commas.
const (
	WantTimeline = "timeline" // events, in the spool
	WantLog      = "log"      // their text form, in the spool
	WantText     = "text"     // their text form, on standard error at once
)

// A Recorder keeps the events of its process.
type Recorder struct {
	timeline, log, text bool

	filter *filter.Filter
	pid    int

	mu    sync.Mutex
	spool *spool // nil once it has failed

	naming  sync.Mutex
	kernels map[string]*kernel // by symbol
}

// kernel is what is slow to work out about one.
type kernel struct {
	name    string
	matches bool // whether the filter wants it

	// The sizes of its latest launch, and their text.
	shape device.Range
	sizes string
}

// maxKernels bounds the memory of a recorder. Past it, kernels are named anew.
const maxKernels = 1 << 12

// NewRecorder starts the record of the process self in folder.
func NewRecorder(folder string, self report.Process, f *filter.Filter, wants string) (*Recorder, error) {
	s, err := createSpool(folder, self)
	if err != nil {
		return nil, err
	}
	list := strings.Split(wants, ",")
	return &Recorder{
		timeline: slices.Contains(list, WantTimeline), log: slices.Contains(list, WantLog), text: slices.Contains(list, WantText),
		filter: f, pid: self.PID, spool: s, kernels: map[string]*kernel{},
	}, nil
}

// Hooks returns the hooks that feed the recorder.
func (r *Recorder) Hooks() *core.Hooks {
	return &core.Hooks{Built: r.built, Compiled: r.compiled, Select: r.selectLaunch, Launched: r.launched, Transferred: r.transferred}
}

// Observer returns what feeds it the program's calls.
func (r *Recorder) Observer() calls.Observer {
	return calls.Observer{Called: r.called, Arguments: r.wantsText()}
}

func (r *Recorder) wantsText() bool { return r.text || r.log }

func (r *Recorder) called(c *calls.Call) {
	if r.timeline {
		r.keep(&Event{Kind: Call, Name: c.Name, Detail: c.StatusName, Thread: c.Thread, Start: c.Start, End: c.End})
	}
	if r.wantsText() {
		r.print(callLine(r.pid, c))
	}
}

func (r *Recorder) built(b *core.Build) {
	name := "program" // from SPIR-V, a binary, or a link
	if b.Source.Text != "" {
		name = "source " + sources.FingerprintOf(b.Source.Text).ID
	}
	r.record(&Event{
		Kind: Build, Name: name, Detail: b.Options, Failure: failure(b.Err),
		Device: b.Device.Info().Name, Start: b.Start, End: b.End,
	})
}

func (r *Recorder) compiled(m *core.Module, symbol string, took time.Duration) {
	end := device.Now()
	if k := r.kernel(symbol, nil); k.matches {
		r.record(&Event{Kind: Compile, Name: k.name, Device: m.Device.Info().Name, Start: end - device.Time(took), End: end})
	}
}

func (r *Recorder) selectLaunch(l *core.LaunchRecord) core.Interest {
	return core.Interest{Ignore: !r.kernel(l.Kernel.Name, nil).matches || !r.filter.Next()}
}

func (r *Recorder) launched(l *core.LaunchRecord) {
	shape := l.Range
	shape.Local = l.LocalSize
	k := r.kernel(l.Kernel.Name, &shape)
	e := command(Launch, l.Queue, l.Thread, l.Times, l.Err)
	e.Name, e.Detail = k.name, k.sizes
	r.record(&e)
}

func (r *Recorder) transferred(t *core.TransferRecord) {
	e := command(Transfer, t.Queue, t.Thread, t.Times, t.Err)
	e.Name, e.Bytes = t.Direction.String(), t.Bytes
	r.record(&e)
}

func command(kind Kind, q *core.Queue, thread int, times core.Times, err error) Event {
	return Event{
		Kind: kind, Queue: q.Number, Device: q.Device.Info().Name, Thread: thread,
		Queued: times.Queued, Start: times.Start, End: times.End, Failure: failure(err),
	}
}

func failure(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// kernel describes a kernel and, unless shape is nil, a launch of it.
func (r *Recorder) kernel(symbol string, shape *device.Range) kernel {
	r.naming.Lock()
	defer r.naming.Unlock()
	k := r.kernels[symbol]
	if k == nil {
		if len(r.kernels) == maxKernels {
			clear(r.kernels)
		}
		symbol = strings.Clone(symbol) // it may be a slice of the program's whole text
		k = &kernel{name: filter.KernelName(symbol), matches: r.filter.Matches(symbol)}
		r.kernels[symbol] = k
	}
	if shape != nil && *shape != k.shape {
		k.shape, k.sizes = *shape, "global "+report.Join(shape.Global[:shape.Dims], "x")+", local "+report.Join(shape.Local[:shape.Dims], "x")
	}
	return *k
}

func (r *Recorder) record(e *Event) {
	if r.timeline {
		r.keep(e)
	}
	if r.wantsText() {
		r.print(eventLine(r.pid, e))
	}
}

func (r *Recorder) keep(e *Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.spool == nil {
		return
	}
	if err := r.spool.add(e); err != nil {
		r.spool = nil
		fmt.Fprintf(os.Stderr, "vitro: the trace of process %d ends here: %v\n", r.pid, err)
	}
}

// print writes a line in one piece, so that it does not mix with another thread's.
func (r *Recorder) print(line string) {
	if r.log {
		r.keep(&Event{Kind: Line, Name: line})
		return
	}
	for rest := []byte(line + "\n"); len(rest) > 0; {
		n, err := syscall.Write(syscall.Stderr, rest)
		if err != nil && err != syscall.EINTR {
			return
		}
		rest = rest[max(n, 0):]
	}
}
