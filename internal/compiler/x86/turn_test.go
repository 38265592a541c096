package x86_test

import (
	"fmt"
	"slices"
	"testing"

	"vitro/internal/compiler/x86"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
)

func TestBestAxis(t *testing.T) {
	const y, z = "get_global_id(1)", "get_global_id(2)"
	for body, want := range map[string]int{
		"out[X * n + " + y + "] = 1;":                            1,
		"out[(X * n + " + y + ") * n + " + z + "] = 1;":          2,
		"out[" + y + " * n + X] = 1;":                            0,
		"out[X * n + " + y + "] = in[" + y + " * n + X];":        0,
		"out[X * n + " + y + "] = sub_group_reduce_add((int)X);": 0,
		"out[X * n + " + y + "] = printf(\"%d\", n);":            0,
	} {
		if traits, err := x86.Inspect(testCompiler, program(t, body), "k0", 0); err != nil || traits.Axis != want {
			t.Errorf("%s: got axis %d, %v; want %d", body, traits.Axis, err, want)
		}
	}
}

func TestATurnedKernelSeesItsRangeAsGiven(t *testing.T) {
	r := device.Range{Dims: 3, Offset: [3]uint64{3, 50, 7}, Global: [3]uint64{6, 20, 9}, Local: [3]uint64{4, 8, 5}}
	for answer, want := range map[string]func(id [3]uint64) uint64{
		"get_global_id(0) * 100 + get_global_id(2) + get_global_size(1)": func(id [3]uint64) uint64 { return (id[0]+3)*100 + id[2] + 7 + 20 },
		"get_local_linear_id() * 100 + get_group_id(1) * 10 + get_num_groups(1)": func(id [3]uint64) uint64 {
			width, height := min(4, 6-id[0]/4*4), min(8, 20-id[1]/8*8)
			return ((id[2]%5*height+id[1]%8)*width+id[0]%4)*100 + id[1]/8*10 + 3
		},
	} {
		for _, order := range [][3]int{{0, 2, 1}, {0, 1, 2}} {
			source := fmt.Sprintf(`#define AT(d) (get_global_id(d) - get_global_offset(d))
				kernel void k(global ulong *out) { out[(AT(%d) * 32 + AT(%d)) * 32 + AT(%d)] = %s; }`, order[0], order[1], order[2], answer)
			got, expected := make([]uint64, 6*32*32), make([]uint64, 6*32*32)
			cputest.Build(t, cputest.Target{ISA: x86.HostISA()}, source, "-cl-std=CL3.0").Run("k", r, cputest.Buffer(got))
			for i := range uint64(6 * 20 * 9) {
				id := [3]uint64{i % 6, i / 6 % 20, i / 120}
				expected[(id[order[0]]*32+id[order[1]])*32+id[order[2]]] = want(id)
			}
			if !slices.Equal(got, expected) {
				t.Errorf("%s, in the order %v: wrong results", answer, order)
			}
		}
	}
}
