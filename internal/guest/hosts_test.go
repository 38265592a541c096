package guest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"vitro/internal/e2e"
	"vitro/internal/must"
)

const kernelFault = `vitro: kernel "k" failed: invalid memory access at 0x0\n`

func TestSignals(t *testing.T) {
	client, s := compile(t, "signals.c"), sandbox(t)
	forEachCase(t, client, func(t *testing.T, name, pattern string) {
		r := limited(beside(t, s), "-c 0", client, name)
		wantSuccess(t, r)
		match(t, r.Stderr, pattern)
	})
}

func TestHostKeepsItsState(t *testing.T) {
	client := compile(t, "state.c")
	forEachCase(t, client, func(t *testing.T, name, pattern string) { match(t, sandbox(t).MustRun(client, name).Stderr, pattern) })
}

func TestHostsInOtherLanguages(t *testing.T) {
	library, s := compile(t, "-shared", "-fPIC", "-Wl,-Bsymbolic"), sandbox(t)
	python := func(t *testing.T, function string) e2e.Result {
		return limited(beside(t, s), "-c 0", "/usr/bin/python3", e2e.Source(t, "internal/guest/testdata/host.py"), library, function)
	}
	t.Run("Python's multiprocessing", func(t *testing.T) {
		r := python(t, "children")
		wantSuccess(t, r)
		match(t, r.Stdout, "^fork worked\nfork refused\nspawn worked\nforkserver worked\n$")
		match(t, r.Stderr, `^vitro: .*forked.*"spawn".*\n$`)
	})
	t.Run("Python's handlers", func(t *testing.T) {
		r := python(t, "handlers")
		match(t, r.Stdout, "^interrupted\n$")
		match(t, r.Stderr, "^"+kernelFault+"Fatal Python error: Segmentation fault\n")
		if r.Signal != syscall.SIGSEGV || strings.Count(r.Stderr, "Fatal") != 1 {
			t.Errorf("signal %d\n%.2000s", r.Signal, r.Stderr)
		}
	})
	t.Run("Java", func(t *testing.T) {
		r := beside(t, s).Run("java", e2e.Source(t, "internal/guest/testdata/Host.java"), library)
		wantSuccess(t, r)
		match(t, r.Stdout+r.Stderr, "^(caught 5\n){2}("+kernelFault+"){2}$")
	})
	t.Run("Go", func(t *testing.T) {
		host := filepath.Join(t.TempDir(), "host")
		build := exec.Command("go", "build", "-o", host, "-ldflags=-extldflags="+library, "./testdata/gohost")
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		r := beside(t, s).Run(host)
		wantSuccess(t, r)
		match(t, r.Stdout+r.Stderr, "^user defined signal 1\n.*nil pointer dereference\n"+kernelFault+"$")
	})
}

// The sanitizer's leak check, at exit, must find nothing of Vitro's.
func TestAddressSanitizer(t *testing.T) {
	match(t, sandbox(t).MustRun(compile(t, "inputs.c", "-fsanitize=address"), "survive_a_fault").Stderr, "^"+kernelFault+"$")
}

// VITRO_TEST_PEERS lists the .icd files of more drivers. Intel's needs its own libstdc++ on the library path.
func TestBesideOtherDrivers(t *testing.T) {
	client := compile(t, "inputs.c")
	for _, peer := range append(filepath.SplitList(os.Getenv("VITRO_TEST_PEERS")), "/etc/OpenCL/vendors/pocl.icd") {
		t.Run(filepath.Base(peer), func(t *testing.T) {
			s := sandbox(t)
			for _, driver := range []string{peer, e2e.Built(t, "vitro.icd")} {
				text, err := os.ReadFile(driver)
				must.Do(t, err)
				s.WriteFile("vendors/"+filepath.Base(driver), string(text))
			}
			s.Setenv("OCL_ICD_VENDORS", filepath.Join(s.Dir, "vendors"))
			r := s.MustRun(client, "work_on_each_platform")
			match(t, r.Stdout, "^(.+\n){4}$")
			match(t, r.Stderr, "^("+kernelFault+"){2}$")
			match(t, s.MustRun(client, "fork_after_using_another_platform").Stdout, "^.+\nVitro\n$")
		})
	}
}
