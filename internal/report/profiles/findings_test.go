package profiles

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"vitro/internal/compiler/counters"
)

// warps is how many the kernels below run: enough for any GPU.
const warps = 1 << 20

// kernelOf makes a kernel of full warps that take 100 instructions each, and adds the lines to it.
func kernelOf(name string, took time.Duration, lines ...Line) Kernel {
	k := Kernel{Name: name, Timing: Timing{Launches: 1, Time: took}, Lines: lines, Counters: &counters.Values{
		counters.Warps: warps, counters.WorkItems: 32 * warps, counters.WarpInstructions: 100 * warps, counters.Instructions: 3200 * warps,
	}}
	for _, line := range lines {
		k.Counters.Add(&line.Counters)
	}
	return k
}

// accessLine makes a line with one request for each warp.
func accessLine(number int, space string, cost, excess uint64) Line {
	line := Line{File: "k.cl", Line: number, Accesses: []Access{{Space: space, Requests: warps, Cost: cost * warps, Excess: excess * warps}}}
	line.Counters[map[string]counters.Counter{GlobalSpace: counters.GlobalSectors, LocalSpace: counters.BankConflicts}[space]] = cost * warps
	return line
}

func TestFindingsAreRankedByWaste(t *testing.T) {
	ragged := kernelOf("ragged", 400, Line{File: "k.cl", Line: 5, Counters: counters.Values{counters.Branches: 10, counters.DivergentBranches: 5}})
	ragged.Counters[counters.Instructions] /= 4
	narrow := kernelOf("narrow", 100)
	narrow.Counters[counters.WorkItems] /= 2
	narrow.Counters[counters.Instructions] /= 2
	tiny := kernelOf("tiny", 40)
	tiny.Launches = warps / 32
	p := Profile{Kernels: []Kernel{
		kernelOf("misaligned", 1e6, accessLine(1, GlobalSpace, 5, 1)),
		kernelOf("harmless", 1e6, accessLine(2, LocalSpace, 1, 1)),
		kernelOf("both", 1000, accessLine(3, LocalSpace, 44, 44), accessLine(4, GlobalSpace, 32, 28)),
		ragged, narrow, tiny,
	}}
	var got []string
	for _, f := range p.Findings() {
		got = append(got, fmt.Sprintf("%s:%d %s %.2f", f.Kernel.Name, f.Line, f.Problem, f.Share))
	}
	// The kernel "both" costs 100 + 44 + 8*32 = 400 slots a warp.
	want := []string{
		"both:4 uncoalesced access 0.56", "ragged:5 divergence 0.75", "both:3 bank conflict 0.11",
		"narrow:0 partly filled warps 0.50", "tiny:0 small launch 0.75",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%q, want\n%q", got, want)
	}
}

func TestALinesLoadsAndStoresAreOneFinding(t *testing.T) {
	line := accessLine(4, GlobalSpace, 32, 28)
	line.Counters[counters.GlobalSectors] *= 2
	line.Accesses = append(line.Accesses, line.Accesses[0])
	line.Accesses[1].Store = true
	found := (&Profile{Kernels: []Kernel{kernelOf("k", 1, line)}}).Findings()
	if len(found) != 1 || found[0].Share != 2*8*28/(100+2*8*32.0) || !strings.Contains(found[0].Measured, "load") || !strings.Contains(found[0].Measured, "store") {
		t.Errorf("got %+v", found)
	}
}

func TestTextOfCountedSample(t *testing.T) {
	p, err := Read("testdata/profile-v1-counters.json")
	if err != nil {
		t.Fatal(err)
	}
	const want = "  " + CountedTimes + `

What to fix
  1. examples/transpose.cl:8: uncoalesced access  about 55% of transpose_naive
         out[x * side + y] = in[y * side + x];
     A warp's store touches 16.0 sectors of 32 bytes, where 4.0 would do.
     Neighbouring work-items use addresses that are far apart. Let get_global_id(0) step through
     consecutive elements, or reorder the data in local memory.

Counters
  work-items  flops  global  sectors/req   local  conflicts/req  busy lanes  kernel
      89.1 M      0  713 MB         10.0     0 B              -        32.0  transpose_naive
      89.1 M      0  713 MB          4.0  713 MB            1.0        32.0  transpose_tiled
`
	if got := text(t, p); !strings.Contains(got, want) {
		t.Errorf("got:\n%s\nwant within it:\n%s", got, want)
	}
}

func TestKernelWithoutLinesNamesTheFlag(t *testing.T) {
	line := accessLine(0, GlobalSpace, 32, 28)
	line.File = ""
	got := text(t, &Profile{Kernels: []Kernel{kernelOf("bare", 1, line)}})
	if !strings.Contains(got, "1. uncoalesced access") || !strings.Contains(got, "bare has no line information: compile it with -g") {
		t.Errorf("got:\n%s", got)
	}
}

func TestHostTable(t *testing.T) {
	p := Profile{Calls: []Call{{"clFinish", 2, 900, 800}, {"clSetKernelArg", 5, 90, 30}}, Waits: Waits{1, 700}}
	const want = `Host
    time  count  bytes  activity
  990 ns      7         API calls
  900 ns      2           clFinish
   90 ns      5           clSetKernelArg
  700 ns      1         blocking waits
`
	if got := text(t, &p); !strings.HasSuffix(got, want) {
		t.Errorf("got:\n%s", got)
	}
}
