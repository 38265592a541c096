package record

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vitro/internal/compiler"
	"vitro/internal/journal"
	"vitro/internal/report/findings"
	"vitro/internal/sources"
)

// A Collector reads what the processes of a program record in a folder, while they run or afterwards.
type Collector struct {
	// NameSource, if not nil, returns the name of a file that has the text of a program, or "".
	NameSource func(sources.Fingerprint) string

	sizes map[string]int64 // of the journals, when they were last read
}

// All returns a report for each process, in order of rank and process id. It returns what it could
// read, even with an error. Backtraces have no names yet, and a bug may have several entries.
func (c *Collector) All(folder string) ([]*findings.Report, error) {
	c.sizes = nil
	return c.Grown(folder)
}

// Grown is All for the processes that have recorded something new since the last call.
func (c *Collector) Grown(folder string) (reports []*findings.Report, err error) {
	if c.sizes == nil {
		c.sizes = map[string]int64{}
	}
	files, err := os.ReadDir(folder)
	for _, file := range files {
		info, statErr := file.Info()
		if statErr != nil || !strings.HasSuffix(file.Name(), journalSuffix) || info.Size() == c.sizes[file.Name()] {
			continue
		}
		c.sizes[file.Name()] = info.Size()
		entries, readErr := journal.Read[label](filepath.Join(folder, file.Name()))
		if err = errors.Join(err, readErr); len(entries) > 0 && entries[0].Label.Process != nil {
			reports = append(reports, c.reportOf(entries))
		}
	}
	slices.SortFunc(reports, func(a, b *findings.Report) int { return a.Processes[0].Compare(b.Processes[0]) })
	return reports, err
}

func (c *Collector) reportOf(entries []journal.Entry[label]) *findings.Report {
	r := new(findings.Report)
	for _, e := range entries {
		var word [8]byte
		copy(word[:], e.Payload)
		switch count, l := binary.NativeEndian.Uint64(word[:]), e.Label; {
		case l.Process != nil:
			r.Processes, r.Unrecorded = append(r.Processes, *l.Process), count
		case l.Device != "":
			r.Devices, r.Launches = append(r.Devices, l.Device), r.Launches+count
		case l.Finding != nil && count > 0:
			f := *l.Finding
			f.Note, f.Count, f.Process = l.Note, count, r.Processes[0]
			c.nameSource(&f, l.Source)
			r.Add(f)
		}
	}
	return r
}

func (c *Collector) nameSource(f *findings.Finding, text sources.Fingerprint) {
	if c.NameSource == nil || text.Size == 0 {
		return
	}
	if name := c.NameSource(text); name != "" {
		for place := range f.Places() {
			if place.File == compiler.DefaultName {
				place.File = name
			}
		}
	}
}
