package profile

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"vitro/internal/compiler/counters"
	"vitro/internal/filter"
	"vitro/internal/report"
	"vitro/internal/sources"
)

// A Record is what one process left.
type Record struct {
	Process report.Process
	entries []entry
}

// Collect reads the records that processes have left in folder, in order of rank and process id. It
// returns what it could read, even with an error.
func Collect(folder string) ([]Record, error) {
	files, err := os.ReadDir(folder)
	var records []Record
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), ledgerSuffix) {
			continue
		}
		entries, readErr := readLedger(filepath.Join(folder, file.Name()))
		err = errors.Join(err, readErr)
		if len(entries) > 0 && entries[0].Process != nil {
			records = append(records, Record{*entries[0].Process, entries})
		}
	}
	slices.SortFunc(records, func(a, b Record) int {
		return cmp.Or(cmp.Compare(a.Process.RankOrZero(), b.Process.RankOrZero()), cmp.Compare(a.Process.PID, b.Process.PID))
	})
	return records, err
}

// NameSources names the programs of the records after files near dir that have the same text. The
// names are relative to dir.
func NameSources(records []Record, dir string) {
	var programs []*programLabel
	var texts []sources.Fingerprint
	for _, r := range records {
		for _, e := range r.entries {
			p := cmp.Or(e.Build, e.Code)
			if e.Kernel != nil {
				p = &e.Kernel.Program
			}
			if p != nil {
				programs, texts = append(programs, p), append(texts, sources.Fingerprint{ID: p.ID, Size: p.SourceBytes})
			}
		}
	}
	found := sources.Find(dir, texts)
	for i, p := range programs {
		if name, err := filepath.Rel(dir, cmp.Or(p.File, found[texts[i]])); err == nil {
			p.File = name
		}
	}
}

// Merge sums up the records of the processes that a command started.
func Merge(command []string, records []Record) *report.Profile {
	m := merger{Profile: report.Profile{
		Version: report.ProfileVersion, Command: command, Devices: []string{}, Processes: []report.Process{},
	}}
	for _, r := range records {
		m.Processes = append(m.Processes, r.Process)
		m.mainFiles = map[report.Source]string{}
		for _, e := range r.entries {
			m.add(e, r.entries)
		}
	}
	for _, k := range m.kernels.rows {
		k.Shapes = k.shapes.byTime(func(s report.Shape) time.Duration { return s.Time })
		k.finishLines()
	}
	m.Kernels = []report.Kernel{}
	for _, k := range m.kernels.byTime(func(k kernelSum) time.Duration { return k.Time }) {
		if k.Launches > 0 { // its process may have died while it recorded the first
			m.Kernels = append(m.Kernels, k.Kernel)
		}
	}
	m.Builds = m.builds.byTime(func(b report.Build) time.Duration { return b.Time })
	m.Transfers = m.transfers.byTime(func(t report.Transfer) time.Duration { return t.Time })
	m.Calls = m.calls.byTime(func(c report.Call) time.Duration { return c.Time })
	for _, s := range m.sources.rows {
		m.Sources = append(m.Sources, *s)
	}
	return &m.Profile
}

type merger struct {
	report.Profile
	kernels   sums[kernelLabel, kernelSum]
	builds    sums[report.Program, report.Build]
	transfers sums[string, report.Transfer]
	calls     sums[string, report.Call]
	sources   sums[report.Source, report.Source] // by all but the text

	mainFiles map[report.Source]string // what the record at hand's programs call their source, and the file that has its text
}

type kernelSum struct {
	report.Kernel
	shapes sums[size, report.Shape]
	lines  sums[counters.Line, lineTally]
}

func (m *merger) add(e entry, ledger []entry) {
	switch {
	case e.Device != "" && !slices.Contains(m.Devices, e.Device):
		m.Devices = append(m.Devices, e.Device)
	case e.Counted:
		m.Counted = true
	case e.Lines != nil:
		m.addLines(m.kernel(ledger, e.Lines.Kernel), e)
	case e.Uncounted != nil:
		m.kernel(ledger, e.Uncounted.Kernel).Uncounted = e.Uncounted.Reason
	case e.Source != nil:
		key := m.fileOf(e.Source.Program, e.Source.File)
		*m.sources.at(key) = report.Source{Program: key.Program, File: key.File, Text: e.Source.Text}
	case e.count == 0:
	case e.Process != nil:
		m.Unrecorded += e.count
	case e.Kernel != nil:
		m.kernelOf(*e.Kernel).addLaunches(size{}, e)
	case e.Shape != nil:
		m.kernel(ledger, e.Shape.Kernel).addLaunches(e.Shape.Size, e)
	default:
		m.addHost(e)
	}
}

func (m *merger) addHost(e entry) {
	switch {
	case e.Call != "":
		sum := m.calls.at(e.Call)
		*sum = report.Call{Name: e.Call, Count: sum.Count + e.count, Time: sum.Time + e.time, Max: max(sum.Max, e.max)}
	case e.Waits:
		m.Waits.Count += e.count
		m.Waits.Time += e.time
	case e.Build != nil || e.Code != nil:
		program := cmp.Or(e.Build, e.Code).Program
		b := m.builds.at(program)
		b.Program = program
		b.Time += e.time
		if e.Build != nil {
			b.Builds += e.count
			b.Failures += e.amount
		}
	case e.Transfer != "":
		sum := m.transfers.at(e.Transfer)
		sum.Kind = e.Transfer
		sum.Count += e.count
		sum.Bytes += e.amount
		sum.Time += e.time
	}
}

// kernel returns the sum for a ledger's entry. What a damaged ledger says of no kernel is lost.
func (m *merger) kernel(ledger []entry, index int) *kernelSum {
	if index < 0 || index >= len(ledger) || ledger[index].Kernel == nil {
		return &kernelSum{}
	}
	return m.kernelOf(*ledger[index].Kernel)
}

func (m *merger) kernelOf(l kernelLabel) *kernelSum {
	m.Compiler = cmp.Or(m.Compiler, l.Compiler)
	l.Compiler = ""
	k := m.kernels.at(l)
	if k.Launches == 0 {
		k.Name, k.Device, k.Program = filter.KernelName(l.Symbol), l.Device, l.Program.Program
		if k.Name != l.Symbol {
			k.Symbol = l.Symbol
		}
	}
	return k
}

// fileOf returns the name under which a program's file is reported.
func (m *merger) fileOf(program, file string) report.Source {
	s := report.Source{Program: program, File: file}
	s.File = cmp.Or(m.mainFiles[s], file)
	return s
}

func (m *merger) addLines(k *kernelSum, e entry) {
	if e.Lines.Main != "" {
		m.mainFiles[report.Source{Program: k.ID, File: e.Lines.Main}] = k.File
	}
	tallies := arrayAt[lineTally](e.payload)
	for i, line := range e.Lines.Lines[:min(len(e.Lines.Lines), len(tallies))] {
		if line.File = m.fileOf(k.ID, line.File).File; tallies[i].counters != (counters.Values{}) {
			k.lines.at(line).add(&tallies[i])
		}
	}
}

func (k *kernelSum) finishLines() {
	for at, sum := range k.lines.index {
		k.Lines = append(k.Lines, sum.report(at))
		addCounters(&k.Counters, &sum.counters)
	}
	slices.SortFunc(k.Lines, func(a, b report.Line) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
}

// addCounters leaves a sum nil until something has been counted.
func addCounters(sum **counters.Values, more *counters.Values) {
	if *more != (counters.Values{}) {
		*sum = cmp.Or(*sum, new(counters.Values))
		(*sum).Add(more)
	}
}

func (k *kernelSum) addLaunches(s size, e entry) {
	t := report.Timing{Launches: e.count, Time: e.time, Min: e.min, Max: e.max}
	k.Add(t)

	shape := k.shapes.at(s)
	if s.Dims > 0 {
		shape.Global = s.Global[:s.Dims]
	}
	if s.Local[0] > 0 {
		shape.Local = s.Local[:s.Dims]
	}
	shape.Add(t)
	for _, values := range arrayAt[counters.Values](e.payload) {
		addCounters(&shape.Counters, &values)
	}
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

// byTime returns the rows in order of falling time.
func (s *sums[Key, Row]) byTime(timeOf func(Row) time.Duration) []Row {
	rows := make([]Row, len(s.rows))
	for i, row := range s.rows {
		rows[i] = *row
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(timeOf(b), timeOf(a)) })
	return rows
}
