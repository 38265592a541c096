package metrics

import (
	"fmt"
	"sync"

	"vitro/internal/core"
)

// Pool is numbered slots for queries.
type Pool struct {
	device *Device
	setup  *setup // nil if the pool skips execution
	size   uint32

	mu    sync.Mutex
	slots map[uint32]*Query // those that have been asked for
}

// NewPool returns a pool whose queries measure a group.
func (d *Device) NewPool(g *Group, size uint32) (*Pool, error) {
	if g.Sampling&EventBased == 0 {
		return nil, fmt.Errorf("%w: the group %q is not event-based", ErrInvalid, g.Name)
	}
	d.service.mu.Lock()
	defer d.service.mu.Unlock()
	s, err := g.configured(d)
	if err != nil {
		return nil, err
	}
	return &Pool{device: d, setup: s, size: size, slots: map[uint32]*Query{}}, nil
}

// NewSkippingPool returns a pool whose queries keep launches, copies and fills from running. They have no data.
func NewSkippingPool(size uint32) *Pool { return &Pool{size: size, slots: map[uint32]*Query{}} }

// Query covers the commands that a queue is given between its Begin and its End.
type Query struct {
	span      core.Span
	collector Collector // nil if it skips execution
	layout    *Layout
	size      int

	mu    sync.Mutex
	begun bool
	ended bool
	data  []byte
}

// Query returns the query in a slot.
func (p *Pool) Query(slot uint32) (*Query, error) {
	if slot >= p.size {
		return nil, fmt.Errorf("%w: slot %d in a pool of %d queries", ErrInvalid, slot, p.size)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.slots[slot] == nil {
		p.slots[slot] = p.newQuery()
	}
	return p.slots[slot], nil
}

func (p *Pool) newQuery() *Query {
	if p.setup == nil {
		return &Query{span: core.Span{Skip: true}}
	}
	collector, layout := p.setup.NewCollector(p.device), p.setup.layout
	return &Query{span: core.Span{Hooks: collector.Hooks()}, collector: collector, layout: layout, size: len(p.device.sets()) * layout.RecordSize()}
}

// Begin returns the command that starts the query afresh.
func (q *Query) Begin() core.Command {
	return q.span.Begin(func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.begun, q.ended = true, false
		if q.collector != nil {
			q.collector.Begin()
		}
	})
}

// End returns the command after which the query has its data, if it had begun.
func (q *Query) End() core.Command {
	return q.span.End(func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		if !q.begun {
			return
		}
		q.begun, q.ended, q.data = false, true, nil
		if q.collector != nil {
			rows := q.collector.End()
			for set, row := range rows {
				q.data = q.layout.appendRecord(q.data, row, set, len(rows))
			}
		}
	})
}

// Size returns how many bytes of data the query has once it has ended.
func (q *Query) Size() int { return q.size }

// Data returns the raw data, which the caller must not change.
func (q *Query) Data() ([]byte, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.ended {
		return nil, fmt.Errorf("%w: the query has not ended", ErrNotReady)
	}
	return q.data, nil
}

// Reset drops the query's data.
func (q *Query) Reset() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.ended, q.data = false, nil
}
