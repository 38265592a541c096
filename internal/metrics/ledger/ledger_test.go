package ledger

import (
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"vitro/internal/device"
)

func publish(t *testing.T, folder, name string) *Writer {
	w, err := Publish(folder, name)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestTimeIsSharedOutExactly(t *testing.T) {
	c := &cursor{pending: []entry{
		{time: 10, rates: [numRates]uint64{1, 2}},
		{time: 25, totals: Totals{15, 30, 1}},
	}}
	for i, want := range []Totals{{}, {10, 20}, {5, 10, 1}, {}} {
		var got Totals
		if c.take(device.Time(10*(i+1)), &got); got != want {
			t.Errorf("period %d has %v, want %v", i, got, want)
		}
	}
}

func TestReaderSeesLaterWorkOfItsDeviceThoughTheRingOverruns(t *testing.T) {
	folder, one := Folder(t.TempDir()), &Totals{Launches: 1}
	own, other := publish(t, folder, "cpu0"), publish(t, folder, "cpu0")
	other.Add(one)
	r := own.NewReader(device.Now(), true)
	late := publish(t, folder, "cpu0")
	for _, w := range []*Writer{own, other, late, publish(t, folder, "cpu0.1")} {
		for range 3 * ringEntries {
			w.Add(one)
		}
	}
	r.Poll(device.Now())
	if got := r.Until(device.Now())[Launches]; got != 9*ringEntries {
		t.Errorf("got %d launches, want %d", got, 9*ringEntries)
	}
	if late.ring.countUntil.Load() == 0 || late.Epoch() != own.Epoch() {
		t.Error("the late writer was not asked for counts, or has an epoch of its own")
	}
	if r.Close(); late.WantsCounts() {
		t.Error("counts are wanted after the reader has closed")
	}
}

func TestKilledProcessStopsBeingBusyAndIsSweptAway(t *testing.T) {
	folder := Folder(t.TempDir())
	own, start := publish(t, folder, "cpu0"), device.Now()
	r := own.NewReader(start, false)
	defer r.Close()
	left := &ring{entries: [ringEntries]entry{{time: start, rates: [numRates]uint64{1}}}}
	left.written.Store(1)
	path := filepath.Join(folder, prefix("cpu0")+"killed")
	if err := os.WriteFile(path, unsafe.Slice((*byte)(unsafe.Pointer(left)), ringBytes), 0o600); err != nil {
		t.Fatal(err)
	}
	r.Poll(start + 50)
	if got := r.Until(start + 1000)[KernelTime]; got != 50 {
		t.Errorf("it was busy for %d ns, want 50", got)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("its file is still there")
	}
}

func TestFolderThatOthersCanUseIsRefused(t *testing.T) {
	folder := t.TempDir()
	if err := os.Chmod(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	w, err := Publish(folder, "cpu0")
	if files, _ := os.ReadDir(folder); err == nil || len(files) > 0 {
		t.Fatalf("got %v, and the files %v", err, files)
	}
	r := w.NewReader(device.Now(), false)
	w.Add(&Totals{Launches: 1})
	if r.Poll(device.Now()); r.Until(device.Now())[Launches] != 1 {
		t.Error("the process does not see its own work")
	}
}
