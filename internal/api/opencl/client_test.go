package opencl_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"vitro/internal/e2e"
)

// TestClient runs each case of the C client in testdata.
func TestClient(t *testing.T) {
	sources, err := filepath.Glob("testdata/*.c")
	if err != nil {
		t.Fatal(err)
	}
	client, shared := e2e.CompileC(t, sources...), e2e.New(t)
	for line := range strings.Lines(shared.MustRun(client).Stdout) {
		name, pattern, _ := strings.Cut(strings.TrimSpace(line), "\t")
		t.Run(name, func(t *testing.T) {
			e2e.SkipOnGPU(t, name, "front_and_core_count_the_same_devices", "device_queries", "partitions", "contexts")
			if e2e.OnGPU() {
				t.Parallel() // each spends most of its time starting the card
			}
			s := e2e.New(t)
			s.Env = shared.Env // for one cache of kernels
			if stderr := s.MustRun(client, name).Stderr; !regexp.MustCompile(pattern).MatchString(stderr) {
				t.Errorf("standard error is %q, want a match of %q", stderr, pattern)
			}
		})
	}
}

func TestClinfoRunsClean(t *testing.T) {
	r := e2e.New(t).MustRun("clinfo")
	failures := regexp.MustCompile(`(?m)^.*(<[^>]*error|size mismatch).*$`).FindAllString(r.Stdout, -1)
	if len(failures) > 0 || r.Stderr != "" || !strings.Contains(r.Stdout, "Preferred work group size multiple (kernel)") {
		t.Errorf("clinfo complains of %q\n%s", failures, r.Stderr)
	}
}

func TestCLBlast(t *testing.T) {
	for _, routine := range []string{"xaxpy", "xdot"} {
		out := e2e.New(t).MustRun("clblast_test_" + routine).Stdout
		if !regexp.MustCompile(`[1-9]\d* test\(s\) passed`).MatchString(out) || regexp.MustCompile(`[1-9]\d* test\(s\) failed`).MatchString(out) {
			t.Errorf("%s:\n%s", routine, out)
		}
	}
}

func TestClpeak(t *testing.T) {
	out := e2e.New(t).MustRun("clpeak", "--compute-sp").Stdout
	if rates := regexp.MustCompile(`float\d* *: \d`).FindAllString(out, -1); len(rates) != 5 {
		t.Errorf("want a rate for each of five vector widths:\n%s", out)
	}
}

func TestPyOpenCL(t *testing.T) {
	e2e.New(t).MustRun("/usr/bin/python3", e2e.Source(t, "internal/api/opencl/testdata/arrays.py"))
}
