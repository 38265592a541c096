package findings

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"vitro/internal/report"
)

// A terminal gets this many in full. The files have them all.
const (
	maxShownFindings = 100
	maxShownNotes    = 20
)

// A Printer writes the text of a report piece by piece, so that it can start while the program runs.
type Printer struct {
	page *report.Page
	err  error

	begun, afterNote bool
	seen             map[Key]bool
	findings, notes  int // how many of those seen are either
}

// NewPrinter returns a printer that has written nothing yet.
func NewPrinter(w io.Writer) *Printer {
	return &Printer{page: report.NewPage(w), seen: map[Key]bool{}}
}

// WriteText writes the whole report for people.
func (r *Report) WriteText(w io.Writer) error {
	p := NewPrinter(w)
	p.Finish(r)
	return p.Err()
}

// Err returns the first error in writing.
func (p *Printer) Err() error { return p.err }

// Show writes what is new in the report of a running program. That leaves out objects which it may yet release.
func (p *Printer) Show(r *Report) {
	p.showNew(r, withoutLeaks(r))
	p.err = cmp.Or(p.err, p.page.Flush())
}

// Finish writes what is new in the final report, and then its summary.
func (p *Printer) Finish(r *Report) {
	p.begin(r)
	p.showNew(r, slices.Concat(withoutLeaks(r), r.Notes))
	p.summary(r)
	p.err = cmp.Or(p.err, p.page.Flush())
}

func withoutLeaks(r *Report) []Finding {
	return slices.DeleteFunc(slices.Concat(r.Findings, r.Notes), func(f Finding) bool { return f.Kind == Leak })
}

func (p *Printer) begin(r *Report) {
	if !p.begun {
		p.page.Line(report.Strong, "Vitro check on "+cmp.Or(strings.Join(r.Devices, " and "), "no device"))
	}
	p.begun = true
}

func (p *Printer) showNew(r *Report, list []Finding) {
	for _, f := range list {
		if p.seen[f.Key()] {
			continue
		}
		p.seen[f.Key()] = true
		seen, most := &p.findings, maxShownFindings
		if f.Note {
			seen, most = &p.notes, maxShownNotes
		}
		if *seen++; *seen <= most {
			p.begin(r)
			if !f.Note || !p.afterNote {
				p.page.Break()
			}
			p.afterNote = f.Note
			p.diagnostic(&f)
		}
	}
}

func (p *Printer) summary(r *Report) {
	p.page.Break()
	verdict, style := "No findings", report.Strong
	if len(r.Findings) > 0 {
		verdict, style = report.Plural(len(r.Findings), "finding"), report.Error
	}
	p.page.Put(style, verdict)
	if len(r.Notes) > 0 {
		p.page.Put(report.Plain, " and "+report.Plural(len(r.Notes), "note"))
	}
	p.page.Line(report.Plain, " in "+report.Launches(r.Launches))
	p.table(r.Findings[:min(len(r.Findings), maxShownFindings)])
	for _, remark := range remarks(r) {
		p.page.Line(report.Plain, remark)
	}
}

func (p *Printer) table(list []Finding) {
	var countWidth, kindWidth int
	for _, f := range list {
		countWidth, kindWidth = max(countWidth, len(fmt.Sprint(f.Count))), max(kindWidth, len(f.Kind))
	}
	for _, f := range list {
		p.page.Put(report.Plain, fmt.Sprintf("  %*d×  %-*s  ", countWidth, f.Count, kindWidth, f.Kind))
		if f.Line > 0 {
			p.page.Put(report.Strong, Place{File: f.File, Line: f.Line}.String()+" ")
		}
		p.page.Line(report.Plain, "in "+f.Kernel)
	}
}

// remarks returns all that a reader must know before taking a report for complete.
func remarks(r *Report) (lines []string) {
	if len(r.Findings) > maxShownFindings || len(r.Notes) > maxShownNotes {
		lines = append(lines, fmt.Sprintf("At most %d findings and %d notes are shown. --json saves them all.", maxShownFindings, maxShownNotes))
	}
	if r.Unrecorded > 0 {
		lines = append(lines, fmt.Sprintf("There was no room to record %d further occurrences.", r.Unrecorded))
	}
	for _, k := range []Kind{Misaligned, ReadOnlyWrite} { // what other drivers let pass, so programs may rely on it
		if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Kind == k }) {
			lines = append(lines, fmt.Sprintf("Each %s access was skipped, which can change results; --checks no-%[1]s lets them happen.", k))
		}
	}
	if len(r.Suppressed) > 0 {
		lines = append(lines, "Suppressed: "+report.Plural(len(r.Suppressed), "finding")+".")
	}
	if len(r.ChecksOff) > 0 {
		var names []string
		for _, k := range r.ChecksOff {
			names = append(names, string(k))
		}
		lines = append(lines, "Not looked for: "+strings.Join(names, ", ")+".")
	}
	if slices.ContainsFunc(r.Notes, func(f Finding) bool { return f.Kind == Unchecked }) {
		lines = append(lines, "Some launches ran without some of the checks.")
	}
	if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Line == 0 && f.Kind != KernelFault }) {
		lines = append(lines, "For source lines, compile the kernels with -g.")
	}
	return lines
}
