package guest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"vitro/internal/e2e"
	"vitro/internal/must"
)

func TestThreads(t *testing.T) {
	s := sandbox(t)
	s.Setenv("STEPS", strconv.Itoa(length(50, 2000)))
	s.Timeout = 15 * time.Minute
	match(t, s.MustRun(compile(t, "threads.c"), "threads").Stderr, "^$")
}

func TestThreadsUnderTheRaceDetector(t *testing.T) {
	if !*long {
		t.Skip("run make test-long")
	}
	s := sandbox(t)
	build := exec.Command("go", "build", "-race", "-buildmode=c-shared", "-o", filepath.Join(s.Dir, "libvitro-core.so"), "vitro/cmd/libvitro")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	front, err := os.ReadFile(e2e.Built(t, "libvitro.so"))
	must.Do(t, err)
	library := s.WriteFile("libvitro.so", string(front))
	s.Setenv("OCL_ICD_VENDORS", s.WriteFile("vitro.icd", library))
	s.Setenv("ZE_ENABLE_ALT_DRIVERS", library)
	s.Setenv("STEPS", "200")
	s.Timeout = 15 * time.Minute
	// With no limit on the stack, libraries are mapped low enough for the detector's shadow memory.
	r := limited(s, "-s unlimited", compile(t, "threads.c"), "threads")
	wantSuccess(t, r)
	match(t, r.Stderr, "^$")
}
