package simt_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/device/cpu/cputest"
)

// Each trap is a way in which a vectorizer goes wrong. The kernels get n
// work-items, and an input of n numbers that ends at an inaccessible page.

const (
	local = 17
	n     = 3 * local
	unset = -99
)

var input = func() (in []int32) {
	for i := range int32(n) {
		in = append(in, (i*7+3)%11)
	}
	return in
}()

var traps = []struct {
	name, body string
	want       func(i int32) int32
}{
	{"temporal_divergence", `int k = 0; while (in[k] != in[i]) k++; out[i] = k;`,
		func(i int32) int32 { return int32(slices.Index(input, input[i])) }},
	{"break_from_two_loops", `int a, b; for (a = 0; a < n; a++) for (b = 0; b < 4; b++) if (a * 4 + b == i) goto found; found: out[i] = a * 100 + b;`,
		func(i int32) int32 { return i/4*100 + i%4 }},
	{"sync_dependence", `int v = 1; if (i & 1) { v = 2; out[i] = 0; } out[i] = in[v];`,
		func(i int32) int32 { return input[1+i&1] }},
	{"division", `int d = in[i] - 1; if (d != 0 && d != -1) out[i] = (INT_MIN / d) + (long)i % d;`,
		func(i int32) int32 {
			if d := input[i] - 1; d != 0 && d != -1 {
				return math.MinInt32/d + i%d
			}
			return unset
		}},
	{"idle_lanes_at_the_end", `if (i + 5 < n) out[i] = in[i + 5];`,
		func(i int32) int32 { return slices.Concat(input, slices.Repeat([]int32{unset}, 5))[i+5] }},
	{"empty_mask", `global int *none = (global int *)(size_t)(n - 51); out[i] = in[i] == 999 ? *none : 1;`,
		func(int32) int32 { return 1 }},
	{"idle_lane_wraps", `uint u = i; if (u) out[i] = in[u - 1];`,
		func(i int32) int32 { return slices.Concat([]int32{unset}, input)[i] }},
	{"active_lane_wraps", `out[i] = in[(uchar)(i + 250) % n] + in[(i + 40) / 7] + in[clamp(i - 3, 0, 40)];`,
		func(i int32) int32 { return input[(i+250)%256%n] + input[(i+40)/7] + input[min(max(i-3, 0), 40)] }},
	{"irreducible", `int s = 0, k = in[i]; if (i & 1) goto middle; while (k > 0) { s += 10; middle: s++; k -= 2; } out[i] = s;`,
		func(i int32) int32 { return max((input[i]+1)/2, i&1)*11 - i&1*10 }},
	{"private_array", `int t[40]; for (int k = 0; k < n - 11; k++) t[k] = k; if (i & 1) t[n - 50] = i; t[in[i] + 2] = -1; out[i] = t[n - 50] + t[5];`,
		func(i int32) int32 { return max(i&1*i, 1) + map[bool]int32{true: -1, false: 5}[input[i] == 3] }},
	{"walk_to_the_last_byte", `int s = 0; for (int k = i; k < n; k++) s += in[k * 1 + (in[i] >> 8)]; out[i] = s;`,
		func(i int32) (s int32) {
			for _, x := range input[i:] {
				s += x
			}
			return s
		}},
	{"atomics_on_one_word", `local int c, seen[17]; c = 0; barrier(CLK_LOCAL_MEM_FENCE); seen[atomic_inc(&c)] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[i] = seen[l] + c;`,
		func(int32) int32 { return 1 + local }},
	{"float_added_by_swaps", `local float sum; local int seen[17]; sum = 0; seen[l] = 0; barrier(CLK_LOCAL_MEM_FENCE); volatile local int *word = (local int *)&sum; int old = 16;
		if (l != 3) do old = *word; while (atomic_cmpxchg(word, old, as_int(as_float(old) + 1)) != old);
		seen[l == 3 ? 16 : (int)as_float(old)] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[i] = seen[l] + 10 * sum;`,
		func(int32) int32 { return 1 + 10*(local-1) }},
	{"float_updated_in_other_ways", `local float a, b, c; a = b = c = 100; barrier(CLK_LOCAL_MEM_FENCE); int old = as_int(100.0f), was;
		do was = old, old = atomic_cmpxchg((local int *)&a, was, as_int(as_float(was) - l)); while (old != was);
		do was = as_int(*(volatile local float *)&b); while (atomic_cmpxchg((local int *)&b, was, as_int(2 - as_float(was))) != was);
		for (float x = l; (x = atomic_xchg(&c, atomic_xchg(&c, 0.0f) + x)) != 0;);
		barrier(CLK_LOCAL_MEM_FENCE); out[i] = a * 1e4f + b * 10 + c;`,
		func(int32) int32 { return (100-136)*1e4 - 98*10 + 100 + 136 }},
	{"atomics_that_change_nothing", `out[i] = 5; int a = atomic_max(out + i, in[i]), b = atomic_or(out + i, 4); out[i] = out[i] * 10000 + a * 100 + b;`,
		func(i int32) int32 { return (max(input[i], 5)|4)*10000 + 500 + max(input[i], 5) }},
	{"lock", `local int lock; volatile local int sum; lock = sum = 0; barrier(CLK_LOCAL_MEM_FENCE);
		while (atomic_cmpxchg(&lock, 0, 1)); sum += l; atomic_xchg(&lock, 0); barrier(CLK_LOCAL_MEM_FENCE); out[i] = sum;`,
		func(int32) int32 { return local * (local - 1) / 2 }},
	{"partial_subgroup", `out[i] = sub_group_reduce_add(1) * 100 + sub_group_scan_exclusive_add(1);`,
		func(i int32) int32 { return (16-i%local/16*15)*100 + i%local%16 }},
	{"values_across_barriers", `local int t[17]; int v = i; for (int k = 0; k < n - 48; k++) { t[l] = v + k; barrier(CLK_LOCAL_MEM_FENCE); v = t[(l + 1) % 17]; barrier(CLK_LOCAL_MEM_FENCE); } out[i] = v;`,
		func(i int32) int32 { return i/local*local + (i+3)%local + 3 }},
	{"barrier_after_returns", `local int t[17]; if (l < 9) return; t[l] = i; barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[25 - l];`,
		func(i int32) int32 {
			if l := i % local; l >= 9 {
				return i - l + 25 - l
			}
			return unset
		}},
}

func TestTraps(t *testing.T) {
	var source string
	for _, trap := range traps {
		source += fmt.Sprintf("kernel void %s(global int *out, global const int *in, int n) { int i = get_global_id(0), l = get_local_id(0); %s }\n", trap.name, trap.body)
	}
	c := compiler.Compiler{Toolchain: toolchain.Open(""), Extensions: builtins.Extensions()}
	program, err := c.Build(compiler.Source{Text: source}, "-cl-std=CL3.0")
	if err != nil {
		t.Fatal(err)
	}
	targets := []cputest.Target{{Width: 1}}
	for _, isa := range cputest.ISAs() {
		targets = append(targets, cputest.Target{ISA: isa, Width: isa.Lanes()}, cputest.Target{ISA: isa, Width: 2 * isa.Lanes(), Generic: true})
	}
	for _, target := range targets {
		t.Run(fmt.Sprint(target.ISA, "/", target.Width), func(t *testing.T) {
			t.Parallel()
			p := cputest.Load(t, target, program)
			for _, trap := range traps {
				got, want := slices.Repeat([]int32{unset}, n), make([]int32, n)
				p.Run(trap.name, cputest.Range1D(n, local), cputest.Buffer(got), cputest.Buffer(input), cputest.Value(int32(n)))
				for i := range want {
					want[i] = trap.want(int32(i))
				}
				if !slices.Equal(got, want) {
					t.Errorf("%s:\n got %v\nwant %v", trap.name, got, want)
				}
			}
		})
	}
}
