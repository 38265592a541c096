package profiles

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/ir"
	"vitro/internal/report"
)

// A Problem is a kind of finding. Its value is its name for people.
type Problem string

// The problems.
const (
	Uncoalesced  Problem = "uncoalesced access"
	BankConflict Problem = "bank conflict"
	Divergence   Problem = "divergence"
	PartialWarps Problem = "partly filled warps"
	SmallLaunch  Problem = "small launch"
)

// A Finding is something to fix in a counted kernel.
type Finding struct {
	Problem Problem
	Kernel  *Kernel
	File    string // empty, with a Line of 0, if it is about the launch or there is no line information
	Line    int
	Source  string // the line's text, if the profile has it

	Measured string // what was counted, against the ideal
	Advice   string

	// Share estimates the part of the kernel's cost that is wasted, from 0 to 1.
	// It follows from the counters alone. Waste is that share of the kernel's time.
	Share float64
	Waste time.Duration
}

// Costs are in issue slots, of which a warp's instruction takes one, and so does
// a further pass over the banks. A sector takes about what a GPU of today could
// issue while its memory delivers 32 bytes.
const sectorCost = 8

const (
	// leastShare is the waste below which nothing is worth the reader's time.
	leastShare = 0.05
	// leastExcess is the part of an access's cost that misalignment alone explains: a third sector for a row of 16 floats.
	leastExcess = 0.34
	// smallLaunchItems is a warp for each scheduler of a small GPU, of 32 units with 4 each.
	smallLaunchItems = 4096
)

// Findings returns what to fix in the counted kernels, the greatest waste first.
func (p *Profile) Findings() []Finding {
	var all []Finding
	for i := range p.Kernels {
		k := &p.Kernels[i]
		if k.Counters == nil || k.Counters[counters.Warps] == 0 || k.Launches == 0 {
			continue
		}
		for _, f := range k.findings() {
			if f.Share >= leastShare {
				f.Kernel, f.Waste, f.Source = k, time.Duration(f.Share*float64(k.Time)), p.SourceLine(k, f.File, f.Line)
				all = append(all, f)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Compare(b.Waste, a.Waste) })
	return all
}

// HasLines reports whether the kernel's counters are tied to its source.
func (k *Kernel) HasLines() bool {
	return slices.ContainsFunc(k.Lines, func(l Line) bool { return l.Line != 0 })
}

// LinesAdvice says what to do about a counted kernel that has no lines.
const LinesAdvice = "has no line information: compile it with -gline-tables-only, or -g"

// Cost estimates what code with these counters takes on a GPU, in issue slots.
func Cost(c *counters.Values) float64 {
	return float64(c[counters.WarpInstructions]) + sectorCost*float64(c[counters.GlobalSectors]) + float64(c[counters.BankConflicts])
}

func ratio(a, b uint64) float64 { return float64(a) / float64(max(b, 1)) }

func (k *Kernel) findings() []Finding {
	c, cost := k.Counters, max(Cost(k.Counters), 1)
	// Lanes idle because their warp was never full, or else because of a branch.
	filled := ratio(c[counters.WorkItems], c[counters.Warps])
	issued := float64(c[counters.WarpInstructions])
	diverted := max(issued-float64(c[counters.Instructions])/max(filled, 1), 0) * filled / ir.WarpSize

	found := []Finding{partialWarps(filled, issued/cost), smallLaunch(ratio(c[counters.WorkItems], k.Launches))}
	for _, line := range k.Lines {
		first := len(found)
		found = append(found, line.accessFindings(cost)...)
		if splits := line.Counters[counters.DivergentBranches]; splits > 0 {
			found = append(found, divergence(&line.Counters, c, diverted/cost*ratio(splits, c[counters.DivergentBranches])))
		}
		for i := first; i < len(found); i++ {
			found[i].File, found[i].Line = line.File, line.Line
		}
	}
	return found
}

// accessFindings returns one finding for each address space, since a line's loads and stores mostly share their cause.
func (l *Line) accessFindings(kernelCost float64) []Finding {
	var found report.Sums[string, Finding]
	for _, a := range l.Accesses {
		if ratio(a.Excess, a.Cost) <= leastExcess {
			continue
		}
		f, sum := a.finding(kernelCost), found.At(a.Space)
		f.Share, f.Measured = sum.Share+f.Share, strings.TrimSpace(sum.Measured+" "+f.Measured)
		*sum = f
	}
	return found.List()
}

func (a Access) finding(kernelCost float64) Finding {
	verb := "load"
	if a.Store {
		verb = "store"
	}
	if a.Space == LocalSpace {
		return Finding{
			Problem: BankConflict, Share: float64(a.Excess) / kernelCost,
			Measured: fmt.Sprintf("A warp's %s takes %.1f extra passes over the banks, where the ideal is 0.", verb, ratio(a.Cost, a.Requests)),
			Advice: "Work-items of one warp use different words of the same bank of local memory. " +
				"Pad each row of the array by one element, or let neighbouring work-items use neighbouring words.",
		}
	}
	return Finding{
		Problem: Uncoalesced, Share: sectorCost * float64(a.Excess) / kernelCost,
		Measured: fmt.Sprintf("A warp's %s touches %.1f sectors of 32 bytes, where %.1f would do.",
			verb, ratio(a.Cost, a.Requests), ratio(a.Cost-a.Excess, a.Requests)),
		Advice: "Neighbouring work-items use addresses that are far apart. " +
			"Let get_global_id(0) step through consecutive elements, or reorder the data in local memory.",
	}
}

func divergence(line, kernel *counters.Values, share float64) Finding {
	return Finding{
		Problem: Divergence, Share: share,
		Measured: fmt.Sprintf("%.0f%% of the branches here split their warp, and the kernel keeps %.1f of %d lanes busy.",
			100*ratio(line[counters.DivergentBranches], line[counters.Branches]),
			ratio(kernel[counters.Instructions], kernel[counters.WarpInstructions]), ir.WarpSize),
		Advice: "A warp runs both sides of such a branch, and a loop until its last work-item is done. " +
			"Give neighbouring work-items similar work, or branch on what they have in common.",
	}
}

func partialWarps(filled, issueShare float64) Finding {
	return Finding{
		Problem: PartialWarps, Share: issueShare * (1 - filled/ir.WarpSize),
		Measured: fmt.Sprintf("A warp starts with %.1f work-items, where it has room for %d.", filled, ir.WarpSize),
		Advice:   "Make the work-group's size a multiple of 32, rounding the global size up if need be.",
	}
}

func smallLaunch(items float64) Finding {
	return Finding{
		Problem: SmallLaunch, Share: 1 - items/smallLaunchItems,
		Measured: fmt.Sprintf("A launch has %.0f work-items, where even a small GPU needs %d to be busy.", items, smallLaunchItems),
		Advice:   "Split the work among more work-items, or join several launches into one.",
	}
}
