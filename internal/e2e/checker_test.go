package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vitro/internal/e2e"
)

// checked is the part of a file of findings that these tests look at.
type checked struct {
	Kind      string
	Line      int
	OtherLine int `json:"other_line"`
	Count     int
}

func runChecked(t *testing.T, program ...string) (e2e.Result, []checked) {
	t.Helper()
	s := e2e.New(t)
	r := s.Run(e2e.Built(t, "vitro"), append([]string{"check", "--device", e2e.Device(), "--json", "found.json", "--"}, program...)...)
	var file struct{ Findings []checked }
	if err := json.Unmarshal([]byte(s.ReadFile("found.json")), &file); err != nil || strings.Contains(r.Stderr, "runs without") {
		t.Fatal(err, r.Stderr)
	}
	return r, file.Findings
}

func TestPlantedBugsAreFound(t *testing.T) {
	t.Parallel()
	runner := e2e.CompileC(t, "testdata/bugs/run.c")
	for _, path := range glob(t, "internal/e2e/testdata/bugs/*.cl") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			before, rest, planted := strings.Cut(string(source), "// BUG: ")
			kind, _, _ := strings.Cut(rest, "\n")
			if e2e.OnGPU() && slices.Contains([]string{"data-race", "uninitialized", "barrier-divergence"}, kind) {
				t.Skip("only the CPU device looks for this kind")
			}
			r, found := runChecked(t, runner, path)
			line := strings.Count(before, "\n") + 1
			switch {
			case !planted && (r.Code != 0 || len(found) > 0):
				t.Errorf("a correct kernel gave status %d:\n%s", r.Code, r.Stderr)
			case planted && (r.Code != 1 || len(found) != 1 || found[0].Kind != kind || found[0].Line != line && found[0].OtherLine != line):
				t.Errorf("want one %s at line %d, got status %d:\n%s", kind, line, r.Code, r.Stderr)
			}
		})
	}
}

func TestCheckerFollowsWhatTheHostDoesToBuffers(t *testing.T) {
	t.Parallel()
	r, found := runChecked(t, e2e.CompileC(t, "testdata/buffers.c"))
	want := []checked{{Kind: "read-only-write", Line: 2, Count: 8}, {Kind: "use-after-free", Line: 3, Count: 4}}
	if !e2e.OnGPU() {
		want = slices.Insert(want, 0, checked{Kind: "uninitialized", Line: 1, Count: 16})
	}
	slices.SortFunc(found, func(a, b checked) int { return a.Line - b.Line })
	if r.Code != 1 || !slices.Equal(found, want) {
		t.Errorf("found %+v, want %+v:\n%s", found, want, r.Stderr)
	}
}
