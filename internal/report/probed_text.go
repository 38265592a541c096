package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The text view shows this many records, and this much of a line's source.
const (
	shownRecords     = 40
	shownSourceRunes = 60
)

// WriteText writes the view for people, in one write, and in colour if w is a terminal.
func (p *Probed) WriteText(w io.Writer) error {
	out := &page{styled: wantsStyle(w)}
	var devices []string
	for _, k := range p.Kernels {
		if !slices.Contains(devices, k.Device) {
			devices = append(devices, k.Device)
		}
	}
	heading(out, devices, p.Command, p.Processes)
	out.write(accent, "Probe:   ")
	out.line(normal, p.Probe)
	if len(p.Kernels) == 0 {
		out.line(normal, "No kernel launch was probed.")
	}
	for i := range p.Kernels {
		p.writeKernel(out, &p.Kernels[i])
	}
	p.writeRecords(out)
	if p.Unrecorded > 0 {
		out.line(alert, fmt.Sprintf("%d launches are left out: the program has more kernels than the results hold.", p.Unrecorded))
	}
	_, err := io.WriteString(w, out.text.String())
	return err
}

func (p *Probed) writeKernel(out *page, k *ProbedKernel) {
	out.line(normal, "")
	out.write(accent, shorten(k.Name, 200))
	out.line(faint, strings.TrimRight(fmt.Sprintf("  launches: %d  %s", k.Launches, shorten(k.Options, shownSourceRunes)), " "))
	if k.Unprobed != "" {
		out.line(alert, "  Not probed: "+k.Unprobed)
	}
	if len(k.Lines) == 0 {
		return
	}
	rows := []row{{style: faint, label: "line"}}
	for _, c := range p.Columns {
		rows[0].figures = append(rows[0].figures, c.Name)
	}
	for _, l := range k.Lines {
		rows = append(rows, row{figures: p.figures(l.Values), label: probedPlace(l.File, l.Line), note: shorten(l.Source, shownSourceRunes)})
	}
	if len(k.Lines) > 1 {
		rows = append(rows, row{figures: p.figures(k.Values), style: strong, label: "all lines"})
	}
	out.table(rows)
	if len(k.Lines) == 1 && k.Lines[0].Line == 0 {
		out.line(alert, "  For lines, compile the kernel with -g.")
	}
}

func (p *Probed) figures(values ProbeValues) (figures []string) {
	for _, c := range p.Columns {
		figure := "-"
		if x, ok := values[c.Name]; ok {
			figure = count(x)
		}
		figures = append(figures, figure)
	}
	return figures
}

func probedPlace(file string, line int) string {
	if line == 0 {
		return "(no line)"
	}
	return fmt.Sprintf("%s:%d", file, line)
}

func (p *Probed) writeRecords(out *page) {
	if len(p.Records) == 0 && p.Dropped == 0 {
		return
	}
	out.section("Records")
	rows := []row{{figures: append([]string{"launch", "work-item"}, p.Fields...), style: faint, label: "line"}}
	for _, r := range p.Records[:min(len(p.Records), shownRecords)] {
		figures := []string{count(r.Launch), strings.ReplaceAll(strings.Trim(fmt.Sprint(r.WorkItem), "[]"), " ", ",")}
		for _, name := range p.Fields {
			figures = append(figures, cmp.Or(strings.Trim(string(r.Values[name]), `"`), "-"))
		}
		note := shorten(r.Kernel, shownSourceRunes)
		if len(p.Processes) > 1 {
			note += fmt.Sprint(", process ", r.PID)
		}
		rows = append(rows, row{figures: figures, label: probedPlace(r.File, r.Line), note: note})
	}
	out.table(rows)
	if more := len(p.Records) - shownRecords; more > 0 {
		out.line(faint, fmt.Sprintf("  and %d more, which --json saves", more))
	}
	if p.Dropped > 0 {
		out.line(alert, fmt.Sprintf("  %d later records found the log full; --probe-records makes it longer", p.Dropped))
	}
}
