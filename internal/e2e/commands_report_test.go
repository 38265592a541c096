package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"vitro/internal/e2e"
)

const (
	copySource = "kernel void copy(global int *a) {\n    int i = get_global_id(0);\n    a[2048 + i] = a[i * %d];\n}\n"
	copyClient = " ./client build copy.cl -w launch copy 128 64 "
)

func TestSavedProfileGivesTheSameViews(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile("copy.cl", fmt.Sprintf(copySource, 8))
	live := d.mustRun("profile --counters --json p.json --html p.html --pprof p.pb.gz" + copyClient + "1")
	again := d.mustRun("report p.json --json q.json --html q.html --pprof q.pb.gz")
	if again.Stdout != live.Stderr || again.Stderr != "" {
		t.Errorf("the report was:\n%s\nand is now %+v", live.Stderr, again)
	}
	for _, extension := range []string{".json", ".html", ".pb.gz"} {
		if d.ReadFile("p"+extension) != d.ReadFile("q"+extension) {
			t.Errorf("the %s files differ", extension)
		}
	}
	wantText(t, d.ReadFile("p.html"), "uncoalesced access", "a[i * 8];", "Roofline", "Measured, as the best of")
	if r := d.mustRun("report p.json --json -"); r.Stdout != d.ReadFile("p.json") {
		t.Errorf("standard output has more than the JSON:\n%s", r.Stdout)
	}

	// Each of 4 warps loads from 32 sectors and stores to 4.
	d.Setenv("GOCACHE", goCache(t))
	wantText(t, d.MustRun("go", "tool", "pprof", "-top", "p.pb.gz").Stdout, "Type: time", "counted run", "100%  copy")
	list := d.MustRun("go", "tool", "pprof", "-sample_index=global_sectors", "-list=copy", "p.pb.gz").Stdout
	if !regexp.MustCompile(`144 +144 +3: +a\[2048`).MatchString(list) {
		t.Errorf("pprof lists:\n%s", list)
	}
}

// goCache returns the folder in which go keeps its tools once it has built them.
func goCache(t *testing.T) string {
	t.Helper()
	out, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(out))
}

func TestBaselineGate(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile("copy.cl", fmt.Sprintf(copySource, 2))
	d.mustRun("profile --json plain.json" + copyClient + "1")
	d.mustRun("profile --counters --json old.json" + copyClient + "1")
	d.mustRun("profile --counters --json thrice.json" + copyClient + "3")
	d.WriteFile("copy.cl", "// Every line has moved.\n"+fmt.Sprintf(copySource, 8))
	d.mustRun("profile --counters --json new.json" + copyClient + "1")

	d.wantFailure("report new.json --baseline old.json --fail-above 5%", 1, "48  144  +200.0%  global_sectors  FAILS", "+96    copy.cl:4  a[2048")
	d.wantFailure("report thrice.json --baseline old.json --fail-above 5%", 1, "launches went from 1 to 3")
	for _, line := range []string{
		"old.json --baseline new.json --fail-above 0%",
		"new.json --baseline old.json --fail-above 200%",
		"new.json --baseline old.json --fail-above 0% --only flops,bank_conflicts",
		"new.json --baseline old.json",
		"thrice.json --baseline old.json --fail-above 0% --per-launch",
	} {
		if r := d.mustRun("report " + line); r.Stderr != "" {
			t.Errorf("%s: got %+v", line, r)
		}
	}

	d.WriteFile("other.json", strings.Replace(d.ReadFile("old.json"), `"compiler": "`, `"compiler": "older `, 1))
	wantText(t, d.mustRun("report old.json --baseline other.json --fail-above 0").Stderr, "warning: the baseline is from older clang")
	d.WriteFile("other.json", strings.Replace(d.ReadFile("old.json"), `"vitro": "`, `"vitro": "older `, 1))
	wantText(t, d.mustRun("report old.json --baseline other.json --fail-above 0").Stderr, "warning: the baseline is from clang", "with Vitro older ")
	d.wantFailure("report plain.json --baseline old.json --fail-above 5%", 1, "no counters to compare in plain.json")
	d.wantFailure("report old.json --baseline plain.json --fail-above 5%", 1, "no counters to compare in plain.json")
	d.wantFailure("report old.json plain.json", 1, "old.json and plain.json cannot be merged")
}

func TestReportRefusesBadInput(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const empty = `{"version": 1, "kernels": []}`
	d.WriteFile("p.json", empty)
	d.WriteFile("short.json", empty[:20])
	d.WriteFile("new.json", `{"version": 99}`)
	d.wantFailure("report p.json short.json new.json client missing.json --html p.html", 1,
		"short.json is not a profile", "new.json has format version 99", "client is not a profile", "missing.json")
	d.wantFailure("report /dev/zero", 1, "/dev/zero is not a profile")
	wantText(t, d.run("report", e2e.Source(t, "internal/trace/testdata/version1.json")).Stderr, "is a timeline")
	wantText(t, d.run("report", e2e.Source(t, "internal/capture/archive/testdata/v1.capture")).Stderr, "vitro replay")
	d.wantFailure("report p.json --html nowhere/p.html", 1, "nowhere/p.html")
	for line, want := range map[string]string{
		"":                                       "name a profile",
		"p.json --html ./p.json":                 "would overwrite the input",
		"p.json --fail-above 5%":                 "need --baseline",
		"p.json --baseline p.json --fail-above=": "not a percentage",
		"p.json --baseline p.json --only flop":   `"flop" is not one of work_items`,
	} {
		d.wantFailure("report "+line, 2, want)
	}
	if _, err := os.Stat(filepath.Join(d.Dir, "p.html")); err == nil || d.ReadFile("p.json") != empty {
		t.Error("a refused command wrote a file")
	}
}

func TestReportReadsEachFormatFromAPipe(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for _, sample := range []string{"report/profiles/testdata/profile-v1.json", "report/findings/testdata/v1.json", "probe/testdata/probed-v1.json"} {
		path := e2e.Source(t, "internal/"+sample)
		piped := d.MustRun("sh", "-c", `cat "$1" | "$0" report /dev/stdin`, d.vitro, path).Stdout
		if want := d.mustRun("report", path).Stdout; piped != want || want == "" {
			t.Errorf("%s gives\n%s\nand from a pipe\n%s", sample, want, piped)
		}
	}
}

func TestTwoRanksGiveOneReport(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("mpirun.openmpi"); err != nil {
		t.Skip("Debian's Open MPI is not installed")
	}
	d := newDesk(t)
	d.WriteFile("copy.cl", fmt.Sprintf(copySource, 1))
	d.WriteFile("rank", "#!/bin/sh\nexec"+copyClient+"$((1 + 2 * OMPI_COMM_WORLD_RANK))\n")
	d.Setenv("TMPDIR", "/tmp") // the name of a socket has to be short
	mpirun := "mpirun.openmpi -n 2 --allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader --mca oob_tcp_if_include lo"

	outside := d.mustRun("profile --counters --json outside.json -- " + mpirun + " ./rank").Stderr
	launcher := words(mpirun, d.vitro, "profile", "--counters", "--json", "p.%r.json", "./rank")
	d.MustRun(launcher[0], launcher[1:]...)
	inside := d.mustRun("report p.1.json p.0.json --json inside.json").Stdout

	for name, text := range map[string]string{"outside.json": outside, "inside.json": inside} {
		d.wantShapes(name, "copy -w [128] [64] x4")
		p := d.profile(name)
		spread := p.Spread(&p.Kernels[0])
		if spread == nil || len(spread.Parts) != 2 || spread.Parts[0].Launches != 1 || spread.Parts[1].Launches != 3 {
			t.Fatalf("%s has the spread %#v", name, spread)
		}
		if wantText(t, text, "(2 processes)", "Time in each rank", spread.Slowest.Name()+"  copy"); strings.Count(text, "Device:") != 1 {
			t.Errorf("the report is not one:\n%s", text)
		}
	}
	if a, b := d.profile("outside.json").Kernels[0], d.profile("inside.json").Kernels[0]; len(a.Lines) == 0 || !reflect.DeepEqual(a.Lines, b.Lines) {
		t.Errorf("the lines are %+v one way, and %+v the other", a.Lines, b.Lines)
	}
}
