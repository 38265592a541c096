package probe_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ptx"
	"vitro/internal/compiler/x86"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
	"vitro/internal/probe"
)

func TestProbedKernelsAreVectorCodeAndPTX(t *testing.T) {
	t.Parallel()
	c := cputest.NewContext(t, cputest.Target{}).Devices[0].Compiler()
	text, err := os.ReadFile("testdata/kernels.cl")
	if err != nil {
		t.Fatal(err)
	}
	program, err := c.Build(compiler.Source{Text: string(text)}, "-cl-std=CL2.0")
	if err != nil {
		t.Fatal(err)
	}
	examples, _ := filepath.Glob("../../examples/probes/*.cl")
	for _, path := range append(examples, "testdata/everything.cl") {
		p, err := probe.Load(c, path)
		if err != nil || p.Log != "" {
			t.Fatalf("%v %+v", err, p)
		}
		for _, kernel := range []string{"reduce", "spoil"} {
			derive := func(on device.Type) *compiler.Program {
				derived, err := compiler.Derive(program, kernel, func(d *compiler.Draft) error { _, err := p.Instrument(d, on); return err })
				if err != nil {
					t.Fatalf("%s: %v", path, err)
				}
				return derived
			}
			onCPU := derive(device.CPU)
			if derive(device.CPU).Digest != onCPU.Digest {
				t.Errorf("%s, %s: the cache would never serve it", path, kernel)
			}
			_, report, err := x86.Emit(c, onCPU, kernel, x86.Spec{ISA: x86.AVX2, LocalSize: [3]int{64, 1, 1}}, compiler.IR)
			if err != nil || report.Gang.Width() < 8 {
				t.Errorf("%s, %s: %+v, %v", path, kernel, report, err)
			}
			code, err := ptx.Build(c, derive(device.GPU), kernel, ptx.Spec{Arch: 90})
			if err != nil || kernel == "spoil" && (!strings.Contains(code.PTX, "atom.") || strings.Contains(code.PTX, "__local_depot")) {
				t.Errorf("%s, %s: want atomics and no stack: %v\n%+v", path, kernel, err, code)
			}
		}
	}
}
