package e2e_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"vitro/internal/compiler/counters"
	"vitro/internal/report/profiles"
)

func TestCountersAreSummedByLineAndShape(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	r := d.mustRun("profile --counters --json p.json" + builtClient + "launch add 64 8 3 launch add 320 0 2 print")
	if r.Stdout != "5\n" {
		t.Errorf("the result is %q", r.Stdout)
	}
	wantText(t, r.Stderr, profiles.CountedTimes, "small launch", "API calls", "blocking waits", "device to host")

	p := d.profile("p.json")
	k := &p.Kernels[0]
	const items, warps = 3*64 + 2*320, 3*8 + 2*10
	if c := k.Counters; !p.Counted || c[counters.WorkItems] != items || c[counters.GlobalRequests] != 2*warps {
		t.Errorf("got %+v", c)
	}
	if l := k.Lines; len(l) != 1 || l[0].File != "src/count.cl" || l[0].Line != 4 || l[0].Counters != *k.Counters {
		t.Errorf("the lines are %+v", l)
	}
	for _, s := range k.Shapes {
		if got := s.Counters[counters.WorkItems]; got != s.Launches*s.Global[0] {
			t.Errorf("%d work-items in %+v", got, s)
		}
	}
	if got := p.SourceText(k, "src/count.cl"); got != countingSource {
		t.Errorf("the saved source is %q", got)
	}
	if !slices.ContainsFunc(p.Calls, func(c profiles.Call) bool { return c.Name == "clEnqueueNDRangeKernel" && c.Count == 5 }) {
		t.Errorf("the calls are %+v", p.Calls)
	}
}

func TestCountersDoNotDependOnTheMachineOrOnACrash(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	const work = builtClient + "launch add 1000 0 2 "
	d.mustRun("profile --counters --json a.json" + work)
	d.Setenv("VITRO_ISA", "sse2")
	d.Setenv("VITRO_THREADS", "5")
	d.Setenv("VITRO_WIDTH", "4")
	d.run(fmt.Sprintf("profile --counters --json b.json%sraise %d", work, syscall.SIGKILL))
	if a, b := d.profile("a.json").Kernels[0].Lines, d.profile("b.json").Kernels[0].Lines; len(a) == 0 || !reflect.DeepEqual(a, b) {
		t.Errorf("one run has\n%+v, and the other\n%+v", a, b)
	}
}

func TestOnlyChosenLaunchesAreCounted(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.mustRun("profile --counters --json p.json --kernel-name add --launch-skip 1 --launch-count 2" + builtClient +
		"launch twice 64 8 1 launch add 16 8 2 launch add 64 8 2")
	if k := d.profile("p.json").Kernels; len(k) != 1 || k[0].Counters[counters.WorkItems] != 16+64 {
		t.Errorf("got %+v", k)
	}

	d.Setenv("VITRO_COUNTERS", "1") // as an outer command would leave it
	r := d.mustRun("profile --json p.json" + builtClient + "launch add 64 8 1")
	if p := d.profile("p.json"); p.Counted || p.HasCounters() || p.Sources != nil || strings.Contains(r.Stderr, "counted") {
		t.Errorf("without --counters: got %+v", p)
	}
}

func TestLinesOfHeadersAndKernelsThatSpin(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.WriteFile("lib/spread.h", "// A header.\nvoid put(global int *a, int i) { a[i * 16 % 4096] = 1; }\n")
	d.WriteFile("main.cl", `#include "spread.h"
		kernel void spread(global int *a) { put(a, get_global_id(0)); }
		kernel void spin(global int *a) { while (atomic_cmpxchg(a + 1, 0, 1)) {} atomic_xchg(a + 1, 0); }`)
	r := d.mustRun("profile --counters ./client build main.cl -Ilib launch spread 4096 64 1 launch spin 64 64 1")
	wantText(t, r.Stderr, "lib/spread.h:2: uncoalesced access", "void put(", "Not counted: kernel spin: ")
}
