package x86_test

import (
	"strings"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/x86"
)

func TestOnlyRaggedLoopsAreKeptFromUnrolling(t *testing.T) {
	for end, kept := range map[string]bool{"ints[X]": true, "ints[X + 1] - ints[X]": true, "n": false, "X": false} {
		p := program(t, "float sum = 0; for (int k = 0, end = "+end+"; k < end; k++) sum += in[k]; out[X] = sum;")
		text, _, err := x86.Emit(testCompiler, p, "k0", x86.Spec{ISA: x86.AVX2, Width: 1}, compiler.LLVM)
		if got := strings.Contains(text, "unroll.disable"); err != nil || got != kept {
			t.Errorf("a loop up to %s: got %v (%v), want %v", end, got, err, kept)
		}
	}
}
