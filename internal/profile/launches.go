package profile

import (
	"strings"

	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/counters"
	"vitro/internal/core"
)

// With the size of a ledger, these bound a recorder's memory. A launch of a shape past them still
// counts for its kernel.
const (
	maxKernelShapes = 1 << 10
	maxShapes       = 1 << 15
	maxKernels      = 1 << 16
)

// A kernelKey holds no pointer to the program, which is free to go.
type kernelKey struct {
	program cache.Key
	symbol  string
	device  string
}

type kernelTallies struct {
	matches    bool // whether the filter wants it
	uncounted  bool // whether the ledger says why
	unmeasured bool // likewise

	rest   shapeTally // without a tally until a launch is recorded
	entry  int        // the number of rest in the ledger
	shapes map[size]shapeTally
	lines  []lineTally // nil until a launch is counted
}

type shapeTally struct {
	*tally
	counters []counters.Values // one, in a counted run
}

// kernel returns the tallies of a launch's kernel. The caller holds the lock.
func (r *Recorder) kernel(l *core.LaunchRecord) *kernelTallies {
	key := kernelKey{l.Program().Digest, l.Kernel.Name, l.Queue.Device.Info().Name}
	k := r.kernels[key]
	if k == nil {
		k = &kernelTallies{matches: r.filter.Matches(key.symbol)}
		if len(r.kernels) < maxKernels {
			key.symbol = strings.Clone(key.symbol) // it may be a slice of the program's whole text
			r.kernels[key] = k
		}
	}
	return k
}

func (r *Recorder) selectLaunch(l *core.LaunchRecord) core.Interest {
	r.mu.Lock()
	defer r.mu.Unlock()
	interest := core.Interest{Ignore: !r.kernel(l).matches || !r.filter.Next(), Count: r.depth.Counters}
	if r.depth.Hardware && !interest.Ignore {
		interest.Reading = r.reading(l)
	}
	return interest
}

func (r *Recorder) launched(l *core.LaunchRecord) {
	if l.Err != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	k, program := r.kernel(l), l.Program()
	if k.rest.tally == nil {
		r.noteDevice(l.Queue.Device)
		k.entry, k.shapes = r.ledger.entries, map[size]shapeTally{}
		k.rest = r.appendShape(label{Kernel: &kernelLabel{l.Kernel.Name, l.Queue.Device.Info().Name, program.Compiler, labelOf(program)}},
			shapeTally{tally: r.unrecorded})
	}
	shape := r.shapeTally(k, size{l.Range.Dims, l.Range.Global, l.Range.Local})
	if l.Counts != nil && !l.Reading.IsMeasured() {
		r.noteSlowed()
	}
	if r.depth.Hardware {
		r.addReading(k, l)
	}
	if shape.counters != nil {
		r.addCounts(k, &shape.counters[0], l)
	}
	shape.add(l.Times.End.Sub(l.Times.Start))
}

// noteSlowed records that times are those of counted code, whichever tool asked for it.
func (r *Recorder) noteSlowed() { r.otherTally(otherKey{counted: true}, label{Counted: true}) }

func (r *Recorder) addCounts(k *kernelTallies, total *counters.Values, l *core.LaunchRecord) {
	if l.Counts == nil {
		if !k.uncounted {
			k.uncounted = true
			r.append(label{Uncounted: &reasonLabel{k.entry, l.Uncounted.Error()}})
		}
		return
	}
	if k.lines == nil {
		k.lines = r.startLines(k.entry, l.Program(), l.Counts.Table)
	}
	if k.lines == nil {
		r.unrecorded.count++
		return
	}
	addLines(k.lines, total, l.Counts)
}

func (r *Recorder) shapeTally(k *kernelTallies, s size) shapeTally {
	if t, ok := k.shapes[s]; ok {
		return t
	}
	if k.rest.tally == r.unrecorded || len(k.shapes) >= maxKernelShapes || r.shapes >= maxShapes {
		return k.rest
	}
	k.shapes[s] = r.appendShape(label{Shape: &shapeLabel{k.entry, s}}, k.rest)
	r.shapes++
	return k.shapes[s]
}

// appendShape returns a new tally of launches or, if there is no room for one, otherwise.
func (r *Recorder) appendShape(l label, otherwise shapeTally) shapeTally {
	payloadBytes := 0
	if r.depth.Counters {
		payloadBytes = bytesOf[counters.Values]()
	}
	t, payload, err := r.ledger.appendWith(l, payloadBytes)
	if err != nil {
		return otherwise
	}
	return shapeTally{t, arrayAt[counters.Values](payload)}
}
