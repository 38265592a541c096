package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vitro/internal/capture"
	"vitro/internal/filter"
	"vitro/internal/report"
)

// Title names a launch in one line.
func Title(l *capture.Launch, withProcess bool) string {
	sizes := func(all [3]uint64) string {
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(all[:l.Dimensions]), "[]"), " ", "×")
	}
	title := fmt.Sprint("launch ", l.Number)
	if withProcess {
		title += " of " + l.Process.Name()
	}
	return fmt.Sprintf("%s: %s, global size %s, local size %s", title, filter.KernelName(l.Kernel), sizes(l.Global), sizes(l.Local))
}

// Contents returns lines that say what was captured of a launch.
func Contents(l *capture.Launch) (lines []string) {
	for _, a := range l.Arguments {
		lines = append(lines, strings.TrimSpace(a.Type+" "+a.Name)+" = "+a.Description)
	}
	lines = append(lines, memoryOf(l)+", on "+l.Device)
	if !l.Finished {
		lines = append(lines, unfinished(l))
	}
	return lines
}

func memoryOf(l *capture.Launch) string {
	var size uint64
	for _, r := range l.Regions {
		size += uint64(r.Size)
	}
	return report.ByteCount(size) + " in " + report.Plural(len(l.Regions), "region")
}

func unfinished(l *capture.Launch) string {
	return "the captured launch has no results: " + cmp.Or(l.Failure, "its process ended first")
}

// Describe returns a verdict of a few words, and lines that explain it.
func (o *Outcome) Describe(l *capture.Launch) (verdict string, lines []string) {
	if !l.Finished {
		lines = append(lines, unfinished(l))
	}
	switch {
	case o.Fault != nil:
		return "FAILED", slices.Concat(lines, []string{o.Fault.Error()}, o.Changes)
	case !l.Finished:
		return "ran", lines
	case len(o.Differences) == 0:
		return "equal (" + memoryOf(l) + ")", nil
	}
	for _, d := range o.Differences {
		line := fmt.Sprintf("%s: %d of %s", d.Name, d.Count, report.Plural(int(d.Elements), d.Element.String()))
		if d.Absolute > 0 {
			line += fmt.Sprintf(", by up to %.3g, or %.3g of the captured value", d.Absolute, d.Relative)
		}
		lines = append(lines, line)
		for _, e := range d.Examples {
			lines = append(lines, fmt.Sprintf("  %s[%d] is %s, and was %s", d.Name, e.Index, e.Replayed, e.Captured))
		}
	}
	return "DIFFERENT", append(lines, o.Changes...)
}
