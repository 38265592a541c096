package e2e_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"vitro/internal/e2e"
	"vitro/internal/report/profiles"
)

func (d desk) profile(name string) *profiles.Profile {
	d.t.Helper()
	p, err := profiles.Read(filepath.Join(d.Dir, name))
	if err != nil {
		d.t.Fatal(err)
	}
	return p
}

// wantShapes checks a saved profile's launches. Each is wanted as "KERNEL OPTIONS [GLOBAL] [LOCAL] xCOUNT".
func (d desk) wantShapes(name string, want ...string) {
	d.t.Helper()
	var got []string
	for _, k := range d.profile(name).Kernels {
		var sum profiles.Timing
		for _, s := range k.Shapes {
			got = append(got, fmt.Sprintf("%s %s %v %v x%d", k.Name, k.Options, s.Global, s.Local, s.Launches))
			sum.Add(s.Timing)
		}
		if sum != k.Timing || k.Min <= 0 || k.Min > k.Mean || k.Mean > k.Max {
			d.t.Errorf("%s has the totals %+v, and its shapes %+v", k.Name, k.Timing, sum)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		d.t.Errorf("%s has\n%q, want\n%q", name, got, want)
	}
}

func TestProfileTellsKernelsOptionsAndShapesApart(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile("broken.cl", "kernel void {")
	r := d.mustRun("profile --json p.json --" + builtClient + "launch add 64 8 3 launch add 32 0 2 launch twice 64 8 1 " +
		"build broken.cl -w build src/count.cl -DSTEP=10 launch add 64 8 4 print")
	if r.Stdout != "failed\n50\n" || !strings.HasPrefix(r.Stderr, "Device:") || strings.Contains(r.Stderr, "\x1b") {
		t.Errorf("got %+v", r)
	}
	d.wantShapes("p.json",
		"add -DSTEP=1 [32] [] x2", "add -DSTEP=1 [64] [8] x3", "add -DSTEP=10 [64] [8] x4", "twice -DSTEP=1 [64] [8] x1")

	p := d.profile("p.json")
	wantText(t, r.Stderr, p.Kernels[0].Device, "add  src/count.cl -DSTEP=10", "global 32, local any", "broken.cl -w  1 failed")
	if len(p.Kernels) != 3 || len(p.Builds) != 3 || !strings.HasPrefix(p.Compiler, "clang") {
		t.Errorf("got %+v", p)
	}
	if len(p.Transfers) != 1 || p.Transfers[0] != (profiles.Transfer{Kind: "device to host", Count: 1, Bytes: 16384, Time: p.Transfers[0].Time}) {
		t.Errorf("the transfers are %+v", p.Transfers)
	}
	d.wantNoTemporaryFiles()
}

func TestProfileSurvivesTheProgramsDeath(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for i, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGABRT, syscall.SIGSEGV, syscall.SIGINT} {
		r := d.run(fmt.Sprintf("profile --json p.json%slaunch add 8 8 %d raise %d", builtClient, i+1, signal))
		if r.Signal != signal {
			t.Errorf("after %v: got %+v", signal, r)
		}
		d.wantShapes("p.json", fmt.Sprintf("add -DSTEP=1 [8] [8] x%d", i+1))
	}
	if r := d.run("profile --json p.json" + builtClient + "launch add 8 8 9 exit 3"); r.Code != 3 {
		t.Errorf("got %+v", r)
	}
	d.wantShapes("p.json", "add -DSTEP=1 [8] [8] x9")
}

func TestProfileFollowsChildren(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	script := "PMI_RANK=0" + builtClient + "launch add 8 8 2 & PMI_RANK=1" + builtClient + "launch add 8 8 3; wait"
	d.mustRun("profile --json all.json sh -c", script)
	d.wantShapes("all.json", "add -DSTEP=1 [8] [8] x5")

	r := d.mustRun("profile --json rank%r.json --log-file %p.log sh -c", script)
	d.wantShapes("rank0.json", "add -DSTEP=1 [8] [8] x2")
	d.wantShapes("rank1.json", "add -DSTEP=1 [8] [8] x3")
	wantText(t, d.ReadFile(fmt.Sprint(d.profile("rank1.json").Processes[0].PID, ".log")), "(rank 1)")
	if r.Stderr != "" {
		t.Errorf("with a log file, standard error is %q", r.Stderr)
	}
}

func TestRanksDoNotOverwriteEachOther(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	for rank := range 2 {
		d.Setenv("OMPI_COMM_WORLD_RANK", fmt.Sprint(rank))
		d.mustRun(fmt.Sprint("profile --json p.json", builtClient, "launch add 8 8 ", rank+1))
	}
	d.wantShapes("p.rank0.json", "add -DSTEP=1 [8] [8] x1")
	d.wantShapes("p.rank1.json", "add -DSTEP=1 [8] [8] x2")
}

func TestProfileOfNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	r := d.mustRun("profile --json %p.json sh -c", "printf $$")
	wantText(t, r.Stderr, "No kernel launch")
	d.wantShapes(r.Stdout + ".json")
}

func TestLaunchFilters(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	r := d.mustRun("profile --json p.json --kernel-name ^a --launch-skip 2 --launch-count 3" + builtClient +
		"launch twice 8 8 5 launch add 8 8 3 launch twice 8 8 1 launch add 16 8 4 print")
	if r.Stdout != "10\n" {
		t.Errorf("not every launch ran: the result is %q", r.Stdout)
	}
	d.wantShapes("p.json", "add -DSTEP=1 [16] [8] x2", "add -DSTEP=1 [8] [8] x1")
	for _, command := range []string{"profile", "check"} {
		wantText(t, d.mustRun(command+" --kernel-name ad+d+d"+builtClient+"launch add 8 8 1").Stderr, "warning: no launch was among")
	}
}

func TestShapesAreBoundedAndNoLaunchIsLost(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.mustRun("profile --json p.json" + builtClient + "sweep add 4000")
	if k := d.profile("p.json").Kernels[0]; k.Launches != 4000 || len(k.Shapes) != 1024+1 {
		t.Errorf("%d launches in %d shapes", k.Launches, len(k.Shapes))
	}
}

func TestExampleIsProfiled(t *testing.T) {
	t.Parallel()
	s := e2e.New(t)
	s.Dir = e2e.Source(t, ".")
	r := s.MustRun(e2e.Built(t, "vitro"), "profile", "--counters", e2e.CompileC(t, e2e.Source(t, "examples/transpose.c")), "examples/transpose.cl")
	wantText(t, r.Stderr, "transpose_naive  examples/transpose.cl", "transpose_tiled", "global 2048x2048, local 16x16", "host to device",
		"1. examples/transpose.cl:8: uncoalesced access", "out[x * side + y] = in[y * side + x];")
	if strings.Contains(r.Stderr, "  2. ") {
		t.Errorf("the tuned kernel has a finding too:\n%s", r.Stderr)
	}
}
