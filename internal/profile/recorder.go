// Package profile times launches, builds and transfers. A Recorder in each process of the program
// keeps totals in a folder, and the command merges them when the program has ended.
package profile

import (
	"path/filepath"
	"strings"
	"sync"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/compiler/cache"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/filter"
	"vitro/internal/report"
	"vitro/internal/sources"
)

// With the size of a ledger, these bound a recorder's memory. A launch of a shape past them still
// counts for its kernel.
const (
	maxKernelShapes = 1 << 10
	maxShapes       = 1 << 15
	maxKernels      = 1 << 16
)

// A Recorder keeps the totals of its process.
type Recorder struct {
	filter *filter.Filter

	mu         sync.Mutex
	ledger     *ledger
	unrecorded *tally
	kernels    map[kernelKey]*kernelTallies
	shapes     int
	others     map[otherKey]*tally
}

// A kernelKey holds no pointer to the program, which is free to go.
type kernelKey struct {
	program cache.Key
	symbol  string
	device  string
}

type kernelTallies struct {
	matches bool   // whether the filter wants it
	rest    *tally // nil until a launch is recorded
	entry   int    // the number of rest in the ledger
	shapes  map[size]*tally
}

// An otherKey is a label that is not a launch's, in comparable form.
type otherKey struct {
	device, transfer string
	build, code      programLabel
}

// NewRecorder starts the record of the process self in folder.
func NewRecorder(folder string, self report.Process, f *filter.Filter) (*Recorder, error) {
	l, err := createLedger(folder)
	if err != nil {
		return nil, err
	}
	r := &Recorder{filter: f, ledger: l, kernels: map[kernelKey]*kernelTallies{}, others: map[otherKey]*tally{}}
	if r.unrecorded, err = l.append(label{Process: &self}); err != nil {
		return nil, err
	}
	return r, nil
}

// Hooks returns the hooks that feed the recorder.
func (r *Recorder) Hooks() *core.Hooks {
	return &core.Hooks{Built: r.built, Compiled: r.compiled, Launched: r.launched, Transferred: r.transferred}
}

func (r *Recorder) launched(l *core.LaunchRecord) {
	if l.Err != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	program := l.Program()
	key := kernelKey{program.Digest, l.Kernel.Name, l.Queue.Device.Info().Name}
	k := r.kernels[key]
	if k == nil {
		k = &kernelTallies{matches: r.filter.Matches(key.symbol)}
		if len(r.kernels) < maxKernels {
			key.symbol = strings.Clone(key.symbol) // it may be a slice of the program's whole text
			r.kernels[key] = k
		}
	}
	if !k.matches || !r.filter.Next() {
		return
	}
	if k.rest == nil {
		r.noteDevice(l.Queue.Device)
		k.entry, k.shapes = r.ledger.entries, map[size]*tally{}
		k.rest = r.append(label{Kernel: &kernelLabel{key.symbol, key.device, program.Compiler, labelOf(program)}})
	}
	r.shapeTally(k, size{l.Range.Dims, l.Range.Global, l.Range.Local}).add(l.Times.End.Sub(l.Times.Start))
}

func (r *Recorder) shapeTally(k *kernelTallies, s size) *tally {
	if t := k.shapes[s]; t != nil {
		return t
	}
	if k.rest == r.unrecorded || len(k.shapes) >= maxKernelShapes || r.shapes >= maxShapes {
		return k.rest
	}
	t, err := r.ledger.append(label{Shape: &shapeLabel{k.entry, s}})
	if err != nil {
		t = k.rest
	}
	k.shapes[s] = t
	r.shapes++
	return t
}

func (r *Recorder) built(b *core.Build) {
	var program programLabel
	if b.Program != nil {
		program = labelOf(b.Program)
	} else {
		program = sourceLabel([]compiler.Source{b.Source}, b.Options)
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
	l := sourceLabel(p.Sources, p.Options.Text)
	if len(p.Sources) == 0 {
		l.ID = p.Digest.String()[:len(l.ID)]
	}
	return l
}

func sourceLabel(units []compiler.Source, options string) programLabel {
	var text strings.Builder
	for _, unit := range units {
		text.WriteString(unit.Text)
	}
	f := sources.FingerprintOf(text.String())
	l := programLabel{report.Program{ID: f.ID, Options: options}, f.Size}
	if len(units) == 1 && filepath.IsAbs(units[0].Name) {
		l.File = units[0].Name
	}
	return l
}
