package e2e_test

import (
	"regexp"
	"strings"
	"testing"

	"vitro/internal/compiler/spirv/spirvtest"
)

const lookupSource = `#include "scale.h"
kernel void lookup(global const int *index, global const float *table, global float *out) {
    size_t i = get_global_id(0);
    int at = index[i];
    float found = table[at];
    out[i] = found * SCALE + OFFSET;
}
kernel void clear(global float *out) { out[get_global_id(0)] = 0; }
`

func TestCompile(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile("k.cl", lookupSource)
	d.WriteFile("my headers/scale.h", "#define SCALE 3\n")
	options := []string{"-I", "my headers", "-DOFFSET=('a' + 1)", "-cl-mad-enable"}

	r := d.mustRun("compile k.cl --target avx2", options...)
	wantText(t, r.Stdout, "lookup", "clear", "%ymm")
	if !regexp.MustCompile(`(?m)^lookup: width \d+.*\n  k\.cl:5: gather.*\nclear: width \d+.*\n\z`).MatchString(r.Stderr) {
		t.Errorf("the report is:\n%s", r.Stderr)
	}

	for form, want := range map[string]string{"llvm": "define ", "ir": "func "} {
		r := d.mustRun("compile --kernel-name ^cl --local-size 16x4 -o out --emit "+form+" k.cl", options...)
		if out := d.ReadFile("out"); r.Stdout != "" || !strings.Contains(out, want) || strings.Contains(out+r.Stderr, "lookup") {
			t.Errorf("--emit %s: got %+v, and the file:\n%s", form, r, out)
		}
	}
}

func TestCompileUsesTheRequiredSize(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile("k.cl", "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(global int *a) { a[get_group_id(0)] = 1; }")
	wantText(t, d.mustRun("compile k.cl").Stderr, "k: width 1 ", "has one work-item")
	wantText(t, d.run("compile k.cl --local-size 64").Stderr, "k requires 1x1x1")
}

func TestCompileSPIRV(t *testing.T) {
	t.Parallel()
	spirvtest.Require(t)
	code, err := spirvtest.Compile("kernel void clear(global float *out) { out[get_global_id(0)] = 0; }", "-O2")
	if err != nil {
		t.Fatal(err)
	}
	d := newDesk(t)
	d.WriteFile("k.spv", string(code))
	wantText(t, d.mustRun("compile k.spv --target avx2").Stdout, "clear", "%ymm")
	d.WriteFile("cut.spv", string(code[:len(code)-4]))
	if r := d.run("compile cut.spv"); r.Code <= 0 || !strings.Contains(r.Stderr, "cut short") {
		t.Errorf("got %+v", r)
	}
}

func TestCompileErrorsLeaveTheOutputAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile("bad.cl", "kernel void k() {\n  missing = 1;\n}\n")
	d.WriteFile("out", "kept")
	for line, want := range map[string]string{
		"bad.cl":                          "bad.cl:2:3: error: use of undeclared identifier",
		"absent.cl":                       "absent.cl",
		"src/count.cl -cl-bogus":          "-cl-bogus",
		"src/count.cl -D":                 "needs a value",
		"src/count.cl --emit pdf":         "asm",
		"src/count.cl --target z80":       "z80",
		"src/count.cl --local-size 4x0":   "4x0",
		"src/count.cl --local-size 99999": "99999",
		"src/count.cl --kernel-name none": "no kernel",
		"src/count.cl -o src/count.cl":    "the source",
		"":                                "name one file",
	} {
		if r := d.run("compile -o out " + line); r.Code <= 0 || !strings.Contains(r.Stderr, want) || d.ReadFile("out") != "kept" {
			t.Errorf("vitro compile %s: got %+v, want %q", line, r, want)
		}
	}
}
