// Package profile times launches, builds, transfers and API calls, and sums counters. A Recorder in
// each process of the program keeps totals in a folder, and the command merges them when the
// program has ended.
package profile

import (
	"path/filepath"
	"sync"
	"time"

	"vitro/internal/calls"
	"vitro/internal/compiler"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/filter"
	"vitro/internal/report"
	"vitro/internal/report/profiles"
	"vitro/internal/sources"
)

// A Recorder keeps the totals of its process.
type Recorder struct {
	filter *filter.Filter
	depth  Depth

	mu         sync.Mutex
	ledger     *ledger
	unrecorded *tally
	kernels    map[kernelKey]*kernelTallies
	shapes     int
	others     map[otherKey]*tally
	calls      map[string]*tally
	sources    map[profiles.Source]bool // without their text

	counterSets map[device.Device]func() (device.CounterSet, error)
	hardware    map[hardwareLabel]*profiles.HardwareTotals
}

// Depth is what a recorder takes of a launch, beside its time.
type Depth struct{ Counters, Hardware bool }

// An otherKey is a label that is not a launch's, in comparable form.
type otherKey struct {
	device, transfer string
	build, code      programLabel
	counted, waits   bool
}

// NewRecorder starts the record of the process self in folder, with the launches that f picks.
func NewRecorder(folder string, self report.Process, f *filter.Filter, depth Depth) (*Recorder, error) {
	l, err := createLedger(folder)
	if err != nil {
		return nil, err
	}
	r := &Recorder{
		filter: f, depth: depth, ledger: l,
		kernels: map[kernelKey]*kernelTallies{}, others: map[otherKey]*tally{},
		calls: map[string]*tally{}, sources: map[profiles.Source]bool{},
		counterSets: map[device.Device]func() (device.CounterSet, error){}, hardware: map[hardwareLabel]*profiles.HardwareTotals{},
	}
	if r.unrecorded, err = l.append(label{Process: &self}); err != nil {
		return nil, err
	}
	return r, nil
}

// Hooks returns the hooks that feed the recorder.
func (r *Recorder) Hooks() *core.Hooks {
	return &core.Hooks{
		Built: r.built, Compiled: r.compiled, Select: r.selectLaunch, Launched: r.launched,
		Transferred: r.transferred, Waited: r.waited,
	}
}

func (r *Recorder) built(b *core.Build) {
	var program programLabel
	if b.Program != nil {
		program = labelOf(b.Program)
	} else {
		program = newProgramLabel(sources.FingerprintOf(b.Source.Text), []compiler.Source{b.Source}, b.Options)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.noteDevice(b.Device)
	t := r.otherTally(otherKey{build: program}, label{Build: &program})
	if b.Err != nil {
		t.amount++
	}
	t.add(b.End.Sub(b.Start))
}

func (r *Recorder) compiled(m *core.Module, _ string, took time.Duration) {
	program := labelOf(m.Program)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.otherTally(otherKey{code: program}, label{Code: &program}).add(took)
}

func (r *Recorder) transferred(record *core.TransferRecord) {
	if record.Err != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.noteDevice(record.Queue.Device)
	kind := record.Direction.String()
	t := r.otherTally(otherKey{transfer: kind}, label{Transfer: kind})
	t.amount += uint64(record.Bytes)
	t.add(record.Times.End.Sub(record.Times.Start))
}

// Called adds a call of an API to the totals.
func (r *Recorder) Called(c *calls.Call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.calls[c.Name]
	if t == nil {
		t = r.append(label{Call: c.Name})
		r.calls[c.Name] = t
	}
	t.add(c.End.Sub(c.Start))
}

func (r *Recorder) waited(took time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.otherTally(otherKey{waits: true}, label{Waits: true}).add(took)
}

func (r *Recorder) noteDevice(d device.Device) {
	name := d.Info().Name
	r.otherTally(otherKey{device: name}, label{Device: name})
}

func (r *Recorder) otherTally(key otherKey, l label) *tally {
	t := r.others[key]
	if t == nil {
		if t = r.append(l); t != r.unrecorded {
			r.others[key] = t
		}
	}
	return t
}

// append returns a new tally or, if there is no room for one, that of the unrecorded events.
func (r *Recorder) append(l label) *tally {
	t, err := r.ledger.append(l)
	if err != nil {
		return r.unrecorded
	}
	return t
}

func labelOf(p *compiler.Program) programLabel {
	return newProgramLabel(sources.OfProgram(p), p.Sources, p.Options.Text)
}

func newProgramLabel(f sources.Fingerprint, units []compiler.Source, options string) programLabel {
	l := programLabel{report.Program{ID: f.ID, Options: options}, f.Size}
	if len(units) == 1 && filepath.IsAbs(units[0].Name) {
		l.File = units[0].Name
	}
	return l
}
