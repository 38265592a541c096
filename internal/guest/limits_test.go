package guest

import (
	"fmt"
	"strings"
	"testing"

	"vitro/internal/e2e"
)

// memoryCap is 4 GiB of addresses, for ulimit.
const memoryCap = "-v 4194304"

func kernel(body string) string { return "kernel void k(global int *a) { " + body + " }\n" }

// series joins the format's text for each pair of neighbours from (0, 1) to (n-1, n).
func series(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i, i+1)
	}
	return text.String()
}

// A few lines can ask for any amount of anything. The outcome is a pattern for the status, the build log and standard error.
var demands = []struct {
	name, source, outcome string
	slow                  bool
}{
	{name: "inlining", outcome: `status -\d+(?s:.*)more than 2000000 instructions`,
		source: "int f0(int x) { return x * x + get_local_id(0); }\n" + series(40, "int f%[2]d(int x) { return f%[1]d(f%[1]d(x)); }") + kernel("*a = f40(*a);")},
	{name: "recursion", outcome: `status -11(?s:.*)does not allow recursion`,
		source: "int f(int x) { return x ? x * f(x - 1) : 1; }\n" + kernel("*a = f(*a);")},
	{name: "private memory", outcome: `status -\d+(?s:.*)limit of 16 MiB of private memory`,
		source: kernel("int p[1L << 30]; p[a[0]] = 1; *a = p[a[1]];")},
	{name: "local memory", outcome: `status -\d+(?s:.*)local memory, and the device has 1048576`,
		source: kernel("local int p[1 << 20]; p[a[0]] = 1; barrier(CLK_LOCAL_MEM_FENCE); *a = p[a[1]];")},
	{name: "constant data", outcome: `status -\d+(?s:.*)limit`, slow: true,
		source: "constant int c[1L << 32] = {1};\n" + kernel("*a = c[*a];")},
	{name: "brackets", outcome: `status -11(?s:.*)nesting level exceeded maximum of 512`,
		source: kernel("*a = " + strings.Repeat("(", 5000) + "1" + strings.Repeat(")", 5000) + ";")},
	{name: "includes", outcome: `status -11(?s:.*)nested too deeply`, source: `#include "input.cl"`},
	{name: "nested structs", outcome: `status -11(?s:.*)more than 256 GiB`,
		source: "typedef struct { int x; } s0;\n" + series(50, "typedef struct { s%[1]d a[2]; } s%[2]d;") + kernel("s50 s; ((int *)&s)[a[0]] = 1; *a = ((int *)&s)[a[1]];")},
	{name: "unrolling", outcome: `^status 0`,
		source: kernel("int x = *a; _Pragma(\"unroll\") for (int i = 0; i < 1000; i++) _Pragma(\"unroll\") for (int j = 0; j < 1000; j++) x = x * x + j; a[1] = x;")},
	{name: "a deep chain of calls", outcome: `^status 0`,
		source: "int f0(int x) { return x; }\n" + series(2000, "int f%[2]d(int x) { return f%[1]d(x) + 1; }") + kernel("*a = f2000(*a);")},
}

func TestDemandsAreMetOrRefusedByName(t *testing.T) {
	client, s := compile(t, "inputs.c"), sandbox(t)
	for _, d := range demands {
		t.Run(d.name, func(t *testing.T) {
			if d.slow && !*long {
				t.Skip("run make test-long")
			}
			s := beside(t, s)
			s.WriteFile("input.cl", d.source)
			r := limited(s, memoryCap, client, "try_input")
			wantSuccess(t, r)
			match(t, r.Stdout+r.Stderr, d.outcome)
		})
	}
}

func TestFailedAllocationIsAnErrorCode(t *testing.T) {
	wantSuccess(t, limited(sandbox(t), memoryCap, compile(t, "inputs.c"), "exhaust_memory"))
}

func TestTooFewAddressesToStart(t *testing.T) {
	r := limited(sandbox(t), "-v 500000", compile(t, "inputs.c"), "try_to_start")
	wantSuccess(t, r)
	match(t, r.Stdout+r.Stderr, `^status -5\nvitro: .*ulimit -v.*\n$`)
}

func TestSourcesGoByTheirFiles(t *testing.T) {
	client, s := compile(t, "inputs.c"), sandbox(t)
	run := func(name string) string { return s.MustRun(e2e.Built(t, "vitro"), "run", client, name).Stdout }
	s.WriteFile("first.cl", "int g(void);\nint f(void) { return g(); }\n")
	s.WriteFile("second.cl", "int f(void);\n"+kernel("*a = f();"))
	match(t, run("link_inputs"), `^first.cl:2:\d+: error: the function 'g' is not defined`)
	s.WriteFile("input.cl", kernel(`if (get_global_id(0) == 0) printf("%s\n", __FILE__);`))
	match(t, run("try_input"), `^input.cl\n`)
}
