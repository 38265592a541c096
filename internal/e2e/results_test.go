package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vitro/internal/compiler/toolchain"
	"vitro/internal/e2e"
)

func TestBenchmarkCasesAreRight(t *testing.T) {
	t.Parallel()
	for _, set := range []string{"bench", "bench/more"} {
		clbench := e2e.CompileC(t, append(glob(t, "bench/clbench*.c"), e2e.Source(t, set+"/cases.c"))...)
		for name := range strings.FieldsSeq(e2e.New(t).MustRun(clbench, "--list").Stdout) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				r := e2e.New(t).MustRun(clbench, "--size", "tiny", "--only", name, "--kernels", e2e.Source(t, set+"/kernels"))
				wantText(t, r.Stdout, name+"\t", "\tok\n")
			})
		}
	}
}

func TestCorrectKernelsGiveTheirChecksums(t *testing.T) {
	t.Parallel()
	runner := e2e.CompileC(t, "testdata/bugs/run.c")
	for _, path := range glob(t, "internal/e2e/testdata/bugs/*.ok.cl") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			sum := e2e.New(t).MustRun(runner, path).Stdout
			if sum == "" || !strings.Contains(string(source), sum) {
				t.Errorf("the file does not name the checksum %q", sum)
			}
		})
	}
}

func TestCachedBuildStartsNoCompiler(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	clang, err := toolchain.Find(os.Getenv("VITRO_CLANG"))
	if err != nil {
		t.Fatal(err)
	}
	d.Setenv("VITRO_CLANG", d.WriteFile("bin/clang-spy", "#!/bin/sh\necho >>'"+d.Dir+"/starts'\nexec '"+clang.Path+"' \"$@\"\n"))
	const line = "run" + builtClient + "launch add 64 8 3 print"

	d.mustRun(line)
	cold := d.ReadFile("starts")
	r := d.mustRun(line)
	if warm := d.ReadFile("starts"); r.Stdout != "3\n" || warm != cold {
		t.Errorf("the compiler started %d times, then %d more; the result is %q", len(cold), len(warm)-len(cold), r.Stdout)
	}
	if r.PeakBytes >= 60<<20 {
		t.Errorf("a small program with a cached kernel took %d MB", r.PeakBytes>>20)
	}
}
