package profile

import (
	"vitro/internal/compiler"
	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/ir"
	"vitro/internal/device"
	"vitro/internal/report/profiles"
	"vitro/internal/sources"
)

// A lineTally has the counters of one line. An entry's payload is an array of them.
type lineTally struct {
	counters counters.Values
	accesses [len(accessKinds)]struct{ requests, cost, excess uint64 }
}

var accessKinds = [...]profiles.Access{
	{Space: profiles.GlobalSpace}, {Space: profiles.GlobalSpace, Store: true},
	{Space: profiles.LocalSpace}, {Space: profiles.LocalSpace, Store: true},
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

func (t *lineTally) report(at counters.Line) profiles.Line {
	line := profiles.Line{File: at.File, Line: at.Number, Counters: t.counters}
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
		source := profiles.Source{Program: id, File: line.File}
		if seen[line.File] || r.sources[source] || r.ledger.Size() > maxLedgerForText {
			continue
		}
		seen[line.File] = true
		if text := sources.Text(p, line.File); text != "" && len(text) <= maxSourceBytes {
			r.sources[source], source.Text = true, text
			r.append(label{Source: &source})
		}
	}
	return arrayAt[lineTally](payload)
}
