package ptx_test

import (
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ptx"
	"vitro/internal/platform"
)

// build returns a program whose kernel k has a body.
func build(t *testing.T, body string) (*compiler.Compiler, *compiler.Program) {
	t.Helper()
	c := platform.Open().Devices[0].Compiler()
	p, err := c.Build(compiler.Source{Name: "/a folder/k.cl", Text: `kernel void k(global int *out, global const int *in, int n) {
		local int t[128];
		int i = get_global_id(0), l = get_local_id(0);` + body + "}"}, "")
	if err != nil {
		t.Fatal(err)
	}
	return c, p
}

const exchange = "t[l] = in[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[63 - l];"

func TestTraits(t *testing.T) {
	for _, c := range []struct {
		body            string
		rounds, numbers int
		contained       bool
	}{
		{"out[i] = in[i] + n;", 4, 0, true},
		{"out[i] = in[i] / n;", 4, 1, true},
		{"for (int j = 0; j < n; j++) out[i] += in[j];", 1, 1, true},
		{"out[i] = *(global int *)(long)in[i];", 4, 0, false},
		{exchange, 8, 0, true},
		{"for (int j = 0; j < n; j++) {" + exchange + "}", 4, 1, true},
		{"if (i >= n) return;" + exchange, 1, 0, true},
		{exchange + "while (atomic_or(out, 0)) {}", 1, 0, true},
	} {
		frontEnd, p := build(t, c.body)
		got, err := ptx.Inspect(frontEnd, p, "k")
		if err != nil || got.Rounds != c.rounds || len(got.Numbers) != c.numbers || got.Contained != c.contained {
			t.Errorf("%s: got %+v, %v", c.body, got, err)
		}
	}
}

func TestCode(t *testing.T) {
	emit := func(body string, change func(*ptx.Spec)) string {
		spec := ptx.Spec{Arch: 90, LocalSize: [3]int{64, 1, 1}, Small: true, Apart: true, Aligned: true}
		change(&spec)
		c, p := build(t, body)
		code, err := ptx.Emit(c, p, "k", spec, compiler.Assembly)
		if err != nil {
			t.Fatal(err)
		}
		return code
	}
	code := emit("int s = 0; for (int j = 0; j < n; j++) s += in[(long)i * n + j]; out[i] = s;",
		func(s *ptx.Spec) { s.Numbers[0] = ptx.Number{Known: true, Bits: 4} })
	if strings.Count(code, "ld.global") != 1 || !strings.Contains(code, `"/a folder/k.cl"`) {
		t.Errorf("want one load for a known row, and the file's path in one string:\n%s", code)
	}
	code = emit(exchange, func(s *ptx.Spec) { s.Rounds = 8 })
	if before, _, _ := strings.Cut(code, "bar.sync"); strings.Count(before, "ld.global") != 8 {
		t.Errorf("want the loads of all rounds before the first barrier:\n%s", code)
	}
	for guard, want := range map[string]int{"l < n": 1, "(l ^ n) > l": 0} {
		code = emit(exchange+"if ("+guard+") t[l] += t[l + n]; barrier(CLK_LOCAL_MEM_FENCE);", func(*ptx.Spec) {})
		if strings.Count(code, "trap") != want {
			t.Errorf("want %d branches kept under %s:\n%s", want, guard, code)
		}
	}
}
