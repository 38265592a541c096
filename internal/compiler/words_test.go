package compiler

import (
	"slices"
	"strings"
	"testing"
)

func TestSplitWords(t *testing.T) {
	for text, want := range map[string][]string{
		" -w\t-g\r\n":                    {"-w", "-g"},
		`-I"a dir" -I 'b dir' -Ic\ dir`:  {"-Ia dir", "-I", "b dir", "-Ic dir"},
		`-DA="1 + 2" -DB='1 + 2' ""`:     {"-DA=1 + 2", "-DB=1 + 2", ""},
		`-DS=\"a\n\" -DT="\"a b\""`:      {`-DS="a\n"`, `-DT="a b"`},
		`-DC='a' -DD=' ' -DE='\n'`:       {"-DC='a'", "-DD=' '", `-DE='\n'`},
		`-I/o'brien -I/d'arc -DF=1+'a'`:  {"-I/o'brien", "-I/d'arc", "-DF=1+'a'"},
		"-I #dir -Icaf\xe9 -D 'S(x)=#x'": {"-I", "#dir", "-Icaf\xe9", "-D", "S(x)=#x"},
	} {
		if got, ok := splitWords(text); !ok || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestVendorOptionsAreIgnored(t *testing.T) {
	for _, option := range []string{
		"-cl-nv-maxrregcount=32", "-cl-nv-maxrregcount 32", "-cl-nv-opt-level 3", "-cl-nv-verbose", "-O", "-O3", "-fno-bin-llvmir",
		"-Wb,-amdgpu-early-inline", "-mllvm -amdgpu-early-inline-all=true", "-igc_opts 'A=1,B=2'", "-s k.cl", "-cl-take-global-address",
	} {
		o, err := parseOptions(option+" -DA", compiling)
		if err != nil || strings.Count(o.warnings, "ignoring") != 1 || !slices.Equal(o.clangFlags, []string{"-D", "A"}) {
			t.Errorf("%s: got %+v, %v", option, o, err)
		}
	}
}
