package x86_test

import (
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler/toolchain"
	"vitro/internal/compiler/x86"
	"vitro/internal/device/cpu/cputest"
	"vitro/internal/settings"
)

// The outer loop spans several pieces, and the array, the flag and the sums are needed in each.
const longSource = `
#define TIMES4(x) x x x x
#define TIMES16(x) TIMES4(TIMES4(x))
#define STEP \
	if (a & 4) b += kept[a % 3]; else if (odd) kept[b % 3] ^= a; \
	for (uint j = 0; j < (b & 3); j++) a = a * 5 + j; \
	a += b >> 3;
kernel void long_one(global uint *out, uint rounds) {
	local uint shared[16];
	uint i = get_local_id(0), a = get_global_id(0), b = 7, kept[3] = {1, 2, 3};
	bool odd = a & 1;
	for (uint round = 0; round < rounds; round++) {
		TIMES16(TIMES4(STEP))
		shared[i] = a;
		barrier(CLK_LOCAL_MEM_FENCE);
		b += shared[15 - i];
		barrier(CLK_LOCAL_MEM_FENCE);
		TIMES16(TIMES4(STEP))
	}
	out[get_global_id(0)] = a + b;
}`

type longItem struct {
	a, b uint32
	kept [3]uint32
	odd  bool
}

func (w *longItem) steps() {
	for range 64 {
		if w.a&4 != 0 {
			w.b += w.kept[w.a%3]
		} else if w.odd {
			w.kept[w.b%3] ^= w.a
		}
		for j := range w.b & 3 {
			w.a = w.a*5 + j
		}
		w.a += w.b >> 3
	}
}

func longResults(size, rounds uint32) (results []uint32) {
	items := make([]longItem, size)
	for i := range size {
		items[i] = longItem{i, 7, [3]uint32{1, 2, 3}, i&1 != 0}
	}
	for range rounds {
		for i := range items {
			items[i].steps()
		}
		for i := range items {
			items[i].b += items[i^15].a
		}
		for i := range items {
			items[i].steps()
		}
	}
	for _, w := range items {
		results = append(results, w.a+w.b)
	}
	return results
}

func TestAKernelInPiecesRuns(t *testing.T) {
	const rounds = uint32(3)
	clang := &lastText{Toolchain: toolchain.Open(settings.Clang.Get())}
	out := make([]uint32, 32)
	p := cputest.Build(t, cputest.Target{ISA: x86.HostISA(), Width: 8, Toolchain: clang}, longSource, "")
	p.Run("long_one", cputest.Range1D(len(out), 16), cputest.Buffer(out), cputest.Value(rounds))
	if want := longResults(32, rounds); !slices.Equal(out, want) {
		t.Errorf("got %v, want %v", out, want)
	}
	if functions := strings.Count(clang.llvm, "\ndefine "); functions < 4 {
		t.Errorf("the kernel is only %d functions", functions)
	}
}

// lastText remembers what it last generated code for.
type lastText struct {
	toolchain.Toolchain
	llvm string
}

func (l *lastText) Backend(llvm string, target toolchain.Target) ([]byte, error) {
	l.llvm = llvm
	return l.Toolchain.Backend(llvm, target)
}
