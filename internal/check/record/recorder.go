// Package record carries findings from the processes of a checked program to the command. A Recorder
// in each process keeps them in a folder, which the command reads while the program runs.
package record

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"vitro/internal/filter"
	"vitro/internal/journal"
	"vitro/internal/report"
	"vitro/internal/report/findings"
	"vitro/internal/sources"
)

// These bound a recorder's memory. Notes have only a part of it, so that they cannot crowd out a finding.
const (
	journalSuffix   = ".findings"
	maxJournalBytes = 16 << 20
	maxNoteBytes    = maxJournalBytes / 4
	maxKernels      = 1 << 16
)

// A label says what an entry of the journal counts. Its payload is the count.
type label struct {
	// Process is the first entry. It counts the occurrences of findings that found no room.
	Process *report.Process `json:",omitempty"`
	// Device counts the checked launches on a device.
	Device string `json:",omitempty"`

	Finding *findings.Finding `json:",omitempty"`
	Note    bool              `json:",omitempty"`
	// Source is that of a finding's program, if that is a single string.
	Source sources.Fingerprint `json:",omitzero"`
}

// A Recorder keeps the findings of its process. It is safe for concurrent use.
type Recorder struct {
	// Checks is what the user wants looked for. Findings of other kinds are dropped.
	Checks findings.Checks

	filter *filter.Filter

	mu         sync.Mutex
	journal    *journal.Journal[label]
	unrecorded *atomic.Uint64
	counts     map[entryKey]*atomic.Uint64
	devices    map[string]*atomic.Uint64
	callSites  map[callSite]*atomic.Uint64
	kernels    map[kernelKey]*kernel
	launches   uint64
}

// An entryKey is finer than a finding's, so that a report can name every object of a line.
type entryKey struct {
	findings.Key
	subject string
}

// New starts the record of the process self in folder, for the launches that f picks.
func New(folder string, self report.Process, f *filter.Filter, checks findings.Checks) (*Recorder, error) {
	j, err := journal.Create[label](folder, journalSuffix, maxJournalBytes)
	if err != nil {
		return nil, err
	}
	r := &Recorder{
		Checks: checks, filter: f, journal: j,
		counts: map[entryKey]*atomic.Uint64{}, devices: map[string]*atomic.Uint64{}, kernels: map[kernelKey]*kernel{},
		callSites: map[callSite]*atomic.Uint64{},
	}
	r.unrecorded, err = r.append(label{Process: &self}, 0)
	return r, err
}

// append adds an entry, and returns its count.
func (r *Recorder) append(l label, count uint64) (*atomic.Uint64, error) {
	payload, err := r.journal.Append(l, unsafe.Slice((*byte)(unsafe.Pointer(&count)), unsafe.Sizeof(count)))
	if err != nil {
		return nil, err
	}
	return (*atomic.Uint64)(unsafe.Pointer(&payload[0])), nil
}

// add counts f's occurrences, and returns the count, or nil if there is no room for it. For a bug
// that is new it first calls complete, which may add what is too slow to find out every time.
func (r *Recorder) add(f *findings.Finding, complete func(*label)) *atomic.Uint64 {
	if !r.Checks.Has(f.Kind) {
		return nil
	}
	key := entryKey{f.Key(), f.Subject()}
	r.mu.Lock()
	defer r.mu.Unlock()
	if count := r.counts[key]; count != nil {
		count.Add(f.Count)
		return count
	}
	if f.Note && r.journal.Size() > maxNoteBytes {
		return nil
	}
	l := label{Finding: f, Note: f.Note}
	complete(&l)
	count, err := r.append(l, f.Count)
	switch {
	case err == nil:
		r.counts[key] = count
	case !f.Note:
		r.unrecorded.Add(f.Count)
	}
	return count
}
