package profiles

import (
	"fmt"
	"strings"

	"vitro/internal/compiler/counters"
	"vitro/internal/report"
)

const shownFindings = 5

// CountedTimes is what a view says of the times in a counted profile.
const CountedTimes = "Times are from a counted run, which is slower than a plain one."

// writeCounters writes what a counted run adds to the text view.
func (p *Profile) writeCounters(out *report.Page) {
	if p.Counted {
		out.Line(report.Alert, "  "+CountedTimes)
	}
	if p.HasCounters() {
		p.writeFindings(out)
		out.Section("Counters")
		out.Table(counterRows(p.Kernels[:min(len(p.Kernels), shownKernels)]))
	}
	for _, k := range p.Kernels[:min(len(p.Kernels), shownKernels)] {
		if k.Uncounted != "" {
			out.Line(report.Alert, "  Not counted: "+k.Uncounted)
		} else if k.Counters != nil && !k.HasLines() {
			out.Line(report.Alert, "  "+k.Name+" "+LinesAdvice)
		}
	}
}

func (p *Profile) writeFindings(out *report.Page) {
	out.Section("What to fix")
	findings := p.Findings()
	if len(findings) == 0 {
		out.Line(report.Plain, fmt.Sprintf("  Nothing that was counted wastes %.0f%% of its kernel.", 100*leastShare))
	}
	advised := map[Problem]bool{}
	for i, f := range findings[:min(len(findings), shownFindings)] {
		f.write(out, i+1, !advised[f.Problem])
		advised[f.Problem] = true
	}
	if more := len(findings) - shownFindings; more > 0 {
		out.Line(report.Faint, "  "+others(more, "finding")+": narrow the report with --kernel-name")
	}
}

func (f *Finding) write(out *report.Page, rank int, advise bool) {
	const indent = "     "
	if rank > 1 {
		out.Break()
	}
	heading := fmt.Sprintf("  %d. ", rank)
	if f.Line != 0 {
		heading += fmt.Sprintf("%s:%d: ", f.File, f.Line)
	}
	out.Put(report.Strong, heading+string(f.Problem))
	out.Line(report.Faint, fmt.Sprintf("  about %.0f%% of %s", 100*f.Share, f.Kernel.Name))
	if f.Source != "" {
		out.Line(report.Accent, indent+"    "+report.Shorten(strings.ReplaceAll(f.Source, "\t", " "), 2*report.PageWidth))
	}
	out.Paragraph(indent, f.Measured)
	if advise {
		out.Paragraph(indent, f.Advice)
	}
}

func counterRows(kernels []Kernel) []report.Row {
	rows := []report.Row{report.Header("kernel", "work-items", "flops", "global", "sectors/req", "local", "conflicts/req", "busy lanes")}
	for _, k := range kernels {
		c := k.Counters
		if c == nil {
			continue
		}
		per := func(a, b counters.Counter) string {
			if c[b] == 0 {
				return "-"
			}
			return fmt.Sprintf("%.1f", ratio(c[a], c[b]))
		}
		rows = append(rows, report.Row{Label: k.Name, Figures: []string{
			largeCount(c[counters.WorkItems]), largeCount(c[counters.Flops]),
			report.ByteCount(c[counters.GlobalLoadBytes] + c[counters.GlobalStoreBytes]), per(counters.GlobalSectors, counters.GlobalRequests),
			report.ByteCount(c[counters.LocalLoadBytes] + c[counters.LocalStoreBytes]), per(counters.BankConflicts, counters.LocalRequests),
			per(counters.Instructions, counters.WarpInstructions),
		}})
	}
	return rows
}

func largeCount(n uint64) string {
	return strings.TrimSpace(report.Scaled(float64(n), "", "k", "M", "G", "T", "P"))
}
