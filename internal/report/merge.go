package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"vitro/internal/compiler/counters"
)

// Merge sums up profiles, which it leaves as they are. The command and versions are the first that
// one of them names. If there are several processes, each kernel keeps the part that each had in it.
func Merge(profiles ...*Profile) *Profile {
	m := merger{Profile: Profile{Version: ProfileVersion, Devices: []string{}, Processes: []Process{}}}
	for _, p := range profiles {
		m.add(p)
	}
	slices.SortStableFunc(m.Processes, Process.Compare)
	m.Kernels = []Kernel{}
	for _, k := range m.kernels.rows {
		m.Kernels = append(m.Kernels, k.result(len(m.Processes) > 1))
	}
	m.Kernels = byTime(m.Kernels, func(k Kernel) time.Duration { return k.Time })
	m.Builds = byTime(m.builds.list(), func(b Build) time.Duration { return b.Time })
	m.Transfers = byTime(m.transfers.list(), func(t Transfer) time.Duration { return t.Time })
	m.Calls = byTime(m.calls.list(), func(c Call) time.Duration { return c.Time })
	m.Sources = m.sources.list()
	slices.SortFunc(m.Sources, func(a, b Source) int { return cmp.Or(cmp.Compare(a.Program, b.Program), cmp.Compare(a.File, b.File)) })
	m.Roofs = m.roofs.list()
	return &m.Profile
}

type merger struct {
	Profile
	kernels   sums[kernelKey, kernelSum]
	builds    sums[Program, Build]
	transfers sums[string, Transfer]
	calls     sums[string, Call]
	sources   sums[[2]string, Source]
	roofs     sums[string, Roof]
}

type kernelKey struct {
	name, symbol, device string
	program              Program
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
		m.kernels.at(kernelKey{k.Name, k.Symbol, k.Device, k.Program}).add(&k)
	}
	for _, b := range p.Builds {
		sum := m.builds.at(b.Program)
		*sum = Build{b.Program, sum.Builds + b.Builds, sum.Failures + b.Failures, sum.Time + b.Time}
	}
	for _, t := range p.Transfers {
		sum := m.transfers.at(t.Kind)
		*sum = Transfer{t.Kind, sum.Count + t.Count, sum.Bytes + t.Bytes, sum.Time + t.Time}
	}
	for _, c := range p.Calls {
		sum := m.calls.at(c.Name)
		*sum = Call{c.Name, sum.Count + c.Count, sum.Time + c.Time, max(sum.Max, c.Max)}
	}
	for _, s := range p.Sources {
		*m.sources.at([2]string{s.Program, s.File}) = s
	}
	for _, r := range p.Roofs {
		// Ranks that measure at once disturb each other, and the least disturbed is nearest the truth.
		best := m.roofs.at(r.Device)
		*best = Roof{r.Device, best.Flops.higher(r.Flops), best.Bandwidth.higher(r.Bandwidth)}
	}
}

// A kernelSum keeps the lists of its Kernel apart until the end.
type kernelSum struct {
	Kernel
	shapes sums[string, Shape]
	lines  sums[lineKey, Line]
}

type lineKey struct {
	file string
	line int
}

func (sum *kernelSum) add(k *Kernel) {
	sum.Name, sum.Symbol, sum.Device, sum.Program = k.Name, k.Symbol, k.Device, k.Program
	sum.Add(k.Timing)
	sum.Counters = AddCounters(sum.Counters, k.Counters)
	sum.Uncounted = cmp.Or(sum.Uncounted, k.Uncounted)
	sum.Hardware, sum.Unmeasured = AddHardware(sum.Hardware, k.Hardware), cmp.Or(sum.Unmeasured, k.Unmeasured)
	sum.Parts = append(sum.Parts, k.Parts...)
	for _, s := range k.Shapes {
		shape := sum.shapes.at(fmt.Sprint(s.Global, s.Local))
		shape.Global, shape.Local, shape.Counters = s.Global, s.Local, AddCounters(shape.Counters, s.Counters)
		shape.Add(s.Timing)
	}
	for _, l := range k.Lines {
		line := sum.lines.at(lineKey{l.File, l.Line})
		line.File, line.Line = l.File, l.Line
		line.Counters.Add(&l.Counters)
		for _, a := range l.Accesses {
			line.addAccess(a)
		}
	}
}

func (sum *kernelSum) result(withParts bool) Kernel {
	k := sum.Kernel
	k.Shapes = byTime(sum.shapes.list(), func(s Shape) time.Duration { return s.Time })
	k.Lines = sum.lines.list()
	slices.SortFunc(k.Lines, func(a, b Line) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	slices.SortStableFunc(k.Parts, func(a, b Part) int { return a.Compare(b.Process) })
	if !withParts {
		k.Parts = nil
	}
	return k
}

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

// sums has a row for each key, in the order in which the keys came.
type sums[Key comparable, Row any] struct {
	rows  []*Row
	index map[Key]*Row
}

func (s *sums[Key, Row]) at(key Key) *Row {
	row := s.index[key]
	if row == nil {
		if s.index == nil {
			s.index = map[Key]*Row{}
		}
		row = new(Row)
		s.index[key], s.rows = row, append(s.rows, row)
	}
	return row
}

func (s *sums[Key, Row]) list() []Row {
	rows := make([]Row, len(s.rows))
	for i, row := range s.rows {
		rows[i] = *row
	}
	return rows
}

// byTime puts rows in order of falling time.
func byTime[Row any](rows []Row, timeOf func(Row) time.Duration) []Row {
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(timeOf(b), timeOf(a)) })
	return rows
}
