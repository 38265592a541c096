package e2e_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vitro/internal/e2e"
	"vitro/internal/report/profiles"
)

// dpcppVariable names a DPC++ compiler, which is otherwise looked for on PATH.
const dpcppVariable = "VITRO_TEST_DPCPP"

// buildSYCLExample returns a sandbox that holds the program "sycl", and finds DPC++'s libraries.
func buildSYCLExample(t *testing.T) *e2e.Sandbox {
	t.Helper()
	named := os.Getenv(dpcppVariable)
	compiler, err := exec.LookPath(cmp.Or(named, "icpx"))
	if err != nil && named == "" {
		t.Skipf("no DPC++: put icpx on PATH or name it in %s, as docs/sycl.md says", dpcppVariable)
	}
	if err != nil {
		t.Fatal(err)
	}
	s, bin := e2e.New(t), filepath.Dir(compiler)
	s.MustRun("env", "PATH="+bin+":"+os.Getenv("PATH"), compiler, "-fsycl", "-O2", "-g", "-o", "sycl", e2e.Source(t, "examples/sycl.cpp"))
	s.Setenv("LD_LIBRARY_PATH", strings.TrimSuffix(filepath.Join(bin, "../lib")+":"+os.Getenv("LD_LIBRARY_PATH"), ":"))
	return s
}

func TestSYCLExample(t *testing.T) {
	t.Parallel()
	s, vitro := buildSYCLExample(t), e2e.Built(t, "vitro")
	for variables, backend := range map[string]string{
		"":                                    "Level Zero",
		"ONEAPI_DEVICE_SELECTOR=opencl:*":     "OpenCL",
		"ONEAPI_DEVICE_SELECTOR=level_zero:*": "Level Zero",
		"SYCL_UR_USE_LEVEL_ZERO_V2=1":         "Level Zero",
	} {
		r := s.MustRun("env", append(strings.Fields(variables), vitro, "run", "./sycl")...)
		if !strings.Contains(r.Stdout, "through "+backend) || strings.Count(r.Stdout, ": right") != 5 || r.Stderr != "" {
			t.Errorf("with %q: %+v", variables, r)
		}
	}

	s.MustRun(vitro, "profile", "--counters", "--json", "p.json", "./sycl")
	p, err := profiles.Read(filepath.Join(s.Dir, "p.json"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"Saxpy", "Difference", "Transpose", "SubGroupSums", "DotProduct (reduction)"} {
		i := slices.IndexFunc(p.Kernels, func(k profiles.Kernel) bool { return k.Name == name })
		if i < 0 {
			t.Fatalf("the profile has no kernel %q", name)
		}
		lines := p.Kernels[i].Lines
		elsewhere := slices.DeleteFunc(slices.Clone(lines), func(l profiles.Line) bool { return filepath.Base(l.File) == "sycl.cpp" })
		// Most of a reduction is the library's own code, which no line of the user's calls.
		if len(elsewhere) == len(lines) || len(elsewhere) > 0 && !strings.Contains(name, "reduction") {
			t.Errorf("%s is charged to %+v", name, lines)
		}
	}
}
