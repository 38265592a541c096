package e2e_test

import (
	"testing"

	"vitro/internal/e2e"
)

func TestMissingPackagesAreNamed(t *testing.T) {
	t.Parallel()
	s := e2e.New(t)
	script := e2e.Source(t, "scripts/packages")
	s.MustRun(script, "check", "build")

	s.Setenv("CC", "no-such-compiler")
	r := s.Run(script, "check", "build")
	if r.Code != 1 {
		t.Errorf("got %+v", r)
	}
	wantText(t, r.Stderr, "apt-get install gcc libc6-dev ocl-icd-opencl-dev\n")
}
