package nvidia

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"vitro/internal/device"
	"vitro/internal/device/nvidia/cuda"
	"vitro/internal/device/nvidia/cupti"
	"vitro/internal/settings"
)

// durationCounter is read with every set of the mode device.PerLaunch, as its last. It takes no room in a pass.
const durationCounter = "gpu__time_duration"

var loadCUPTI = sync.OnceValue(func() error { return cupti.Load(settings.CUPTI.Get(), cuda.Version()/1000) })

// meter is a device.Meter over CUPTI.
type meter struct {
	context  cuda.Context
	maxWarps int
	chips    [2]*cupti.Chip // by mode; nil for one that the card lacks
	counters [2]func() []string

	// mu is held for all of a measured grid. The card has one session at a time, and
	// keeps a profiler's until another is needed, since starting one takes long.
	mu       sync.Mutex
	sets     map[string]*counterSet
	profiled *counterSet
	profiler *cupti.Profiler
	sampling bool
}

// Meter implements device.Metered.
func (d *Device) Meter() (device.Meter, error) {
	m, err := d.meter()
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (d *Device) openMeter() (*meter, error) {
	if err := loadCUPTI(); err != nil {
		return nil, err
	}
	c, err := d.ready()
	if err != nil {
		return nil, err
	}
	m := &meter{context: c, maxWarps: d.room.warps, sets: map[string]*counterSet{}}
	for mode := range m.counters {
		m.counters[mode] = sync.OnceValue(func() []string { return countersOf(m.chips[mode]) })
	}
	return m, c.Run(func() (err error) {
		if m.chips[device.PerLaunch], err = cupti.NewChip(cupti.Ranges, int(d.card), uintptr(c)); err != nil {
			return err
		}
		const samplesByTime = 86 // older cards count the interval in cycles of a clock that varies
		if d.arch >= samplesByTime {
			m.chips[device.Sampled], _ = cupti.NewChip(cupti.Samples, int(d.card), uintptr(c)) // the card can do without
		}
		return nil
	})
}

func countersOf(chip *cupti.Chip) (names []string) {
	if chip != nil {
		names, _ = chip.Counters() // it then offers none
	}
	return names
}

func (m *meter) Counters(mode device.MeterMode) []string { return m.counters[mode]() }

func (m *meter) MaxWarps() int { return m.maxWarps }

func (m *meter) Units(counter string) string {
	units, _ := m.chips[device.PerLaunch].Units(counter) // a count can do without
	return units
}

func (m *meter) configure(mode device.MeterMode, counters []string) (*cupti.Config, error) {
	if m.chips[mode] == nil {
		return nil, errors.New("the card cannot sample its counters")
	}
	if mode == device.PerLaunch {
		counters = append(slices.Clone(counters), durationCounter)
	}
	return m.chips[mode].Configure(counters)
}

func (m *meter) Fits(mode device.MeterMode, counters []string) error {
	config, err := m.configure(mode, counters)
	if err == nil {
		config.Free()
	}
	return err
}

func (m *meter) Select(mode device.MeterMode, counters []string) (device.CounterSet, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	key := fmt.Sprint(mode, " ", strings.Join(counters, " "))
	if m.sets[key] == nil {
		config, err := m.configure(mode, counters)
		if err != nil {
			return nil, err
		}
		m.sets[key] = &counterSet{m, config}
	}
	return m.sets[key], nil
}

func (m *meter) closeProfiler() {
	if m.profiler != nil {
		m.profiler.Close()
		m.profiled, m.profiler = nil, nil
	}
}

// counterSet lasts as long as the process.
type counterSet struct {
	meter  *meter
	config *cupti.Config
}

var errSampling = errors.New("a metric streamer has the card's counters")

// around calls run, which launches one grid and waits for it, exactly once. It adds the
// grid's counts to a reading, or else says there why it has none.
func (s *counterSet) around(r *device.Reading, run func() error) error {
	m := s.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.context.Run(func() error {
		if r.Err == nil {
			r.Err = s.start()
		}
		if r.Err != nil {
			return run()
		}
		if r.Start == 0 {
			r.Start = device.Now()
		}
		err := run()
		var counts []uint64
		if counts, r.Err = m.profiler.Stop(); r.Err != nil {
			m.closeProfiler()
			return err
		}
		last := len(counts) - 1
		r.Time += time.Duration(counts[last])
		for i, n := range r.Counts {
			counts[i] += n
		}
		r.Counts = counts[:last]
		return err
	})
}

func (s *counterSet) start() (err error) {
	m := s.meter
	if m.sampling {
		return errSampling
	}
	if m.profiled != s {
		m.closeProfiler() // a session keeps to its first counters
		if m.profiler, err = s.config.NewProfiler(); err != nil {
			return err
		}
		m.profiled = s
	}
	if err = m.profiler.Start(); err != nil {
		m.closeProfiler()
	}
	return err
}

func (s *counterSet) Sample(interval time.Duration) (device.Samples, error) {
	m := s.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sampling {
		return nil, errSampling
	}
	series := &samples{meter: m}
	err := m.context.Run(func() (err error) {
		m.closeProfiler()
		series.sampler, err = s.config.NewSampler(interval)
		return err
	})
	if err != nil {
		return nil, err
	}
	m.sampling = true
	return series, nil
}

type samples struct {
	meter   *meter
	sampler *cupti.Sampler
}

func (s *samples) Next() (all []device.Sample, err error) {
	offset := device.Now() - device.Time(time.Now().UnixNano())
	err = s.meter.context.Run(func() error {
		batch, err := s.sampler.Next()
		for _, one := range batch {
			all = append(all, device.Sample{Start: device.Time(one.Start) + offset, End: device.Time(one.End) + offset, Counts: one.Counts})
		}
		return err
	})
	return all, err
}

func (s *samples) Close() {
	m := s.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	_ = m.context.Run(func() error { // a lost device has no session left
		s.sampler.Close()
		return nil
	})
	m.sampling = false
}
