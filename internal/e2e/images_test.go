package e2e_test

import (
	"strings"
	"testing"

	"vitro/internal/e2e"
)

// The program launches one kernel on images of two formats, which the debugger has to follow.
func TestDebuggerStopsInKernelsWithImages(t *testing.T) {
	t.Parallel()
	s := e2e.New(t)
	s.WriteFile("script", "break peek:4 if x == 3\nrun\nnext\nprint out[3]\ncontinue\nnext\nprint out[3]\n")
	r := s.MustRun(e2e.Built(t, "vitro"), "debug", "--device", "cpu", "--script", "script", "--", e2e.CompileC(t, "testdata/commands/image.c"))
	if !strings.Contains(r.Stdout, "out[3] = 14\n") || !strings.Contains(r.Stdout, "out[3] = 2\n") {
		t.Errorf("%+v", r)
	}
}
