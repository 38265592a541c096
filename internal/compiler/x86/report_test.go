package x86_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/simt"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/compiler/x86"
)

var testCompiler = &compiler.Compiler{Toolchain: toolchain.Open(""), Extensions: builtins.Extensions()}

const prelude = `
#define X get_global_id(0)
#define Y get_global_id(1)
#define L get_local_id(0)
typedef struct { float x, y, z; } point;
`

// program builds one kernel for each body, named k0, k1 and so on.
func program(t *testing.T, bodies ...string) *compiler.Program {
	t.Helper()
	text := prelude
	for i, body := range bodies {
		text += fmt.Sprintf("kernel void k%d(global float *out, global const float *in, global int *ints, int n, uint u) { %s }\n", i, body)
	}
	p, err := testCompiler.Build(compiler.Source{Text: text}, "")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func emit(t *testing.T, p *compiler.Program, kernel int, spec x86.Spec) (string, simt.Report) {
	t.Helper()
	text, report, err := x86.Emit(testCompiler, p, fmt.Sprint("k", kernel), spec, compiler.IR)
	if err != nil {
		t.Fatal(err)
	}
	return text, report
}

func TestSlowAccessesAreFewAndReported(t *testing.T) {
	cases := []struct {
		body string
		want []simt.NoteKind
	}{
		{`int i = X; out[i] = in[i + n];`, nil},
		{`uint i = X; if (i) out[i] = in[i - 1 + u];`, nil},
		{`int i = X; out[i] = in[n - i];`, nil},
		{`int x = X, y = Y; out[y * n + x] = in[clamp(y - 1, 0, n) * n + clamp(x + 1, 0, n - 1)];`, nil},
		{`int i = X; out[i] = in[i / n] + in[i % n];`, nil},
		{`uint i = X; out[i] = in[i ^ u] + in[i & (u - 1)];`, nil},
		{`int i = X; out[i] = in[i == 0 ? n : i - 1];`, nil},
		{`int i = X; out[2 * i] = in[2 * i + 1]; out[2 * i + 1] = 0;`, nil},
		{`((global point *)out)[X] = ((global point *)in)[X];`, nil},
		{`vstore4(vload4(0, in + X), X, out);`, nil},
		{`vstore4(vload4(X, in).wzyx, X, out);`, nil},
		{`global const float *p = in + (uint)X * 1u + u; float s = 0; for (int k = 0; k < n; k++, p += u) s += *p; out[X] = s;`, nil},
		{`for (int i = X; i < n; i += get_global_size(0)) out[i] = in[i];`, nil},
		{`float t[99]; for (int k = 0; k < n; k++) t[k] = in[k * n + X]; out[X] = t[u];`, nil},
		{`int k = 0; do vstore2((int2)(n, 1), k * n + X, ints); while (++k < in[X]); vstore2((int2)(n, 1), X, (global int *)out);`, nil},
		{`float2 v; int k = 0; do v = vload2(k * n + X, in); while (v.x > k++); vstore2(v, X, out);`, nil},
		{`out[atomic_inc(ints)] = 1;`, []simt.NoteKind{simt.Scatter}},
		{`out[X] = in[ints[X]];`, []simt.NoteKind{simt.Gather}},
		{`out[X] = in[X * 100];`, []simt.NoteKind{simt.Gather}},
		{`atomic_inc(ints + X % 3);`, []simt.NoteKind{simt.LaneByLane}},
	}
	var bodies []string
	for _, c := range cases {
		bodies = append(bodies, c.body)
	}
	p := program(t, bodies...)
	for i, c := range cases {
		for _, isa := range []x86.ISA{x86.SSE2, x86.AVX2, x86.AVX512} {
			_, report := emit(t, p, i, x86.Spec{ISA: isa, Small: true})
			var got []simt.NoteKind
			for _, note := range report.Notes {
				got = append(got, note.Kind)
				if line := strings.Count(prelude, "\n") + 1 + i; note.Line != line {
					t.Errorf("%s: a note is at line %d, not %d", c.body, note.Line, line)
				}
			}
			if !slices.Equal(got, c.want) || report.Gang.Lanes != isa.Lanes() {
				t.Errorf("%s on %v: got %+v, want notes %q and whole registers", c.body, isa, report, c.want)
			}
		}
	}
}

func TestOnlyWhatCannotBeRecomputedCrossesABarrier(t *testing.T) {
	const sync = "local float t[64]; t[L] = in[X]; barrier(CLK_LOCAL_MEM_FENCE);"
	p := program(t,
		`int i = X * 2 + n;`+sync+`out[X] = t[63 - L] + i;`,
		`for (int k = 0; k < n; k++) { barrier(CLK_GLOBAL_MEM_FENCE); out[X] += k; }`,
		`float v = in[X + n];`+sync+`out[X] = t[63 - L] + v;`)
	for i, want := range []int64{0, 0, 16 * 4} {
		if _, report := emit(t, p, i, x86.Spec{ISA: x86.AVX2, LocalSize: [3]int{64, 1, 1}, Small: true, Width: 16}); report.SavedBytes != want {
			t.Errorf("kernel %d keeps %d bytes for each gang, want %d", i, report.SavedBytes, want)
		}
	}
}

func TestRowsShareTheirLoads(t *testing.T) {
	p := program(t, `int x = X, y = Y; float s = 0; for (int k = 0; k < n; k++) s += in[y * n + k] * in[k * n + x]; out[y * n + x] = s;`)
	if _, report := emit(t, p, 0, x86.Spec{ISA: x86.AVX2, Small: true}); report.Gang.Rows < 2 {
		t.Errorf("a matrix product got the gang %+v, with one row", report.Gang)
	}
}

func TestOnlyALockForcesWidthOne(t *testing.T) {
	p := program(t,
		`while (atomic_cmpxchg(ints, 0, 1)); out[0]++; atomic_xchg(ints, 0);`,
		`int old; do old = *(volatile global int *)ints; while (atomic_cmpxchg(ints, old, old * n) != old);`,
		`for (int i; (i = atomic_inc(ints)) < n;) out[i] = 1;`)
	for i, want := range []bool{true, false, false} {
		_, report := emit(t, p, i, x86.Spec{ISA: x86.AVX2})
		if (report.Gang.Width() == 1) != want || (report.Fallback != "") != want {
			t.Errorf("kernel %d: got %+v, want a fallback: %v", i, report, want)
		}
	}
}

func TestTraits(t *testing.T) {
	p := program(t,
		`out[X] = in[X];`,
		`local int t[10]; float own[50]; own[n] = 1; t[L] = n; out[X] += t[u] + own[u];`)
	blind, err := x86.Inspect(testCompiler, p, "k0", 0)
	if err != nil || !blind.GroupBlind || blind.OutputBytes != 4 || blind.Tile[1] != 1 {
		t.Errorf("a copy has the traits %+v, %v", blind, err)
	}
	grouped, err := x86.Inspect(testCompiler, p, "k1", 0)
	if err != nil || grouped.GroupBlind || grouped.OutputBytes != 0 || grouped.LocalBytes != 40 || grouped.PrivateBytes != 200 {
		t.Errorf("a kernel with arrays has the traits %+v, %v", grouped, err)
	}
}

func TestRefusals(t *testing.T) {
	p := program(t, `out[X] = 1;`, `float huge[1 << 23]; huge[n] = 1; out[X] = huge[u];`)
	for _, c := range []struct {
		kernel string
		spec   x86.Spec
		want   string
	}{
		{"missing", x86.Spec{}, "kernel missing: the program has no such kernel"},
		{"k0", x86.Spec{Width: 3}, "power of two"},
		{"k0", x86.Spec{LocalSize: [3]int{4096, 2, 1}}, "from 1 to 4096"},
		{"k1", x86.Spec{}, "limit of 16 MiB of private memory"},
	} {
		if _, err := x86.Build(testCompiler, p, c.kernel, c.spec); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, %+v: got %v, want %q", c.kernel, c.spec, err, c.want)
		}
	}
}

func TestSameInputSameCode(t *testing.T) {
	p := program(t, `local float t[64]; float s = 0;
		for (int k = 0; k < n; k++) { t[L] = exp(in[X + k]); barrier(CLK_LOCAL_MEM_FENCE); while (s < t[k]) s += t[L ^ u]; }
		out[X] = s;`)
	first, _ := emit(t, p, 0, x86.Spec{ISA: x86.AVX512})
	for range 5 {
		if again, _ := emit(t, p, 0, x86.Spec{ISA: x86.AVX512}); again != first {
			t.Fatal("two builds of one kernel differ")
		}
	}
}

func TestNoBlockIsTooLongForLLVM(t *testing.T) {
	p := program(t, "float x = in[X];"+strings.Repeat("x = x * x + n;", 3000)+"out[X] = x;")
	text, _ := emit(t, p, 0, x86.Spec{ISA: x86.AVX2, Small: true})
	for block := range strings.SplitSeq(text, ":\n") {
		if n := strings.Count(block, "\n"); n > 1000 {
			t.Fatalf("a block has %d instructions", n)
		}
	}
}
