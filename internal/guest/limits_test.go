package guest

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"vitro/internal/compiler/spirv/spirvtest"
	"vitro/internal/e2e"
	"vitro/internal/must"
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

// statements is a kernel of 2^n of them.
func statements(n int) string {
	return "#define M0 a[1] += *a;\n" + series(n, "#define M%[2]d M%[1]d M%[1]d") + kernel(fmt.Sprint("M", n))
}

// doubling is a kernel with 2^n calls of a function.
func doubling(n int, body string) string {
	return "int f0(int x) { return " + body + "; }\n" + series(n, "int f%[2]d(int x) { return f%[1]d(f%[1]d(x)); }") + kernel(fmt.Sprintf("*a = f%d(*a);", n))
}

const outOfClang = `status -11(?s:.*)clang ran out of memory; its limit is 1024 MiB`

// A few lines can ask for any amount of anything. The outcome is a pattern for the status, the build log and standard error.
var demands = []struct {
	name, source, outcome string
	slow                  bool
}{
	{name: "inlining", outcome: `status -\d+(?s:.*)more than 2000000 instructions`,
		source: doubling(40, "x * x + get_local_id(0)")},
	{name: "macros in arguments", outcome: outOfClang,
		source: "#define TWICE(x) x x\n" + kernel(strings.Repeat("TWICE(", 40)+"a[1]++;"+strings.Repeat(")", 40))},
	{name: "macros", outcome: outOfClang, slow: true, source: statements(40)},
	{name: "a million statements", outcome: `status -11(?s:.*)limit (is|of) \d+ MiB`, slow: true, source: statements(20)},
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
	{name: "nesting without brackets", outcome: `status -11(?s:.*)nested past the limit of its stack`,
		source: kernel(strings.Repeat("if (a[1]) *a = 1; else ", 50000) + ";")},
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

// Each of these is within every stated limit, and needs more memory than the process has left.
var largePrograms = []struct {
	name, source  string
	form          string // in which it is given, if not as source
	tool          string
	threads, room int // in MiB
	slow          bool
}{
	{name: "statements", source: statements(15), room: 200},
	{name: "several at once", source: statements(15), threads: 4, room: 400, slow: true},
	{name: "constant data", source: sparseData(200), room: 700},
	{name: "constant data as machine code", source: sparseData(30), room: 600},
	{name: "inlining", source: doubling(16, "x * x + get_local_id(0)"), tool: "profile --counters", room: 300},
	{name: "the checker's code", source: statements(13), tool: "check", room: 400, slow: true},
	{name: "a binary", source: sparseData(30), form: "binary", room: 300},
	{name: "SPIR-V", source: statements(15), form: "SPIR-V", room: 200, slow: true},
}

func sparseData(mebibytes int) string {
	return fmt.Sprintf("constant struct { char zeros[%d << 20], last; } c = {{0}, 1};\n", mebibytes) + kernel("*a = c.zeros[*a];")
}

func TestLargeProgramsInLittleRoom(t *testing.T) {
	client := compile(t, "inputs.c")
	for _, p := range largePrograms {
		t.Run(p.name, func(t *testing.T) {
			if p.slow && !*long {
				t.Skip("run make test-long")
			}
			s := sandbox(t)
			s.WriteFile("input.cl", p.source)
			switch p.form {
			case "binary":
				s.MustRun(client, "save_binary")
			case "SPIR-V":
				module, err := spirvtest.Compile(p.source, "-O0")
				must.Do(t, err)
				s.WriteFile("input.spv", string(module))
			}
			s.Setenv("ROOM", strconv.Itoa(p.room))
			s.Setenv("THREADS", strconv.Itoa(max(p.threads, 1)))
			r := s.Run(e2e.Built(t, "vitro"), append(strings.Fields(cmp.Or(p.tool, "run")), client, "try_input_in_little_room")...)
			wantSuccess(t, r)
			match(t, r.Stdout+r.Stderr, `too large to build within this process's limit of \d+ MiB \(ulimit -v\)`)
			if strings.Contains(r.Stdout+r.Stderr, "internal") {
				t.Errorf("%.4000s", r.Stdout+r.Stderr)
			}
		})
	}
}

func TestFailedAllocationIsAnErrorCode(t *testing.T) {
	wantSuccess(t, limited(sandbox(t), memoryCap, compile(t, "inputs.c"), "exhaust_memory"))
}

func TestStartUnderLowLimits(t *testing.T) {
	client, s := compile(t, "inputs.c"), sandbox(t)
	for limits, outcome := range map[string]string{
		"-v 500000":                          `^status -5\nvitro: .*ulimit -v\n$`,
		"-d 60000":                           `^status -5\nvitro: .*ulimit -d\n$`,
		"-S -s 1000000 && ulimit -v 4000000": `^status -5\nvitro: .*ulimit -s\n$`,
		"-v 2097152":                         `^status 0\n$`,
	} {
		t.Run(limits, func(t *testing.T) {
			r := limited(beside(t, s), limits, client, "try_to_start")
			wantSuccess(t, r)
			match(t, r.Stdout+r.Stderr, outcome)
		})
	}
}

// A limit on the size of files, in blocks of 512 bytes, is enforced by a signal that ends the process.
func TestFilesStayWithinTheirLimit(t *testing.T) {
	client, s := compile(t, "inputs.c"), sandbox(t)
	for name, c := range map[string]struct{ source, outcome string }{
		"source":         {strings.Repeat("\n", 1<<16) + kernel("*a = 1;"), `^status -11(?s:.*)ulimit -f`},
		"clang's output": {statements(10), `^status -11(?s:.*)(ulimit -f|File too large)`},
		"cache entry":    {sparseData(1), `^status `},
	} {
		t.Run(name, func(t *testing.T) {
			s := beside(t, s)
			s.WriteFile("input.cl", c.source)
			r := limited(s, "-f 64", client, "try_input")
			wantSuccess(t, r)
			match(t, r.Stdout+r.Stderr, c.outcome)
		})
	}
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
