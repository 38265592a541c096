package record_test

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"vitro/internal/e2e"
	"vitro/internal/report/findings"
)

const source = `kernel void fine(global int *a) { a[get_global_id(0)] = 1; }
kernel void overrun(global int *a) {
    a[4090 + get_global_id(0)] = 1;
}
`

func TestOneBugIsOneFindingAndDecidesTheStatus(t *testing.T) {
	s, vitro := e2e.New(t), e2e.Built(t, "vitro")
	s.WriteFile("src/k.cl", source)
	s.WriteFile("rules", "out-of-bounds file=k.cl line=3")
	program := e2e.CompileC(t, "-g", e2e.Source(t, "internal/e2e/testdata/commands/client.c")) +
		" build src/k.cl -w launch fine 8 4 2 launch overrun 8 4 1000 "
	s.WriteFile("twice.sh", program+"\n"+program)
	check := func(line string) (e2e.Result, *findings.Report) {
		result := s.Run(vitro, strings.Fields("check --json f.json "+line)...)
		r, err := findings.ReadFile(filepath.Join(s.Dir, "f.json"))
		if err != nil {
			t.Fatal(err, result.Stderr)
		}
		return result, r
	}

	result, r := check("sh twice.sh")
	if result.Code != 1 || len(r.Findings) != 1 || r.Launches != 2004 || strings.Count(result.Stderr, "error:") != 1 {
		t.Fatalf("got %+v and %+v", result, r)
	}
	f := r.Findings[0]
	if f.Count != 4000 || f.File != "src/k.cl" || f.Line != 3 || f.Source != "    a[4090 + get_global_id(0)] = 1;" || !slices.Equal(f.Group, []uint64{1, 0, 0}) {
		t.Errorf("got %+v", f)
	}
	if l := f.Launch; l.Number != 3 || l.Global[0] != 8 || l.Local[0] != 4 || l.Arguments[0].Value != "buffer 1 (16384 bytes)" || f.Host[0].Function != "launch" {
		t.Errorf("the launch is %+v, from %+v", l, f.Host)
	}

	for _, c := range []struct {
		line     string
		code     int
		findings int
	}{
		{"--error-exitcode 42 " + program, 42, 1},
		{"--error-exitcode 0 " + program, 0, 1},
		{program + "exit 7", 7, 1},
		{program + "raise 9", -1, 1},
		{"--suppress rules " + program, 0, 0},
		{"--kernel-name fine " + program, 0, 0},
		{"--launch-count 2 " + program, 0, 0},
	} {
		if result, r := check(c.line); result.Code != c.code || len(r.Findings) != c.findings || c.code < 0 && result.Signal != syscall.SIGKILL {
			t.Errorf("%s: got %+v", c.line, result)
		}
	}
}
