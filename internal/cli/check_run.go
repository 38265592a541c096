package cli

import (
	"os"
	"path/filepath"
	"slices"

	"vitro/internal/check/record"
	"vitro/internal/check/symbols"
	"vitro/internal/report"
	"vitro/internal/report/findings"
	"vitro/internal/sources"
	"vitro/internal/spawn"
)

// A checkRun follows one checked program.
type checkRun struct {
	command      []string
	device       string
	checks       findings.Checks
	suppressions findings.Suppressions
	logs         report.Files[*findings.Printer]

	dir       string // the working folder, or "" if it is gone
	names     map[sources.Fingerprint]string
	symbols   symbols.Table
	collector record.Collector
}

func newCheckRun(command []string, checks findings.Checks, suppressions findings.Suppressions, logFile report.Pattern) *checkRun {
	r := &checkRun{command: command, checks: checks, suppressions: suppressions, names: map[sources.Fingerprint]string{}}
	r.logs = report.Files[*findings.Printer]{Pattern: logFile, Start: findings.NewPrinter, Spare: os.Stderr}
	r.dir, _ = os.Getwd()
	r.collector.NameSource = r.nameSource
	return r
}

// collect returns a report for each process of a program that has ended.
func (r *checkRun) collect(folder string, exit spawn.Exit) ([]*findings.Report, error) {
	reports, err := r.collector.All(folder)
	if len(reports) == 0 {
		reports = []*findings.Report{{Processes: []report.Process{standIn(exit)}}}
	}
	for _, one := range reports {
		r.complete(one, !exit.Status.Signaled())
	}
	return reports, err
}

// showNew writes what has been found since it was last called.
func (r *checkRun) showNew(folder string) {
	reports, _ := r.collector.Grown(folder) // the last reading tells of any error
	for _, one := range reports {
		r.complete(one, false)
	}
	r.show(reports, (*findings.Printer).Show)
}

// showRest ends the logs.
func (r *checkRun) showRest(reports []*findings.Report) error {
	r.show(reports, (*findings.Printer).Finish)
	_, err := r.logs.Close((*findings.Printer).Err)
	return err
}

func (r *checkRun) show(reports []*findings.Report, write func(*findings.Printer, *findings.Report)) {
	paths, shares := byFile(r.logs.Pattern, reports)
	for _, path := range paths {
		write(r.logs.At(path), findings.Merge(shares[path]...))
	}
}

// complete adds what only the command knows. Objects count as leaked only if the program has had
// its chance to release them.
func (r *checkRun) complete(one *findings.Report, ended bool) {
	one.Command, one.Vitro, one.ChecksOff = r.command, version(), r.checks.Off()
	if len(one.Devices) == 0 {
		one.Devices = []string{r.device}
	}
	if !ended {
		one.Notes = slices.DeleteFunc(one.Notes, func(f findings.Finding) bool { return f.Kind == findings.Leak })
	}
	for f := range one.All() {
		f.Host = r.symbols.Name(f.Host)
		for i := range f.Host {
			f.Host[i].File = r.shorten(f.Host[i].File)
		}
		for place := range f.Places() {
			place.File = r.shorten(place.File)
		}
	}
	r.suppressions.Apply(one)
}

// shorten returns the path from the working folder, for a file that is below it.
func (r *checkRun) shorten(path string) string {
	if relative, err := filepath.Rel(r.dir, path); err == nil && filepath.IsAbs(path) && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// nameSource looks for a program's text among the files on the command line, then near the working folder.
func (r *checkRun) nameSource(text sources.Fingerprint) string {
	name, known := r.names[text]
	if known {
		return name
	}
	if i := slices.IndexFunc(r.command, text.IsIn); i >= 0 {
		name = filepath.Clean(r.command[i])
	} else if r.dir != "" {
		name, _ = filepath.Rel(r.dir, sources.Find(r.dir, []sources.Fingerprint{text})[text]) // "" if none is found
	}
	r.names[text] = name
	return name
}
