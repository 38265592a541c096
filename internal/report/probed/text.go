package probed

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"vitro/internal/report"
)

// The text view shows this many records, and this much of a line's source.
const (
	shownRecords     = 40
	shownSourceRunes = 60
)

// WriteText writes the view for people, in one write, and in colour if w is a terminal.
func (p *Results) WriteText(w io.Writer) error {
	out := report.NewPage(w)
	var devices []string
	for _, k := range p.Kernels {
		if !slices.Contains(devices, k.Device) {
			devices = append(devices, k.Device)
		}
	}
	out.Heading(devices, p.Command, p.Processes)
	out.Put(report.Accent, "Probe:   ")
	out.Line(report.Plain, p.Probe)
	if len(p.Kernels) == 0 {
		out.Line(report.Plain, "No kernel launch was probed.")
	}
	for i := range p.Kernels {
		p.writeKernel(out, &p.Kernels[i])
	}
	p.writeRecords(out)
	if p.Unrecorded > 0 {
		out.Line(report.Alert, fmt.Sprintf("%d launches are left out: the program has more kernels than the results hold.", p.Unrecorded))
	}
	return out.Flush()
}

func (p *Results) writeKernel(out *report.Page, k *Kernel) {
	out.Break()
	out.Put(report.Accent, report.Shorten(k.Name, 200))
	out.Line(report.Faint, strings.TrimRight(fmt.Sprintf("  launches: %d  %s", k.Launches, report.Shorten(k.Options, shownSourceRunes)), " "))
	if k.Unprobed != "" {
		out.Line(report.Alert, "  Not probed: "+k.Unprobed)
	}
	if len(k.Lines) == 0 {
		return
	}
	rows := []report.Row{report.Header("line")}
	for _, c := range p.Columns {
		rows[0].Figures = append(rows[0].Figures, c.Name)
	}
	for _, l := range k.Lines {
		rows = append(rows, report.Row{Figures: p.figures(l.Values), Label: place(l.File, l.Line), Note: report.Shorten(l.Source, shownSourceRunes)})
	}
	if len(k.Lines) > 1 {
		rows = append(rows, report.Row{Figures: p.figures(k.Values), Style: report.Strong, Label: "all lines"})
	}
	out.Table(rows)
	if len(k.Lines) == 1 && k.Lines[0].Line == 0 {
		out.Line(report.Alert, "  For lines, compile the kernel with -g.")
	}
}

func (p *Results) figures(values Values) (figures []string) {
	for _, c := range p.Columns {
		figure := "-"
		if x, ok := values[c.Name]; ok {
			figure = report.Count(x)
		}
		figures = append(figures, figure)
	}
	return figures
}

func place(file string, line int) string {
	if line == 0 {
		return "(no line)"
	}
	return fmt.Sprintf("%s:%d", file, line)
}

func (p *Results) writeRecords(out *report.Page) {
	if len(p.Records) == 0 && p.Dropped == 0 {
		return
	}
	out.Section("Records")
	rows := []report.Row{report.Header("line", append([]string{"launch", "work-item"}, p.Fields...)...)}
	for _, r := range p.Records[:min(len(p.Records), shownRecords)] {
		figures := []string{report.Count(r.Launch), report.Join(r.WorkItem, ",")}
		for _, name := range p.Fields {
			figures = append(figures, cmp.Or(strings.Trim(string(r.Values[name]), `"`), "-"))
		}
		note := report.Shorten(r.Kernel, shownSourceRunes)
		if len(p.Processes) > 1 {
			note += fmt.Sprint(", process ", r.PID)
		}
		rows = append(rows, report.Row{Figures: figures, Label: place(r.File, r.Line), Note: note})
	}
	out.Table(rows)
	if more := len(p.Records) - shownRecords; more > 0 {
		out.Line(report.Faint, fmt.Sprintf("  and %d more, which --json saves", more))
	}
	if p.Dropped > 0 {
		out.Line(report.Alert, fmt.Sprintf("  %d later records found the log full; --probe-records makes it longer", p.Dropped))
	}
}
