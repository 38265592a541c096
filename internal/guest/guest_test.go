package guest

import (
	"flag"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"vitro/internal/compiler/spirv/spirvtest"
	"vitro/internal/e2e"
	"vitro/internal/must"
)

var long = flag.Bool("long", false, "run the tests at full length, and those that need a build of their own")

// length chooses between the two lengths of a test.
func length(short, full int) int {
	if *long {
		return full
	}
	return short
}

// compile builds the named files of testdata, with the code that runs their cases, and with any flags among them.
func compile(t *testing.T, args ...string) string {
	t.Helper()
	all := []string{"../api/opencl/testdata/client.c", "testdata/guest.c", "testdata/levelzero.c"}
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			arg = filepath.Join("testdata", arg)
		}
		all = append(all, arg)
	}
	return e2e.CompileC(t, append(all, "-lze_loader")...)
}

var addModule = sync.OnceValues(func() ([]byte, error) {
	return spirvtest.Compile("kernel void k(global int *a, int n) { a[get_global_id(0)] += n; }", "-O1")
})

// sandbox returns one that is ready for both APIs.
func sandbox(t *testing.T) *e2e.Sandbox {
	t.Helper()
	spirvtest.Require(t)
	module, err := addModule()
	must.Do(t, err)
	s := e2e.New(t)
	s.WriteFile("add.spv", string(module))
	s.Setenv("ZE_ENABLE_ALT_DRIVERS", e2e.Built(t, "libvitro.so"))
	s.Setenv("VITRO_THREADS", "4")
	return s
}

// beside returns a sandbox for a subtest, with the settings and the cache of another.
func beside(t *testing.T, other *e2e.Sandbox) *e2e.Sandbox {
	t.Helper()
	s := e2e.New(t)
	s.Env = slices.Clone(other.Env)
	return s
}

// forEachCase runs a test for each case of a client, with the pattern of its standard error.
func forEachCase(t *testing.T, client string, test func(t *testing.T, name, pattern string)) {
	for line := range strings.Lines(e2e.New(t).MustRun(client).Stdout) {
		name, pattern, _ := strings.Cut(strings.TrimSpace(line), "\t")
		t.Run(name, func(t *testing.T) { test(t, name, pattern) })
	}
}

// limited runs a program under the shell's ulimit with the given options.
func limited(s *e2e.Sandbox, options string, command ...string) e2e.Result {
	return s.Run("sh", append([]string{"-c", "ulimit " + options + ` && exec "$@"`, "sh"}, command...)...)
}

func match(t *testing.T, text, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(text) {
		t.Errorf("want a match of %q in:\n%.4000s", pattern, text)
	}
}

func wantSuccess(t *testing.T, r e2e.Result) {
	t.Helper()
	if r.Code != 0 {
		t.Fatalf("status %d, signal %d\n%.2000s%.2000s", r.Code, r.Signal, r.Stdout, r.Stderr)
	}
}
