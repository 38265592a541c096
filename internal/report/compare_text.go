package report

import (
	"fmt"
	"io"
	"math"
	"strconv"
)

// shownLineChanges is how many lines are named for each counter.
const shownLineChanges = 3

// WriteText writes what changed, for people.
func (c *Comparison) WriteText(w io.Writer) error {
	out := &page{styled: wantsStyle(w)}
	out.write(accent, "Counters against the baseline")
	if c.Gate.PerLaunch {
		out.line(faint, "  means of a launch")
	} else {
		out.line(faint, "  totals over all launches")
	}
	unchanged := 0
	for _, k := range c.Kernels {
		if k.remark() == "" && len(k.Changes) == 0 {
			unchanged++
			continue
		}
		out.line(normal, "")
		out.write(strong, k.Name)
		out.line(faint, "  "+k.Program.Describe())
		if remark := k.remark(); remark != "" {
			out.line(styleOf(k.Fails && len(k.Changes) == 0), "  "+remark)
		}
		if len(k.Changes) > 0 {
			out.table(changeRows(k.Changes))
		}
	}
	out.line(normal, "")
	out.line(normal, fmt.Sprintf("Unchanged: %d of %s.", unchanged, Plural(len(c.Kernels), "kernel")))
	_, err := io.WriteString(w, out.text.String())
	return err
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

func styleOf(fails bool) style {
	if fails {
		return alert
	}
	return normal
}

func changeRows(changes []Change) []row {
	rows := []row{{figures: []string{"baseline", "now", "change"}, style: faint, label: "counter"}}
	for _, c := range changes {
		r := row{figures: []string{amount(c.Before), amount(c.After), c.percent()}, style: styleOf(c.Fails), label: c.Counter.String()}
		if c.Fails {
			r.label += "  FAILS"
		}
		rows = append(rows, r)
		for _, l := range c.Lines[:min(len(c.Lines), shownLineChanges)] {
			place := fmt.Sprintf("  %s:%d", l.File, l.Line)
			if l.Gone {
				place += " of the baseline"
			}
			rows = append(rows, row{figures: []string{"", "", signed(l.By)}, label: place, note: l.Source})
		}
		if more := len(c.Lines) - shownLineChanges; more > 0 {
			rows = append(rows, row{style: faint, label: "  and " + others(more, "line")})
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
