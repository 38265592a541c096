package metrics

import (
	"fmt"
	"slices"
)

// origin is a source, opened for one root device.
type origin struct {
	service *Service
	source  Source
	id      uint32
	fits    func([]MetricSpec, Sampling) error // as in Catalog
}

// admits says why a metric cannot be collected beside some others of the source.
func (o *origin) admits(others []*Metric, m *Metric, sampling Sampling) error {
	if o.fits == nil {
		return nil
	}
	var specs []MetricSpec
	for _, other := range others {
		specs = append(specs, other.MetricSpec)
	}
	if err := o.fits(append(specs, m.MetricSpec), sampling); err != nil {
		return fmt.Errorf("%w: the metric %q does not fit: %w", ErrInvalid, m.Name, err)
	}
	return nil
}

// Metric is a predefined metric, or one made from a programmable. Exported fields never change.
type Metric struct {
	MetricSpec
	origin   *origin
	domain   uint32
	sampling Sampling
	custom   bool
	groups   int // custom ones that have it
}

// Group is metrics of one source that are collected together. Exported fields never change.
type Group struct {
	Name, Description string
	Sampling          Sampling
	Custom            bool

	service     *Service
	metrics     []*Metric
	closed      bool
	activations int
	setup       *setup // cached until the group changes
}

// setup is all that collecting a group takes. Pools and streamers keep the one that they began with.
type setup struct {
	Configuration
	layout *Layout
}

func (o *origin) predefine(spec GroupSpec, sampling Sampling) *Group {
	g := &Group{Name: spec.Name, Description: spec.Description, Sampling: sampling, service: o.service, closed: true}
	for _, m := range spec.Metrics {
		g.metrics = append(g.metrics, &Metric{MetricSpec: m, origin: o, domain: spec.Domain, sampling: sampling})
	}
	return g
}

// Source returns the number of the metric's source.
func (m *Metric) Source() uint32 { return m.origin.id }

// Domain returns the number that the metric shares with those whose groups cannot be active beside its own.
func (m *Metric) Domain() uint32 { return m.domain }

// Metrics returns the group's metrics, in the order of their values.
func (g *Group) Metrics() []*Metric {
	g.service.mu.Lock()
	defer g.service.mu.Unlock()
	return slices.Clone(g.metrics)
}

// Layout returns what the group's raw data means.
func (g *Group) Layout() (*Layout, error) {
	g.service.mu.Lock()
	defer g.service.mu.Unlock()
	s, err := g.configure()
	if err != nil {
		return nil, err
	}
	return s.layout, nil
}

func (g *Group) configure() (*setup, error) {
	if !g.closed {
		return nil, fmt.Errorf("%w: the group %q has not been closed since it changed", ErrInvalid, g.Name)
	}
	if g.setup == nil {
		layout, quantities := layOut(g.metrics)
		configuration, err := g.metrics[0].origin.source.Configure(quantities)
		if err != nil {
			return nil, fmt.Errorf("%w: the group %q: %w", ErrUnavailable, g.Name, err)
		}
		g.setup = &setup{configuration, layout}
	}
	return g.setup, nil
}

// configured is configure for a group that is to be used on a device.
func (g *Group) configured(d *Device) (*setup, error) {
	s, err := g.configure()
	if err == nil && !slices.Contains(d.offer().origins, g.metrics[0].origin) {
		return nil, fmt.Errorf("%w: the group %q is another device's", ErrInvalid, g.Name)
	}
	return s, err
}

func (g *Group) sharesDomain(other *Group) bool {
	return slices.ContainsFunc(g.metrics, func(m *Metric) bool {
		return slices.ContainsFunc(other.metrics, func(n *Metric) bool { return m.domain == n.domain })
	})
}

// Concurrent sorts groups into sets, each of which can be active at once.
func (d *Device) Concurrent(groups []*Group) (sets [][]*Group) {
	d.service.mu.Lock()
	defer d.service.mu.Unlock()
	for _, g := range groups {
		i := slices.IndexFunc(sets, func(set []*Group) bool { return !slices.ContainsFunc(set, g.sharesDomain) })
		if i < 0 {
			i, sets = len(sets), append(sets, nil)
		}
		sets[i] = append(sets[i], g)
	}
	return sets
}
