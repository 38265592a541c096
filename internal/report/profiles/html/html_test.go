package html

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"vitro/internal/compiler/counters"
	"vitro/internal/report/profiles"
)

func sample(t *testing.T) *profiles.Profile {
	t.Helper()
	p, err := profiles.Read("../testdata/merged-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func render(t *testing.T, p *profiles.Profile) string {
	t.Helper()
	var page strings.Builder
	if err := Write(p, &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestPageShowsWhatTheProfileHas(t *testing.T) {
	counted, plain := sample(t), sample(t)
	plain.Counted = false
	for i := range plain.Kernels {
		plain.Kernels[i].Counters, plain.Kernels[i].Lines = nil, nil
	}
	countedPage, plainPage := render(t, counted), render(t, plain)
	for _, part := range []string{profiles.CountedTimes, "uncoalesced access", `class="heat"`, "<svg", counted.Roofs[0].Bandwidth.Method} {
		if !strings.Contains(countedPage, part) || strings.Contains(plainPage, part) {
			t.Errorf("%q should be on the counted page alone", part)
		}
	}
	for _, part := range []string{"<h1>" + plain.Devices[0], "across 2 ranks", "--counters"} {
		if !strings.Contains(plainPage, part) {
			t.Errorf("%q is missing", part)
		}
	}
	if strings.Contains(countedPage, "ZgotmplZ") {
		t.Error("the template refused a value")
	}
	if page := render(t, profiles.Merge()); !strings.Contains(page, "No kernel launch") {
		t.Errorf("an empty profile gives:\n%s", page)
	}
}

func TestKernelsArePlacedUnderTheRoof(t *testing.T) {
	of := func(flops, bytes uint64) kernel {
		return kernel{Kernel: &profiles.Kernel{Timing: profiles.Timing{Time: time.Second}, Counters: &counters.Values{
			counters.Flops: flops, counters.GlobalLoadBytes: bytes / 2, counters.GlobalStoreBytes: bytes / 2,
		}}}
	}
	roof := profiles.Roof{Flops: profiles.Peak{PerSecond: 100e9}, Bandwidth: profiles.Peak{PerSecond: 10e9}}
	r := newRoofline(roof, []kernel{of(1e9, 1e9), of(10e9, 0), of(0, 0), of(0, 1e9)})

	// The axes run from 0.1 to 100 flops for each byte, and from 0.1 to 1000 GFLOP/s.
	got := fmt.Sprint(r.Foot, r.Ridge)
	for _, m := range r.Marks {
		got += fmt.Sprint("; ", m.At, m.End, " ", m.Intensity, " ", m.Reached, " ", m.Bound)
	}
	const want = "{0 75} {66.67 25}; {33.33 75} <nil> 1 0.1 memory; {100 50} <nil> ∞ 0.1 arithmetic; {0 100} &{100 25} 0 0.1 memory"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestOnlyTheSourceNearWhatRanIsShown(t *testing.T) {
	source := "a\n\nc\nd\n\nf\ng\n" + strings.Repeat("x\n", 20)
	got := ""
	for _, r := range amidSource([]row{{Number: 4}, {Number: 6}, {Number: 26}, {Number: 99}}, source) {
		if r.AfterGap {
			got += "… "
		}
		got += fmt.Sprint(r.Number, r.Text, " ")
	}
	if want := "3c 4d 5 6f 7g 8x 9x … 23x 24x 25x 26x 27x … 99 "; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
