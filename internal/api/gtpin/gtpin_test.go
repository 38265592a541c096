package gtpin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"vitro/internal/compiler/counters"
	"vitro/internal/e2e"
	"vitro/internal/report/profiles"
)

func include(t *testing.T) string { return "-I" + e2e.Source(t, "include") }

func TestClient(t *testing.T) {
	const tool = `vitro: the GTPin tool \S*client: kernel add: `
	client, shared := e2e.CompileC(t, "testdata/client.c", include(t), "-ldl"), e2e.New(t)
	for name, messages := range map[string][]string{
		"handshake": nil, "order": nil, "bad_service_arguments": nil, "entries": nil, "late_tool": nil, "threads": nil,
		"bad_submissions": {"entry_offset 3: no function starts", "entry_offset 4294967295: no function starts", "gave a resource"},
		"bad_kernels":     {"returned no code", "not valid: .*1:1", "no function @add", "its parameters", "not valid", "'f' is not defined"},
	} {
		t.Run(name, func(t *testing.T) {
			s := e2e.New(t)
			s.Env = shared.Env // for one cache of kernels
			var want strings.Builder
			for _, message := range messages {
				want.WriteString(tool + ".*" + message + ".*\n")
			}
			if got := s.MustRun(client, name).Stderr; !regexp.MustCompile("^" + want.String() + "$").MatchString(got) {
				t.Errorf("standard error is\n%s\nwant a match of\n%s", got, &want)
			}
		})
	}
}

func TestToolIsOpenedOnceAndMayFail(t *testing.T) {
	both := e2e.CompileC(t, "testdata/both.c", "-lze_loader")
	opener := func(result string) string {
		path := e2e.CompileC(t, "testdata/opener.c", include(t), "-shared", "-fPIC", "-DRESULT="+result, "-lze_loader")
		named := filepath.Join(filepath.Dir(path), "libgtpin.so")
		if err := os.Rename(path, named); err != nil {
			t.Fatal(err)
		}
		return named
	}
	good, bad := opener("0"), opener("7")
	const (
		on     = "ZET_ENABLE_PROGRAM_INSTRUMENTATION=1 "
		opened = "counted\nOpenGTPin 1\nOpenGTPinOCL 1\nmade\nmade\n"
		plain  = "counted\nmade\nmade\n"
	)
	for _, c := range []struct{ variables, stdout, stderr string }{
		{"LD_LIBRARY_PATH=" + filepath.Dir(good), plain, "^$"},
		{on + "LD_LIBRARY_PATH=" + filepath.Dir(good), opened, "^$"},
		{on + "LD_LIBRARY_PATH=" + filepath.Dir(bad), opened, "^$"},
		{on, plain, "^$"},
		{"VITRO_GTPIN_TOOL=" + good, opened, "^$"},
		{"VITRO_GTPIN_TOOL=" + bad, opened, "libgtpin.so: OpenGTPinOCL returned 7"},
		{"VITRO_GTPIN_TOOL=./none.so", plain, "without the GTPin tool ./none.so: .*No such file"},
		{"VITRO_GTPIN_TOOL=libm.so.6", plain, "undefined symbol: OpenGTPinOCL"},
	} {
		r := e2e.New(t).MustRun("env", append(strings.Fields(c.variables), e2e.Built(t, "vitro"), "run", both)...)
		if r.Stdout != c.stdout || !regexp.MustCompile(c.stderr).MatchString(r.Stderr) {
			t.Errorf("with %s: %+v", c.variables, r)
		}
	}
}

const countedSource = `
constant int weights[4] = {3, 1, 4, 1};
int steps(int n) { int count = 0; for (; n > 1; count++) n = n % 2 ? 3 * n + 1 : n / 2; return count; }
kernel void diverge(global int *a) { int i = get_global_id(0); a[i] = i % 3 ? steps(i) : weights[i % 4]; }
kernel void reduce(global int *a) {
	local int sums[64];
	int i = get_local_id(0), own[5];
	for (int j = 0; j < 5; j++) own[j] = a[get_global_id(0)] + j;
	sums[i] = own[i % 5];
	for (int active = 32; barrier(CLK_LOCAL_MEM_FENCE), active > 0; active /= 2)
		if (i < active) sums[i] += sums[i + active];
	if (i == 0) atomic_add(a + 4000, sums[0]);
}
kernel void tangle(global int *a) {
	int i = get_global_id(0);
	if (i & 1) goto odd;
even: i -= 3;
odd:  if (--i > 0) goto even;
	a[0] = i == 12345;
}`

func TestBlockCountsEqualTheProfilers(t *testing.T) {
	s, vitro := e2e.New(t), e2e.Built(t, "vitro")
	s.WriteFile("k.cl", countedSource)
	work := append([]string{"--device", e2e.Device(), e2e.CompileC(t, e2e.Source(t, "internal/e2e/testdata/commands/client.c"))},
		strings.Fields("build k.cl -w launch diverge 1000 0 3 launch reduce 512 64 2 launch tangle 77 7 1")...)
	s.MustRun(vitro, append([]string{"profile", "--counters", "--json", "p.json"}, work...)...)
	p, err := profiles.Read(filepath.Join(s.Dir, "p.json"))
	if err != nil || len(p.Kernels) != 3 {
		t.Fatalf("the profile is %+v: %v", p, err)
	}
	s.Setenv("VITRO_GTPIN_TOOL", exampleTool(t))
	got := s.MustRun(vitro, append([]string{"run"}, work...)...).Stderr
	for _, k := range p.Kernels {
		want := fmt.Sprintf("blockcount: %s: %d launches, %d work-items, %d instructions\n",
			k.Name, k.Launches, k.Counters[counters.WorkItems], k.Counters[counters.Instructions])
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}

func TestRewrittenKernelsTakeImagesOfAnyFormat(t *testing.T) {
	s := e2e.New(t)
	s.Setenv("VITRO_GTPIN_TOOL", exampleTool(t))
	r := s.MustRun(e2e.CompileC(t, e2e.Source(t, "internal/e2e/testdata/commands/image.c")))
	if r.Stdout != "14\n2\n" || !strings.HasPrefix(r.Stderr, "blockcount: peek: 2 launches, 8 work-items") {
		t.Errorf("got %+v", r)
	}
}

func exampleTool(t *testing.T) string {
	return e2e.CompileC(t, e2e.Source(t, "examples/blockcount.c"), include(t), "-shared", "-fPIC", "-ldl")
}
