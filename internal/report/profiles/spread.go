package profiles

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"vitro/internal/report"
)

// A Part is what one of several processes added to a kernel's totals.
type Part struct {
	report.Process
	Launches uint64        `json:"launches"`
	Time     time.Duration `json:"time_ns"`
}

// A Spread says how a kernel's time is divided among the ranks, or else the processes, that ran it.
type Spread struct {
	Parts          []Part // one for each that ran it
	Idle           int    // how many others used the driver
	Min, Mean, Max time.Duration
	Slowest        report.Process
}

// Spread returns that of one of p's kernels, or nil unless there are several ranks or processes.
func (p *Profile) Spread(k *Kernel) *Spread {
	var parts report.Sums[string, Part]
	for _, part := range k.Parts {
		sum := parts.At(part.Name())
		*sum = Part{part.Process, sum.Launches + part.Launches, sum.Time + part.Time}
	}
	s := &Spread{Parts: parts.List()}
	for _, process := range p.Processes {
		parts.At(process.Name())
	}
	if len(s.Parts) == 0 || parts.Len() < 2 {
		return nil
	}
	compareTimes := func(a, b Part) int { return cmp.Compare(a.Time, b.Time) }
	slowest := slices.MaxFunc(s.Parts, compareTimes)
	s.Min, s.Max, s.Slowest = slices.MinFunc(s.Parts, compareTimes).Time, slowest.Time, slowest.Process
	for _, part := range s.Parts {
		s.Mean += part.Time
	}
	s.Mean /= time.Duration(len(s.Parts))
	s.Idle = parts.Len() - len(s.Parts)
	return s
}

func (s *Spread) String() string {
	if len(s.Parts) == 1 {
		return "only in " + s.Slowest.Name()
	}
	among, noun := fmt.Sprint(len(s.Parts)), "processes"
	if s.Idle > 0 {
		among += fmt.Sprint(" of ", len(s.Parts)+s.Idle)
	}
	if s.Slowest.Rank != nil {
		noun = "ranks"
	}
	return fmt.Sprintf("across %s %s: min %s, mean %s, max %s in %s",
		among, noun, report.Duration(s.Min), report.Duration(s.Mean), report.Duration(s.Max), s.Slowest.Name())
}

// writeSpreads adds to the text view how each kernel's time is divided, if it is.
func (p *Profile) writeSpreads(out *report.Page) {
	rows := []report.Row{report.Header("kernel", "ran in", "min", "mean", "max", "slowest")}
	title := "Time in each process"
	for i := range p.Kernels[:min(len(p.Kernels), shownKernels)] {
		k := &p.Kernels[i]
		if s := p.Spread(k); s != nil {
			ran := fmt.Sprint(len(s.Parts), " of ", len(s.Parts)+s.Idle)
			rows = append(rows, report.Row{Label: k.Name, Note: k.Describe(), Figures: []string{
				ran, report.Duration(s.Min), report.Duration(s.Mean), report.Duration(s.Max), s.Slowest.Name(),
			}})
			if s.Slowest.Rank != nil {
				title = "Time in each rank"
			}
		}
	}
	if len(rows) > 1 {
		out.Section(title)
		out.Table(rows)
	}
}
