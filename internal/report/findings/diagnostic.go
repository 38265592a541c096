package findings

import (
	"cmp"
	"fmt"
	"path/filepath"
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
	severity, ink := "error", errorInk
	if f.Note {
		severity, ink = "note", noteInk
	}
	p.put(strong, cmp.Or(f.location().String(), f.Kernel, "host")+": ")
	p.put(ink, severity+": ")
	p.put(strong, f.Message)
	if f.Kind == Leak && f.Count > 1 {
		p.put(strong, fmt.Sprintf(", %d times", f.Count))
	}
	p.line(faint, " ["+string(f.Kind)+"]")

	p.site(f, &f.Site, ink)
	if f.Other != nil {
		p.put(strong, cmp.Or(f.Other.String(), f.Kernel)+": ")
		p.line(otherInk, f.otherSide())
		p.site(f, f.Other, otherInk)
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

func (p *Printer) site(f *Finding, s *Site, ink string) {
	p.excerpt(s.Place, ink, f.actor(s))
	// The chain goes from the innermost function outwards, and the user's line may be anywhere in it.
	for i, call := range s.Calls[:min(len(s.Calls), maxShownCalls)] {
		switch {
		case i > 0:
			p.put(plain, indent+"in "+s.Calls[i-1].Function+", called from ")
			p.line(strong, call.String())
			if (call.Line != s.Line || call.File != s.File) && !ir.IsSystemHeader(call.File) {
				p.excerpt(call.Place, gutterInk, "")
			}
		case call.Line > 0 && call.Line != s.Line:
			p.line(plain, indent+"at "+call.String())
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
	return "(" + join(all, ", ") + ")"
}

func join(numbers []uint64, between string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", between)
}

// excerpt writes a line of source with a mark and a label under its column.
func (p *Printer) excerpt(at Place, ink, label string) {
	if at.Source == "" {
		if label != "" {
			p.line(ink, indent+label)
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
	p.put(gutterInk, gutter+"| ")
	p.line(plain, string(before)+string(after))
	p.put(gutterInk, strings.Repeat(" ", len(gutter))+"| ")
	p.line(ink, strings.Repeat(" ", len(before))+strings.TrimSpace("^ "+label))
}

func visible(source string) string { return report.Printable(strings.ReplaceAll(source, "\t", "    ")) }

func (p *Printer) objects(f *Finding) {
	if o := f.Object; o != nil && o.Size > 0 && f.Kind != OutOfBounds {
		p.line(plain, indent+f.describeObject()+" has "+byteCount(o.Size))
	}
	if len(f.AlsoIn) > 0 && f.Kind == Unchecked {
		p.line(plain, indent+"so too for "+report.Plural(len(f.AlsoIn), "other kernel"))
	} else if len(f.AlsoIn) > 0 {
		p.line(plain, indent+"the line has the same bug with '"+strings.Join(f.AlsoIn, "', '")+"'")
	}
}

func (p *Printer) launch(f *Finding) {
	l := f.Launch
	p.put(plain, fmt.Sprintf("%slaunch %d: ", indent, l.Number))
	p.put(strong, f.Kernel)
	p.put(plain, ", global size "+join(l.Global, "×")+", local size "+join(l.Local, "×"))
	if l.Offset != nil {
		p.put(plain, ", offset "+ids(l.Offset, len(l.Offset)))
	}
	p.line(plain, "")
	shown := l.Arguments[:min(len(l.Arguments), maxShownArguments)]
	declarations, width := make([]string, len(shown)), 0
	for i, a := range shown {
		declarations[i] = strings.TrimSpace(a.Type + " " + a.Name)
		width = max(width, utf8.RuneCountInString(declarations[i]))
	}
	for i, a := range shown {
		p.line(faint, fmt.Sprintf("%s%-*s = %s", indent+indent, min(width, maxExcerptRunes/3), declarations[i], a.Value))
	}
	if rest := len(l.Arguments) - len(shown); rest > 0 {
		p.line(faint, fmt.Sprintf("%sand %d more", indent+indent, rest))
	}
}

func (p *Printer) host(f *Finding) {
	toldAlready := f.Call != "" && len(f.Host) == 1 && f.Host[0].Line > 0 && f.Process.Rank == nil
	if len(f.Host) == 0 || f.Kind == Unchecked || toldAlready {
		return
	}
	title, most := "enqueued", maxShownFrames
	if f.Call != "" {
		title, most = "called", maxNoteFrames
	}
	if f.Process.Rank != nil {
		title += " in " + f.Process.Name()
	}
	p.line(plain, indent+title+" from")
	for _, frame := range brief(f.Host, most) {
		p.line(faint, indent+indent+frame)
	}
}

func (f HostFrame) isUsers() bool { return f.Line > 0 && !ir.IsSystemHeader(f.File) }

// brief returns at most that many lines for a backtrace. A run of frames that are not the user's, such
// as a runtime's or an interpreter's, is one line: that of its entry point. Where nothing is known to
// be the user's, a run ends with its module.
func brief(frames []HostFrame, most int) (lines []string) {
	known := slices.ContainsFunc(frames, HostFrame.isUsers)
	for i, skipped := 0, 0; i < len(frames) && len(lines) < most; i++ {
		f := frames[i]
		if next := i + 1; next < len(frames) && !f.isUsers() && !frames[next].isUsers() && (known || i > 0 && frames[next].Module == f.Module) {
			skipped++
			continue
		}
		text := f.String()
		if skipped > 0 {
			text += fmt.Sprintf(", through %d more", skipped)
		}
		lines, skipped = append(lines, text), 0
	}
	return lines
}

func (f HostFrame) String() string {
	place := fmt.Sprintf("%s+%#x", filepath.Base(f.Module), f.Offset)
	if f.Line > 0 {
		place = Place{File: f.File, Line: f.Line}.String()
	}
	if f.Function == "" {
		return place
	}
	return f.Function + " at " + place
}
