package profiles

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"vitro/internal/compiler/counters"
	"vitro/internal/report"
)

// Merge sums up profiles, which it leaves as they are. The command and versions are the first that
// one of them names. If there are several processes, each kernel keeps the part that each had in it.
func Merge(profiles ...*Profile) *Profile {
	m := merger{Profile: Profile{Version: Version, Devices: []string{}, Processes: []report.Process{}}}
	for _, p := range profiles {
		m.add(p)
	}
	slices.SortStableFunc(m.Processes, report.Process.Compare)
	m.Kernels = []Kernel{}
	for k := range m.kernels.All() {
		m.Kernels = append(m.Kernels, k.result(len(m.Processes) > 1))
	}
	m.Kernels = byTime(m.Kernels, func(k Kernel) time.Duration { return k.Time })
	m.Builds = byTime(m.builds.List(), func(b Build) time.Duration { return b.Time })
	m.Transfers = byTime(m.transfers.List(), func(t Transfer) time.Duration { return t.Time })
	m.Calls = byTime(m.calls.List(), func(c Call) time.Duration { return c.Time })
	m.Sources = m.sources.List()
	slices.SortFunc(m.Sources, func(a, b Source) int { return cmp.Or(cmp.Compare(a.Program, b.Program), cmp.Compare(a.File, b.File)) })
	m.Roofs = m.roofs.List()
	return &m.Profile
}

type merger struct {
	Profile
	kernels   report.Sums[report.KernelKey, kernelSum]
	builds    report.Sums[report.Program, Build]
	transfers report.Sums[string, Transfer]
	calls     report.Sums[string, Call]
	sources   report.Sums[[2]string, Source]
	roofs     report.Sums[string, Roof]
}

func (m *merger) add(p *Profile) {
	if len(m.Command) == 0 {
		m.Command = p.Command
	}
	m.Compiler = cmp.Or(m.Compiler, p.Compiler)
	m.Vitro = cmp.Or(m.Vitro, p.Vitro)
	m.Counted = m.Counted || p.Counted
	m.Unrecorded += p.Unrecorded
	m.Waits = Waits{m.Waits.Count + p.Waits.Count, m.Waits.Time + p.Waits.Time}
	m.Processes = append(m.Processes, p.Processes...)
	for _, d := range p.Devices {
		if !slices.Contains(m.Devices, d) {
			m.Devices = append(m.Devices, d)
		}
	}
	for _, k := range p.Kernels {
		if len(p.Processes) == 1 {
			k.Parts = []Part{{p.Processes[0], k.Launches, k.Time}}
		}
		m.kernels.At(report.KernelKey{Name: k.Name, Symbol: k.Symbol, Device: k.Device, Program: k.Program}).add(&k)
	}
	for _, b := range p.Builds {
		sum := m.builds.At(b.Program)
		*sum = Build{b.Program, sum.Builds + b.Builds, sum.Failures + b.Failures, sum.Time + b.Time}
	}
	for _, t := range p.Transfers {
		sum := m.transfers.At(t.Kind)
		*sum = Transfer{t.Kind, sum.Count + t.Count, sum.Bytes + t.Bytes, sum.Time + t.Time}
	}
	for _, c := range p.Calls {
		sum := m.calls.At(c.Name)
		*sum = Call{c.Name, sum.Count + c.Count, sum.Time + c.Time, max(sum.Max, c.Max)}
	}
	for _, s := range p.Sources {
		*m.sources.At([2]string{s.Program, s.File}) = s
	}
	for _, r := range p.Roofs {
		// Ranks that measure at once disturb each other, and the least disturbed is nearest the truth.
		best := m.roofs.At(r.Device)
		*best = Roof{r.Device, best.Flops.higher(r.Flops), best.Bandwidth.higher(r.Bandwidth)}
	}
}

// A kernelSum keeps the lists of its Kernel apart until the end.
type kernelSum struct {
	Kernel
	shapes report.Sums[string, Shape]
	lines  report.Sums[report.LineKey, Line]
}

func (sum *kernelSum) add(k *Kernel) {
	sum.Name, sum.Symbol, sum.Device, sum.Program = k.Name, k.Symbol, k.Device, k.Program
	sum.Add(k.Timing)
	sum.Counters = AddCounters(sum.Counters, k.Counters)
	sum.Uncounted = cmp.Or(sum.Uncounted, k.Uncounted)
	sum.Hardware, sum.Unmeasured = AddHardware(sum.Hardware, k.Hardware), cmp.Or(sum.Unmeasured, k.Unmeasured)
	sum.Parts = append(sum.Parts, k.Parts...)
	for _, s := range k.Shapes {
		shape := sum.shapes.At(fmt.Sprint(s.Global, s.Local))
		shape.Global, shape.Local, shape.Counters = s.Global, s.Local, AddCounters(shape.Counters, s.Counters)
		shape.Add(s.Timing)
	}
	for _, l := range k.Lines {
		line := sum.lines.At(l.key())
		line.File, line.Line = l.File, l.Line
		line.Counters.Add(&l.Counters)
		for _, a := range l.Accesses {
			line.addAccess(a)
		}
	}
}

func (sum *kernelSum) result(withParts bool) Kernel {
	k := sum.Kernel
	k.Shapes = byTime(sum.shapes.List(), func(s Shape) time.Duration { return s.Time })
	k.Lines = sum.lines.List()
	slices.SortFunc(k.Lines, func(a, b Line) int { return a.key().Compare(b.key()) })
	slices.SortStableFunc(k.Parts, func(a, b Part) int { return a.Compare(b.Process) })
	if !withParts {
		k.Parts = nil
	}
	return k
}

func (l *Line) key() report.LineKey { return report.LineKey{File: l.File, Line: l.Line} }

func (l *Line) addAccess(a Access) {
	i := slices.IndexFunc(l.Accesses, func(b Access) bool { return a.Space == b.Space && a.Store == b.Store })
	if i < 0 {
		l.Accesses = append(l.Accesses, a)
		return
	}
	l.Accesses[i].Requests += a.Requests
	l.Accesses[i].Cost += a.Cost
	l.Accesses[i].Excess += a.Excess
}

// AddCounters adds more to sum, which it may change, and returns nil only if both are.
func AddCounters(sum, more *counters.Values) *counters.Values {
	if more != nil {
		sum = cmp.Or(sum, new(counters.Values))
		sum.Add(more)
	}
	return sum
}

// byTime puts rows in order of falling time.
func byTime[Row any](rows []Row, timeOf func(Row) time.Duration) []Row {
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(timeOf(b), timeOf(a)) })
	return rows
}
