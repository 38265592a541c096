package e2e_test

import (
	"strings"
	"testing"

	"vitro/internal/compiler/counters"
	"vitro/internal/e2e"
)

// The sandbox hides any GPU that the machine has.
func TestMissingGPUIsExplained(t *testing.T) {
	t.Parallel()
	s, vitro := e2e.New(t), e2e.Built(t, "vitro")
	wantText(t, s.MustRun(vitro, "devices").Stdout, "\ncpu ", "No GPU: NVIDIA's driver")
	r := s.Run(vitro, "run", "--device", "gpu", "true")
	if wantText(t, r.Stderr, "--device gpu: NVIDIA's driver"); r.Code != 2 {
		t.Errorf("the status is %d", r.Code)
	}
}

func TestPTXNeedsNoGPU(t *testing.T) {
	t.Parallel()
	r := e2e.New(t).MustRun(e2e.Built(t, "vitro"), "compile", e2e.Source(t, "bench/kernels/saxpy.cl"),
		"--target", "sm_90", "--emit", "ptx", "--local-size", "64")
	wantText(t, r.Stdout, ".target sm_90\n", ".maxntid 64,", "ld.global.nc", "saxpy.cl")
}

func TestMissingHardwareCountersAreExplained(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	cupti := d.MockGPU()
	if out := d.mustRun("devices").Stdout; !strings.Contains(out, "Mock GPU") || strings.Contains(out, "No ") {
		t.Errorf("with nothing missing:\n%s", out)
	}
	for _, c := range []struct{ cupti, result, advice string }{
		{cupti + ".absent", "0", "CUPTI is not installed"},
		{"libm.so.6", "0", "install the CUPTI of CUDA 12.6 or later"},
		{cupti, "35", "NVreg_RestrictProfilingToAdminUsers=0"},
		{cupti, "26", "another profiler"},
		{cupti, "15", "no newer than the CUDA version"},
	} {
		d.Setenv("VITRO_CUPTI", c.cupti)
		d.Setenv("MOCK_CUPTI_RESULT", c.result)
		wantText(t, d.mustRun("devices").Stdout, "Mock GPU", "No hardware counters on gpu:0: ", c.advice)
		r := d.run("profile --device gpu --hardware true")
		if wantText(t, r.Stderr, c.advice); r.Code != 2 {
			t.Errorf("the status is %d", r.Code)
		}
	}
	wantText(t, d.mustRun("profile --device gpu"+builtClient+"launch add 64 8 1").Stderr, "Mock GPU", "add")
	wantText(t, d.run("profile --hardware true").Stderr, "--hardware on --device cpu: only a GPU")
}

func TestReadingsReachEveryView(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.MockGPU()
	d.WriteFile("chase.cl", "kernel void chase(global long *a) { *(global int *)*a = 1; }")
	r := d.mustRun("profile --device gpu --hardware --json p.json --html p.html" + builtClient + "launch add 4096 64 3 build chase.cl -w launch chase 1 1 1")
	figures := []string{"32.0 GB/s", "25%", "60%", "50%", "limited by too few work-groups", "not behind its pointer arguments"}
	wantText(t, r.Stderr, append(figures, "128 GB/s and 1.02 TFLOP/s")...)
	wantText(t, d.ReadFile("p.html"), append(figures, "Roofline", "flops not known")...)
	k := d.profile("p.json").Kernels[0]
	if h := k.Hardware; k.Time != 3000 || h.Launches != 3 || h.ReadBytes != 72000 || h.FlopsTime != k.Time || *h.Occupancy != 0.5 || h.Limit.Registers != 40 {
		t.Errorf("got %+v and %+v", k.Timing, h)
	}
}

// TestHardwareProfile streams through far more memory than any card's cache holds.
func TestHardwareProfile(t *testing.T) {
	e2e.NeedGPU(t)
	d := newDesk(t)
	clbench := e2e.CompileC(t, append(glob(t, "bench/clbench*.c"), e2e.Source(t, "bench/cases.c"))...)
	d.mustRun("profile --device gpu --hardware --counters --launch-count 2 --json p.json --",
		clbench, "--size", "cpu", "--only", "saxpy", "--kernels", e2e.Source(t, "bench/kernels"))
	p := d.profile("p.json")
	k := p.Kernels[0]
	h, items := k.Hardware, k.Counters[counters.WorkItems]
	if h == nil || p.Counted || h.Launches != 2 || h.Flops != 2*items || k.Counters[counters.Flops] != h.Flops {
		t.Fatalf("got %+v and %+v", k, h)
	}
	if read := float64(h.ReadBytes) / float64(8*items); read < 0.8 || read > 1.1 {
		t.Errorf("the card read %.2f times the bytes that the kernel asks for", read)
	}
	if *h.Bandwidth > p.Roofs[0].Bandwidth.PerSecond || *h.Occupancy < 0.2 || *h.Occupancy > 1.01*float64(h.Limit.Warps)/float64(h.Limit.MaxWarps) {
		t.Errorf("%g B/s under %+v, and an occupancy of %g with %+v", *h.Bandwidth, p.Roofs[0], *h.Occupancy, h.Limit)
	}
}

func TestHardwareProfileLeavesResultsAlone(t *testing.T) {
	e2e.NeedGPU(t)
	d := newDesk(t)
	d.WriteFile("talk.cl", `kernel void talk(global int *a) { printf("%d\n", ++*a); }`)
	r := d.mustRun("profile --device gpu --hardware" + builtClient + "launch add 4096 64 3 launch twice 1001 0 2 build talk.cl -w launch talk 1 1 2 print")
	if r.Stdout != "13\n14\n14\n" || strings.Contains(r.Stderr, "No ") {
		t.Errorf("the program printed %q, and the report is:\n%s", r.Stdout, r.Stderr)
	}
}
