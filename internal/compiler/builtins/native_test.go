package builtins_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
)

var every = flag.Int("every", 29, "run one in this many checks as machine code; 1 for all")

// eachTarget runs a test for each instruction set, and gives each a different share of the checks.
func eachTarget(t *testing.T, test func(t *testing.T, target cputest.Target, share int)) {
	t.Helper()
	for i, isa := range cputest.ISAs() {
		t.Run(isa.String(), func(t *testing.T) { test(t, cputest.Target{ISA: isa, Threads: 2}, 7*i) })
	}
}

// kernelsOf returns one share of the checks, in runs that are short enough to compile quickly.
func kernelsOf[T check | groupCheck](checks []T, share int) [][]T {
	var some []T
	for i := share % *every; i < len(checks); i += *every {
		some = append(some, checks[i])
	}
	return slices.Collect(slices.Chunk(some, 16))
}

func runNatively(t *testing.T, target cputest.Target, body string, l launch, m memory) (output string) {
	t.Helper()
	p := cputest.Load(t, target, build(t, body))
	p.Run("k", device.Range{Dims: 3, Global: sizes(l.global), Local: sizes(l.local), Offset: sizes(l.offset)}, cputest.Buffer(m))
	return p.Output.String()
}

func TestValuesNatively(t *testing.T) {
	var checks []check
	for _, family := range families {
		checks = append(checks, family.checks()...)
	}
	eachTarget(t, func(t *testing.T, target cputest.Target, share int) {
		for _, some := range kernelsOf(checks, share) {
			b := newBatch(some, valueItems)
			runNatively(t, target, b.source.String(), valueLaunch, b.memory)
			b.verify(t)
		}
	})
}

func TestGroupsNatively(t *testing.T) {
	eachTarget(t, func(t *testing.T, target cputest.Target, share int) {
		for _, some := range kernelsOf(groupChecks(), share) {
			b := newGroupBatch(some)
			runNatively(t, target, b.source.String(), groupLaunch, b.memory)
			b.verify(t)
		}
		b := newCopyBatch()
		runNatively(t, target, b.source.String(), oneGroup, b.memory)
		b.verify(t)
	})
}

func TestPrintfNatively(t *testing.T) {
	var want []string
	for i := 1; i < valueItems; i += 2 {
		want = append(want, fmt.Sprintf("%03d %s %d.5,0.0,-1.0\n", i, "abc"[i%3:], i))
	}
	eachTarget(t, func(t *testing.T, target cputest.Target, _ int) {
		output := runNatively(t, target, `int i = get_global_id(0);
			if (i & 1) printf("%03d %s %.1v3hlf\n", i, memory + i % 3, (float3)(i + 0.5f, 0, -1));`, valueLaunch, memory("abc\x00"))
		if got := slices.Sorted(strings.Lines(output)); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// An element that is out of range may give any value, but must not change those beside it.
func TestConversionOutOfRangeSparesNeighbours(t *testing.T) {
	var checks []check
	for _, from := range []ctype{float, double} {
		for _, to := range []ctype{char, uchar, short, ushort, cint, cuint} {
			checks = append(checks, conversionCheck(from.of(4), to.of(4), "", ""), conversionCheck(from.of(2), to.of(2), "", "_rtp"))
		}
	}
	eachTarget(t, func(t *testing.T, target cputest.Target, _ int) {
		b := newBatch(checks, valueItems)
		runNatively(t, target, b.source.String(), valueLaunch, b.memory)
		b.verify(t)
	})
}
