// Package report holds the file formats of Vitro's tools, and their views.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"vitro/internal/compiler/counters"
)

// ProfileVersion is the format version of the profiles written now. Adding a field does not change it.
const ProfileVersion = 1

// A Profile says where the devices' time went, in one or more processes. Its lists are in order of
// falling time.
type Profile struct {
	Version  int      `json:"version"`
	Command  []string `json:"command"`
	Compiler string   `json:"compiler,omitempty"` // the version of what built the kernels
	Vitro    string   `json:"vitro,omitempty"`    // the version that made the profile; counters depend on its optimiser too
	// Counted says that kernels ran with counters, so that their times are longer than a plain run's.
	Counted   bool       `json:"counted,omitempty"`
	Devices   []string   `json:"devices"`
	Processes []Process  `json:"processes"`
	Kernels   []Kernel   `json:"kernels"`
	Builds    []Build    `json:"builds"`
	Transfers []Transfer `json:"transfers"`
	Calls     []Call     `json:"calls,omitempty"`
	Waits     Waits      `json:"waits,omitzero"`
	Sources   []Source   `json:"sources,omitempty"` // of the kernels' lines, by program and file
	Roofs     []Roof     `json:"roofs,omitempty"`   // of the devices that ran counted or measured kernels
	// Unrecorded counts the events that came after a process had run out of room for new entries.
	Unrecorded uint64 `json:"unrecorded,omitempty"`
}

// FirstProcess returns the process after which the profile's files are named.
func (p *Profile) FirstProcess() Process { return first(p.Processes) }

func first(processes []Process) Process {
	if len(processes) == 0 {
		return Process{}
	}
	return processes[0]
}

// A Process is one that used the driver.
type Process struct {
	PID  int  `json:"pid"`
	Rank *int `json:"rank,omitempty"` // nil outside MPI
}

// RankOrZero returns the rank, taking a process outside MPI for rank 0.
func (p Process) RankOrZero() int {
	if p.Rank == nil {
		return 0
	}
	return *p.Rank
}

// A Program is a source text with a set of build options.
type Program struct {
	ID      string `json:"program"`        // from a hash of the source
	File    string `json:"file,omitempty"` // a file with the same text, if one was found
	Options string `json:"options"`
}

// Timing sums up some launches.
type Timing struct {
	Launches uint64        `json:"launches"`
	Time     time.Duration `json:"time_ns"`
	Min      time.Duration `json:"min_ns"`
	Mean     time.Duration `json:"mean_ns"`
	Max      time.Duration `json:"max_ns"`
}

// Add takes other's launches into t. It ignores other's mean.
func (t *Timing) Add(other Timing) {
	if other.Launches == 0 {
		return
	}
	if t.Launches == 0 || other.Min < t.Min {
		t.Min = other.Min
	}
	t.Max = max(t.Max, other.Max)
	t.Launches += other.Launches
	t.Time += other.Time
	t.Mean = t.Time / time.Duration(t.Launches)
}

// A Kernel has the totals of one kernel of one program on one device.
type Kernel struct {
	Name   string `json:"name"`
	Symbol string `json:"symbol,omitempty"` // the name before demangling, if it differs
	Device string `json:"device"`
	Program
	Timing
	Shapes []Shape `json:"shapes"`
	Parts  []Part  `json:"processes,omitempty"` // by rank and process id, if the profile has several

	// Counters is the sum of the lines', over all launches. It is nil unless they were counted.
	Counters *counters.Values `json:"counters,omitempty"`
	Lines    []Line           `json:"lines,omitempty"` // that ran, by file and number
	// Uncounted says why launches that were to be counted ran plain.
	Uncounted string `json:"uncounted,omitempty"`

	// Hardware is nil unless a GPU's counters were read. Unmeasured says why they were not, for some launches.
	Hardware   *Hardware `json:"hardware,omitempty"`
	Unmeasured string    `json:"unmeasured,omitempty"`
}

// A Shape has the totals of a kernel's launches of one size.
type Shape struct {
	Global []uint64 `json:"global,omitempty"` // nil in the entry that sums up the shapes past the limit
	Local  []uint64 `json:"local,omitempty"`  // nil if the program left it to the driver
	Timing
	Counters *counters.Values `json:"counters,omitempty"`
}

// A Build has the time spent on compiling one program, and on generating its kernels' machine code.
type Build struct {
	Program
	Builds   uint64        `json:"builds"`
	Failures uint64        `json:"failures"`
	Time     time.Duration `json:"time_ns"`
}

// A Transfer has the totals of one kind of command that moves memory.
type Transfer struct {
	Kind  string        `json:"kind"`
	Count uint64        `json:"count"`
	Bytes uint64        `json:"bytes"`
	Time  time.Duration `json:"time_ns"`
}

// A Call has the time that the host spent in one function of an API, waiting included.
type Call struct {
	Name  string        `json:"name"`
	Count uint64        `json:"count"`
	Time  time.Duration `json:"time_ns"`
	Max   time.Duration `json:"max_ns"`
}

// Waits sums up the times that the host blocked on commands that had not finished.
type Waits struct {
	Count uint64        `json:"count"`
	Time  time.Duration `json:"time_ns"`
}

// WriteJSON writes the form that ReadProfile reads.
func (p *Profile) WriteJSON(w io.Writer) error { return writeJSON(w, p) }

func writeJSON[T Profile | Probed](w io.Writer, p *T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(p)
}

// ReadProfile reads a saved profile of this or an earlier version. Its errors name the file.
func ReadProfile(path string) (*Profile, error) {
	p, err := Format[Profile]{
		Noun: "a profile", List: "kernels", Version: ProfileVersion,
		Head: func(p *Profile) (int, bool) { return p.Version, p.Kernels != nil },
	}.Read(path)
	if err != nil {
		return nil, err
	}
	if err := p.validate(); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return p, nil
}
