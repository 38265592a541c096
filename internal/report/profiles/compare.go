package profiles

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"vitro/internal/compiler/counters"
	"vitro/internal/report"
)

// A Gate says how a profile is compared with a baseline, and what fails.
type Gate struct {
	Percent   *big.Rat           // the greatest rise that passes; if nil, nothing fails
	Counters  []counters.Counter // that are compared; all, if empty
	PerLaunch bool               // compare the mean of a launch, not the total
}

// A Comparison says how counters have changed since a baseline.
type Comparison struct {
	Profile *Profile // the one that is compared with the baseline
	Gate    Gate
	Kernels []KernelChange // those of the profile in its order, then those that are gone
}

// A KernelChange compares one kernel. Without launches before it is new, and without any after, gone.
type KernelChange struct {
	Name     string
	Program  report.Program
	Launches [2]uint64 // before and after
	Changes  []Change  // of the counters that differ
	Unknown  bool      // not every launch was counted, so there is nothing to compare
	Fails    bool
}

// A Change is that of one counter.
type Change struct {
	Counter       counters.Counter
	Before, After float64
	Fails         bool
	Lines         []LineChange // the greatest first
}

// A LineChange is a line's part in a Change.
type LineChange struct {
	File   string
	Line   int
	Source string
	Gone   bool // the place is one in the baseline
	By     float64
}

// Failures counts the kernels that do not pass the gate.
func (c *Comparison) Failures() (n int) {
	for _, k := range c.Kernels {
		if k.Fails {
			n++
		}
	}
	return n
}

// Compare compares the counters of each kernel with those in a baseline. What cannot be shown to
// be within the gate fails it: a new kernel, one that was not counted, and any rise from zero.
func Compare(baseline, p *Profile, gate Gate) *Comparison {
	c := &Comparison{Profile: p, Gate: gate}
	for _, pair := range pairKernels(baseline, p) {
		c.Kernels = append(c.Kernels, gate.compare(sideOf(baseline, pair[0]), sideOf(p, pair[1])))
	}
	return c
}

// identities tell kernels apart, the strictest first. An edit changes a program's ID, and a move its
// file. The device is no part of any, since all give the same counters.
var identities = []func(*Kernel) report.KernelKey{
	func(k *Kernel) report.KernelKey {
		return report.KernelKey{Name: k.Name, Program: report.Program{ID: k.ID, Options: k.Options}}
	},
	func(k *Kernel) report.KernelKey {
		return report.KernelKey{Name: k.Name, Program: report.Program{File: k.File, Options: k.Options}}
	},
	func(k *Kernel) report.KernelKey {
		return report.KernelKey{Name: k.Name, Program: report.Program{Options: k.Options}}
	},
	func(k *Kernel) report.KernelKey { return report.KernelKey{Name: k.Name} },
}

// A kernelPair has the indices of the entries that are the same kernel, before and after.
type kernelPair [2][]int

// pairKernels pairs each kernel by the strictest identity under which it has a partner.
func pairKernels(baseline, p *Profile) (pairs []kernelPair) {
	profiles := [2]*Profile{baseline, p}
	paired := [2][]bool{make([]bool, len(baseline.Kernels)), make([]bool, len(p.Kernels))}
	for pass, identity := range identities {
		var groups report.Sums[report.KernelKey, kernelPair]
		for side, profile := range profiles {
			for i := range profile.Kernels {
				if !paired[side][i] {
					group := groups.At(identity(&profile.Kernels[i]))
					group[side] = append(group[side], i)
				}
			}
		}
		for _, group := range groups.List() {
			if len(group[0]) > 0 && len(group[1]) > 0 || pass == len(identities)-1 {
				pairs = append(pairs, group)
				group.mark(paired)
			}
		}
	}
	place := func(pair kernelPair) int { return slices.Min(append([]int{len(p.Kernels)}, pair[1]...)) }
	slices.SortStableFunc(pairs, func(a, b kernelPair) int { return cmp.Compare(place(a), place(b)) })
	return pairs
}

func (pair kernelPair) mark(paired [2][]bool) {
	for side, indices := range pair {
		for _, i := range indices {
			paired[side][i] = true
		}
	}
}

// A side is the sum of the entries on one side of a pair.
type side struct {
	name     string
	program  report.Program
	launches uint64
	unknown  bool
	counters counters.Values
	lines    report.Sums[lineIdentity, sourceLine]
}

// A lineIdentity finds a line again after an edit has moved it: it is the nth with its text among
// those that ran. A line whose text is unknown has only its number.
type lineIdentity struct {
	text string
	nth  int
}

type sourceLine struct {
	Line
	identity lineIdentity
}

func sideOf(p *Profile, indices []int) *side {
	s := new(side)
	for _, i := range indices {
		k := &p.Kernels[i]
		s.name, s.program = k.Name, cmp.Or(s.program, k.Program)
		s.launches += k.Launches
		s.unknown = s.unknown || k.Counters == nil || k.Uncounted != ""
		AddCounters(&s.counters, k.Counters)
		seen := map[string]int{}
		for _, l := range k.Lines {
			id := lineIdentity{p.SourceLine(k, l.File, l.Line), l.Line}
			if id.text != "" {
				id.nth = seen[id.text]
				seen[id.text]++
			}
			line := s.lines.At(id)
			line.identity, line.File, line.Line.Line = id, l.File, l.Line
			line.Counters.Add(&l.Counters)
		}
	}
	return s
}

func (g Gate) compare(before, after *side) KernelChange {
	k := KernelChange{
		Name: cmp.Or(after.name, before.name), Program: cmp.Or(after.program, before.program),
		Launches: [2]uint64{before.launches, after.launches}, Unknown: before.unknown || after.unknown,
	}
	if before.launches == 0 || after.launches == 0 || k.Unknown {
		k.Fails = g.Percent != nil && after.launches > 0
		return k
	}
	divisors := [2]uint64{1, 1}
	if g.PerLaunch {
		divisors = k.Launches
	}
	lines := pairLines(before, after)
	for c := range counters.NumCounters {
		old, now := fraction(before.counters[c], divisors[0]), fraction(after.counters[c], divisors[1])
		if old.Cmp(now) == 0 || len(g.Counters) > 0 && !slices.Contains(g.Counters, c) {
			continue
		}
		change := Change{
			Counter: c, Before: ratio(before.counters[c], divisors[0]), After: ratio(after.counters[c], divisors[1]),
			Fails: g.exceeded(old, now), Lines: lineChanges(lines, c, divisors),
		}
		k.Changes, k.Fails = append(k.Changes, change), k.Fails || change.Fails
	}
	return k
}

func fraction(n, divisor uint64) *big.Rat {
	return new(big.Rat).SetFrac(new(big.Int).SetUint64(n), new(big.Int).SetUint64(divisor))
}

// exceeded is exact, so a rise of just the threshold passes, and one more than that does not.
func (g Gate) exceeded(before, after *big.Rat) bool {
	if g.Percent == nil {
		return false
	}
	limit := new(big.Rat).Mul(before, g.Percent)
	limit.Quo(limit, big.NewRat(100, 1))
	return after.Cmp(limit.Add(limit, before)) > 0
}

// pairLines pairs lines by their text. Of those left, one that stands where a vanished one stood,
// allowing for the shift of the lines above it, is that line edited. Either of a pair may be nil.
func pairLines(before, after *side) (pairs [][2]*sourceLine) {
	vanished := map[int]*sourceLine{}
	for old := range before.lines.All() {
		if after.lines.Find(old.identity) == nil {
			vanished[old.Line.Line] = old
		}
	}
	paired, shift := map[*sourceLine]bool{}, 0
	for now := range after.lines.All() {
		old := before.lines.Find(now.identity)
		if old != nil {
			shift = old.Line.Line - now.Line.Line
		} else if edited := vanished[now.Line.Line+shift]; !paired[edited] {
			old = edited
		}
		pairs, paired[old] = append(pairs, [2]*sourceLine{old, now}), true
	}
	for old := range before.lines.All() {
		if !paired[old] {
			pairs = append(pairs, [2]*sourceLine{old, nil})
		}
	}
	return pairs
}

func lineChanges(pairs [][2]*sourceLine, c counters.Counter, divisors [2]uint64) (changes []LineChange) {
	for _, pair := range pairs {
		var amounts [2]float64
		for side, line := range pair {
			if line != nil {
				amounts[side] = ratio(line.Counters[c], divisors[side])
			}
		}
		if line := cmp.Or(pair[1], pair[0]); amounts[0] != amounts[1] && line.Line.Line != 0 {
			changes = append(changes, LineChange{line.File, line.Line.Line, line.identity.text, pair[1] == nil, amounts[1] - amounts[0]})
		}
	}
	slices.SortStableFunc(changes, func(a, b LineChange) int { return cmp.Compare(max(b.By, -b.By), max(a.By, -a.By)) })
	return changes
}

// ParsePercent reads a threshold such as "5%" or "0.25%". The sign may be left out.
func ParsePercent(text string) (*big.Rat, error) {
	number := strings.TrimSuffix(text, "%")
	if strings.TrimLeft(number, "0123456789.") == "" {
		if percent, ok := new(big.Rat).SetString(number); ok {
			return percent, nil
		}
	}
	return nil, fmt.Errorf("%q is not a percentage such as 5%%", text)
}
