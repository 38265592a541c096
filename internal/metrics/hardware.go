package metrics

import (
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"sync"

	"vitro/internal/device"
)

const hardwareDomain = 4

// hardwareSource reads the performance counters of one device. Each quantity of
// its own is a sum, such as "a -b": counters that are added, or with "-" taken off.
type hardwareSource struct {
	meter  device.Meter
	sums   sync.Map // from Quantity to string
	warned sync.Once
}

// measuredLaunches is the empty sum.
var measuredLaunches = Quantity{Code: codeHardware}

// sum returns a quantity whose code is the same in every process.
func (s *hardwareSource) sum(terms string) Quantity {
	q := Quantity{Code: codeHardware | crc32.ChecksumIEEE([]byte(terms))}
	s.sums.Store(q, terms)
	return q
}

func (s *hardwareSource) Open(d device.Device) (c Catalog, err error) {
	if s.meter, err = device.MeterOf(d); err != nil {
		if _, ok := d.(device.Metered); ok {
			s.warn("there are no hardware metrics", err)
		}
		return c, err
	}
	for _, curated := range s.curated() {
		for _, sampling := range []Sampling{TimeBased, EventBased} {
			if own := s.fitting(curated.Metrics, sampling); len(own) > 0 {
				g := group(curated.Name, curated.Description, hardwareDomain, own)
				g.Sampling = sampling
				c.Groups = append(c.Groups, withMeasuredLaunches(g))
			}
		}
	}
	c.Programmables, c.Fits = s.programmables(), s.fits
	return c, nil
}

func withMeasuredLaunches(g GroupSpec) GroupSpec {
	if g.Sampling == EventBased {
		g.Metrics = append(g.Metrics, MetricSpec{
			Name: "MeasuredLaunches", Component: "Device", Kind: Count, Units: "launches", Of: measuredLaunches, Limit: launches,
			Description: "Those of the launches that are in the hardware's counts. The others ran while something else had the counters.",
		})
	}
	return g
}

// warn says the first thing that has gone wrong, for which the API has no place.
func (s *hardwareSource) warn(what string, err error) {
	s.warned.Do(func() { fmt.Fprintf(os.Stderr, "vitro: %s: %v\n", what, err) })
}

// fitting returns as many of some metrics as the card reads in one pass, favouring the first.
func (s *hardwareSource) fitting(metrics []MetricSpec, sampling Sampling) (kept []MetricSpec) {
	if s.fits(metrics, sampling) == nil {
		return metrics
	}
	for _, m := range metrics {
		if more := append(kept, m); s.fits(more, sampling) == nil { //nolint:gocritic // kept grows only if m fits
			kept = more
		}
	}
	return kept
}

func (s *hardwareSource) fits(metrics []MetricSpec, sampling Sampling) (err error) {
	var quantities []Quantity
	for _, m := range metrics {
		quantities = append(quantities, m.Of, m.Per, m.Limit)
	}
	counters := s.plan(quantities).counters
	if sampling&EventBased != 0 {
		err = s.meter.Fits(device.PerLaunch, counters)
	}
	if sampling&TimeBased != 0 && err == nil {
		err = s.meter.Fits(device.Sampled, counters)
	}
	return err
}

func (s *hardwareSource) Configure(quantities []Quantity) (Configuration, error) {
	return s.plan(quantities), nil
}

// hardwarePlan is the source's Configuration. The package's own quantities come from its measurement.
type hardwarePlan struct {
	*measurement
	source   *hardwareSource
	counters []string
	terms    []hardwareTerm
}

// hardwareTerm puts one counter into one column of a row.
type hardwareTerm struct {
	column, counter int
	negative        bool
}

func (s *hardwareSource) plan(quantities []Quantity) *hardwarePlan {
	p := &hardwarePlan{measurement: &measurement{quantities: quantities}, source: s}
	for column, q := range quantities {
		stored, _ := s.sums.Load(q)
		terms, _ := stored.(string)
		for term := range strings.FieldsSeq(terms) {
			name, negative := strings.CutPrefix(term, "-")
			if !slices.Contains(p.counters, name) {
				p.counters = append(p.counters, name)
			}
			p.terms = append(p.terms, hardwareTerm{column, slices.Index(p.counters, name), negative})
		}
	}
	return p
}

// place puts the sums of some counts into a row. A difference is never below zero.
func (p *hardwarePlan) place(row, counts []uint64) {
	for _, t := range p.terms {
		row[t.column] = 0
	}
	for _, t := range p.terms {
		if n := counts[t.counter]; t.negative {
			row[t.column] -= min(n, row[t.column])
		} else {
			row[t.column] += n
		}
	}
}
