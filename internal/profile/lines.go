package profile

import (
	"os"
	"slices"

	"vitro/internal/compiler"
	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/ir"
	"vitro/internal/device"
	"vitro/internal/report"
)

// A lineTally has the counters of one line. An entry's payload is an array of them.
type lineTally struct {
	counters counters.Values
	accesses [len(accessKinds)]struct{ requests, cost, excess uint64 }
}

var accessKinds = [...]report.Access{
	{Space: report.GlobalSpace}, {Space: report.GlobalSpace, Store: true},
	{Space: report.LocalSpace}, {Space: report.LocalSpace, Store: true},
}

// addLines adds a launch to the tallies of its table's lines, and to total.
func addLines(lines []lineTally, total *counters.Values, counts *device.Counts) {
	slots := counts.Slots()
	for _, term := range counts.Table.Terms {
		n := term.Factor * slots[term.Slot]
		lines[term.Line].counters[term.Counter] += n
		total[term.Counter] += n
	}
	for _, a := range counts.Table.Accesses {
		kind := 0
		switch a.Space {
		case ir.SpaceGlobal:
		case ir.SpaceLocal:
			kind = 2
		default:
			continue
		}
		if a.Store {
			kind++
		}
		sum := &lines[a.Line].accesses[kind]
		sum.requests += slots[a.Slot+1]
		sum.cost += slots[a.CostSlot]
		sum.excess += a.Excess(slots)
	}
}

func (t *lineTally) report(at counters.Line) report.Line {
	line := report.Line{File: at.File, Line: at.Number, Counters: t.counters}
	for kind, sum := range t.accesses {
		if a := accessKinds[kind]; sum.requests > 0 {
			a.Requests, a.Cost, a.Excess = sum.requests, sum.cost, sum.excess
			line.Accesses = append(line.Accesses, a)
		}
	}
	return line
}

// Source text may take this much of a ledger for one file, and is kept only while the ledger is below the second size.
const (
	maxSourceBytes   = 1 << 20
	maxLedgerForText = maxLedgerBytes / 2
)

// startLines makes the entry for a kernel's lines, and keeps the text of their files.
func (r *Recorder) startLines(kernel int, p *compiler.Program, table *counters.Table) []lineTally {
	lines := &linesLabel{Kernel: kernel, Lines: table.Lines}
	if len(p.Sources) == 1 {
		lines.Main = p.Sources[0].Name
	}
	_, payload, err := r.ledger.appendWith(label{Lines: lines}, len(table.Lines)*bytesOf[lineTally]())
	if err != nil {
		return nil
	}
	id, seen := labelOf(p).ID, map[string]bool{}
	for _, line := range table.Lines {
		source := report.Source{Program: id, File: line.File}
		if seen[line.File] || r.sources[source] || r.ledger.size > maxLedgerForText {
			continue
		}
		seen[line.File] = true
		if text := textOf(p, line.File); text != "" && len(text) <= maxSourceBytes {
			r.sources[source], source.Text = true, text
			r.append(label{Source: &source})
		}
	}
	return arrayAt[lineTally](payload)
}

// textOf returns the text of a file that a program was compiled from, or "" if it cannot be told.
func textOf(p *compiler.Program, file string) string {
	var texts []string
	for _, unit := range p.Sources {
		for _, given := range append([]compiler.Header{{Name: unit.Name, Text: unit.Text}}, unit.Headers...) {
			if given.Name == file {
				texts = append(texts, given.Text)
			}
		}
	}
	if texts = slices.Compact(texts); len(texts) == 1 {
		return texts[0]
	}
	if info, err := os.Stat(file); texts != nil || err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceBytes {
		return ""
	}
	text, _ := os.ReadFile(file) // a report can do without
	return string(text)
}
