package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"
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
	out := &page{styled: wantsStyle(w)}
	heading(out, p.Devices, p.Command, p.Processes)
	if len(p.Kernels) > 0 {
		out.section("Kernels")
		out.table(p.kernelRows())
		p.writeCounters(out)
		p.writeHardware(out)
		p.writeSpreads(out)
	} else {
		out.line(normal, "No kernel launch was recorded.")
	}
	if rows := p.hostRows(); len(rows) > 1 {
		out.section("Host")
		out.table(rows)
	}
	if len(p.Builds) > 0 {
		out.section("Builds")
		out.table(buildRows(p.Builds))
	}
	if p.Unrecorded > 0 {
		out.line(normal, "")
		out.line(alert, fmt.Sprintf("%d events are left out: the program has more kernels than a profile holds.", p.Unrecorded))
	}
	_, err := io.WriteString(w, out.text.String())
	return err
}

func heading(out *page, devices, command []string, processes []Process) {
	out.write(accent, "Device:  ")
	out.line(strong, cmp.Or(strings.Join(devices, "; "), "none was used"))
	out.write(accent, "Program: ")
	out.write(normal, shorten(strings.Join(command, " "), 200))
	switch {
	case len(processes) > 1:
		out.write(faint, fmt.Sprintf("  (%d processes)", len(processes)))
	case len(processes) == 1 && processes[0].Rank != nil:
		out.write(faint, fmt.Sprintf("  (rank %d)", *processes[0].Rank))
	}
	out.line(normal, "")
}

func (p *Profile) kernelRows() []row {
	var all, rest Timing
	for _, k := range p.Kernels {
		all.Add(k.Timing)
	}
	rows := []row{{figures: []string{"share", "time", "launches", "min", "mean", "max"}, style: faint, label: "kernel"}}
	for i, k := range p.Kernels {
		if i >= shownKernels {
			rest.Add(k.Timing)
			continue
		}
		note := k.Describe()
		if len(p.Devices) > 1 {
			note += " on " + k.Device
		}
		rows = append(rows, row{k.figures(all.Time), strong, k.Name, note})
		rows = append(rows, k.shapeRows(all.Time)...)
	}
	if more := len(p.Kernels) - shownKernels; more > 0 {
		rows = append(rows, row{figures: rest.figures(all.Time), label: others(more, "kernel")})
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

func (k *Kernel) shapeRows(whole time.Duration) (rows []row) {
	if len(k.Shapes) == 1 {
		return []row{{label: "  " + k.Shapes[0].Describe()}} // its figures are the kernel's
	}
	for _, s := range k.ShownShapes() {
		rows = append(rows, row{figures: s.figures(whole), label: "  " + s.Describe()})
	}
	return rows
}

func buildRows(builds []Build) []row {
	rows := []row{{figures: []string{"time", "builds"}, style: faint, label: "program"}}
	var rest Build
	for i, b := range builds {
		if i >= shownBuilds {
			rest.Builds += b.Builds
			rest.Time += b.Time
			continue
		}
		r := row{figures: []string{Duration(b.Time), count(b.Builds)}, label: b.Describe()}
		if b.Failures > 0 {
			r.style, r.note = alert, count(b.Failures)+" failed"
		}
		rows = append(rows, r)
	}
	if more := len(builds) - shownBuilds; more > 0 {
		rows = append(rows, row{figures: []string{Duration(rest.Time), count(rest.Builds)}, label: others(more, "program")})
	}
	return rows
}

// hostRows has the time in API calls, the part of it that was spent waiting, and the transfers.
func (p *Profile) hostRows() []row {
	rows := []row{{figures: []string{"time", "count", "bytes"}, style: faint, label: "activity"}}
	add := func(t time.Duration, n uint64, label string) {
		if n > 0 {
			rows = append(rows, row{figures: []string{Duration(t), count(n)}, label: label})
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
		rows = append(rows, row{figures: []string{Duration(t.Time), count(t.Count), ByteCount(t.Bytes)}, label: t.Kind})
	}
	return rows
}

func others(n int, noun string) string { return Plural(n, "other "+noun) }

// figures returns the columns of a kernel's or a shape's row. The share is of whole.
func (t *Timing) figures(whole time.Duration) []string {
	share := fmt.Sprintf("%.1f%%", 100*float64(t.Time)/float64(max(whole, 1)))
	return []string{share, Duration(t.Time), count(t.Launches), Duration(t.Min), Duration(t.Mean), Duration(t.Max)}
}

// Describe names the program and its options.
func (p Program) Describe() string {
	options := strings.Join(strings.Fields(p.Options), " ")
	return strings.TrimSpace(cmp.Or(p.File, "program "+p.ID) + " " + options)
}

// Describe gives the sizes of the launches.
func (s Shape) Describe() string {
	if s.Global == nil {
		return "other shapes"
	}
	return fmt.Sprintf("global %s, local %s", extent(s.Global), extent(s.Local))
}

func extent(sizes []uint64) string {
	parts := make([]string, len(sizes))
	for i, size := range sizes {
		parts[i] = count(size)
	}
	return cmp.Or(strings.Join(parts, "x"), "any")
}
