package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"vitro/internal/compiler/ir"
	"vitro/internal/report"
)

const (
	indent = "  "

	maxShownCalls     = 8
	maxShownArguments = 12
	maxShownFrames    = 8
	maxNoteFrames     = 4
	maxExcerptRunes   = 120
)

// String returns FILE:LINE:COLUMN, without what is unknown.
func (p Place) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// location returns the line to go to: the kernel's or, for a call of an API, the nearest of the user's on the host.
func (f *Finding) location() Place {
	if i := slices.IndexFunc(f.Host, HostFrame.isUsers); f.Call != "" && i >= 0 {
		return Place{File: f.Host[i].File, Line: f.Host[i].Line}
	}
	return f.Place
}

// diagnostic writes one finding. Its first line has a compiler's form, which editors can follow.
func (p *Printer) diagnostic(f *Finding) {
	severity, ink := "error", report.Error
	if f.Note {
		severity, ink = "note", report.Accent
	}
	p.page.Put(report.Strong, cmp.Or(f.location().String(), f.Kernel, "host")+": ")
	p.page.Put(ink, severity+": ")
	p.page.Put(report.Strong, f.Message)
	if f.Kind == Leak && f.Count > 1 {
		p.page.Put(report.Strong, fmt.Sprintf(", %d times", f.Count))
	}
	p.page.Line(report.Faint, " ["+string(f.Kind)+"]")

	p.site(f, &f.Site, ink)
	if f.Other != nil {
		p.page.Put(report.Strong, cmp.Or(f.Other.String(), f.Kernel)+": ")
		p.page.Line(report.Related, f.otherSide())
		p.site(f, f.Other, report.Related)
	}
	p.objects(f)
	if f.Launch != nil && f.Kind != Unchecked {
		p.launch(f)
	}
	p.host(f)
}

func (f *Finding) otherSide() string {
	if f.Kind == DataRace {
		return "the other " + f.Other.verb() + " is here"
	}
	return "other work-items are here"
}

func (p *Printer) site(f *Finding, s *Site, ink report.Style) {
	p.excerpt(s.Place, ink, f.actor(s))
	// The chain goes from the innermost function outwards, and the user's line may be anywhere in it.
	for i, call := range s.Calls[:min(len(s.Calls), maxShownCalls)] {
		switch {
		case i > 0:
			p.page.Put(report.Plain, indent+"in "+s.Calls[i-1].Function+", called from ")
			p.page.Line(report.Strong, call.String())
			if (call.Line != s.Line || call.File != s.File) && !ir.IsSystemHeader(call.File) {
				p.excerpt(call.Place, report.Gutter, "")
			}
		case call.Line > 0 && call.Line != s.Line:
			p.page.Line(report.Plain, indent+"at "+call.String())
		}
	}
}

// actor says who did what.
func (f *Finding) actor(s *Site) string {
	dims := 3
	if f.Launch != nil {
		dims = len(f.Launch.Global)
	}
	var who string
	switch {
	case s.WorkItem != nil && s.Group != nil:
		who = "work-item " + ids(s.WorkItem, dims) + " in group " + ids(s.Group, dims)
	case s.WorkItem != nil:
		who = "work-item " + ids(s.WorkItem, dims)
	case s.Group != nil:
		who = "a work-item in group " + ids(s.Group, dims)
	case s.Access != "":
		who = "another work-item"
	}
	if s.Access == "" {
		return who
	}
	return s.describeAccess() + " by " + who
}

func ids(all []uint64, dims int) string {
	if all = all[:min(len(all), dims)]; len(all) == 1 {
		return fmt.Sprint(all[0])
	}
	return "(" + report.Join(all, ", ") + ")"
}

// excerpt writes a line of source with a mark and a label under its column.
func (p *Printer) excerpt(at Place, ink report.Style, label string) {
	if at.Source == "" {
		if label != "" {
			p.page.Line(ink, indent+label)
		}
		return
	}
	column := min(max(at.Column-1, 0), len(at.Source))
	if at.Column <= 0 {
		column = len(at.Source) - len(strings.TrimLeft(at.Source, " \t"))
	}
	before, after := []rune(visible(at.Source[:column])), []rune(visible(at.Source[column:]))
	if keep := maxExcerptRunes / 2; len(before)+len(after) > maxExcerptRunes && len(before) > keep {
		before = append([]rune("…"), before[len(before)-keep:]...)
	}
	if keep := max(maxExcerptRunes-len(before), 1); len(after) > keep {
		after = append(after[:keep], '…')
	}
	gutter := fmt.Sprintf("%5d ", at.Line)
	p.page.Put(report.Gutter, gutter+"| ")
	p.page.Line(report.Plain, string(before)+string(after))
	p.page.Put(report.Gutter, strings.Repeat(" ", len(gutter))+"| ")
	p.page.Line(ink, strings.Repeat(" ", len(before))+strings.TrimSpace("^ "+label))
}

func visible(source string) string { return report.Printable(strings.ReplaceAll(source, "\t", "    ")) }

func (p *Printer) objects(f *Finding) {
	if o := f.Object; o != nil && o.Size > 0 && f.Kind != OutOfBounds {
		p.page.Line(report.Plain, indent+f.describeObject()+" has "+byteCount(o.Size))
	}
	if len(f.AlsoIn) > 0 && f.Kind == Unchecked {
		p.page.Line(report.Plain, indent+"so too for "+report.Plural(len(f.AlsoIn), "other kernel"))
	} else if len(f.AlsoIn) > 0 {
		p.page.Line(report.Plain, indent+"the line has the same bug with '"+strings.Join(f.AlsoIn, "', '")+"'")
	}
}

func (p *Printer) launch(f *Finding) {
	l := f.Launch
	p.page.Put(report.Plain, fmt.Sprintf("%slaunch %d: ", indent, l.Number))
	p.page.Put(report.Strong, f.Kernel)
	p.page.Put(report.Plain, ", global size "+report.Join(l.Global, "×")+", local size "+report.Join(l.Local, "×"))
	if l.Offset != nil {
		p.page.Put(report.Plain, ", offset "+ids(l.Offset, len(l.Offset)))
	}
	p.page.Break()
	shown := l.Arguments[:min(len(l.Arguments), maxShownArguments)]
	declarations, width := make([]string, len(shown)), 0
	for i, a := range shown {
		declarations[i] = strings.TrimSpace(a.Type + " " + a.Name)
		width = max(width, utf8.RuneCountInString(declarations[i]))
	}
	for i, a := range shown {
		p.page.Line(report.Faint, fmt.Sprintf("%s%-*s = %s", indent+indent, min(width, maxExcerptRunes/3), declarations[i], a.Value))
	}
	if rest := len(l.Arguments) - len(shown); rest > 0 {
		p.page.Line(report.Faint, fmt.Sprintf("%sand %d more", indent+indent, rest))
	}
}
