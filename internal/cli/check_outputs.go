package cli

import (
	"errors"
	"maps"
	"os"
	"slices"

	"vitro/internal/report"
	"vitro/internal/report/findings"
)

type findingsOutput = output[*findings.Report]

func findingsOutputs(json, sarif string) []findingsOutput {
	return slices.DeleteFunc([]findingsOutput{
		{file: report.Pattern(json), write: (*findings.Report).WriteJSON},
		{file: report.Pattern(sarif), write: (*findings.Report).WriteSARIF},
	}, func(o findingsOutput) bool { return o.file == "" })
}

// findingsLogs are the places where the text of a check goes: standard error, or the files of a pattern.
type findingsLogs struct {
	file     report.Pattern
	printers map[string]*findings.Printer
	opened   []*os.File
	err      error
}

func (l *findingsLogs) show(reports []*findings.Report) { l.each(reports, (*findings.Printer).Show) }

// finish ends every log, and returns all that went wrong with any.
func (l *findingsLogs) finish(reports []*findings.Report) error {
	l.each(reports, (*findings.Printer).Finish)
	for _, f := range l.opened {
		l.err = errors.Join(l.err, f.Close())
	}
	return l.err
}

func (l *findingsLogs) each(reports []*findings.Report, write func(*findings.Printer, *findings.Report) error) {
	if l.printers == nil {
		l.printers = map[string]*findings.Printer{}
	}
	shares := findingsOutput{file: l.file}.shares(reports)
	for _, path := range slices.Sorted(maps.Keys(shares)) {
		if l.printers[path] == nil {
			l.printers[path] = findings.NewPrinter(l.open(path))
		}
		if err := write(l.printers[path], findings.Merge(shares[path]...)); l.err == nil {
			l.err = err
		}
	}
}

// open falls back on standard error, so that no finding is lost.
func (l *findingsLogs) open(path string) *os.File {
	if stream := report.StandardStream(path); stream != nil {
		return stream
	}
	if path == "" {
		return os.Stderr
	}
	file, err := os.Create(path)
	if err != nil {
		l.err = errors.Join(l.err, err)
		return os.Stderr
	}
	l.opened = append(l.opened, file)
	return file
}

// showFindings is 'vitro report' for the files of 'vitro check'.
func (f *reportFlags) showFindings(paths []string) (err error) {
	if f.output.html != "" || f.output.pprof != "" || len(f.baselines) > 0 {
		return usagef("--html, --pprof and --baseline are for profiles, not for findings")
	}
	var reports []*findings.Report
	for _, path := range paths {
		r, readErr := findings.ReadFile(path)
		reports, err = append(reports, r), errors.Join(err, readErr)
	}
	if err != nil {
		return err
	}
	text, err := saveAll(findingsOutputs(f.output.json, f.sarif), reports, findings.Merge, paths)
	if err != nil {
		return err
	}
	return findings.Merge(reports...).WriteText(text)
}
