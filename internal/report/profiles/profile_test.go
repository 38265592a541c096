package profiles

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const sample = "testdata/profile-v1.json"

func readSample(t *testing.T) *Profile {
	t.Helper()
	p, err := Read(sample)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func text(t *testing.T, p *Profile) string {
	t.Helper()
	var out strings.Builder
	if err := p.WriteText(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSampleIsWrittenAsItWasRead(t *testing.T) {
	want, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	if err := readSample(t).WriteJSON(&got); err != nil || got.String() != string(want) {
		t.Errorf("error %v, and wrote:\n%s", err, &got)
	}
}

func TestBadProfilesAreRefusedByName(t *testing.T) {
	for content, want := range map[string]string{
		``:                                 "is not a profile",
		`{"version": 1, "kernels": [{"na`:  "is not a profile",
		`{"version": 1, "kernels": 7}`:     "is not a profile",
		`{"version": 1, "findings": []}`:   "is not a profile",
		`{"kernels": []}`:                  "is not a profile",
		`{"kernels": "new", "version": 2}`: "has format version 2",
	} {
		path := filepath.Join(t.TempDir(), "bad.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), path+" "+want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}

func TestText(t *testing.T) {
	const want = `Device:  Example CPU
Program: ./solver --steps 3  (2 processes)

Kernels
  share     time  launches      min     mean      max  kernel
  90.0%  9.00 ms         5   400 µs  1.80 ms  3.00 ms  stencil<float>  kernels/solver.cl -DRADIUS=2
  81.0%  8.10 ms         3  2.50 ms  2.70 ms  3.00 ms    global 1024x1024, local 16x16
   5.0%   500 µs         1   500 µs   500 µs   500 µs    global 256x256, local any
   4.0%   400 µs         1   400 µs   400 µs   400 µs    other shapes
  10.0%  1.00 ms         2   900 ns   500 µs   999 µs  norm  program 00112233445566bb
                                                         global 4096, local 64

Host
     time  count    bytes  activity
  1.50 ms      2  8.39 MB  host to device

Builds
     time  builds  program
   1.25 s       2  kernels/solver.cl -DRADIUS=2
  98.0 ms       3  program 00112233445566bb  1 failed
`
	if got := text(t, readSample(t)); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestLongListsAreSummedUp(t *testing.T) {
	var p Profile
	for i := range shownKernels + 3 {
		p.Kernels = append(p.Kernels, Kernel{Name: fmt.Sprint("k", i), Timing: Timing{Launches: 2, Time: 10, Min: 4, Max: 6}})
	}
	if got := text(t, &p); !strings.HasSuffix(got, "30 ns         6  4 ns  5 ns  6 ns  3 other kernels\n") {
		t.Errorf("got:\n%s", got)
	}
}

func TestUsersTextCannotSteerTheTerminal(t *testing.T) {
	const hostile = "é\x1b[2J\n\u009b\u202e\xff"
	p := readSample(t)
	k := &p.Kernels[0]
	p.Command[0], p.Devices[0], k.Name, k.File = hostile, hostile, hostile, hostile
	if got := text(t, p); strings.Count(got, `é\x1b[2J\n\u009b\u202e\xff`) != 4 || strings.Contains(got, "\x1b") {
		t.Errorf("got %q", got)
	}
}
