package probe_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"vitro/internal/e2e"
	"vitro/internal/report/probed"
)

// A desk is a sandbox whose folder has ./client, k.cl, and the probes under their own names.
type desk struct {
	*e2e.Sandbox
	t *testing.T
}

const client = " ./client build k.cl -cl-std=CL2.0 "

func newDesk(t *testing.T) desk {
	t.Helper()
	t.Parallel()
	d := desk{e2e.New(t), t}
	for name, path := range map[string]string{
		"k.cl": "internal/probe/testdata/kernels.cl", "everything.cl": "internal/probe/testdata/everything.cl",
		"mix.cl": "examples/probes/opcode-mix.cl", "trace.cl": "examples/probes/address-trace.cl", "nan.cl": "examples/probes/first-nan.cl",
	} {
		d.MustRun("cp", e2e.Source(t, path), name)
	}
	d.MustRun("cp", e2e.CompileC(t, e2e.Source(t, "internal/e2e/testdata/commands/client.c")), "client")
	return d
}

// vitro runs a command line, split at blanks, on the tests' device.
func (d desk) vitro(line string, more ...string) e2e.Result {
	d.t.Helper()
	words := slices.Insert(strings.Fields(line), 1, "--device", e2e.Device())
	return d.Run(e2e.Built(d.t, "vitro"), append(words, more...)...)
}

func (d desk) probe(line string, more ...string) (*probed.Results, e2e.Result) {
	d.t.Helper()
	r := d.vitro("run --json out.json --probe "+line, more...)
	var p probed.Results
	if err := json.Unmarshal([]byte(d.ReadFile("out.json")), &p); err != nil || len(p.Kernels) == 0 || p.Kernels[0].Unprobed != "" {
		d.t.Fatalf("%v: %+v", err, r)
	}
	return &p, r
}

// spell writes records without what varies from run to run.
func spell(records ...probed.Record) (lines []string) {
	for _, r := range records {
		line := fmt.Sprintf("%d %s %s:%d %v", r.Launch, r.Kernel, r.File, r.Line, r.WorkItem)
		for _, name := range slices.Sorted(maps.Keys(r.Values)) {
			line += fmt.Sprintf(" %s=%s", name, r.Values[name])
		}
		lines = append(lines, line)
	}
	return lines
}

func TestProbesAgreeWithTheProfiler(t *testing.T) {
	d := newDesk(t)
	const work = client + "launch diverge 1000 0 2 launch reduce 256 64 3 launch finish 1 1 1 print"
	plain := d.vitro("profile --counters --json p.json" + work)
	var profile struct {
		Kernels []struct {
			Name  string
			Lines []struct {
				Line     int
				Counters map[string]uint64
			}
		}
	}
	if err := json.Unmarshal([]byte(d.ReadFile("p.json")), &profile); err != nil {
		t.Fatal(err)
	}
	all, r := d.probe("everything.cl" + work)
	mix, _ := d.probe("mix.cl" + work)
	if r.Code != 0 || r.Stdout != plain.Stdout || len(all.Kernels) != 3 || len(profile.Kernels) != 3 {
		t.Fatalf("probed: %+v\nplain: %+v", r, plain)
	}
	for _, k := range profile.Kernels {
		i := slices.IndexFunc(all.Kernels, func(other probed.Kernel) bool { return other.Name == k.Name })
		for _, want := range k.Lines {
			got, classes := valuesAt(&all.Kernels[i], want.Line), uint64(0)
			for name, n := range want.Counters {
				if counted, ok := got[name]; ok && counted != n && name != "branches" {
					t.Errorf("%s, line %d: %s is %d, and the profiler has %d", k.Name, want.Line, name, counted, n)
				}
			}
			for _, n := range valuesAt(&mix.Kernels[i], want.Line) {
				classes += n
			}
			if n := want.Counters["instructions"]; got == nil || classes != n || n > 0 && got["line"] != uint64(want.Line) {
				t.Errorf("%s, line %d: %d instructions by class, want %d; the columns are %v", k.Name, want.Line, classes, n, got)
			}
		}
	}
	diverge, reduce, finish := all.Kernels[0].Values, all.Kernels[1].Values, all.Kernels[2].Values
	ways := valuesAt(&all.Kernels[0], 14)
	got := []uint64{
		diverge["exits"], diverge["first"], diverge["last"], min(ways["branches[0]"], ways["branches[1]"]), ways["branches[0]"] + ways["branches[1]"],
		reduce["arrivals"], finish["blocks"],
	}
	if want := []uint64{2000, 1, 999, 2 * 334, 2000, 3 * 256 * 7, 1}; !slices.Equal(got, want) || finish["values"] < 9 {
		t.Errorf("got %v, want %v; %d values", got, want, finish["values"])
	}
}

func valuesAt(k *probed.Kernel, line int) probed.Values {
	if i := slices.IndexFunc(k.Lines, func(l probed.Line) bool { return l.File == "k.cl" && l.Line == line }); i >= 0 {
		return k.Lines[i].Values
	}
	return nil
}

func TestProbesAgreeOnTheFirstNaN(t *testing.T) {
	p, r := newDesk(t).probe("nan.cl" + client + "launch diverge 1 1 1 launch spoil 40 0 1 launch reuse 1 1 1")
	// Each of 40 roots of a negative x is made on line 36, as are those of y for 38 and 39; line 37 only passes them on.
	if lines := p.Kernels[1].Lines; len(lines) != 1 || lines[0].Line != 36 || lines[0].Values["made"] != 42 || len(p.Kernels[0].Lines) != 0 {
		t.Errorf("got %+v", p.Kernels)
	}
	got := spell(p.Records...)
	if len(got) != 2 || !strings.HasPrefix(got[0], "2 spoil k.cl:36 [") || !strings.Contains(got[0], " x=-") ||
		got[1] != `3 reuse k.cl:40 [0] by="PROBE_MEMORY" x=0 y=0 z=0` || !strings.Contains(r.Stderr, "k.cl:36  float2 root = sqrt(x);") {
		t.Errorf("got %q\n%s", got, r.Stderr)
	}
}

func TestProbesAgreeOnSPIRVInAReplayedList(t *testing.T) {
	if _, err := exec.LookPath("llvm-spirv-15"); err != nil && e2e.OnGPU() {
		t.Skip("this GPU's host cannot make SPIR-V")
	}
	d := newDesk(t)
	d.WriteFile("m.cl", "kernel void diverge(global int *a) {\n\ta[get_global_id(0)] = 16;\n}\n")
	d.MustRun("clang-15", "-c", "-target", "spir64", "-O0", "-gline-tables-only", "-emit-llvm", "m.cl")
	d.MustRun("llvm-spirv-15", "m.bc")
	p, r := d.probe("trace.cl --launch-skip 1 --probe-records 40", e2e.CompileC(t, "testdata/replay.c", "-lze_loader"), "m.spv")
	if k := p.Kernels[0]; r.Stdout != "16\n" || k.Launches != 2 || k.Values["bytes"] != 256 || len(p.Records) != 40 || p.Dropped != 24 {
		t.Fatalf("got %+v\n%+v", p, r)
	}
	for i, record := range p.Records {
		address := fmt.Sprintf(`+%d"`, 4*record.WorkItem[0])
		if record.Launch != uint64(2+i/32) || record.Line != 2 || !strings.HasSuffix(string(record.Values["address"]), address) {
			t.Errorf("record %d is %s", i, spell(record))
		}
	}
}

func TestProbesAgreeOnImages(t *testing.T) {
	p, r := newDesk(t).probe("trace.cl", e2e.CompileC(t, e2e.Source(t, "internal/e2e/testdata/commands/image.c")))
	got := spell(p.Records...)
	for _, want := range []string{`1 peek program.cl:4 [3] address="in+12" kind="PROBE_LOAD" size=4`, `2 peek program.cl:4 [3] address="out+12" kind="PROBE_STORE" size=4`} {
		if !slices.Contains(got, want) || r.Stdout != "14\n2\n" || len(p.Kernels) != 1 {
			t.Errorf("%s is missing: %+v", want, r)
		}
	}
}

func TestResultsOutliveFaultsAndKilledChildren(t *testing.T) {
	d := newDesk(t)
	killed := fmt.Sprintf("%slaunch diverge 8 8 2 launch reuse 1 1 1 raise %d;", client, syscall.SIGKILL)
	p, r := d.probe("trace.cl --kernel-name diverge|stray sh -c", killed+killed+client+"launch stray 1 1 1")
	if len(p.Kernels) != 2 || len(p.Processes) != 3 || r.Code != 99 {
		t.Fatalf("got %+v\n%+v", p, r)
	}
	slices.SortFunc(p.Kernels, func(a, b probed.Kernel) int { return strings.Compare(a.Name, b.Name) })
	if k := p.Kernels[0]; k.Launches != 4 || k.Values["accesses"] != 4*(8+3) {
		t.Errorf("got %+v", k)
	}
	if last := `1 stray k.cl:42 [0] address="0x10" kind="PROBE_STORE" size=4`; !slices.Contains(spell(p.Records...), last) {
		t.Errorf("the access that faulted is missing:\n%s", r.Stderr)
	}
}

func TestProbesMayIncludePrintAndRecordAnyNumber(t *testing.T) {
	d := newDesk(t)
	d.WriteFile("it's here/table.h", "constant short table[] = {-2, 5};\n")
	d.WriteFile("it's here/p.cl", `#include "table.h"
		struct probe_record { bool set; short pair[2]; float special; ulong large; uchar untouched; };
		void probe_exit(probe_site site) {
			printf("%s %d\n", "leaving", site->line);
			global struct probe_record *r = probe_new_record(site);
			r->set = true, r->pair[0] = table[get_global_id(0)], r->pair[1] = 5, r->special = -INFINITY, r->large = -1;
		}`)
	p, r := d.probe("", append([]string{"it's here/p.cl"}, strings.Fields(client+"launch reuse 1 1 1")...)...)
	want := `1 reuse k.cl:40 [0] large=18446744073709551615 pair[0]=-2 pair[1]=5 set=1 special="-Inf" untouched=0`
	if got := spell(p.Records...); len(got) != 1 || got[0] != want || r.Stdout != "leaving 40\n" {
		t.Errorf("got %q\n%+v", got, r)
	}
}

func TestBadProbeIsNamedBeforeTheProgramStarts(t *testing.T) {
	d := newDesk(t)
	const hook = "void probe_exit(probe_site site) {}\n"
	for text, want := range map[string]string{
		"void probe_exit(probe_site site) { oops; }": "bad.cl:1:36: error: use of undeclared identifier 'oops'",
		"void probe_exit(int site) {}":               "conflicting types for 'probe_exit'",
		"":                                           "it defines none of probe_entry",
		hook + "void probe_acess(void) {}":           "probe_acess would never be called",
		hook + "void f(void) { barrier(0); }":        "cannot wait at a barrier",
		hook + "global int n;":                       "writable variable of its own, such as 'n'",
		hook + "void f(void); void g(void) { f(); }": "'f' is not defined",

		hook + "struct probe_columns { float x; };":          `the column "x" must be`,
		hook + "struct probe_columns { probe_sum x[999]; };": "more than 256 columns",
		hook + "struct probe_record { float4 x; };":          `the member "x" of struct probe_record`,
		hook + "struct probe_record { char x[999]; };":       "more than 256 bytes",
	} {
		d.WriteFile("bad.cl", text)
		if r := d.vitro("run --probe bad.cl echo ran"); r.Code != 1 || r.Stdout != "" || !strings.Contains(r.Stderr, "bad.cl: ") || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: %+v", text, r)
		}
	}
	for flags, want := range map[string]string{
		"--probe none.cl": "none.cl: no such file", "--probe .": "not a file of source", "--json out.json": "--json needs --probe",
		"--probe mix.cl --json mix.cl": "overwrite the probe", "--probe mix.cl --probe-records 0": "from 1 to",
	} {
		if r := d.vitro("run " + flags + " echo ran"); r.Code == 0 || r.Stdout != "" || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: %+v", flags, r)
		}
	}
}

func TestLaunchThatCannotBeProbedSaysWhy(t *testing.T) {
	r := newDesk(t).vitro("run --probe mix.cl sh -c", "rm mix.cl;"+client+"launch diverge 8 8 3 print")
	if r.Code != 0 || r.Stdout != "3\n" || strings.Count(r.Stderr, "diverge runs without the probe: ") != 1 || !strings.Contains(r.Stderr, "Not probed: ") {
		t.Errorf("got %+v", r)
	}
}

func TestReportSumsSavedResults(t *testing.T) {
	d := newDesk(t)
	d.MustRun("cp", e2e.Source(t, "internal/probe/testdata/probed-v1.json"), "a.json")
	d.MustRun("sh", "-c", `sed 's/"fields": \[/&"more",/' a.json >other.json`)
	vitro := e2e.Built(t, "vitro")
	one, two := d.Run(vitro, "report", "a.json"), d.Run(vitro, "report", "a.json", "a.json")
	if one.Code != 0 || !strings.Contains(one.Stdout, "launches: 2") || !strings.Contains(two.Stdout, "launches: 4") {
		t.Errorf("got %+v and %+v", one, two)
	}
	if r := d.Run(vitro, "report", "a.json", "other.json"); r.Code == 0 || !strings.Contains(r.Stderr, "different probes") {
		t.Errorf("got %+v", r)
	}
}

func TestVersion1StillOpens(t *testing.T) {
	sample, err := os.ReadFile("testdata/probed-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	var again, text strings.Builder
	p, err := probed.Read("testdata/probed-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := probed.Merge(p).WriteJSON(&again); err != nil || again.String() != string(sample) {
		t.Errorf("it is written back as\n%s%v", &again, err)
	}
	if err := p.WriteText(&text); err != nil || !strings.Contains(text.String(), "PROBE_LOAD") {
		t.Errorf("it is shown as\n%s%v", &text, err)
	}
}
