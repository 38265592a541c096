package x86_test

import (
	"math/bits"
	"testing"

	"vitro/internal/compiler/x86"
	"vitro/internal/device/cpu/cputest"
)

// Inlined, each work-item's 1024 calls of mix would come to several million instructions.
const hugeSource = `
#define TWICE(x) x x
#define TIMES4(x) TWICE(TWICE(x))
constant uint keys[4] = {3, 5, 7, 11};
uint mix(uint *state, uint d) {
	uint a = state[0], b = state[1];
	TWICE(TIMES4(TIMES4(TIMES4(a += rotate(b, 7u) + keys[b & 3]; b ^= a;))))
	state[0] = a;
	state[1] = b;
	return a / d;
}
#define LEVEL(name, inner) uint name(uint *state, uint d) { uint sum = 0; TIMES4(sum += inner(state, d);) return sum; }
LEVEL(mix4, mix) LEVEL(mix16, mix4) LEVEL(mix64, mix16) LEVEL(mix256, mix64)
uint with_id(uint *state, uint d) { return mix256(state, d) + get_global_id(0); }
LEVEL(mix1024, with_id)
kernel void huge(global uint *out) {
	uint i = get_global_id(0), state[2] = {i, 1};
	if (i % 3) out[i] = mix1024(state, i);
}`

func hugeResult(i uint32) (sum uint32) {
	if i%3 == 0 {
		return 0
	}
	keys, a, b := [4]uint32{3, 5, 7, 11}, i, uint32(1)
	for range 1024 {
		for range 128 {
			a += bits.RotateLeft32(b, 7) + keys[b&3]
			b ^= a
		}
		sum += a / i
	}
	return sum + 4*i
}

func TestAKernelTooLargeToInlineRuns(t *testing.T) {
	for _, width := range []int{0, 1} {
		out := make([]uint32, 48)
		p := cputest.Build(t, cputest.Target{ISA: x86.HostISA(), Width: width}, hugeSource, "")
		p.Run("huge", cputest.Range1D(len(out), 16), cputest.Buffer(out))
		for i, got := range out {
			if want := hugeResult(uint32(i)); got != want {
				t.Errorf("width %d, work-item %d: got %d, want %d", width, i, got, want)
			}
		}
	}
}
