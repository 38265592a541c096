package metrics

import (
	"fmt"
	"slices"
)

// maxGroupMetrics keeps a group's quantities within what the formats can number.
const maxGroupMetrics = 4096

// Programmable is a template for metrics. It never changes.
type Programmable struct {
	ProgrammableSpec
	origin *origin
}

// Source returns the number of the programmable's source.
func (p *Programmable) Source() uint32 { return p.origin.id }

// NewMetric returns a metric, given values for the first parameters. The others take their defaults.
func (p *Programmable) NewMetric(name, description string, given []uint32) (*Metric, error) {
	if len(given) > len(p.Parameters) {
		return nil, fmt.Errorf("%w: %s has %d parameters, not %d", ErrInvalid, p.Name, len(p.Parameters), len(given))
	}
	values := slices.Clone(given)
	for i, parameter := range p.Parameters {
		if i >= len(given) {
			values = append(values, parameter.Values[0].Value)
		} else if !slices.ContainsFunc(parameter.Values, func(c Choice) bool { return c.Value == given[i] }) {
			return nil, fmt.Errorf("%w: %d is no value of %s", ErrInvalid, given[i], parameter.Name)
		}
	}
	spec := p.Make(values)
	spec.Name, spec.Description, spec.Component = name, description, p.Component
	return &Metric{MetricSpec: spec, origin: p.origin, domain: p.Domain, sampling: p.Sampling, custom: true}, nil
}

// Destroy fails unless the metric is the user's own and in no group.
func (m *Metric) Destroy() error {
	m.origin.service.mu.Lock()
	defer m.origin.service.mu.Unlock()
	switch {
	case !m.custom:
		return errPredefined(m)
	case m.groups > 0:
		return fmt.Errorf("%w: the metric %q is in a group", ErrInUse, m.Name)
	}
	return nil
}

// NewGroup returns an empty group, to be filled and closed.
func (d *Device) NewGroup(name, description string, sampling Sampling) *Group {
	return &Group{Name: name, Description: description, Sampling: sampling, Custom: true, service: d.service}
}

// Batch is metrics that one group can hold, and the ways in which it could be collected.
type Batch struct {
	metrics  []*Metric
	sampling Sampling
}

// Batches sorts metrics into as few groups as will hold them.
func Batches(metrics []*Metric) (batches []Batch, err error) {
	for _, m := range metrics {
		if !m.custom {
			return nil, errPredefined(m)
		}
		i := slices.IndexFunc(batches, func(b Batch) bool {
			return b.metrics[0].origin == m.origin && b.sampling&m.sampling != 0 && len(b.metrics) < maxGroupMetrics &&
				m.origin.admits(b.metrics, m, b.sampling&m.sampling) == nil
		})
		if i < 0 {
			if err := m.origin.admits(nil, m, m.sampling); err != nil {
				return nil, err
			}
			i, batches = len(batches), append(batches, Batch{sampling: m.sampling})
		}
		batches[i] = Batch{append(batches[i].metrics, m), batches[i].sampling & m.sampling}
	}
	return batches, nil
}

// GroupOf returns a closed group of a batch's metrics.
func (d *Device) GroupOf(b Batch, name, description string) *Group {
	g := d.NewGroup(name, description, b.sampling)
	for _, m := range b.metrics {
		_ = g.Add(m) // a batch holds only what fits
	}
	g.closed = true
	return g
}

func errPredefined(m *Metric) error {
	return fmt.Errorf("%w: the metric %q is predefined", ErrInvalid, m.Name)
}

// change runs f under the lock, if the group may be changed.
func (g *Group) change(f func() error) error {
	g.service.mu.Lock()
	defer g.service.mu.Unlock()
	switch {
	case !g.Custom:
		return fmt.Errorf("%w: the group %q is predefined", ErrInvalid, g.Name)
	case g.activations > 0:
		return fmt.Errorf("%w: the group %q is active", ErrInUse, g.Name)
	}
	return f()
}

// Add puts a metric last in the group, unless it is there already.
func (g *Group) Add(m *Metric) error {
	return g.change(func() error {
		switch {
		case !m.custom:
			return errPredefined(m)
		case slices.Contains(g.metrics, m):
			return nil
		case g.Sampling&^m.sampling != 0:
			return fmt.Errorf("%w: the metric %q cannot be sampled as the group is", ErrInvalid, m.Name)
		case len(g.metrics) > 0 && g.metrics[0].origin != m.origin:
			return fmt.Errorf("%w: the metric %q has another source than the group's others", ErrInvalid, m.Name)
		case len(g.metrics) == maxGroupMetrics:
			return fmt.Errorf("%w: a group holds at most %d metrics", ErrInvalid, maxGroupMetrics)
		}
		if err := m.origin.admits(g.metrics, m, g.Sampling); err != nil {
			return err
		}
		m.groups++
		g.metrics, g.closed, g.setup = append(g.metrics, m), false, nil
		return nil
	})
}

// Remove takes a metric out of the group.
func (g *Group) Remove(m *Metric) error {
	return g.change(func() error {
		i := slices.Index(g.metrics, m)
		if i < 0 {
			return fmt.Errorf("%w: the metric %q is not in the group %q", ErrInvalid, m.Name, g.Name)
		}
		m.groups--
		g.metrics, g.closed, g.setup = slices.Delete(g.metrics, i, i+1), false, nil
		return nil
	})
}

// Close makes the group usable, until it is changed again.
func (g *Group) Close() error {
	return g.change(func() error {
		if len(g.metrics) == 0 {
			return fmt.Errorf("%w: the group %q has no metric", ErrInvalid, g.Name)
		}
		g.closed = true
		return nil
	})
}

// Destroy lets go of the group's metrics.
func (g *Group) Destroy() error {
	return g.change(func() error {
		for _, m := range g.metrics {
			m.groups--
		}
		g.metrics, g.closed, g.setup = nil, false, nil
		return nil
	})
}
