package profiles

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"vitro/internal/compiler/counters"
	"vitro/internal/report"
)

// ofRank makes the profile of a rank whose one launch, if it takes any time, has an access.
func ofRank(rank int, took time.Duration) *Profile {
	p := sketch("k", "", 1, "10 a")
	p.Processes = []report.Process{{PID: 100 - rank, Rank: &rank}}
	p.Roofs = []Roof{{"cpu", Peak{PerSecond: float64(1 + rank)}, Peak{PerSecond: float64(9 - rank)}}}
	k := &p.Kernels[0]
	k.Timing = Timing{1, took, took, took, took}
	k.Shapes = []Shape{{Global: []uint64{8}, Timing: k.Timing, Counters: k.Counters}}
	k.Lines[0].Accesses = []Access{{Space: GlobalSpace, Requests: 1, Cost: 8, Excess: 4}}
	if took == 0 {
		p.Kernels = nil
	}
	return p
}

func TestMergeSumsAndKeepsTheSpread(t *testing.T) {
	first := ofRank(2, 10)
	p := Merge(first, ofRank(0, 20), ofRank(3, 0), ofRank(1, 60))
	if !reflect.DeepEqual(first, ofRank(2, 10)) {
		t.Errorf("an input was changed to %+v", first)
	}
	k := &p.Kernels[0]
	if len(p.Kernels) != 1 || len(p.Sources) != 1 || k.Timing != (Timing{3, 90, 10, 30, 60}) || k.Shapes[0].Timing != k.Timing {
		t.Errorf("got %+v", p)
	}
	for _, c := range []*counters.Values{k.Counters, k.Shapes[0].Counters, &k.Lines[0].Counters} {
		if *c != (counters.Values{counters.Flops: 30}) {
			t.Errorf("the counters are %v", *c)
		}
	}
	if want := []Access{{GlobalSpace, false, 3, 24, 12}}; !reflect.DeepEqual(k.Lines[0].Accesses, want) {
		t.Errorf("the accesses are %+v", k.Lines[0].Accesses)
	}
	if r := p.Roofs; len(r) != 1 || r[0].Flops.PerSecond != 4 || r[0].Bandwidth.PerSecond != 9 {
		t.Errorf("the roofs are %+v", r)
	}
	if got := p.Spread(k).String(); got != "across 3 of 4 ranks: min 10 ns, mean 30 ns, max 60 ns in rank 1" {
		t.Errorf("the spread is %q", got)
	}
	if got := text(t, p); !strings.Contains(got, "Time in each rank") || !strings.Contains(got, "3 of 4  10 ns  30 ns  60 ns   rank 1  k") {
		t.Errorf("got:\n%s", got)
	}
}

func TestMergingInStepsChangesNothing(t *testing.T) {
	a, b, c := ofRank(0, 20), ofRank(1, 60), ofRank(2, 10)
	if atOnce, inSteps := Merge(a, b, c), Merge(c, Merge(Merge(b), a)); !reflect.DeepEqual(atOnce, inSteps) {
		t.Errorf("at once:\n%+v\nin steps:\n%+v", atOnce, inSteps)
	}
}

func TestOneRankHasNoSpread(t *testing.T) {
	if p := Merge(ofRank(0, 20), ofRank(0, 30)); p.Spread(&p.Kernels[0]) != nil {
		t.Errorf("got %v", p.Spread(&p.Kernels[0]))
	}
}
