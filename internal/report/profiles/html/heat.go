package html

import (
	"fmt"
	"html/template"
	"strings"

	"vitro/internal/compiler/counters"
	"vitro/internal/report/profiles"
)

// margin is how many lines are shown before and after one that ran.
const margin = 3

// A heatMap is a kernel's source, with each line's share of a counter.
type heatMap struct {
	Counters []total // those that are not zero
	Files    []file
}

type total struct {
	counters.Counter
	Index  int
	Value  uint64
	Chosen bool // when the page opens
}

type file struct {
	Name string // empty for code without line information
	Rows []row
}

// A row is a line of source.
type row struct {
	Number   int
	Text     string
	AfterGap bool

	// The rest is set if the line ran.
	Anchor   string
	Values   []total      // in the order of the map's
	Heat     template.CSS // a property with its share of each counter
	Findings []profiles.Finding
}

// tellingCounters are those that show each problem best.
var tellingCounters = map[profiles.Problem]counters.Counter{
	profiles.Uncoalesced:  counters.GlobalSectors,
	profiles.BankConflict: counters.BankConflicts,
	profiles.Divergence:   counters.DivergentBranches,
}

// newHeatMap opens on the counter that shows the kernel's worst finding.
func newHeatMap(p *profiles.Profile, k kernel, findings []profiles.Finding) *heatMap {
	chosen := counters.Instructions
	for _, f := range findings {
		if c, ok := tellingCounters[f.Problem]; ok {
			chosen = c
			break
		}
	}
	h := new(heatMap)
	for c := range counters.NumCounters {
		if k.Counters[c] > 0 || c == chosen {
			h.Counters = append(h.Counters, total{c, int(c), k.Counters[c], c == chosen})
		}
	}
	for first := 0; first < len(k.Lines); {
		name := k.Lines[first].File
		var ran []row
		for ; first < len(k.Lines) && k.Lines[first].File == name; first++ {
			ran = append(ran, h.rowOf(k, k.Lines[first], findings))
		}
		h.Files = append(h.Files, file{name, amidSource(ran, p.SourceText(k.Kernel, name))})
	}
	return h
}

func (h *heatMap) rowOf(k kernel, line profiles.Line, findings []profiles.Finding) row {
	r := row{Number: line.Line}
	if line.Line > 0 {
		r.Anchor = lineAnchor(k.Anchor, k.Kernel, line.File, line.Line)
	}
	for _, t := range h.Counters {
		value := line.Counters[t.Counter]
		if value > 0 {
			r.Heat += template.CSS(fmt.Sprintf("--h%d:%.3f;", t.Index, share(value, t.Value)))
		}
		t.Value = value
		r.Values = append(r.Values, t)
	}
	for _, f := range findings {
		if f.Line > 0 && f.Line == line.Line && f.File == line.File {
			r.Findings = append(r.Findings, f)
		}
	}
	return r
}

// amidSource gives the rows that ran their text, and adds the lines around them.
func amidSource(ran []row, source string) (rows []row) {
	var text []string
	for line := range strings.Lines(source) {
		text = append(text, strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
	}
	shown := 0 // the number of the latest row
	add := func(r row) {
		if r.Number >= 1 && r.Number <= len(text) {
			r.Text = text[r.Number-1]
		}
		r.AfterGap = shown > 0 && r.Number > shown+1
		rows, shown = append(rows, r), r.Number
	}
	for i, r := range ran {
		from, to := neighbours(text, r.Number)
		if i > 0 && from <= shown+margin {
			from = shown + 1 // a gap this short would save nothing
		}
		for n := max(from, shown+1); n < r.Number && n <= len(text); n++ {
			add(row{Number: n})
		}
		add(r)
		if i+1 < len(ran) {
			to = min(to, ran[i+1].Number-1)
		}
		for n := r.Number; n < to; n++ {
			add(row{Number: n + 1})
		}
	}
	return rows
}

// neighbours returns the lines around one, as far as the margin reaches or up to an empty line.
func neighbours(text []string, number int) (from, to int) {
	filled := func(n int) bool { return n >= 1 && n <= len(text) && strings.TrimSpace(text[n-1]) != "" }
	from, to = number, number
	for number-from < margin && filled(from-1) {
		from--
	}
	for to-number < margin && filled(to+1) {
		to++
	}
	return from, to
}
