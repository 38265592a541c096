package cpu_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"vitro/internal/compiler/toolchain"
	"vitro/internal/compiler/x86"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
)

var native = cputest.Target{ISA: x86.HostISA(), Threads: 3}

const countVisits = `
#define INDEX ((get_global_id(0) - get_global_offset(0)) + get_global_size(0) * \
	((get_global_id(1) - get_global_offset(1)) + get_global_size(1) * (get_global_id(2) - get_global_offset(2))))
kernel void blind(global int *visits) { visits[INDEX] += 1; }
kernel void seeing(global int *visits) { visits[INDEX] += get_local_id(0) < get_local_size(0) && get_group_id(1) < get_num_groups(1); }`

func TestEachWorkItemRunsOnce(t *testing.T) {
	ranges := []device.Range{
		{Dims: 1, Global: [3]uint64{1, 1, 1}},
		{Dims: 1, Global: [3]uint64{100003, 1, 1}},
		{Dims: 1, Global: [3]uint64{1000, 1, 1}, Local: [3]uint64{64}, Offset: [3]uint64{1 << 33}},
		{Dims: 2, Global: [3]uint64{3, 1001, 1}},
		{Dims: 2, Global: [3]uint64{1, 100003, 1}},
		{Dims: 3, Global: [3]uint64{1, 1, 4096}},
		{Dims: 3, Global: [3]uint64{5, 3, 10007}},
		{Dims: 3, Global: [3]uint64{36, 10, 6}, Local: [3]uint64{12, 5, 2}},
		{Dims: 3, Global: [3]uint64{37, 11, 7}, Local: [3]uint64{12, 5, 2}, Offset: [3]uint64{1, 2, 3}},
	}
	generic := native
	generic.Generic = true
	for _, target := range []cputest.Target{native, generic} {
		p := cputest.Build(t, target, countVisits, "-cl-std=CL2.0")
		for _, kernel := range []string{"blind", "seeing"} {
			for _, r := range ranges {
				visits := make([]int32, r.Global[0]*r.Global[1]*r.Global[2])
				const launches = 3 // later ones may be judged short, and run alone
				for range launches {
					p.Run(kernel, r, cputest.Buffer(visits))
				}
				if i := slices.IndexFunc(visits, func(n int32) bool { return n != launches }); i >= 0 {
					t.Errorf("%s over %v: work-item %d ran %d times in %d launches", kernel, r, i, visits[i], launches)
				}
			}
		}
	}
}

func TestNarrowRangeGetsGroupsOfManyRows(t *testing.T) {
	p := cputest.Build(t, native, "kernel void k(global int *seen) { if (get_global_id(1) + get_global_id(2) == 0) *seen = 1; }", "")
	var local [3]uint64
	p.Module.Context.Runtime.Observe(&core.Hooks{Enqueued: func(l *core.LaunchRecord) { local = l.LocalSize }})
	for _, global := range [][3]uint64{{1, 1 << 22, 1}, {1, 1, 1 << 22}, {2, 4194301, 1}, {5, 3, 1 << 20}} {
		p.Run("k", device.Range{Dims: 3, Global: global}, cputest.Buffer([]int32{0}))
		if local[1]*local[2] < 16 {
			t.Errorf("%v is cut into groups of %v", global, local)
		}
	}
}

// scalarOnly is a toolchain whose back end fails on vectors.
type scalarOnly struct{ toolchain.Toolchain }

func (s scalarOnly) Backend(llvm string, target toolchain.Target) ([]byte, error) {
	if strings.Contains(llvm, " x i32>") {
		return nil, errors.New("cannot select")
	}
	return s.Toolchain.Backend(llvm, target)
}

func TestKernelRunsThoughItsVectorCodeFails(t *testing.T) {
	target := native
	target.Toolchain = scalarOnly{toolchain.Open("")}
	visits := make([]int32, 1000)
	cputest.Build(t, target, countVisits, "").Run("blind", cputest.Range1D(len(visits), 10), cputest.Buffer(visits))
	if slices.Min(visits) != 1 || slices.Max(visits) != 1 {
		t.Errorf("work-items ran from %d to %d times", slices.Min(visits), slices.Max(visits))
	}
}

func TestLocalArgumentsAndVariablesDoNotOverlap(t *testing.T) {
	p := cputest.Build(t, native, `kernel void k(global int *out, local int *a, char c, local int *b) {
		local int own[8];
		int i = get_local_id(0);
		a[i] = i; b[i] = 10 * i; own[i] = 100 * i;
		barrier(CLK_LOCAL_MEM_FENCE);
		out[get_global_id(0)] = a[7 - i] + b[7 - i] + own[7 - i] + c;
	}`, "")
	out := make([]int32, 8000)
	p.Run("k", cputest.Range1D(len(out), 8), cputest.Buffer(out), cputest.Local(32), cputest.Value(int8(5)), cputest.Local(32))
	for i, got := range out {
		if want := int32(111*(7-i%8) + 5); got != want {
			t.Fatalf("out[%d] = %d, want %d", i, got, want)
		}
	}
}

func TestVariantsAreCappedAndShareVariables(t *testing.T) {
	p := cputest.Build(t, native, `
		constant int steps[] = {1, 2};
		constant int *global stride = &steps[1];
		global int total = 100;
		kernel void k(global int *out) { if (get_local_id(0) == 0) *out = total += *stride; }`, "-cl-std=CL2.0")
	out := []int32{0}
	p.Run("k", cputest.Range1D(1, 1), cputest.Buffer(out))
	compiled := 1
	p.Module.Context.Runtime.Observe(&core.Hooks{Compiled: func(*core.Module, string, time.Duration) { compiled++ }})
	for size := 2; size <= 20; size++ {
		p.Run("k", cputest.Range1D(size, size), cputest.Buffer(out))
	}
	if out[0] != 140 || compiled != 9 {
		t.Errorf("total = %d after %d variants, want 140 after 8 specialised ones and the generic one", out[0], compiled)
	}
}

func TestChosenLocalSizeDivides(t *testing.T) {
	k, err := cputest.Build(t, native, countVisits, "").Module.Kernel("seeing")
	if err != nil {
		t.Fatal(err)
	}
	defer k.Release()
	sizes := []uint64{1, 2, 7, 48, 97, 1000, 1024, 1 << 20}
	for i := range len(sizes) * len(sizes) * 3 {
		global := [3]uint64{sizes[i%8], sizes[i/8%8], sizes[i/64]}
		local := k.LocalSize(global)
		if global[0]%local[0]+global[1]%local[1]+global[2]%local[2] != 0 || local[0]*local[1]*local[2] > uint64(k.Limits.MaxGroupSize) {
			t.Errorf("local size %v for %v", local, global)
		}
		if multiple := uint64(k.Limits.GroupMultiple); global[0]%multiple == 0 && local[0]%multiple != 0 {
			t.Errorf("local size %v for %v leaves some of %d lanes idle", local, global, multiple)
		}
	}
}

func TestEveryISAFindsItsLibraryFunctions(t *testing.T) {
	for _, isa := range cputest.ISAs() {
		p := cputest.Build(t, cputest.Target{ISA: isa}, `kernel void k(global float *f, global double *d, global half *h) {
			float x = f[0]; double y = d[0];
			vstore_half(x, 0, h); vstore_half(y, 1, h);
			f[0] = floor(x) + ceil(x) + trunc(x) + rint(x) + round(x) + fma(x, x, x) + vload_half(2, h);
			d[0] = floor(y) + ceil(y) + trunc(y) + rint(y) + round(y) + fma(y, y, y);
		}`, "")
		f, d, h := []float32{2.5}, []float64{2.5}, []uint16{0, 0, 0x3c00}
		p.Run("k", cputest.Range1D(1, 1), cputest.Buffer(f), cputest.Buffer(d), cputest.Buffer(h))
		if f[0] != 21.75 || d[0] != 20.75 || h[0] != 0x4100 || h[1] != 0x4100 {
			t.Errorf("%v: got %v, %v and %#x", isa, f, d, h)
		}
	}
}

func TestAdvertisedSubgroupSizes(t *testing.T) {
	for _, size := range cputest.NewContext(t, native).Devices[0].Info().SubgroupSizes {
		p := cputest.Build(t, native, `__attribute__((intel_reqd_sub_group_size(N)))
			kernel void k(global int *out) { out[get_global_id(0)] = sub_group_reduce_add(1); }`, fmt.Sprint("-cl-std=CL3.0 -DN=", size))
		out := make([]int32, 128)
		p.Run("k", cputest.Range1D(len(out), 64), cputest.Buffer(out))
		if int(slices.Min(out)) != size || int(slices.Max(out)) != size {
			t.Errorf("sub-groups of %d counted %v", size, out)
		}
	}
}

func TestPrintf(t *testing.T) {
	p := cputest.Build(t, native, `kernel void k(int n) { if (get_global_id(0) == 77) printf("n=%d\n", n); }`, "")
	for n := range int32(2) {
		p.Run("k", cputest.Range1D(1000, 0), cputest.Value(n))
	}
	if got := p.Output.String(); got != "n=0\nn=1\n" {
		t.Errorf("printed %q", got)
	}
}

func TestFaultFailsOnlyTheLaunch(t *testing.T) {
	p := cputest.Build(t, native, `kernel void store(global int *a) { a[get_global_id(0)] = 1; }`, "")
	a := make([]int32, 1<<16)
	for _, extra := range []int{1, 1000} {
		err := p.Try("store", cputest.Range1D(len(a)+extra, 0), cputest.Buffer(a))
		if fault, ok := errors.AsType[*device.Fault](err); !ok || fault.Kernel != "store" || !strings.Contains(fault.Cause, "invalid memory access") {
			t.Fatalf("got %v, want a fault", err)
		}
		p.Run("store", cputest.Range1D(len(a), 0), cputest.Buffer(a))
	}
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("the guard kept a fault from Go's own handler")
		}
	}()
	var nowhere *[]int32
	t.Log(*nowhere)
}

func TestLargePrivateArraysRunOrAreRefused(t *testing.T) {
	const source = `kernel void k(global int *a) {
		int own[N];
		for (int i = 0; i < N; i++) own[i] = i + a[0];
		a[get_global_id(0) + 1] = own[a[get_global_id(0) + 1]];
	}`
	a := []int32{1, 5, 200000}
	cputest.Build(t, native, source, "-DN=262144").Run("k", cputest.Range1D(2, 2), cputest.Buffer(a))
	if !slices.Equal(a, []int32{1, 6, 200001}) {
		t.Errorf("got %v", a)
	}
	if err := cputest.Build(t, native, source, "-DN=10000000").Try("k", cputest.Range1D(2, 2), cputest.Buffer(a)); !errors.Is(err, device.ErrResources) {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestDenormalsAreKeptUnlessWaived(t *testing.T) {
	const denormal = float32(0x1p-127)
	for options, want := range map[string]float32{"": denormal, "-cl-denorms-are-zero": 0} {
		x := []float32{2 * denormal, 0.5}
		cputest.Build(t, native, `kernel void k(global float *x) { x[0] *= x[1]; }`, options).Run("k", cputest.Range1D(1, 1), cputest.Buffer(x))
		if x[0] != want || 2*denormal*x[1] == 0 {
			t.Errorf("with %q: got %g, want %g; the host then computes %g", options, x[0], want, 2*denormal*x[1])
		}
	}
}

func BenchmarkLaunch(b *testing.B) {
	p := cputest.Build(b, cputest.Target{ISA: x86.HostISA()}, `kernel void k(int unused) {}`, "")
	k, err := p.Module.Kernel("k")
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct{ items, batch int }{{1, 1}, {1, 10000}, {1 << 12, 1}, {1 << 24, 1}} {
		b.Run(fmt.Sprintf("items=%d/batch=%d", c.items, c.batch), func(b *testing.B) {
			b.ReportAllocs()
			for i := 1; b.Loop(); i++ {
				err := k.SetValue(0, make([]byte, 4))
				launch, launchErr := k.Launch(cputest.Range1D(c.items, 1))
				if err = errors.Join(err, launchErr); err == nil {
					err = p.Queue.Enqueue(launch, nil, nil)
				}
				if err == nil && i%c.batch == 0 {
					err = p.Queue.Finish(core.Forever)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
