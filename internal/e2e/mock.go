package e2e

import (
	"os"
	"path/filepath"
)

// MockGPU has the sandbox's programs find a card that is not there: its kernels do nothing, and
// its hardware counters give the fixed numbers in testdata/nvidia. It returns the path of its CUPTI.
func (s *Sandbox) MockGPU() (cupti string) {
	s.t.Helper()
	folder := s.t.TempDir()
	cuda, cupti := filepath.Join(folder, "libcuda.so.1"), filepath.Join(folder, "libcupti.so.13")
	s.MustRun("cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", cuda, Source(s.t, "internal/e2e/testdata/nvidia/cuda.c"))
	s.MustRun("cc", "-shared", "-fPIC", "-o", cupti, Source(s.t, "internal/e2e/testdata/nvidia/cupti.c"), cuda)
	s.Setenv("LD_LIBRARY_PATH", folder+":"+os.Getenv("LD_LIBRARY_PATH"))
	s.Setenv("VITRO_CUPTI", "")
	s.Setenv("VITRO_DEVICE", "gpu")
	return cupti
}
