package spirv

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTablesUseKnownNames(t *testing.T) {
	known := func(list string, names []string) {
		for _, name := range names {
			if !slices.Contains(strings.Fields(list), name) {
				t.Errorf("%s has no number", name)
			}
		}
	}
	known(opcodeList, slices.Collect(maps.Keys(instructions().expressions)))
	known(opcodeList, slices.Collect(maps.Keys(instructions().statements)))
	known(capabilityList, strings.Fields(capabilities))
}

// A name may have lost or changed its vendor's suffix since the grammar was packaged.
func TestNamesMatchKhronos(t *testing.T) {
	type grammar struct {
		Instructions []struct {
			Opname string
			Opcode uint32
		}
	}
	for file, nameOf := range map[string]names{"spirv.core": opcodeNames, "extinst.opencl.std.100": libraryNames} {
		var g grammar
		data, err := os.ReadFile("/usr/include/spirv/unified1/" + file + ".grammar.json")
		if err != nil {
			t.Skip(err)
		}
		if err := json.Unmarshal(data, &g); err != nil {
			t.Fatal(err)
		}
		stem := func(name string) string {
			return strings.TrimRight(strings.TrimPrefix(name, "Op"), "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
		}
		for _, in := range g.Instructions {
			const firstExtension = 4096
			got := nameOf(in.Opcode)
			if isLeftOut := got[0] <= '9' && in.Opcode >= firstExtension; !isLeftOut && stem(got) != stem(in.Opname) {
				t.Errorf("%d is %s, and %s for Khronos", in.Opcode, got, in.Opname)
			}
		}
	}
}
