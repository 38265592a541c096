package e2e_test

import (
	"testing"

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
