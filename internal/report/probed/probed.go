// Package probed is the file format of 'vitro run --probe', and its view.
package probed

import (
	"cmp"
	"encoding/json"
	"io"
	"math"
	"slices"

	"vitro/internal/report"
)

// Version is the format version of the probe results written now. Adding a field does not change it.
const Version = 1

// Results are what a probe has gathered, in one or more processes.
type Results struct {
	Version   int              `json:"version"`
	Command   []string         `json:"command"`
	Probe     string           `json:"probe"` // its file
	Processes []report.Process `json:"processes"`
	Columns   []Column         `json:"columns"`
	Fields    []string         `json:"fields"`  // of a record, as declared
	Kernels   []Kernel         `json:"kernels"` // by their first launch
	Records   []Record         `json:"records"` // of each process in turn, as they were made
	Dropped   uint64           `json:"dropped_records"`
	// Unrecorded counts the launches that came after a process had run out of room for new kernels.
	Unrecorded uint64 `json:"unrecorded,omitempty"`
}

// A Column is a number that a probe keeps for each line.
type Column struct {
	Name  string    `json:"name"`
	Merge Reduction `json:"merge"`
}

// A Reduction says how two values of a column make one.
type Reduction string

// The reductions.
const (
	Sum Reduction = "sum"
	Min Reduction = "min"
	Max Reduction = "max"
)

// Identity returns the value that a column starts with.
func (m Reduction) Identity() uint64 {
	if m == Min {
		return math.MaxUint64
	}
	return 0
}

// Combine merges two values.
func (m Reduction) Combine(a, b uint64) uint64 {
	switch m {
	case Min:
		return min(a, b)
	case Max:
		return max(a, b)
	}
	return a + b
}

// Values has each column by name, but for a minimum of nothing.
type Values map[string]uint64

func (v Values) add(more Values, columns []Column) {
	for _, c := range columns {
		x, ok := more[c.Name]
		if old, had := v[c.Name]; ok && had {
			v[c.Name] = c.Merge.Combine(old, x)
		} else if ok {
			v[c.Name] = x
		}
	}
}

// A Kernel sums up the probed launches of a kernel on a device.
type Kernel struct {
	Name   string `json:"name"`
	Symbol string `json:"symbol,omitempty"` // if it differs from the name
	Device string `json:"device"`
	report.Program
	Launches uint64 `json:"launches"`
	Unprobed string `json:"unprobed,omitempty"` // why launches that were to be probed are left out
	Values   Values `json:"values"`             // of all lines together
	Lines    []Line `json:"lines"`              // those whose columns the probe has changed, in order
}

// A Line has the columns of the sites on one line. Line is 0 without debug information.
type Line struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Source string `json:"source,omitempty"`
	Values Values `json:"values,omitempty"`
}

// A Record is one entry of a probe's log.
type Record struct {
	PID      int                        `json:"pid"`
	Launch   uint64                     `json:"launch"` // among all of its process's, from 1
	Kernel   string                     `json:"kernel"`
	File     string                     `json:"file"`
	Line     int                        `json:"line"`
	WorkItem []uint64                   `json:"work_item"`
	Values   map[string]json.RawMessage `json:"values"` // numbers, or strings for what JSON has no number for
}

// Format is that of saved results.
var Format = report.Format[Results]{
	Noun: "a probe's results", List: "columns", Version: Version,
	Head: func(p *Results) (int, bool) { return p.Version, p.Columns != nil },
}

// Read reads saved results of this or an earlier version. Its errors name the file.
func Read(path string) (*Results, error) { return Format.Read(path) }

// SameProbe reports whether two results have the same columns and records, so that they can be merged.
func (p *Results) SameProbe(other *Results) bool {
	return slices.Equal(p.Columns, other.Columns) && slices.Equal(p.Fields, other.Fields)
}

// FirstProcess returns the process after which the files are named.
func (p *Results) FirstProcess() report.Process { return report.First(p.Processes) }

// WriteJSON writes the format of docs/probes.md.
func (p *Results) WriteJSON(w io.Writer) error { return report.NewEncoder(w).Encode(p) }

// Merge sums up the results of one probe, which it leaves as they are.
func Merge(parts ...*Results) *Results {
	sum := &Results{
		Version: Version, Columns: []Column{}, Fields: []string{},
		Kernels: []Kernel{}, Records: []Record{},
	}
	var kernels report.Sums[report.KernelKey, []*Kernel]
	for _, p := range parts {
		sum.Command, sum.Probe = p.Command, p.Probe
		if len(sum.Columns)+len(sum.Fields) == 0 {
			sum.Columns, sum.Fields = append(sum.Columns, p.Columns...), append(sum.Fields, p.Fields...)
		}
		sum.Processes, sum.Records = append(sum.Processes, p.Processes...), append(sum.Records, p.Records...)
		sum.Dropped, sum.Unrecorded = sum.Dropped+p.Dropped, sum.Unrecorded+p.Unrecorded
		for i, k := range p.Kernels {
			same := kernels.At(report.KernelKey{Name: k.Name, Symbol: k.Symbol, Device: k.Device, Program: k.Program})
			*same = append(*same, &p.Kernels[i])
		}
	}
	for _, same := range kernels.List() {
		sum.Kernels = append(sum.Kernels, mergeKernels(same, sum.Columns))
	}
	return sum
}

func mergeKernels(same []*Kernel, columns []Column) Kernel {
	var lines report.Sums[report.LineKey, Line]
	sum := *same[0]
	sum.Launches, sum.Values = 0, Values{}
	for _, k := range same {
		sum.Launches, sum.Unprobed = sum.Launches+k.Launches, cmp.Or(sum.Unprobed, k.Unprobed)
		for _, l := range k.Lines {
			line := lines.At(l.key())
			if line.Values == nil {
				*line = Line{l.File, l.Line, l.Source, Values{}}
			}
			line.Values.add(l.Values, columns)
			sum.Values.add(l.Values, columns)
		}
	}
	sum.Lines = lines.List()
	slices.SortFunc(sum.Lines, func(a, b Line) int { return a.key().Compare(b.key()) })
	return sum
}

func (l *Line) key() report.LineKey { return report.LineKey{File: l.File, Line: l.Line} }
