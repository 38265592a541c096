package profile

import (
	"cmp"
	"path/filepath"
	"slices"

	"vitro/internal/compiler/counters"
	"vitro/internal/filter"
	"vitro/internal/journal"
	"vitro/internal/report"
	"vitro/internal/report/profiles"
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
	ledgers, err := journal.ReadAll[label](folder, ledgerSuffix)
	var records []Record
	for _, read := range ledgers {
		if entries := entriesOf(read); len(entries) > 0 && entries[0].Process != nil {
			records = append(records, Record{*entries[0].Process, entries})
		}
	}
	slices.SortFunc(records, func(a, b Record) int { return a.Process.Compare(b.Process) })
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

// Profile returns the profile of the record's process, which command started.
func (r Record) Profile(command []string) *profiles.Profile {
	d := draft{
		Profile:   profiles.Profile{Command: command, Processes: []report.Process{r.Process}},
		kernels:   make([]*profiles.Kernel, len(r.entries)),
		mainFiles: map[profiles.Source]string{},
	}
	for i, e := range r.entries {
		d.add(i, e)
	}
	for _, k := range d.kernels {
		if k != nil && k.Launches > 0 { // its process may have died while it recorded the first
			d.Kernels = append(d.Kernels, *k)
		}
	}
	return profiles.Merge(&d.Profile)
}

// A draft is a profile with a row for each entry of a ledger, not yet summed up or sorted.
type draft struct {
	profiles.Profile
	kernels   []*profiles.Kernel         // by the number of the entry
	mainFiles map[profiles.Source]string // what a program calls its source, and the file that has its text
}

func (d *draft) add(number int, e entry) {
	switch {
	case e.Device != "":
		d.Devices = append(d.Devices, e.Device)
	case e.Counted:
		d.Counted = true
	case e.Kernel != nil:
		d.Compiler = cmp.Or(d.Compiler, e.Kernel.Compiler)
		d.kernels[number] = newKernel(e.Kernel)
		addLaunches(d.kernels[number], size{}, e)
	case e.Shape != nil:
		addLaunches(d.kernel(e.Shape.Kernel), e.Shape.Size, e)
	case e.Lines != nil:
		d.addLines(d.kernel(e.Lines.Kernel), e)
	case e.Uncounted != nil:
		d.kernel(e.Uncounted.Kernel).Uncounted = e.Uncounted.Reason
	case e.Hardware != nil:
		addHardware(d.kernel(e.Hardware.Kernel), e)
	case e.Unmeasured != nil:
		d.kernel(e.Unmeasured.Kernel).Unmeasured = e.Unmeasured.Reason
	case e.Source != nil:
		d.Sources = append(d.Sources, profiles.Source{
			Program: e.Source.Program, File: d.fileOf(e.Source.Program, e.Source.File), Text: e.Source.Text,
		})
	case e.count > 0:
		d.addHost(e)
	}
}

func (d *draft) addHost(e entry) {
	switch {
	case e.Process != nil:
		d.Unrecorded += e.count
	case e.Call != "":
		d.Calls = append(d.Calls, profiles.Call{Name: e.Call, Count: e.count, Time: e.time, Max: e.max})
	case e.Waits:
		d.Waits.Count += e.count
		d.Waits.Time += e.time
	case e.Build != nil:
		d.Builds = append(d.Builds, profiles.Build{Program: e.Build.Program, Builds: e.count, Failures: e.amount, Time: e.time})
	case e.Code != nil:
		d.Builds = append(d.Builds, profiles.Build{Program: e.Code.Program, Time: e.time})
	case e.Transfer != "":
		d.Transfers = append(d.Transfers, profiles.Transfer{Kind: e.Transfer, Count: e.count, Bytes: e.amount, Time: e.time})
	}
}

func newKernel(l *kernelLabel) *profiles.Kernel {
	k := &profiles.Kernel{Name: filter.KernelName(l.Symbol), Device: l.Device, Program: l.Program.Program}
	if k.Name != l.Symbol {
		k.Symbol = l.Symbol
	}
	return k
}

// kernel returns the kernel of an entry. What a damaged ledger says of no kernel is lost.
func (d *draft) kernel(number int) *profiles.Kernel {
	if number < 0 || number >= len(d.kernels) || d.kernels[number] == nil {
		return new(profiles.Kernel)
	}
	return d.kernels[number]
}

// fileOf returns the name under which a program's file is reported.
func (d *draft) fileOf(program, file string) string {
	return cmp.Or(d.mainFiles[profiles.Source{Program: program, File: file}], file)
}

func (d *draft) addLines(k *profiles.Kernel, e entry) {
	if e.Lines.Main != "" {
		d.mainFiles[profiles.Source{Program: k.ID, File: e.Lines.Main}] = k.File
	}
	tallies := arrayAt[lineTally](e.payload)
	for i, line := range e.Lines.Lines[:min(len(e.Lines.Lines), len(tallies))] {
		if line.File = d.fileOf(k.ID, line.File); tallies[i].counters != (counters.Values{}) {
			k.Lines = append(k.Lines, tallies[i].report(line))
			k.Counters = profiles.AddCounters(k.Counters, &tallies[i].counters)
		}
	}
}

func addLaunches(k *profiles.Kernel, s size, e entry) {
	if e.count == 0 {
		return
	}
	shape := profiles.Shape{Timing: profiles.Timing{Launches: e.count, Time: e.time, Min: e.min, Max: e.max}}
	if s.Dims > 0 {
		shape.Global = s.Global[:s.Dims]
	}
	if s.Local[0] > 0 {
		shape.Local = s.Local[:s.Dims]
	}
	for _, values := range arrayAt[counters.Values](e.payload) {
		if values != (counters.Values{}) {
			shape.Counters = profiles.AddCounters(shape.Counters, &values)
		}
	}
	k.Add(shape.Timing)
	k.Shapes = append(k.Shapes, shape)
}

func addHardware(k *profiles.Kernel, e entry) {
	for _, totals := range arrayAt[profiles.HardwareTotals](e.payload) {
		if totals.Launches > 0 {
			k.Hardware = profiles.AddHardware(k.Hardware, &profiles.Hardware{HardwareTotals: totals, Limit: e.Hardware.Limit, NoFlops: e.Hardware.NoFlops})
		}
	}
}
