package profile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"vitro/internal/journal"
	"vitro/internal/report"
	"vitro/internal/report/profiles"
)

func mustAppend(t *testing.T, l *ledger, lab label) *tally {
	t.Helper()
	tally, err := l.append(lab)
	if err != nil {
		t.Fatal(err)
	}
	return tally
}

// startLedger returns the ledger of a process that has launched one kernel, once for each time.
func startLedger(t *testing.T, folder string, pid int, times ...time.Duration) *ledger {
	t.Helper()
	l, err := createLedger(folder)
	if err != nil {
		t.Fatal(err)
	}
	mustAppend(t, l, label{Process: &report.Process{PID: pid}})
	mustAppend(t, l, label{Kernel: &kernelLabel{Symbol: "_Z5scaleIfEvPT_"}})
	shape := mustAppend(t, l, label{Shape: &shapeLabel{Kernel: 1, Size: size{Dims: 1, Global: [3]uint64{8, 1, 1}}}})
	for _, d := range times {
		shape.add(d)
	}
	return l
}

func merged(t *testing.T, folder string) *profiles.Profile {
	t.Helper()
	records, err := Collect(folder)
	if err != nil {
		t.Fatal(err)
	}
	var all []*profiles.Profile
	for _, r := range records {
		all = append(all, r.Profile(nil))
	}
	return profiles.Merge(all...)
}

func TestProcessesAreSummed(t *testing.T) {
	folder := t.TempDir()
	startLedger(t, folder, 3, 20, 50)
	startLedger(t, folder, 2)
	startLedger(t, folder, 1, 10, 40)
	p := merged(t, folder)
	if len(p.Processes) != 3 || p.Processes[0].PID != 1 || len(p.Kernels) != 1 {
		t.Fatalf("got %+v", p)
	}
	k, want := p.Kernels[0], profiles.Timing{Launches: 4, Time: 120, Min: 10, Mean: 30, Max: 50}
	if k.Name != "scale<float>" || k.Symbol != "_Z5scaleIfEvPT_" || k.Timing != want || len(k.Shapes) != 1 || k.Shapes[0].Timing != want {
		t.Errorf("got %+v", k)
	}
}

func TestLedgerCutAnywhereKeepsItsWholeEntries(t *testing.T) {
	folder := t.TempDir()
	l := startLedger(t, folder, 1, 10)
	paths, _ := filepath.Glob(filepath.Join(folder, "*"))
	whole := l.Size()
	mustAppend(t, l, label{Transfer: "fill"}).add(5)
	for size := l.Size() - 1; size >= 0; size-- {
		if err := os.Truncate(paths[0], int64(size)); err != nil {
			t.Fatal(err)
		}
		if p := merged(t, folder); len(p.Transfers) != 0 || (len(p.Kernels) == 1) != (size >= whole) {
			t.Fatalf("cut to %d bytes: got %+v", size, p)
		}
	}
}

func TestFullLedgerCountsWhatItLeavesOut(t *testing.T) {
	folder := t.TempDir()
	r, err := NewRecorder(folder, report.Process{}, nil, Depth{})
	if err != nil {
		t.Fatal(err)
	}
	huge := label{Device: strings.Repeat("x", maxLedgerBytes)}
	if _, err := r.ledger.append(huge); !errors.Is(err, journal.ErrFull) {
		t.Errorf("got %v", err)
	}
	r.append(huge).add(1)
	if p := merged(t, folder); p.Unrecorded != 1 {
		t.Errorf("got %+v", p)
	}
}
