package x86_test

import (
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler/x86"
	"vitro/internal/device/cpu/cputest"
)

func TestGroupsThatOnlyAnOffsetRevealsAreKept(t *testing.T) {
	const source = `kernel void k(global int *out) {
		size_t first = get_global_offset(0);
		out[get_global_id(0) - first] = first ? get_local_id(0) : 0;
	}`
	got, r := make([]int32, 64), cputest.Range1D(64, 4)
	r.Offset[0] = 8
	cputest.Build(t, cputest.Target{ISA: x86.HostISA()}, source, "").Run("k", r, cputest.Buffer(got))
	if want := slices.Repeat([]int32{0, 1, 2, 3}, 16); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnAtomicThatPublishesIsNeverSkipped(t *testing.T) {
	for fence, maySkip := range map[string]bool{"": true, "read_mem_fence": true, "write_mem_fence": false, "mem_fence": false} {
		p := program(t, "out[X] = 1; "+fence+"(CLK_GLOBAL_MEM_FENCE); atomic_or(ints, u);")
		text, _ := emit(t, p, 0, x86.Spec{ISA: x86.AVX2})
		if looksFirst := strings.Contains(text, "= atomic load"); looksFirst != maySkip {
			t.Errorf("after %q, whether the word is loaded first: got %v, want %v", fence, looksFirst, maySkip)
		}
	}
}

func TestOnlyKernelsThatWaitForMemoryStream(t *testing.T) {
	for value, want := range map[string]int64{"in[X] * 2 + 1": 4, "exp(in[X]) * log(in[X]) + tanh(in[X]) / erf(in[X])": 0} {
		traits, err := x86.Inspect(testCompiler, program(t, "out[X] = "+value+";"), "k0", 0)
		if err != nil || traits.OutputBytes != want {
			t.Errorf("%s: got %d bytes (%v), want %d", value, traits.OutputBytes, err, want)
		}
	}
}
