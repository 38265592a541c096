package report

import (
	"cmp"
	"encoding/json"
	"io"
	"math"
	"slices"
)

// ProbedVersion is the format version of the probe results written now. Adding a field does not change it.
const ProbedVersion = 1

// Probed is what a probe has gathered, in one or more processes.
type Probed struct {
	Version   int            `json:"version"`
	Command   []string       `json:"command"`
	Probe     string         `json:"probe"` // its file
	Processes []Process      `json:"processes"`
	Columns   []ProbeColumn  `json:"columns"`
	Fields    []string       `json:"fields"`  // of a record, as declared
	Kernels   []ProbedKernel `json:"kernels"` // by their first launch
	Records   []ProbeRecord  `json:"records"` // of each process in turn, as they were made
	Dropped   uint64         `json:"dropped_records"`
	// Unrecorded counts the launches that came after a process had run out of room for new kernels.
	Unrecorded uint64 `json:"unrecorded,omitempty"`
}

// A ProbeColumn is a number that a probe keeps for each line.
type ProbeColumn struct {
	Name  string     `json:"name"`
	Merge ProbeMerge `json:"merge"`
}

// A ProbeMerge says how two values of a column make one.
type ProbeMerge string

// The ways to merge.
const (
	ProbeSum ProbeMerge = "sum"
	ProbeMin ProbeMerge = "min"
	ProbeMax ProbeMerge = "max"
)

// Identity returns the value that a column starts with.
func (m ProbeMerge) Identity() uint64 {
	if m == ProbeMin {
		return math.MaxUint64
	}
	return 0
}

// Combine merges two values.
func (m ProbeMerge) Combine(a, b uint64) uint64 {
	switch m {
	case ProbeMin:
		return min(a, b)
	case ProbeMax:
		return max(a, b)
	}
	return a + b
}

// ProbeValues has each column by name, but for a minimum of nothing.
type ProbeValues map[string]uint64

func (v ProbeValues) add(more ProbeValues, columns []ProbeColumn) {
	for _, c := range columns {
		x, ok := more[c.Name]
		if old, had := v[c.Name]; ok && had {
			v[c.Name] = c.Merge.Combine(old, x)
		} else if ok {
			v[c.Name] = x
		}
	}
}

// A ProbedKernel sums up the probed launches of a kernel on a device.
type ProbedKernel struct {
	Name   string `json:"name"`
	Symbol string `json:"symbol,omitempty"` // if it differs from the name
	Device string `json:"device"`
	Program
	Launches uint64      `json:"launches"`
	Unprobed string      `json:"unprobed,omitempty"` // why launches that were to be probed are left out
	Values   ProbeValues `json:"values"`             // of all lines together
	Lines    []ProbeLine `json:"lines"`              // those whose columns the probe has changed, in order
}

// A ProbeLine has the columns of the sites on one line. Line is 0 without debug information.
type ProbeLine struct {
	File   string      `json:"file"`
	Line   int         `json:"line"`
	Source string      `json:"source,omitempty"`
	Values ProbeValues `json:"values,omitempty"`
}

// A ProbeRecord is one entry of a probe's log.
type ProbeRecord struct {
	PID      int                        `json:"pid"`
	Launch   uint64                     `json:"launch"` // among all of its process's, from 1
	Kernel   string                     `json:"kernel"`
	File     string                     `json:"file"`
	Line     int                        `json:"line"`
	WorkItem []uint64                   `json:"work_item"`
	Values   map[string]json.RawMessage `json:"values"` // numbers, or strings for what JSON has no number for
}

// ReadProbed reads saved results of this or an earlier version. Its errors name the file.
func ReadProbed(path string) (*Probed, error) {
	return Format[Probed]{
		Noun: "a probe's results", List: "columns", Version: ProbedVersion,
		Head: func(p *Probed) (int, bool) { return p.Version, p.Columns != nil },
	}.Read(path)
}

// FirstProcess returns the process after which the files are named.
func (p *Probed) FirstProcess() Process { return first(p.Processes) }

// WriteJSON writes the format of docs/probes.md.
func (p *Probed) WriteJSON(w io.Writer) error { return writeJSON(w, p) }

// MergeProbed sums up the results of one probe, which it leaves as they are.
func MergeProbed(parts ...*Probed) *Probed {
	sum := &Probed{
		Version: ProbedVersion, Columns: []ProbeColumn{}, Fields: []string{},
		Kernels: []ProbedKernel{}, Records: []ProbeRecord{},
	}
	var kernels sums[kernelKey, []*ProbedKernel]
	for _, p := range parts {
		sum.Command, sum.Probe = p.Command, p.Probe
		if len(sum.Columns)+len(sum.Fields) == 0 {
			sum.Columns, sum.Fields = append(sum.Columns, p.Columns...), append(sum.Fields, p.Fields...)
		}
		sum.Processes, sum.Records = append(sum.Processes, p.Processes...), append(sum.Records, p.Records...)
		sum.Dropped, sum.Unrecorded = sum.Dropped+p.Dropped, sum.Unrecorded+p.Unrecorded
		for i, k := range p.Kernels {
			same := kernels.at(kernelKey{k.Name, k.Symbol, k.Device, k.Program})
			*same = append(*same, &p.Kernels[i])
		}
	}
	for _, same := range kernels.list() {
		sum.Kernels = append(sum.Kernels, mergeProbedKernels(same, sum.Columns))
	}
	return sum
}

func mergeProbedKernels(same []*ProbedKernel, columns []ProbeColumn) ProbedKernel {
	type place struct {
		file string
		line int
	}
	var lines sums[place, ProbeLine]
	sum := *same[0]
	sum.Launches, sum.Values = 0, ProbeValues{}
	for _, k := range same {
		sum.Launches, sum.Unprobed = sum.Launches+k.Launches, cmp.Or(sum.Unprobed, k.Unprobed)
		for _, l := range k.Lines {
			line := lines.at(place{l.File, l.Line})
			if line.Values == nil {
				*line = ProbeLine{l.File, l.Line, l.Source, ProbeValues{}}
			}
			line.Values.add(l.Values, columns)
			sum.Values.add(l.Values, columns)
		}
	}
	sum.Lines = lines.list()
	slices.SortFunc(sum.Lines, func(a, b ProbeLine) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return sum
}
