package pprof

import (
	"bytes"
	"slices"
	"testing"

	"github.com/google/pprof/profile"

	"vitro/internal/compiler/counters"
	"vitro/internal/report/profiles"
)

func TestSamplesAddUpToTheProfile(t *testing.T) {
	p, err := profiles.Read("../testdata/merged-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if err := Write(p, &file); err != nil {
		t.Fatal(err)
	}
	parsed, err := profile.Parse(&file)
	if err != nil {
		t.Fatal(err)
	}
	type key struct {
		kind, kernel string
		line         int // or 0 for the whole kernel
	}
	got := map[key]uint64{}
	for _, s := range parsed.Sample {
		at := s.Location[0].Line[0]
		for i, value := range s.Value {
			got[key{parsed.SampleType[i].Type, at.Function.Name, 0}] += uint64(value)
			got[key{parsed.SampleType[i].Type, at.Function.Name, int(at.Line)}] += uint64(value)
		}
	}
	want := func(k key, value uint64) {
		if got[k] != value {
			t.Errorf("%+v is %d, want %d", k, got[k], value)
		}
	}
	for _, k := range p.Kernels {
		want(key{"time", k.Name, 0}, uint64(k.Time))
		want(key{"launches", k.Name, 0}, k.Launches)
		for c := range counters.NumCounters {
			want(key{c.String(), k.Name, 0}, k.Counters[c])
			for _, l := range k.Lines {
				want(key{c.String(), k.Name, l.Line}, l.Counters[c])
			}
		}
	}
	if !slices.Contains(parsed.Comments, profiles.CountedTimes) {
		t.Errorf("the comments are %q", parsed.Comments)
	}
}
