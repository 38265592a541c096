package probe

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"vitro/internal/filter"
	"vitro/internal/journal"
	"vitro/internal/report"
	"vitro/internal/report/probed"
	"vitro/internal/sources"
)

type entry = journal.Entry[label]

// Collect reads what each process has left in folder, in order of rank and process id. It returns what it
// could read, even with an error. A source is named after a file with its text near the working folder.
func Collect(folder string) ([]*probed.Results, error) {
	journals, err := journal.ReadAll[label](folder, journalSuffix)
	journals = slices.DeleteFunc(journals, func(entries []entry) bool { return entries[0].Label.Process == nil })
	slices.SortFunc(journals, func(a, b []entry) int { return a[0].Label.Process.Compare(*b[0].Label.Process) })
	names := findSources(journals)
	results := make([]*probed.Results, len(journals))
	for i, entries := range journals {
		results[i] = resultOf(entries, names)
	}
	return results, err
}

// findSources returns paths from the working folder, unless the program has removed that.
func findSources(journals [][]entry) map[sources.Fingerprint]string {
	dir, err := os.Getwd()
	if err != nil {
		return nil
	}
	var texts []sources.Fingerprint
	for _, e := range slices.Concat(journals...) {
		if k := e.Label.Kernel; k != nil {
			texts = append(texts, k.Source)
		}
	}
	names := sources.Find(dir, texts)
	for text, path := range names {
		if name, err := filepath.Rel(dir, path); err == nil {
			names[text] = name
		}
	}
	return names
}

func resultOf(entries []entry, names map[sources.Fingerprint]string) *probed.Results {
	process := *entries[0].Label.Process
	p := &probed.Results{Processes: []report.Process{process}, Unrecorded: wordsOf(entries[0].Payload)[0]}
	kernels := map[int]int{} // for the number of an entry, an index of p.Kernels
	for i, e := range entries {
		switch l := e.Label; {
		case l.Kernel != nil:
			kernels[i] = len(p.Kernels)
			addKernel(p, l.Kernel, wordsOf(e.Payload), names[l.Kernel.Source])
		case l.Unprobed != nil:
			p.Kernels[kernels[l.Unprobed.Kernel]].Unprobed = l.Unprobed.Reason
		case l.Records != nil:
			model := probed.Record{Kernel: p.Kernels[kernels[l.Records.Kernel]].Name, PID: process.PID, Launch: l.Records.Launch}
			p.Records = appendRecords(p.Records, model, entries[l.Records.Kernel].Label.Kernel, e)
		}
	}
	return p
}

// addKernel also renames the label's lines after file, unless that is empty.
func addKernel(p *probed.Results, l *kernelLabel, words []uint64, file string) {
	k := probed.Kernel{
		Name: filter.KernelName(l.Symbol), Device: l.Device, Launches: words[launchesWord],
		Program: report.Program{ID: l.Source.ID, File: file, Options: l.Options},
	}
	if k.Name != l.Symbol {
		k.Symbol = l.Symbol
	}
	columns := l.Layout.Columns
	for i := range l.Lines {
		if l.Lines[i].File == l.Main && file != "" {
			l.Lines[i].File = file
		}
		line, values := l.Lines[i], words[kernelHeadWords+i*len(columns):][:len(columns)]
		if slices.Equal(values, l.Layout.blank(1)) {
			continue
		}
		line.Values = probed.Values{}
		for j, c := range columns {
			if c.Merge != probed.Min || values[j] != c.Merge.Identity() {
				line.Values[c.Name] = values[j]
			}
		}
		k.Lines = append(k.Lines, line)
	}
	if p.Columns == nil && p.Fields == nil {
		p.Columns = columns
		for _, f := range l.Layout.Fields {
			p.Fields = append(p.Fields, f.Name)
		}
	}
	p.Kernels, p.Dropped = append(p.Kernels, k), p.Dropped+words[droppedWord]
}

func appendRecords(records []probed.Record, model probed.Record, k *kernelLabel, e entry) []probed.Record {
	for words := range slices.Chunk(wordsOf(e.Payload), k.Layout.RecordWords) {
		r, line := model, &k.Lines[words[0]]
		r.File, r.Line, r.WorkItem = line.File, line.Line, words[1:][:e.Label.Records.Dims]
		r.Values = map[string]json.RawMessage{}
		for _, f := range k.Layout.Fields {
			r.Values[f.Name] = f.value(bytesOf(words[recordHeadWords:]), e.Label.Records.Buffers)
		}
		records = append(records, r)
	}
	return records
}
