package findings

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"math"
	"slices"

	"vitro/internal/report"
)

// Version is the format version of the reports written now. Adding a field or a kind does not change it.
const Version = 1

// A Report is what checking found in one or more processes.
type Report struct {
	Version   int              `json:"version"`
	Command   []string         `json:"command"`
	Vitro     string           `json:"vitro,omitempty"`
	Devices   []string         `json:"devices"`
	Processes []report.Process `json:"processes"`
	Launches  uint64           `json:"launches"`             // that were checked
	ChecksOff []Kind           `json:"checks_off,omitempty"` // in any of the processes

	// Each list is in the order of the processes, and then of first occurrence.
	Findings   []Finding `json:"findings"`
	Notes      []Finding `json:"notes"`
	Suppressed []Finding `json:"suppressed,omitempty"`
	// Unrecorded counts the occurrences of findings for which a process had no room.
	Unrecorded uint64 `json:"unrecorded,omitempty"`
}

// FirstProcess returns the process after which the report's files are named.
func (r *Report) FirstProcess() report.Process { return report.First(r.Processes) }

// Add puts f at the end of the list that it belongs in.
func (r *Report) Add(f Finding) {
	if f.Note {
		r.Notes = append(r.Notes, f)
	} else {
		r.Findings = append(r.Findings, f)
	}
}

// All yields the findings, the notes and what is suppressed.
func (r *Report) All() iter.Seq[*Finding] {
	return func(yield func(*Finding) bool) {
		for _, list := range [][]Finding{r.Findings, r.Notes, r.Suppressed} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// Merge returns a report that has each bug of the others once.
func Merge(reports ...*Report) *Report {
	sum := &Report{Version: Version, Command: []string{}, Devices: []string{}, Processes: []report.Process{}}
	for _, r := range reports {
		if len(sum.Command) == 0 {
			sum.Command = append(sum.Command, r.Command...)
		}
		sum.Vitro = cmp.Or(sum.Vitro, r.Vitro)
		sum.Devices, sum.ChecksOff = union(sum.Devices, r.Devices...), union(sum.ChecksOff, r.ChecksOff...)
		sum.Processes = append(sum.Processes, r.Processes...)
		sum.Launches, sum.Unrecorded = plus(sum.Launches, r.Launches), plus(sum.Unrecorded, r.Unrecorded)
		sum.Findings, sum.Notes = append(sum.Findings, r.Findings...), append(sum.Notes, r.Notes...)
		sum.Suppressed = append(sum.Suppressed, r.Suppressed...)
	}
	sum.Findings, sum.Notes, sum.Suppressed = distinct(sum.Findings), distinct(sum.Notes), distinct(sum.Suppressed)
	return sum
}

func distinct(all []Finding) []Finding {
	bugs, places := []Finding{}, map[Key]int{}
	for _, f := range all {
		key := f.Key()
		i, known := places[key]
		if !known {
			places[key], bugs = len(bugs), append(bugs, f)
			continue
		}
		first := &bugs[i]
		first.Count = plus(first.Count, f.Count)
		first.AlsoIn = union(union(slices.Clip(first.AlsoIn), f.Subject()), f.AlsoIn...)
		first.AlsoIn = slices.DeleteFunc(slices.Clone(first.AlsoIn), func(name string) bool { return name == "" || name == first.Subject() })
	}
	return bugs
}

func union[T comparable](set []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(set, item) {
			set = append(set, item)
		}
	}
	return set
}

func plus(a, b uint64) uint64 { return a + min(b, math.MaxUint64-a) }

// WriteJSON writes the form that ReadFile reads.
func (r *Report) WriteJSON(w io.Writer) error { return report.NewEncoder(w).Encode(r) }

// Format is that of saved reports.
var Format = report.Format[Report]{
	Noun: "a report of 'vitro check'", List: "findings", Version: Version, Accept: (*Report).accept,
	Head: func(r *Report) (int, bool) { return r.Version, r.Findings != nil },
}

// ReadFile reads a saved report of this or an earlier version. Its errors name the file.
func ReadFile(path string) (*Report, error) { return Format.Read(path) }

func (r *Report) accept() error {
	for i := range r.Notes {
		r.Notes[i].Note = true
	}
	for f := range r.All() {
		if f.Kind == "" {
			return errors.New("a finding has no kind")
		}
	}
	return nil
}
