// Package pprof writes a profile in the format that go tool pprof opens.
//
// A kernel is a function, and its source lines are locations. Time is measured for whole launches,
// so all of a kernel's is on the line where it starts.
package pprof

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"vitro/internal/compiler/counters"
	"vitro/internal/report"
	"vitro/internal/report/profiles"
)

// The sample types that come before the counters.
const (
	timeIndex = iota
	launchesIndex
	firstCounterIndex
)

// Write writes p, compressed. The counters are among the sample types only if p has any.
func Write(p *profiles.Profile, w io.Writer) error {
	b := builder{functions: map[functionKey]*profile.Function{}}
	b.SampleType = []*profile.ValueType{{Type: "time", Unit: "nanoseconds"}, {Type: "launches", Unit: "count"}}
	b.DefaultSampleType = "time"
	// The one mapping says that no symbols are left to look up.
	b.Mapping = []*profile.Mapping{{ID: 1, File: "kernels", HasFunctions: true, HasFilenames: true, HasLineNumbers: true}}
	b.Comments = []string{"Device: " + report.Printable(strings.Join(p.Devices, "; "))}
	if p.Counted {
		b.Comments = append(b.Comments, profiles.CountedTimes)
	}
	if p.HasCounters() {
		for c := range counters.NumCounters {
			b.SampleType = append(b.SampleType, &profile.ValueType{Type: c.String(), Unit: unitOf(c)})
		}
	}
	for i := range p.Kernels {
		b.addTimes(&p.Kernels[i])
		b.addCounters(&p.Kernels[i])
	}
	return b.Write(w)
}

func unitOf(c counters.Counter) string {
	if strings.HasSuffix(c.String(), "_bytes") {
		return "bytes"
	}
	return "count"
}

type builder struct {
	profile.Profile
	functions map[functionKey]*profile.Function
}

type functionKey struct{ name, file string }

func (b *builder) addTimes(k *profiles.Kernel) {
	start := profiles.Line{File: k.File}
	if i := slices.IndexFunc(k.Lines, func(l profiles.Line) bool { return l.Counters[counters.WorkItems] > 0 }); i >= 0 {
		start = k.Lines[i]
	}
	shapes := k.Shapes
	if len(shapes) == 0 {
		shapes = []profiles.Shape{{Timing: k.Timing}}
	}
	for _, shape := range shapes {
		s := b.sample(k, start)
		s.Value[timeIndex], s.Value[launchesIndex] = int64(shape.Time), clamp(shape.Launches)
		s.Label["shape"] = []string{shape.Describe()}
	}
}

func (b *builder) addCounters(k *profiles.Kernel) {
	lines := k.Lines
	if len(lines) == 0 && k.Counters != nil {
		lines = []profiles.Line{{File: k.File, Counters: *k.Counters}}
	}
	for _, line := range lines {
		s := b.sample(k, line)
		for c, n := range line.Counters {
			s.Value[firstCounterIndex+c] = clamp(n)
		}
	}
}

// sample adds a sample at a line of a kernel, with values of zero.
func (b *builder) sample(k *profiles.Kernel, at profiles.Line) *profile.Sample {
	key := functionKey{report.Printable(k.Name), report.Printable(at.File)}
	if b.functions[key] == nil {
		// With no system name, pprof leaves the name alone, template arguments and all.
		b.functions[key] = &profile.Function{ID: uint64(len(b.Function) + 1), Name: key.name, Filename: key.file}
		b.Function = append(b.Function, b.functions[key])
	}
	location := &profile.Location{
		ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0],
		Line: []profile.Line{{Function: b.functions[key], Line: int64(at.Line)}},
	}
	s := &profile.Sample{
		Location: []*profile.Location{location}, Value: make([]int64, len(b.SampleType)),
		Label: map[string][]string{"device": {report.Printable(k.Device)}, "program": {report.Printable(k.Describe())}},
	}
	b.Location, b.Sample = append(b.Location, location), append(b.Sample, s)
	return s
}

func clamp(n uint64) int64 { return int64(min(n, math.MaxInt64)) }
