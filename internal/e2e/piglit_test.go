package e2e_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"vitro/internal/e2e"
)

// TestPiglitSample repeats a part of the committed results: every test of the host API, which
// compile little, and a regular sample of the others.
func TestPiglitSample(t *testing.T) {
	t.Parallel()
	const every = 12
	results, err := os.ReadFile(e2e.Source(t, "conformance/piglit.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	var names, want []string
	for i, row := range strings.Split(strings.TrimSpace(string(results)), "\n") {
		name, rest, _ := strings.Cut(row, "\t")
		if strings.HasPrefix(rest, "pass\t") && (i%every == 0 || strings.HasPrefix(name, "api@")) {
			names, want = append(names, name), append(want, row)
		}
	}
	if len(names) == 0 {
		t.Fatal("the committed results have no pass")
	}
	s := e2e.New(t)
	s.Timeout = 10 * time.Minute
	r := s.MustRun(e2e.Source(t, "conformance/piglit"), names...)
	for _, row := range want {
		if !strings.Contains("\n"+r.Stdout, "\n"+row+"\n") {
			t.Errorf("no longer %q", row)
		}
	}
	if t.Failed() {
		t.Log(r.Stdout, r.Stderr)
	}
}
