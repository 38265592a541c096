package metrics

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"vitro/internal/core"
	"vitro/internal/device"
)

// hardwareCollector reads the counters around each of a query's launches, so that it sees no other queue's.
type hardwareCollector struct {
	*collector
	plan     *hardwarePlan
	set      device.CounterSet
	counts   []uint64
	measured uint64
}

func (p *hardwarePlan) NewCollector(d *Device) Collector {
	set, err := p.source.meter.Select(device.PerLaunch, p.counters)
	if err != nil {
		p.source.warn("a query has no hardware counters", err)
	}
	return &hardwareCollector{collector: p.newCollector(d), plan: p, set: set, counts: make([]uint64, len(p.counters))}
}

func (p *hardwareCollector) Hooks() *core.Hooks {
	hooks := &core.Hooks{Launched: p.launched, Transferred: p.transferred}
	if p.set != nil {
		hooks.Select = func(*core.LaunchRecord) core.Interest { return core.Interest{Reading: &device.Reading{Set: p.set}} }
	}
	return hooks
}

func (p *hardwareCollector) Begin() {
	p.collector.Begin()
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.counts)
	p.measured = 0
}

func (p *hardwareCollector) launched(l *core.LaunchRecord) {
	p.collector.launched(l)
	r := l.Reading
	if r == nil || l.Err != nil {
		return
	}
	if r.Set != p.set || !r.IsMeasured() {
		p.plan.source.warn("a launch is missing from a query's hardware counters", cmp.Or(r.Err, errors.New("another tool or query had them")))
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.measured++
	for i, n := range r.Counts {
		p.counts[i] += n
	}
}

func (p *hardwareCollector) End() [][]uint64 {
	rows := p.collector.End()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.plan.place(rows[0], p.counts)
	if column := slices.Index(p.plan.quantities, measuredLaunches); column >= 0 {
		rows[0][column] = p.measured
	}
	return rows
}

// maxSampleInterval bounds how late a report comes, and how far a count can be from its time.
const maxSampleInterval = 4 * time.Millisecond

// hardwareSampler shares each of the hardware's samples among the reports that it overlaps, by their time.
type hardwareSampler struct {
	*sampler
	plan    *hardwarePlan
	samples device.Samples
	failed  bool
	waiting []device.Sample // less what has been reported of the first
	known   device.Time
}

func (p *hardwarePlan) NewSampler(d *Device, schedule *Schedule) (Sampler, error) {
	set, err := p.source.meter.Select(device.Sampled, p.counters)
	if err != nil {
		return nil, errors.Join(ErrUnavailable, err)
	}
	schedule.Period = max(schedule.Period, device.MinSampleInterval)
	samples, err := set.Sample(min(schedule.Period, maxSampleInterval))
	if err != nil {
		p.source.warn("a streamer cannot have the hardware counters", err)
		return nil, errors.Join(ErrInUse, err)
	}
	schedule.Start = device.Now()
	return &hardwareSampler{sampler: p.newSampler(d, schedule.Start), plan: p, samples: samples, known: schedule.Start}, nil
}

func (s *hardwareSampler) Poll(now device.Time) device.Time {
	s.sampler.Poll(now)
	if !s.failed {
		more, err := s.samples.Next()
		if s.waiting, s.failed = append(s.waiting, more...), err != nil; s.failed {
			s.plan.source.warn("a metric streamer has stopped", err)
		}
	}
	if n := len(s.waiting); n > 0 {
		s.known = max(s.known, min(s.waiting[n-1].End, now))
	}
	return s.known
}

func (s *hardwareSampler) Sample(end device.Time, marker uint32) []uint64 {
	counts := make([]uint64, len(s.plan.counters))
	for len(s.waiting) > 0 && s.waiting[0].Start < end {
		first, share := &s.waiting[0], 1.0
		first.Start = max(first.Start, s.begin) // the very first claims to have begun long before the streamer
		if end < first.End {
			share = float64(end-first.Start) / float64(first.End-first.Start)
		}
		for i, n := range first.Counts {
			taken := min(uint64(share*float64(n)), n)
			counts[i], first.Counts[i] = counts[i]+taken, n-taken
		}
		if first.Start = end; end >= first.End {
			s.waiting = s.waiting[1:]
		}
	}
	row := s.sampler.Sample(end, marker)
	s.plan.place(row, counts)
	return row
}

func (s *hardwareSampler) Close() {
	s.samples.Close()
	s.sampler.Close()
}
