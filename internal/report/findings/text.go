package findings

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"vitro/internal/report"
)

// The styles, as a terminal knows them.
const (
	plain     = ""
	strong    = "1"
	faint     = "2"
	errorInk  = "1;31"
	noteInk   = "1;36"
	otherInk  = "1;35"
	gutterInk = "34"
)

// A terminal gets this many in full. The files have them all.
const (
	maxShownFindings = 100
	maxShownNotes    = 20
)

// A Printer writes the text of a report piece by piece, so that it can start while the program runs.
type Printer struct {
	w     io.Writer
	paint report.Painter
	text  strings.Builder

	begun, afterNote bool
	seen             map[Key]bool
	findings, notes  int // how many of those seen are either
}

// NewPrinter returns a printer that has written nothing yet.
func NewPrinter(w io.Writer) *Printer {
	return &Printer{w: w, paint: report.PainterFor(w), seen: map[Key]bool{}}
}

// WriteText writes the whole report for people.
func (r *Report) WriteText(w io.Writer) error { return NewPrinter(w).Finish(r) }

// Show writes what is new in the report of a running program. That leaves out objects which it may yet release.
func (p *Printer) Show(r *Report) error {
	p.showNew(r, withoutLeaks(r))
	return p.flush()
}

// Finish writes what is new in the final report, and then its summary.
func (p *Printer) Finish(r *Report) error {
	p.begin(r)
	p.showNew(r, slices.Concat(withoutLeaks(r), r.Notes))
	p.summary(r)
	return p.flush()
}

func withoutLeaks(r *Report) []Finding {
	return slices.DeleteFunc(slices.Concat(r.Findings, r.Notes), func(f Finding) bool { return f.Kind == Leak })
}

// flush makes one write, so that the program's own output cannot land inside a finding.
func (p *Printer) flush() error {
	defer p.text.Reset()
	if p.text.Len() == 0 {
		return nil
	}
	_, err := io.WriteString(p.w, p.text.String())
	return err
}

func (p *Printer) put(style, text string) { p.text.WriteString(p.paint.Paint(style, text)) }

func (p *Printer) line(style, text string) {
	p.put(style, text)
	p.text.WriteByte('\n')
}

func (p *Printer) begin(r *Report) {
	if !p.begun {
		p.line(strong, "Vitro check on "+cmp.Or(strings.Join(r.Devices, " and "), "no device"))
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
				p.line(plain, "")
			}
			p.afterNote = f.Note
			p.diagnostic(&f)
		}
	}
}

func (p *Printer) summary(r *Report) {
	p.line(plain, "")
	verdict, style := "No findings", strong
	if len(r.Findings) > 0 {
		verdict, style = report.Plural(len(r.Findings), "finding"), errorInk
	}
	p.put(style, verdict)
	if len(r.Notes) > 0 {
		p.put(plain, " and "+report.Plural(len(r.Notes), "note"))
	}
	p.line(plain, " in "+report.Launches(r.Launches))
	p.table(r.Findings[:min(len(r.Findings), maxShownFindings)])
	for _, remark := range remarks(r) {
		p.line(plain, remark)
	}
}

func (p *Printer) table(list []Finding) {
	var countWidth, kindWidth int
	for _, f := range list {
		countWidth, kindWidth = max(countWidth, len(fmt.Sprint(f.Count))), max(kindWidth, len(f.Kind))
	}
	for _, f := range list {
		p.put(plain, fmt.Sprintf("  %*d×  %-*s  ", countWidth, f.Count, kindWidth, f.Kind))
		if f.Line > 0 {
			p.put(strong, Place{File: f.File, Line: f.Line}.String()+" ")
		}
		p.line(plain, "in "+f.Kernel)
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
