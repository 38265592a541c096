package ptx_test

import (
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ptx"
	"vitro/internal/must"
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

func TestNeighboursShareLoads(t *testing.T) {
	const rows = "int j = get_global_id(1), s = 0;"
	for _, c := range []struct {
		body  string
		joint [2]int
		axis  int
	}{
		{"out[i] = in[i];", [2]int{}, 0},
		{"int s = 0; for (int k = 0; k < n; k++) s += in[k] ^ i; out[i] = s;", [2]int{4, 0}, 0},
		{"int s = 0; for (int k = 0; k < n; k++) if (k != i) s += in[k]; out[i] = s;", [2]int{1, 0}, 0},
		{rows + "for (int k = 0; k < n; k++) s += in[j * n + k] * in[k * n + i]; out[j * n + i] = s;", [2]int{4, 4}, 0},
		{rows + "for (int k = 0; k < n; k++) s += in[i * n + k] * in[k * n + j]; out[i * n + j] = s;", [2]int{4, 4}, 1},
		{rows + "if (j > 0 && j < n) out[j * n + i] = in[(j - 1) * n + i];", [2]int{0, 4}, 0},
		{rows + "if (j % 2) out[j * n + i] = in[i];", [2]int{0, 1}, 0},
		{rows + "if (in[j]) out[j * n + i] = 1;", [2]int{0, 1}, 0},
		{rows + "out[j * n + i] += in[i]; if (j < n) out[i - j * n] = 1;", [2]int{0, 1}, 0},
		{rows + "for (int k = 0; k < j; k++) s += in[k * n + i]; out[j * n + i] = s;", [2]int{0, 1}, 0},
		{rows + "atomic_add(out + j, in[i]);", [2]int{0, 1}, 0},
	} {
		frontEnd, p := build(t, c.body)
		if got, err := ptx.Inspect(frontEnd, p, "k"); err != nil || got.Joint != c.joint || got.Axis != c.axis {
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
	code = emit("int j = get_global_id(1); out[j * 99 + i] = in[j * 99 + i] + in[(j + 1) * 99 + i];", func(s *ptx.Spec) { s.Rounds, s.RoundsDim = 4, 1 })
	if strings.Count(code, "ld.global") != 5 || strings.Count(code, "st.global") != 4 {
		t.Errorf("want five loads for four rows:\n%s", code)
	}
	code = emit("int v[64]; for (int j = 0; j < 64; j++) v[j] = j < 9 ? in[i + j] : v[j - 9] * v[j - 2]; out[i] = v[63];", func(*ptx.Spec) {})
	if strings.Contains(code, ".local") {
		t.Errorf("want the private array in registers:\n%s", code)
	}
	for bound, votes := range map[string]bool{"n": false, "i": true} {
		code = emit("for (int j = 0; j < "+bound+"; j++) out[0] = in[j];", func(s *ptx.Spec) { s.Counted, s.Aligned = true, false })
		if strings.Contains(code, "vote") != votes {
			t.Errorf("votes should be %v in a loop up to %s:\n%s", votes, bound, code)
		}
	}
	for guard, want := range map[string]int{"l < n": 1, "(l ^ n) > l": 0} {
		code = emit(exchange+"if ("+guard+") t[l] += t[l + n]; barrier(CLK_LOCAL_MEM_FENCE);", func(*ptx.Spec) {})
		if strings.Count(code, "trap") != want {
			t.Errorf("want %d branches kept under %s:\n%s", want, guard, code)
		}
	}
}

func TestApproximations(t *testing.T) {
	for formula, want := range map[string]string{
		"y / sqrt(x)":                  "rsqrt.approx.f32",
		"y / sqrt(x) + sqrt(x)":        "div.full.f32", // which must agree with the root beside it
		"rsqrt(x * x + 0.5f)":          "rsqrt.approx.ftz.f32",
		"rsqrt(x * y + 0.5f)":          "rsqrt.approx.f32", // of what may be subnormal
		"rsqrt(x * x + 0x1p-140f)":     "rsqrt.approx.f32",
		"asin(x)":                      "sqrt.approx",
		"hypot(x, y)":                  "sqrt.rn.f32",
		"abs_diff((uchar)x, (uchar)y)": "sad.u32",
	} {
		c, p := build(t, "float x = as_float(in[0]), y = as_float(in[1]); out[i] = as_int((float)("+formula+"));")
		if code := must.Get(ptx.Emit(c, p, "k", ptx.Spec{Arch: 90}, compiler.Assembly)); !strings.Contains(code, want) {
			t.Errorf("want %s for %s:\n%s", want, formula, code)
		}
	}
}

func TestOnlyFiltersUseTextures(t *testing.T) {
	c := platform.Open().Devices[0].Compiler()
	p, err := c.Build(compiler.Source{Name: "k.cl", Text: `kernel void k(read_only image2d_t in, sampler_t s, global float4 *out) {
		*out = read_imagef(in, s, out->xy) + read_imagef(in, s, out->zw); }`}, "")
	if err != nil {
		t.Fatal(err)
	}
	for _, one := range []struct {
		order    images.Order
		sampler  images.Sampler
		textures int
	}{
		{images.BGRA, images.Linear | images.AddressEdge, 1},
		{images.RGBA, images.Nearest | images.AddressEdge, 0},
		{images.RGBA, images.Linear | images.AddressRepeat, 0}, // in pixels, which the units would clamp
		{images.SRGBA, images.Linear | images.AddressEdge, 0},
	} {
		bindings := []images.Binding{{Format: images.Format{Order: one.order, Type: images.Unorm8}}, {Sampler: one.sampler}, {}}
		bound := must.Get(compiler.BindImages(p, "k", bindings))
		traits := must.Get(ptx.Inspect(c, bound, "k"))
		code := must.Get(ptx.Build(c, bound, "k", ptx.Spec{Arch: 90, Textured: true}))
		if len(traits.Textures) != one.textures || strings.Count(code.PTX, "tex.2d") != 2*one.textures {
			t.Errorf("%+v: got %+v and\n%s", one, traits.Textures, code.PTX)
		}
	}
}
