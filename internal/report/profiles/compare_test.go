package profiles

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"vitro/internal/compiler/counters"
	"vitro/internal/report"
)

// sketch makes a profile of one kernel. Each line is its source text, after its number of flops.
func sketch(name, options string, launches uint64, lines ...string) *Profile {
	k := Kernel{Name: name, Timing: Timing{Launches: launches}, Counters: new(counters.Values)}
	var source strings.Builder
	for i, text := range lines {
		number, text, _ := strings.Cut(text, " ")
		line := Line{File: "k.cl", Line: i + 1}
		if _, err := fmt.Sscan(number, &line.Counters[counters.Flops]); err == nil {
			k.Lines = append(k.Lines, line)
			k.Counters.Add(&line.Counters)
		}
		fmt.Fprintln(&source, text)
	}
	k.Program = report.Program{ID: source.String(), File: "k.cl", Options: options}
	return &Profile{Counted: true, Kernels: []Kernel{k}, Sources: []Source{{k.ID, "k.cl", source.String()}}}
}

func gateAt(t *testing.T, percent string) Gate {
	t.Helper()
	limit, err := ParsePercent(percent)
	if err != nil {
		t.Fatal(err)
	}
	return Gate{Percent: limit}
}

func TestGate(t *testing.T) {
	five := gateAt(t, "5%")
	perLaunch, onlyAtomics := five, five
	perLaunch.PerLaunch, onlyAtomics.Counters = true, []counters.Counter{counters.Atomics}
	k := func(launches uint64, flops string) *Profile { return sketch("k", "", launches, flops+" a") }
	variant := func(options, flops string) *Profile { return sketch("k", options, 1, flops+" a") }
	partly := k(1, "1")
	partly.Kernels[0].Uncounted = "no room"

	for name, c := range map[string]struct {
		before, after *Profile
		gate          Gate
		failures      int
	}{
		"the same":                  {k(1, "100"), k(1, "100"), gateAt(t, "0"), 0},
		"a fall":                    {k(1, "100"), k(1, "0"), five, 0},
		"at the threshold":          {k(1, "100"), k(1, "105"), five, 0},
		"past the threshold":        {k(1, "100"), k(1, "106"), five, 1},
		"at a threshold of 0.7%":    {k(1, "1000"), k(1, "1007"), gateAt(t, "0.7%"), 0},
		"one more than 2^60":        {k(1, "1152921504606846976"), k(1, "1152921504606846977"), gateAt(t, "0%"), 1},
		"a rise from zero":          {k(1, "0"), k(1, "1"), gateAt(t, "1000%"), 1},
		"no threshold":              {k(1, "1"), k(1, "100"), Gate{}, 0},
		"another counter":           {k(1, "1"), k(1, "100"), onlyAtomics, 0},
		"more launches":             {k(1, "100"), k(3, "300"), five, 1},
		"the same work, split":      {k(1, "100"), k(4, "100"), five, 0},
		"more launches, per launch": {k(1, "100"), k(3, "300"), perLaunch, 0},
		"dearer, per launch":        {k(4, "400"), k(1, "200"), perLaunch, 1},
		"a new kernel":              {k(1, "1"), Merge(k(1, "1"), sketch("other", "", 1, "1 a")), five, 1},
		"a kernel gone":             {Merge(k(1, "1"), sketch("other", "", 1, "1 a")), k(1, "1"), five, 0},
		"partly counted":            {k(1, "1"), partly, five, 1},
		"other options":             {variant("-DA", "100"), variant("-DB", "100"), five, 0},
		"variants that cancel out": {
			Merge(variant("-DA", "100"), variant("-DB", "200")), Merge(variant("-DB", "100"), variant("-DA", "200")), five, 1,
		},
	} {
		if got := Compare(c.before, c.after, c.gate); got.Failures() != c.failures {
			t.Errorf("%s: %d failures, want %d: %+v", name, got.Failures(), c.failures, got.Kernels)
		}
	}
}

func TestChangesAreTracedToLinesAcrossAnEdit(t *testing.T) {
	before := Merge(sketch("k", "", 1, "10 same", "20 old", "10 same", "5 removed"), sketch("gone", "", 1, "1 a"), sketch("still", "", 1, "1 b"))
	after := Merge(sketch("k", "", 2, "- // a remark", "10 same", "90 edited", "12 same"), sketch("new", "", 1, "1 a"), sketch("still", "", 1, "1 b"))
	after.Devices, after.Command = []string{"a device"}, []string{"./app"}
	var got strings.Builder
	if err := Compare(before, after, gateAt(t, "5%")).WriteText(&got); err != nil {
		t.Fatal(err)
	}
	const want = `Device:  a device
Program: ./app

Counters against the baseline  totals over all launches

k  k.cl
  launches went from 1 to 2
  baseline  now   change  counter
        45  112  +148.9%  flops  FAILS
                     +70    k.cl:3  edited
                      -5    k.cl:4 of the baseline  removed
                      +2    k.cl:4  same

new  k.cl
  new: the baseline has no kernel of this name to pair it with

gone  k.cl
  gone: it is only in the baseline

Unchanged: 1 of 4 kernels.
`
	if got.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", &got, want)
	}
}

func TestParsePercent(t *testing.T) {
	good := []string{"5%", "5", "0", "0.25%", "010%", "250%"}
	for _, text := range append(good, "", "%", "-1%", "five", "1e3", "1/2", "5%%", "1.2.3", "NaN", "0x10") {
		if _, err := ParsePercent(text); (err == nil) != slices.Contains(good, text) {
			t.Errorf("%q: got %v", text, err)
		}
	}
	if got, _ := ParsePercent("010%"); got.RatString() != "10" {
		t.Errorf("010%% is %v", got)
	}
}
