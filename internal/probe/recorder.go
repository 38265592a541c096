package probe

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"vitro/internal/compiler"
	"vitro/internal/compiler/cache"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/filter"
	"vitro/internal/journal"
	"vitro/internal/report"
	"vitro/internal/report/probed"
	"vitro/internal/sources"
)

// DefaultRecords is how many records a process keeps unless it is told otherwise.
const DefaultRecords = 10_000

// maxKernels bounds a recorder's memory.
const maxKernels = 1 << 16

// A Recorder probes the launches of its process.
type Recorder struct {
	filter   *filter.Filter
	rewriter core.Rewriter[struct{}, *Sites]

	path    string
	loading sync.Once
	probe   *Probe
	failure error // of loading

	mu         sync.Mutex
	journal    *journal.Journal[label]
	entries    int
	unrecorded *uint64
	kernels    map[kernelKey]*kernel
	launches   uint64
	room       uint64 // for further records
}

// A kernelKey holds no pointer to the program, which is free to go.
type kernelKey struct {
	program        cache.Key
	symbol, device string
}

type kernel struct {
	matches bool // whether the filter wants it

	// totals is by the digest of the probed code, whose lines depend on the formats of images, or zero for none.
	totals map[cache.Key]*totals
}

// totals is a kernel's entry in the journal.
type totals struct {
	entry    int
	words    []uint64
	unprobed bool // whether the journal says why
}

// NewRecorder starts the record of the process self in folder. The probe in the file path
// is compiled when f first picks a launch, and may leave so many records, or for zero the default.
func NewRecorder(folder string, self report.Process, f *filter.Filter, path string, records int) (*Recorder, error) {
	j, err := journal.Create[label](folder, journalSuffix, maxJournalBytes)
	if err != nil {
		return nil, err
	}
	r := &Recorder{filter: f, path: path, journal: j, kernels: map[kernelKey]*kernel{}, room: uint64(cmp.Or(records, DefaultRecords))}
	r.rewriter.Tool, r.rewriter.Edit = "the probe", r.instrument
	words, err := r.append(label{Process: &self}, []uint64{0})
	if err != nil {
		return nil, err
	}
	r.unrecorded = &words[0]
	return r, nil
}

// Hooks returns the hooks that feed the recorder.
func (r *Recorder) Hooks() *core.Hooks { return &core.Hooks{Select: r.selectLaunch} }

func (r *Recorder) instrument(k *core.Kernel, _ struct{}, d *compiler.Draft) (*Sites, error) {
	r.loading.Do(func() { r.probe, r.failure = Load(k.Module.Device.Compiler(), r.path) })
	if r.failure != nil {
		return nil, r.failure
	}
	return r.probe.Instrument(d, k.Module.Device.Info().Type)
}

func (r *Recorder) append(l label, payload []uint64) ([]uint64, error) {
	place, err := r.journal.Append(l, bytesOf(payload))
	if err == nil {
		r.entries++
	}
	return wordsOf(place), err
}

func (r *Recorder) selectLaunch(record *core.LaunchRecord) core.Interest {
	l := r.begin(record)
	if l == nil {
		return core.Interest{Ignore: true}
	}
	l.code, l.sites = r.rewriter.For(record.Kernel, struct{}{})
	return core.Interest{Code: l.code, Bind: l.bind, Done: l.done}
}

// begin numbers a launch, and returns nil unless the filter picks it.
func (r *Recorder) begin(record *core.LaunchRecord) *launch {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.launches++
	key := kernelKey{record.Program().Digest, record.Kernel.Name, record.Queue.Device.Info().Name}
	k := r.kernels[key]
	if k == nil {
		if len(r.kernels) == maxKernels {
			*r.unrecorded++
			return nil
		}
		key.symbol = strings.Clone(key.symbol) // it may be a slice of the program's whole text
		k = &kernel{matches: r.filter.Matches(key.symbol), totals: map[cache.Key]*totals{}}
		r.kernels[key] = k
	}
	if !k.matches || !r.filter.Next() {
		return nil
	}
	return &launch{Recorder: r, kernel: k, number: r.launches}
}

// launch is one probed run of a kernel.
type launch struct {
	*Recorder
	kernel *kernel
	number uint64
	code   *core.Code
	sites  *Sites

	memory   device.Allocation // nil unless it has started
	capacity uint64            // in records
}

func (l *launch) bind(record *core.LaunchRecord) (resource uintptr, err error) {
	l.mu.Lock()
	l.capacity = l.room
	l.mu.Unlock()
	layout := &l.probe.layout
	start := append([]uint64{0, l.capacity}, layout.blank(len(l.sites.LineOf))...)
	size := int64(len(start)+int(l.capacity)*layout.RecordWords) * wordBytes
	if l.memory, err = record.Kernel.Module.Device.Alloc(device.DeviceMemory, size, wordBytes); err != nil {
		return 0, fmt.Errorf("the probe's buffer: %w", err)
	}
	return l.memory.Addr(), record.Write(l.memory.Addr(), bytesOf(start))
}

// done keeps what a launch has gathered, even up to a fault, unless that has lost the device.
func (l *launch) done(record *core.LaunchRecord) {
	var head, records []uint64
	err := record.Uninstrumented
	switch {
	case l.memory != nil:
		defer l.memory.Free()
		head, records, err = l.read(record)
	case record.Code == l.code:
		return // a dependency has failed
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	k := l.totals(record)
	if k == nil {
		*l.unrecorded++
		return
	}
	if err == nil {
		l.add(k, record, head, records)
	} else if !k.unprobed {
		_, err = l.append(label{Unprobed: &unprobedLabel{k.entry, err.Error()}}, nil)
		k.unprobed = err == nil
	}
}

// read returns the words before the records, and those of the records that were taken.
func (l *launch) read(record *core.LaunchRecord) (head, records []uint64, err error) {
	layout := &l.probe.layout
	head = make([]uint64, layout.recordsAt(len(l.sites.LineOf)))
	if err = record.Read(bytesOf(head), l.memory.Addr()); err == nil {
		records = make([]uint64, int(min(head[0], l.capacity))*layout.RecordWords)
		err = record.Read(bytesOf(records), l.memory.Addr()+uintptr(len(head))*wordBytes)
	}
	if err != nil {
		err = errors.Join(record.Err, err)
	}
	return head, records, err
}

// totals returns the launch's entry, which it makes if need be, or nil if there is no room.
func (l *launch) totals(record *core.LaunchRecord) *totals {
	var digest cache.Key
	if l.code.Err == nil {
		digest = l.code.Program.Digest
	}
	if l.kernel.totals[digest] == nil {
		k := l.describe(record)
		words, err := l.append(label{Kernel: k}, append(make([]uint64, kernelHeadWords), k.Layout.blank(len(k.Lines))...))
		if err != nil {
			return nil
		}
		l.kernel.totals[digest] = &totals{entry: l.entries - 1, words: words}
	}
	return l.kernel.totals[digest]
}

func (l *launch) describe(record *core.LaunchRecord) *kernelLabel {
	p := record.Program()
	k := &kernelLabel{Symbol: record.Kernel.Name, Device: record.Queue.Device.Info().Name, Options: p.Options.Text, Source: sources.OfProgram(p)}
	if len(p.Sources) == 1 {
		k.Main = p.Sources[0].Name
	}
	if l.code.Err == nil {
		k.Layout, k.Lines = l.probe.layout, withText(p, l.sites)
	}
	return k
}

func withText(p *compiler.Program, sites *Sites) (lines []probed.Line) {
	const mostBytes = 200 // generated programs can be one line
	files := map[string][]string{}
	for _, at := range sites.Lines {
		if files[at.File] == nil {
			files[at.File] = strings.Split(sources.Text(p, at.File), "\n")
		}
		line := probed.Line{File: at.File, Line: at.Number}
		if texts := files[at.File]; at.Number >= 1 && at.Number <= len(texts) {
			text := strings.TrimSpace(texts[at.Number-1])
			line.Source = text[:min(len(text), mostBytes)]
		}
		lines = append(lines, line)
	}
	return lines
}

// add merges each site into its line, and appends the records.
func (l *launch) add(k *totals, record *core.LaunchRecord, head, records []uint64) {
	layout, totals := &l.probe.layout, k.words
	for site, line := range l.sites.LineOf {
		from, to := head[layout.recordsAt(site):], totals[kernelHeadWords+line*len(layout.Columns):]
		for i, c := range layout.Columns {
			to[i] = c.Merge.Combine(to[i], from[i])
		}
	}
	// A fault can leave a record without its head, and a wild store can spoil one.
	kept, count := records[:0], uint64(0)
	for ; len(records) > 0 && count < l.room; records = records[layout.RecordWords:] {
		if site := records[0]; site < uint64(len(l.sites.LineOf)) {
			records[0] = uint64(l.sites.LineOf[site])
			kept, count = append(kept, records[:layout.RecordWords]...), count+1
		}
	}
	if count > 0 {
		entry := &recordsLabel{k.entry, l.number, record.Range.Dims, buffersOf(record)}
		if _, err := l.append(label{Records: entry}, kept); err != nil {
			count = 0
		}
	}
	l.room -= count
	totals[droppedWord] += head[0] - count
	totals[launchesWord]++
}

func buffersOf(record *core.LaunchRecord) (buffers []buffer) {
	for i, arg := range record.Args() {
		if m := arg.Memory; m != nil {
			buffers = append(buffers, buffer{cmp.Or(arg.Name, fmt.Sprint("arg", i)), uint64(arg.Addr), uint64(m.Addr), uint64(m.Addr) + uint64(m.Size)})
		}
	}
	return buffers
}
