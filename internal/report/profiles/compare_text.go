package profiles

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"vitro/internal/report"
)

// shownLineChanges is how many lines are named for each counter.
const shownLineChanges = 3

// WriteText writes what changed, for people.
func (c *Comparison) WriteText(w io.Writer) error {
	out := report.NewPage(w)
	out.Heading(c.Profile.Devices, c.Profile.Command, c.Profile.Processes)
	out.Break()
	out.Put(report.Accent, "Counters against the baseline")
	if c.Gate.PerLaunch {
		out.Line(report.Faint, "  means of a launch")
	} else {
		out.Line(report.Faint, "  totals over all launches")
	}
	unchanged := 0
	for _, k := range c.Kernels {
		if k.remark() == "" && len(k.Changes) == 0 {
			unchanged++
			continue
		}
		out.Break()
		out.Put(report.Strong, k.Name)
		out.Line(report.Faint, "  "+k.Program.Describe())
		if remark := k.remark(); remark != "" {
			out.Line(styleOf(k.Fails && len(k.Changes) == 0), "  "+remark)
		}
		if len(k.Changes) > 0 {
			out.Table(changeRows(k.Changes))
		}
	}
	out.Break()
	out.Line(report.Plain, fmt.Sprintf("Unchanged: %d of %s.", unchanged, report.Plural(len(c.Kernels), "kernel")))
	return out.Flush()
}

func (k *KernelChange) remark() string {
	switch {
	case k.Launches[0] == 0:
		return "new: the baseline has no kernel of this name to pair it with"
	case k.Launches[1] == 0:
		return "gone: it is only in the baseline"
	case k.Unknown:
		return "unknown: not every launch was counted"
	case k.Launches[0] != k.Launches[1]:
		return fmt.Sprintf("launches went from %d to %d", k.Launches[0], k.Launches[1])
	}
	return ""
}

func styleOf(fails bool) report.Style {
	if fails {
		return report.Alert
	}
	return report.Plain
}

func changeRows(changes []Change) []report.Row {
	rows := []report.Row{report.Header("counter", "baseline", "now", "change")}
	for _, c := range changes {
		r := report.Row{Figures: []string{amount(c.Before), amount(c.After), c.percent()}, Style: styleOf(c.Fails), Label: c.Counter.String()}
		if c.Fails {
			r.Label += "  FAILS"
		}
		rows = append(rows, r)
		for _, l := range c.Lines[:min(len(c.Lines), shownLineChanges)] {
			place := fmt.Sprintf("  %s:%d", l.File, l.Line)
			if l.Gone {
				place += " of the baseline"
			}
			rows = append(rows, report.Row{Figures: []string{"", "", signed(l.By)}, Label: place, Note: l.Source})
		}
		if more := len(c.Lines) - shownLineChanges; more > 0 {
			rows = append(rows, report.Row{Style: report.Faint, Label: "  and " + others(more, "line")})
		}
	}
	return rows
}

// percent has as many decimals as it takes not to read as no change.
func (c *Change) percent() string {
	if c.Before == 0 {
		return "from 0"
	}
	percent := 100 * (c.After - c.Before) / c.Before
	if math.Abs(percent) < 0.1 {
		return fmt.Sprintf("%+.2g%%", percent)
	}
	return fmt.Sprintf("%+.1f%%", percent)
}

func amount(x float64) string {
	if x == math.Trunc(x) {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'f', 2, 64)
}

func signed(x float64) string {
	if x > 0 {
		return "+" + amount(x)
	}
	return amount(x)
}
