package counters_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"vitro/internal/compiler"
	"vitro/internal/compiler/builtins"
	. "vitro/internal/compiler/counters" //nolint:revive // the table below is all counters' names
	"vitro/internal/compiler/toolchain"
	"vitro/internal/compiler/x86"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu/cputest"
	"vitro/internal/settings"
)

var paperProgram = sync.OnceValues(func() (*compiler.Program, error) {
	text, err := os.ReadFile("testdata/paper.cl")
	if err != nil {
		return nil, err
	}
	c := compiler.Compiler{Toolchain: toolchain.Open(settings.Clang.Get()), Extensions: builtins.Extensions()}
	return c.Build(compiler.Source{Text: string(text)}, "-cl-std=CL3.0")
})

func load(t *testing.T, target cputest.Target) *cputest.Program {
	t.Helper()
	program, err := paperProgram()
	if err != nil {
		t.Fatal(err)
	}
	return cputest.Load(t, target, program)
}

func count(p *cputest.Program, kernel string, r device.Range, n int32, parts int) *core.LaunchRecord {
	buffer := func() cputest.Arg { return cputest.Buffer(make([]byte, 1<<16)) }
	return p.Count(kernel, r, parts, buffer(), buffer(), cputest.Value(n))
}

func square(global, localX, localY uint64) device.Range {
	return device.Range{Dims: 2, Global: [3]uint64{global, global}, Local: [3]uint64{localX, localY}}
}

type want map[Counter]uint64

var oneWarp = cputest.Range1D(32, 32)

// Where a kernel ends by storing a float for each work-item, that is 4 sectors for each warp.
var paperCases = []struct {
	kernel string
	shape  device.Range
	n      int32
	want   want
}{
	{"copy", cputest.Range1D(256, 64), 0, want{
		WorkItems: 256, Warps: 8, GlobalLoadBytes: 1024, GlobalStoreBytes: 1024, GlobalRequests: 16, GlobalSectors: 64,
		Flops: 0, LocalRequests: 0, Branches: 0, Barriers: 0, Atomics: 0,
	}},
	{"shifted", oneWarp, 1, want{GlobalSectors: 5 + 4}},
	{"shifted", oneWarp, 8, want{GlobalSectors: 4 + 4}},
	{"strided", oneWarp, 0, want{GlobalSectors: 1 + 4}},
	{"strided", oneWarp, 1, want{GlobalSectors: 4 + 4}},
	{"strided", oneWarp, 3, want{GlobalSectors: 12 + 4}},
	{"strided", oneWarp, 100, want{GlobalSectors: 32 + 4, GlobalLoadBytes: 128}},
	{"strided_by_2", oneWarp, 0, want{GlobalSectors: 8 + 4}},
	{"reversed", oneWarp, 31, want{GlobalSectors: 4 + 4}},
	{"reversed", oneWarp, 32, want{GlobalSectors: 5 + 4}},
	{"broadcast", oneWarp, 7, want{GlobalSectors: 1 + 4, GlobalLoadBytes: 128}},
	{"scrambled", oneWarp, 1, want{GlobalSectors: 4 + 4}},
	{"scrambled", oneWarp, 4, want{GlobalSectors: 16 + 4}},
	{"scrambled", oneWarp, 500, want{GlobalSectors: 32 + 4}},
	{"bytes", oneWarp, 0, want{GlobalSectors: 2, GlobalLoadBytes: 32}},
	{"vectors", oneWarp, 0, want{GlobalRequests: 2, GlobalSectors: 32, GlobalLoadBytes: 512, GlobalStoreBytes: 512}},
	{"vload", oneWarp, 1, want{GlobalRequests: 2, GlobalSectors: 12 + 13, GlobalLoadBytes: 384, GlobalStoreBytes: 384}},
	{"structs", oneWarp, 0, want{GlobalRequests: 2, GlobalSectors: 80, GlobalLoadBytes: 1280, GlobalStoreBytes: 1280}},
	{"constants", oneWarp, 0, want{GlobalRequests: 1, GlobalLoadBytes: 0}},
	{"staged", oneWarp, 0, want{GlobalLoadBytes: 256, LocalStoreBytes: 256, GlobalStoreBytes: 64}},

	// Groups of 40 have warps of 32 and 8, and the second group starts at a sector too.
	{"copy", cputest.Range1D(80, 40), 0, want{WorkItems: 80, Warps: 4, GlobalRequests: 8, GlobalSectors: 20}},
	// The last group has 6 work-items.
	{"copy", cputest.Range1D(70, 64), 0, want{WorkItems: 70, Warps: 3, GlobalSectors: 18, GlobalLoadBytes: 280}},
	// Groups of 4 share sectors, but not requests.
	{"copy", cputest.Range1D(32, 4), 0, want{Warps: 8, GlobalRequests: 16, GlobalSectors: 16}},
	// Without a local size, 300 work-items are 2 groups of 150, with 5 warps each.
	{"copy", cputest.Range1D(300, 0), 0, want{WorkItems: 300, Warps: 10}},

	// A warp is 2 rows of 16: it loads 2 sectors from each, and stores 2 floats to each of 16 rows.
	{"transpose", square(32, 16, 16), 32, want{Warps: 32, GlobalRequests: 64, GlobalSectors: 32 * (4 + 16)}},
	{"transpose", square(32, 32, 2), 32, want{GlobalSectors: 32 * (4 + 32)}},
	{"transpose", square(32, 4, 8), 32, want{GlobalSectors: 32 * (8 + 4)}},

	{"banks", oneWarp, 0, want{BankConflicts: 0, LocalRequests: 2, LocalLoadBytes: 128, LocalStoreBytes: 128, Barriers: 1}},
	{"banks", oneWarp, 1, want{BankConflicts: 0}},
	{"banks", oneWarp, 2, want{BankConflicts: 1}},
	{"banks", oneWarp, 8, want{BankConflicts: 7}},
	{"banks", oneWarp, 32, want{BankConflicts: 31}},
	{"banks", oneWarp, 33, want{BankConflicts: 0}},
	{"banks", cputest.Range1D(10, 10), 32, want{BankConflicts: 9}},
	{"banks_by_32", oneWarp, 0, want{BankConflicts: 31}},
	{"banks_by_32", cputest.Range1D(10, 10), 0, want{BankConflicts: 9}},
	{"banks_in_pairs", oneWarp, 2, want{BankConflicts: 0}},
	{"banks_in_pairs", oneWarp, 32, want{BankConflicts: 15}},
	{"banks_of_1", oneWarp, 1, want{BankConflicts: 0}},
	{"banks_of_1", oneWarp, 32, want{BankConflicts: 7}},
	// 64 words need 2 passes, and 128 need 4.
	{"banks_of_8", oneWarp, 0, want{BankConflicts: 0}},
	{"banks_of_8", oneWarp, 1, want{BankConflicts: 0, LocalLoadBytes: 256}},
	{"banks_of_8", oneWarp, 2, want{BankConflicts: 4 - 2}},
	{"banks_of_8", oneWarp, 16, want{BankConflicts: 32 - 2}},
	{"banks_of_16", oneWarp, 1, want{BankConflicts: 0, LocalLoadBytes: 512}},
	{"banks_of_16", oneWarp, 2, want{BankConflicts: 8 - 4}},
	{"banks_of_16", oneWarp, 8, want{BankConflicts: 32 - 4}},
	// Two columns lie in 4 banks, 8 words deep. With rows of 17, (0, y) meets (15, y+1).
	{"columns", square(16, 16, 16), 16, want{LocalRequests: 16, BankConflicts: 8 * 7}},
	{"columns", square(16, 16, 16), 17, want{BankConflicts: 8 * 1}},
	{"columns", square(16, 16, 16), 18, want{BankConflicts: 0}},

	{"generic_pointer", oneWarp, 1, want{
		GlobalStoreBytes: 32, GlobalRequests: 1, GlobalSectors: 8, LocalStoreBytes: 16, LocalRequests: 1, BankConflicts: 1,
	}},

	{"even_only", oneWarp, 0, want{Branches: 1, DivergentBranches: 1, GlobalLoadBytes: 64, GlobalSectors: 8}},
	{"first_few", cputest.Range1D(96, 96), 41, want{Branches: 3, DivergentBranches: 1, GlobalRequests: 4, GlobalSectors: 2 * (4 + 2)}},
	// One lane leaves at each of 32 tests, the last by itself. Lanes i+1 to 31 store in round i.
	{"ragged_loop", oneWarp, 0, want{
		Branches: 32, DivergentBranches: 31, GlobalStoreBytes: 4 * 31 * 32 / 2, GlobalRequests: 31, GlobalSectors: 7*4 + 8*(3+2+1),
	}},
	{"even_loop", cputest.Range1D(64, 32), 5, want{Branches: 12, DivergentBranches: 0, GlobalRequests: 10}},
	// Half the warp enters a cycle at its second store. Each entry starts an iteration, so the halves never meet.
	{"two_entries", oneWarp, 3, want{GlobalStoreBytes: 4 * (16*6 + 16*5), GlobalRequests: 6 + 5}},

	{"atomics", cputest.Range1D(192, 48), 3, want{Atomics: 3 * 192, Barriers: 3 * 4, GlobalRequests: 0}},
	{"flops", oneWarp, 0, want{Flops: 32 * (8 + 16 + 7 + 4)}},
	{"inlined", oneWarp, 0, want{Flops: 32 * 3, GlobalRequests: 5, GlobalSectors: 2*4 + 2*32 + 4}},
}

func TestCountersEqualThoseOnPaper(t *testing.T) {
	targets := []cputest.Target{{ISA: x86.HostISA(), Threads: 3}, {ISA: x86.SSE2, Threads: 1, Generic: true}}
	for _, target := range targets {
		t.Run(fmt.Sprint(target.ISA, "-", target.Threads), func(t *testing.T) {
			t.Parallel()
			p := load(t, target)
			for _, c := range paperCases {
				l := count(p, c.kernel, c.shape, c.n, 1)
				if l.Counts == nil {
					t.Fatal(l.Uncounted)
				}
				got := l.Counts.Total()
				for counter, n := range c.want {
					if got[counter] != n {
						t.Errorf("%s(%d) over %v: %v is %d, want %d", c.kernel, c.n, c.shape, counter, got[counter], n)
					}
				}
			}
		})
	}
}

func TestInlinedCodeIsChargedToItsOwnLine(t *testing.T) {
	p := load(t, cputest.Target{})
	counts := count(p, "inlined", oneWarp, 0, 1).Counts
	source := strings.Split(p.Module.Program.Sources[0].Text, "\n")
	sectors := map[string]uint64{}
	for _, term := range counts.Table.Terms {
		if n := term.Factor * counts.Slots()[term.Slot]; term.Counter == GlobalSectors && n > 0 {
			sectors[strings.Fields(source[counts.Table.Lines[term.Line].Number-1])[0]] += n
		}
	}
	if len(sectors) != 2 || sectors["float"] != 72 || sectors["b[ID]"] != 4 {
		t.Errorf("by the first word of their line, the sectors are %v", sectors)
	}
}

func TestPartsSumToTheWhole(t *testing.T) {
	p := load(t, cputest.Target{Threads: 2})
	r := cputest.Range1D(5*64, 64)
	whole := count(p, "first_few", r, 100, 1).Counts.Total()
	for parts, items := range map[int][]uint64{2: {128, 192}, 7: {0, 64, 64, 0, 64, 64, 64}} {
		counts := count(p, "first_few", r, 100, parts).Counts
		if counts.Total() != whole {
			t.Errorf("%d parts sum to %v, want %v", parts, counts.Total(), whole)
		}
		for i, part := range counts.Parts {
			if got := counts.Table.Total(part.Slots)[WorkItems]; got != items[i] {
				t.Errorf("part %d of %d has %d work-items, want %d", i, parts, got, items[i])
			}
		}
	}
}

func TestKernelThatSpinsRunsPlain(t *testing.T) {
	p := load(t, cputest.Target{})
	sum := make([]int32, 8)
	for range 2 {
		l := p.Count("lock", oneWarp, 1, cputest.Buffer(make([]int32, 8)), cputest.Buffer(sum), cputest.Value(int32(0)))
		if l.Counts != nil || !strings.Contains(fmt.Sprint(l.Uncounted), "waits for another work-item") {
			t.Errorf("got %+v", l)
		}
	}
	if sum[0] != 64 {
		t.Errorf("the sum is %d, want 64", sum[0])
	}
}

func TestHugeKernelRunsPlain(t *testing.T) {
	const depth = 16
	source := "uint f0(uint x) { return (x ^ x >> 7) * 9 + 1; }\n"
	for i := range depth {
		source += fmt.Sprintf("uint f%d(uint x) { return f%d(f%[2]d(x)); }\n", i+1, i)
	}
	source += fmt.Sprintf("kernel void k(global uint *a) { *a = f%d(*a); }", depth)
	got, want := []uint32{0}, uint32(0)
	for range 1 << depth {
		want = (want^want>>7)*9 + 1
	}
	l := cputest.Build(t, cputest.Target{}, source, "").Count("k", cputest.Range1D(1, 1), 1, cputest.Buffer(got))
	if got[0] != want || !strings.Contains(fmt.Sprint(l.Uncounted), "limit of 200000 instructions") {
		t.Errorf("got %d, want %d, and the launch was %+v", got[0], want, l)
	}
}

func TestLocalSize(t *testing.T) {
	for global, want := range map[[3]uint64][3]uint64{
		{1, 1, 512}:     {1, 1, 64},
		{1 << 20, 1, 1}: {256, 1, 1},
		{1600, 1, 1}:    {160, 1, 1},
		{1000, 1, 1}:    {250, 1, 1},
		{257, 1, 1}:     {1, 1, 1},
		{64, 6, 10}:     {64, 3, 1},
		{3, 5, 100}:     {3, 5, 10},
	} {
		if got := LocalSize(global); got != want {
			t.Errorf("%v: got %v, want %v", global, got, want)
		}
	}
}
