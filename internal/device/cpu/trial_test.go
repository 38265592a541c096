package cpu

import (
	"slices"
	"testing"
	"time"
	"unsafe"

	"vitro/internal/compiler"
	"vitro/internal/compiler/toolchain"
	"vitro/internal/compiler/x86"
	"vitro/internal/device"
	"vitro/internal/must"
)

func TestJudge(t *testing.T) {
	times := func(n int, h heat) []heat { return slices.Repeat([]heat{h}, n) }
	const champion, rival, open = 0, 1, -1
	for name, c := range map[string]struct {
		heats []heat
		want  int
	}{
		"one slow heat":          {times(1, heat{1, 9}), open},
		"hopeless":               {times(heatsToLose, heat{1, 3}), champion},
		"slow only when cold":    {append(times(heatsToLose, heat{1, 3}), heat{1, 1}), open},
		"a rout":                 {times(heatsToWin, heat{3, 1}), rival},
		"a lead, so far":         {times(manyHeats-1, heat{10, 8}), open},
		"a lead":                 {times(manyHeats, heat{10, 8}), rival},
		"a draw":                 {times(manyHeats, heat{100, 97}), champion},
		"lost its core once":     {append(times(manyHeats, heat{10, 8}), heat{10, 1e6}), rival},
		"wins where it is cheap": {append(times(manyHeats, heat{2, 1}), times(3, heat{100, 200})...), champion},
	} {
		got, decided := judge(c.heats)
		if !decided {
			got = open
		}
		if got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

// Variants differ in the size of their scratch memory, and so in the place of a local argument.
func TestTrialsRunEachGroupOnce(t *testing.T) {
	d := New(Config{Toolchain: toolchain.Open(""), ISA: x86.HostISA(), Threads: 3, TuneAfter: time.Nanosecond})
	p, err := d.Compiler().Build(compiler.Source{Text: `kernel void k(global uint *sums, local uint *shared) {
		uint i = get_global_id(0), own[40], sum = 0;
		for (uint j = 0; j <= i % 40; j++) own[j] = j;
		shared[get_local_id(0)] = i;
		barrier(CLK_LOCAL_MEM_FENCE);
		for (uint j = 0; j <= i % 40; j++) sum += own[j];
		sums[i] += sum + shared[31 - get_local_id(0)];
	}`}, "")
	must.Do(t, err)
	m, err := d.Load(p, func(string, time.Duration) {})
	must.Do(t, err)
	defer m.Unload()
	k, err := m.Kernel("k")
	must.Do(t, err)
	s, err := d.NewStream(nil)
	must.Do(t, err)
	sums := make([]uint32, 1<<17)
	planned, err := k.Plan(device.Range{Dims: 1, Global: [3]uint64{uint64(len(sums)), 1, 1}, Local: [3]uint64{32, 1, 1}})
	must.Do(t, err)
	args := [2]uintptr{uintptr(unsafe.Pointer(&sums[0]))}
	launch := &device.Launch{Plan: planned, Args: unsafe.Slice((*byte)(unsafe.Pointer(&args)), 16), LocalBytes: 128}

	c, launches := planned.(*plan).variant.contest, uint32(0)
	allTried := func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.trials >= len(c.entries)
	}
	for ; !allTried(); launches++ {
		must.Do(t, s.Launch(launch))
	}
	if !slices.ContainsFunc(c.entries, func(e entry) bool { return e.spec.Width == 1 }) {
		t.Error("a kernel with a divergent loop was not tried one work-item at a time")
	}
	for i, got := range sums {
		if want := launches * uint32(i%40*(i%40+1)/2+(i^31)); got != want {
			t.Fatalf("after %d launches sums[%d] = %d, want %d", launches, i, got, want)
		}
	}
}

func TestGoodCodeTakesOverFromQuickCode(t *testing.T) {
	d := New(Config{Toolchain: toolchain.Open(""), ISA: x86.HostISA(), Threads: 2, TuneAfter: time.Nanosecond})
	p, err := d.Compiler().Build(compiler.Source{Text: "kernel void k(global uint *sums) { sums[get_global_id(0)] += get_local_id(0); }"}, "")
	must.Do(t, err)
	p, err = compiler.Derive(p, "k", func(d *compiler.Draft) error { d.Bulky = true; return nil })
	must.Do(t, err)
	m, err := d.Load(p, func(string, time.Duration) {})
	must.Do(t, err)
	defer m.Unload()
	k, err := m.Kernel("k")
	must.Do(t, err)
	s, err := d.NewStream(nil)
	must.Do(t, err)
	sums := make([]uint32, 1<<16)
	planned, err := k.Plan(device.Range{Dims: 1, Global: [3]uint64{uint64(len(sums)), 1, 1}, Local: [3]uint64{32, 1, 1}})
	must.Do(t, err)
	arg := uintptr(unsafe.Pointer(&sums[0]))
	launch := &device.Launch{Plan: planned, Args: unsafe.Slice((*byte)(unsafe.Pointer(&arg)), 8)}

	quick, launches := planned.(*plan).variant, uint32(0)
	for good := false; !good; launches++ {
		good = quick.contest.champion.Load() != quick
		must.Do(t, s.Launch(launch))
	}
	for i, got := range sums {
		if want := launches * uint32(i%32); got != want {
			t.Fatalf("after %d launches sums[%d] = %d, want %d", launches, i, got, want)
		}
	}
}
