package profiles

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"vitro/internal/report"
)

// The text view shows this many rows of each list, and sums up the rest in one.
const (
	shownKernels = 40
	shownShapes  = 8
	shownBuilds  = 8
	shownCalls   = 5
)

// WriteText writes the view for people, in colour if w is a terminal. It takes a single write, so
// the reports of several ranks do not mix.
func (p *Profile) WriteText(w io.Writer) error {
	out := report.NewPage(w)
	out.Heading(p.Devices, p.Command, p.Processes)
	if len(p.Kernels) > 0 {
		out.Section("Kernels")
		out.Table(p.kernelRows())
		p.writeCounters(out)
		p.writeHardware(out)
		p.writeSpreads(out)
	} else {
		out.Line(report.Plain, "No kernel launch was recorded.")
	}
	if rows := p.hostRows(); len(rows) > 1 {
		out.Section("Host")
		out.Table(rows)
	}
	if len(p.Builds) > 0 {
		out.Section("Builds")
		out.Table(buildRows(p.Builds))
	}
	if p.Unrecorded > 0 {
		out.Break()
		out.Line(report.Alert, fmt.Sprintf("%d events are left out: the program has more kernels than a profile holds.", p.Unrecorded))
	}
	return out.Flush()
}

func (p *Profile) kernelRows() []report.Row {
	var all, rest Timing
	for _, k := range p.Kernels {
		all.Add(k.Timing)
	}
	rows := []report.Row{report.Header("kernel", "share", "time", "launches", "min", "mean", "max")}
	for i, k := range p.Kernels {
		if i >= shownKernels {
			rest.Add(k.Timing)
			continue
		}
		note := k.Describe()
		if len(p.Devices) > 1 {
			note += " on " + k.Device
		}
		rows = append(rows, report.Row{Figures: k.figures(all.Time), Style: report.Strong, Label: k.Name, Note: note})
		rows = append(rows, k.shapeRows(all.Time)...)
	}
	if more := len(p.Kernels) - shownKernels; more > 0 {
		rows = append(rows, report.Row{Figures: rest.figures(all.Time), Label: others(more, "kernel")})
	}
	return rows
}

// ShownShapes returns the first few of the kernel's shapes, and then one without sizes for all the others.
func (k *Kernel) ShownShapes() (shown []Shape) {
	var rest Shape
	for _, s := range k.Shapes {
		if len(shown) < shownShapes && s.Global != nil {
			shown = append(shown, s)
		} else {
			rest.Add(s.Timing)
		}
	}
	if rest.Launches > 0 {
		shown = append(shown, rest)
	}
	return shown
}

func (k *Kernel) shapeRows(whole time.Duration) (rows []report.Row) {
	if len(k.Shapes) == 1 {
		return []report.Row{{Label: "  " + k.Shapes[0].Describe()}} // its figures are the kernel's
	}
	for _, s := range k.ShownShapes() {
		rows = append(rows, report.Row{Figures: s.figures(whole), Label: "  " + s.Describe()})
	}
	return rows
}

func buildRows(builds []Build) []report.Row {
	rows := []report.Row{report.Header("program", "time", "builds")}
	var rest Build
	for i, b := range builds {
		if i >= shownBuilds {
			rest.Builds += b.Builds
			rest.Time += b.Time
			continue
		}
		r := report.Row{Figures: []string{report.Duration(b.Time), report.Count(b.Builds)}, Label: b.Describe()}
		if b.Failures > 0 {
			r.Style, r.Note = report.Alert, report.Count(b.Failures)+" failed"
		}
		rows = append(rows, r)
	}
	if more := len(builds) - shownBuilds; more > 0 {
		rows = append(rows, report.Row{Figures: []string{report.Duration(rest.Time), report.Count(rest.Builds)}, Label: others(more, "program")})
	}
	return rows
}

// hostRows has the time in API calls, the part of it that was spent waiting, and the transfers.
func (p *Profile) hostRows() []report.Row {
	rows := []report.Row{report.Header("activity", "time", "count", "bytes")}
	add := func(t time.Duration, n uint64, label string) {
		if n > 0 {
			rows = append(rows, report.Row{Figures: []string{report.Duration(t), report.Count(n)}, Label: label})
		}
	}
	var all Call
	for _, c := range p.Calls {
		all.Count += c.Count
		all.Time += c.Time
	}
	add(all.Time, all.Count, "API calls")
	for _, c := range p.Calls[:min(len(p.Calls), shownCalls)] {
		add(c.Time, c.Count, "  "+c.Name)
	}
	add(p.Waits.Time, p.Waits.Count, "blocking waits")
	for _, t := range p.Transfers {
		rows = append(rows, report.Row{Figures: []string{report.Duration(t.Time), report.Count(t.Count), report.ByteCount(t.Bytes)}, Label: t.Kind})
	}
	return rows
}

func others(n int, noun string) string { return report.Plural(n, "other "+noun) }

// figures returns the columns of a kernel's or a shape's row. The share is of whole.
func (t *Timing) figures(whole time.Duration) []string {
	share := fmt.Sprintf("%.1f%%", 100*float64(t.Time)/float64(max(whole, 1)))
	return []string{share, report.Duration(t.Time), report.Count(t.Launches), report.Duration(t.Min), report.Duration(t.Mean), report.Duration(t.Max)}
}

// Describe gives the sizes of the launches.
func (s Shape) Describe() string {
	if s.Global == nil {
		return "other shapes"
	}
	return fmt.Sprintf("global %s, local %s", report.Join(s.Global, "x"), cmp.Or(report.Join(s.Local, "x"), "any"))
}
