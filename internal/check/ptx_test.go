package check_test

import (
	"os"
	"strings"
	"testing"

	"vitro/internal/check/instrument"
	"vitro/internal/compiler"
	"vitro/internal/compiler/ptx"
	"vitro/internal/device/cpu/cputest"
)

func TestBoundsChecksLowerToPTX(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("testdata/bounds.cl")
	if err != nil {
		t.Fatal(err)
	}
	c := cputest.NewContext(t, shared(cputest.Target{})).Devices[0].Compiler()
	program, routines := build(t, string(source)), must(instrument.Routines(c, false))(t)
	names := []string{"generic_pointer", "pointer_from_memory", "private_pointers_in_array", "constant_table"}
	if *every {
		names = nil
		for _, s := range samplesOf(string(source)) {
			names = append(names, s.name)
		}
	}
	for _, name := range names {
		derived := must(compiler.Derive(program, name, func(d *compiler.Draft) error {
			_, err := instrument.Rewrite(d, true, instrument.Options{Alignment: true, Routines: routines})
			return err
		}))(t)
		spec := ptx.Spec{Arch: must(ptx.ParseArch("sm_80"))(t), LocalSize: [3]int{16, 1, 1}, Small: true}
		if text := must(ptx.Emit(c, derived, name, spec, compiler.Assembly))(t); !strings.Contains(text, ".cas.b64") {
			t.Errorf("%s claims no hit:\n%s", name, text)
		}
	}
}
