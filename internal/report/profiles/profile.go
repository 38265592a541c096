// Package profiles is the file format of 'vitro profile', what follows from a profile, and its text views.
package profiles

import (
	"io"
	"slices"
	"time"

	"vitro/internal/compiler/counters"
	"vitro/internal/report"
)

// Version is the format version of the profiles written now. Adding a field does not change it.
const Version = 1

// A Profile says where the devices' time went, in one or more processes. Its lists are in order of
// falling time.
type Profile struct {
	Version  int      `json:"version"`
	Command  []string `json:"command"`
	Compiler string   `json:"compiler,omitempty"` // the version of what built the kernels
	Vitro    string   `json:"vitro,omitempty"`    // the version that made the profile; counters depend on its optimiser too
	// Counted says that kernels ran with counters, so that their times are longer than a plain run's.
	Counted   bool             `json:"counted,omitempty"`
	Devices   []string         `json:"devices"`
	Processes []report.Process `json:"processes"`
	Kernels   []Kernel         `json:"kernels"`
	Builds    []Build          `json:"builds"`
	Transfers []Transfer       `json:"transfers"`
	Calls     []Call           `json:"calls,omitempty"`
	Waits     Waits            `json:"waits,omitzero"`
	Sources   []Source         `json:"sources,omitempty"` // of the kernels' lines, by program and file
	Roofs     []Roof           `json:"roofs,omitempty"`   // of the devices that ran counted or measured kernels
	// Unrecorded counts the events that came after a process had run out of room for new entries.
	Unrecorded uint64 `json:"unrecorded,omitempty"`
}

// FirstProcess returns the process after which the profile's files are named.
func (p *Profile) FirstProcess() report.Process { return report.First(p.Processes) }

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
	report.Program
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
	report.Program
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

// WriteJSON writes the form that Read reads.
func (p *Profile) WriteJSON(w io.Writer) error { return report.NewEncoder(w).Encode(p) }

// Format is that of saved profiles.
var Format = report.Format[Profile]{
	Noun: "a profile", List: "kernels", Version: Version, Accept: (*Profile).validate,
	Head: func(p *Profile) (int, bool) { return p.Version, p.Kernels != nil },
}

// Read reads a saved profile of this or an earlier version. Its errors name the file.
func Read(path string) (*Profile, error) { return Format.Read(path) }

// HasCounters reports whether any kernel was counted.
func (p *Profile) HasCounters() bool {
	return slices.ContainsFunc(p.Kernels, func(k Kernel) bool { return k.Counters != nil })
}
