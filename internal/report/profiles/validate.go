package profiles

import (
	"errors"
	"fmt"
	"slices"
)

// No run reaches these. Below them, sums of launches cannot wrap, and a roof fits on a chart.
const (
	maxLaunches = 1 << 40
	maxPeak     = 1e24
)

// validate says what no run can have written, though it is well-formed JSON. Views rely on the rest.
func (p *Profile) validate() error {
	for i := range p.Kernels {
		if err := p.Kernels[i].validate(); err != nil {
			return fmt.Errorf("kernel %d %w", i+1, err)
		}
	}
	for _, r := range p.Roofs {
		if min(r.Flops.PerSecond, r.Bandwidth.PerSecond) < 1 || max(r.Flops.PerSecond, r.Bandwidth.PerSecond) > maxPeak {
			return errors.New("a roof has impossible rates")
		}
	}
	return nil
}

func (k *Kernel) validate() error {
	switch {
	case k.Name == "":
		return errors.New("has no name")
	case k.impossible() || slices.ContainsFunc(k.Shapes, func(s Shape) bool { return s.impossible() }) ||
		slices.ContainsFunc(k.Parts, func(p Part) bool { return p.Time < 0 }):
		return errors.New("has an impossible time or number of launches")
	case k.Hardware != nil && (k.Hardware.Launches > k.Launches || k.Hardware.FlopsTime < 0 || k.Hardware.FlopsTime > k.Hardware.Time):
		return errors.New("has impossible hardware totals")
	case k.Counters == nil && len(k.Lines) > 0:
		return errors.New("has lines but no counters")
	}
	for _, l := range k.Lines {
		if l.Line < 0 || slices.ContainsFunc(l.Accesses, func(a Access) bool { return a.Excess > a.Cost }) {
			return fmt.Errorf("has an impossible line %d", l.Line)
		}
	}
	return nil
}

func (t *Timing) impossible() bool {
	return t.Launches == 0 || t.Launches > maxLaunches || min(t.Time, t.Min, t.Mean, t.Max) < 0
}
