package report

import (
	"fmt"
	"strings"

	"vitro/internal/compiler/counters"
)

const (
	shownFindings = 5
	pageWidth     = 100
)

// writeCounters writes what a counted run adds to the text view.
func (p *Profile) writeCounters(out *page) {
	if p.Counted {
		out.line(alert, "  "+CountedTimes)
	}
	if p.HasCounters() {
		p.writeFindings(out)
		out.section("Counters")
		out.table(counterRows(p.Kernels[:min(len(p.Kernels), shownKernels)]))
	}
	for _, k := range p.Kernels[:min(len(p.Kernels), shownKernels)] {
		if k.Uncounted != "" {
			out.line(alert, "  Not counted: "+k.Uncounted)
		} else if k.Counters != nil && !k.HasLines() {
			out.line(alert, "  "+k.Name+" "+LinesAdvice)
		}
	}
}

func (p *Profile) writeFindings(out *page) {
	out.section("What to fix")
	findings := p.Findings()
	if len(findings) == 0 {
		out.line(normal, fmt.Sprintf("  Nothing that was counted wastes %.0f%% of its kernel.", 100*leastShare))
	}
	advised := map[Problem]bool{}
	for i, f := range findings[:min(len(findings), shownFindings)] {
		f.write(out, i+1, !advised[f.Problem])
		advised[f.Problem] = true
	}
	if more := len(findings) - shownFindings; more > 0 {
		out.line(faint, "  "+others(more, "finding")+": narrow the report with --kernel-name")
	}
}

func (f *Finding) write(out *page, rank int, advise bool) {
	const indent = "     "
	if rank > 1 {
		out.line(normal, "")
	}
	heading := fmt.Sprintf("  %d. ", rank)
	if f.Line != 0 {
		heading += fmt.Sprintf("%s:%d: ", f.File, f.Line)
	}
	out.write(strong, heading+string(f.Problem))
	out.line(faint, fmt.Sprintf("  about %.0f%% of %s", 100*f.Share, f.Kernel.Name))
	if f.Source != "" {
		out.line(accent, indent+"    "+shorten(strings.ReplaceAll(f.Source, "\t", " "), 2*pageWidth))
	}
	out.paragraph(indent, f.Measured)
	if advise {
		out.paragraph(indent, f.Advice)
	}
}

func counterRows(kernels []Kernel) []row {
	rows := []row{{
		figures: []string{"work-items", "flops", "global", "sectors/req", "local", "conflicts/req", "busy lanes"},
		style:   faint, label: "kernel",
	}}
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
		rows = append(rows, row{label: k.Name, figures: []string{
			largeCount(c[counters.WorkItems]), largeCount(c[counters.Flops]),
			ByteCount(c[counters.GlobalLoadBytes] + c[counters.GlobalStoreBytes]), per(counters.GlobalSectors, counters.GlobalRequests),
			ByteCount(c[counters.LocalLoadBytes] + c[counters.LocalStoreBytes]), per(counters.BankConflicts, counters.LocalRequests),
			per(counters.Instructions, counters.WarpInstructions),
		}})
	}
	return rows
}

func largeCount(n uint64) string {
	return strings.TrimSpace(Scaled(float64(n), "", "k", "M", "G", "T", "P"))
}
