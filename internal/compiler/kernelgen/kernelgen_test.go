package kernelgen

import (
	"reflect"
	"strings"
	"testing"
)

// Package difftest checks that the kernels compile, end, and do nothing undefined.

func TestSeedDecidesAll(t *testing.T) {
	if !reflect.DeepEqual(Generate(5), Generate(5)) || Generate(5).Source() == Generate(6).Source() {
		t.Error("kernels do not correspond to seeds")
	}
}

func TestEveryTrapOccurs(t *testing.T) {
	var all strings.Builder
	uneven := 0
	for seed := range uint64(200) {
		k := Generate(seed)
		if all.WriteString(k.Source()); k.Uneven() {
			uneven++
		}
	}
	for _, want := range []string{
		"      barrier(", "continue;", "    goto label", ") goto label", "switch (", "k2++", "return; }", "+= helper1(",
		"atomic_inc", "sub_group_scan", "*nothing", "in[ui - 1]", "*--q", "local [3 5]", "offset [42949672", "offset [21474836",
	} {
		if !strings.Contains(all.String(), want) {
			t.Errorf("no kernel has %q", want)
		}
	}
	if uneven == 0 {
		t.Error("no launch is uneven")
	}
}

func TestReduceKeepsOnlyWhatMatters(t *testing.T) {
	for seed := range uint64(20) {
		k := Generate(seed)
		hasSwitch := func() bool { return strings.Contains(k.Source(), "switch (") }
		if !hasSwitch() {
			continue
		}
		k.Reduce(hasSwitch)
		if text := k.Source(); strings.Count(text, "switch (") != 1 || strings.Count(text, "\n") > 30 {
			t.Errorf("seed %d is left with\n%s", seed, text)
		}
	}
}
