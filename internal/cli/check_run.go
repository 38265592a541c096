package cli

import (
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	checked "vitro/internal/check/record"
	"vitro/internal/check/symbols"
	"vitro/internal/report"
	"vitro/internal/report/findings"
	"vitro/internal/settings"
	"vitro/internal/sources"
	"vitro/internal/spawn"
)

// A checkRun follows one checked program.
type checkRun struct {
	command      []string
	self         report.Process
	device       string
	checks       findings.Checks
	suppressions findings.Suppressions
	logs         findingsLogs

	dir       string // the working folder, or "" if it is gone
	names     map[sources.Fingerprint]string
	symbols   symbols.Table
	collector checked.Collector
}

// check runs the program, sets exit if it started, and returns a report for each of its processes.
func (r *checkRun) check(program *spawn.Program, exit *spawn.Exit) (reports []*findings.Report, err error) {
	// A reader of the text that goes away must end neither the program nor the saving of files.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	r.dir, _ = os.Getwd()
	r.names, r.collector.NameSource = map[sources.Fingerprint]string{}, r.nameSource
	if reports, err = recordWatched(program, exit, settings.CheckDir.Row, r.showNew, r.collector.All); len(reports) == 0 {
		r.self.PID = exit.PID
		reports = []*findings.Report{{Processes: []report.Process{r.self}}}
	}
	for _, one := range reports {
		r.complete(one, !exit.Status.Signaled())
	}
	return reports, err
}

func (r *checkRun) showNew(folder string) {
	reports, _ := r.collector.Grown(folder) // the last reading tells of any error
	for _, one := range reports {
		r.complete(one, false)
	}
	r.logs.show(reports)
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
