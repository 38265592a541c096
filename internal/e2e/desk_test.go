package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vitro/internal/e2e"
)

const countingSource = `#ifndef STEP
#define STEP 1
#endif
kernel void add(global int *a) { a[get_global_id(0)] += STEP; }
kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }
`

// A desk is a sandbox whose working folder has the program ./client and its kernels, src/count.cl.
type desk struct {
	*e2e.Sandbox
	t     *testing.T
	vitro string
}

func newDesk(t *testing.T) desk {
	t.Helper()
	d := desk{e2e.New(t), t, e2e.Built(t, "vitro")}
	d.Setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors") // the command has to make Vitro visible by itself
	d.WriteFile("src/count.cl", countingSource)
	if err := os.Symlink(e2e.CompileC(t, "testdata/commands/client.c"), d.Dir+"/client"); err != nil {
		t.Fatal(err)
	}
	return d
}

// words splits a command line at blanks, and adds the further arguments as they are.
func words(line string, more ...string) []string { return append(strings.Fields(line), more...) }

func (d desk) run(line string, more ...string) e2e.Result {
	d.t.Helper()
	return d.Run(d.vitro, words(line, more...)...)
}

func (d desk) mustRun(line string, more ...string) e2e.Result {
	d.t.Helper()
	return d.MustRun(d.vitro, words(line, more...)...)
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%s", part, got)
		}
	}
}

// builtClient starts a command line that has the client build its kernels.
const builtClient = " ./client build src/count.cl -DSTEP=1 "

// files lists a folder under the working folder, by name.
func (d desk) files(folder string) (names []string) {
	d.t.Helper()
	entries, err := os.ReadDir(d.Dir + "/" + folder)
	if err != nil {
		d.t.Fatal(err)
	}
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func (d desk) wantFailure(line string, code int, parts ...string) {
	d.t.Helper()
	r := d.run(line)
	if r.Code != code {
		d.t.Errorf("%s: got %+v, want status %d", line, r, code)
	}
	wantText(d.t, r.Stdout+r.Stderr, parts...)
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(e2e.Source(t, pattern))
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func (d desk) wantNoTemporaryFiles() {
	d.t.Helper()
	if left, _ := os.ReadDir(d.Temp); len(left) > 0 {
		d.t.Errorf("temporary files are left: %v", left)
	}
}
