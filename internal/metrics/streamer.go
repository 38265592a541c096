package metrics

import (
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"vitro/internal/core"
	"vitro/internal/device"
)

const (
	minPeriod      = 10 * time.Microsecond
	maxNotifyEvery = 1 << 18

	// minCapacity is the fewest reports that a streamer can hold. It also holds twice those that it notifies of.
	minCapacity = 1 << 15

	// pollPeriod is how often a streamer takes in what has happened. Its reports do not depend on that.
	pollPeriod = 2 * time.Millisecond
)

// StreamOptions says how a streamer behaves.
type StreamOptions struct {
	Period      time.Duration
	NotifyEvery int
	Event       *core.Event // if not nil, is signalled while NotifyEvery reports or more wait
}

// Streamer makes a report for each period, whose times rise strictly. It owns a
// goroutine, which ends when it is closed.
type Streamer struct {
	StreamOptions // as rounded; they never change

	device *Device
	domain uint32
	layout *Layout
	stop   chan struct{}

	mu       sync.Mutex
	sampler  Sampler         // nil once closed
	reported device.Time     // the end of the latest report
	due      device.Time     // the end of the present period
	markers  []pendingMarker // that are later than what the sampler knows, oldest first
	waiting  []byte          // records, oldest first
	dropped  bool            // since the last read
}

type pendingMarker struct {
	at    device.Time
	value uint32
}

// NewStreamer starts to sample an active group. A device has one streamer for each domain.
func (d *Device) NewStreamer(g *Group, options StreamOptions) (*Streamer, error) {
	d.service.mu.Lock()
	defer d.service.mu.Unlock()
	setup, err := g.configured(d)
	switch {
	case err != nil:
		return nil, err
	case g.Sampling&TimeBased == 0:
		return nil, fmt.Errorf("%w: the group %q is not time-based", ErrInvalid, g.Name)
	case d.streaming[g.metrics[0].domain]:
		return nil, fmt.Errorf("%w: the domain of the group %q has a streamer", ErrInUse, g.Name)
	case !d.isActive(g):
		return nil, fmt.Errorf("%w: the group %q is not active", ErrNotReady, g.Name)
	}
	options.Period, options.NotifyEvery = max(options.Period, minPeriod), min(max(options.NotifyEvery, 1), maxNotifyEvery)
	schedule := Schedule{device.Now(), options.Period}
	sampler, err := setup.NewSampler(d, &schedule)
	if err != nil {
		return nil, err
	}
	options.Period = schedule.Period
	s := &Streamer{
		StreamOptions: options, device: d, domain: g.metrics[0].domain, layout: setup.layout, stop: make(chan struct{}),
		sampler: sampler, reported: schedule.Start, due: schedule.Start + device.Time(options.Period),
	}
	d.streaming[s.domain] = true
	go s.run()
	return s, nil
}

func (s *Streamer) run() {
	debug.SetPanicOnFault(true) // someone may cut short a file that is mapped
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "vitro: a metric streamer has stopped: %v\n", cause)
		}
	}()
	ticker := time.NewTicker(pollPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-s.stop:
			return
		case <-ticker.C:
			s.update(func() {})
		}
	}
}

// update makes the reports that are due, calls f, and sets the event. Once the streamer is closed it does nothing.
func (s *Streamer) update(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sampler == nil {
		return
	}
	known := s.sampler.Poll(device.Now())
	for ; len(s.markers) > 0 && s.markers[0].at < known; s.markers = s.markers[1:] {
		s.reportPeriods(s.markers[0].at)
		s.report(s.markers[0].at, 0)
		s.report(s.reported+1, s.markers[0].value)
	}
	s.reportPeriods(known)
	notified := s.notifies()
	f()
	if s.Event != nil && s.notifies() {
		s.Event.Signal(nil)
	} else if s.Event != nil && notified {
		s.Event.Reset()
	}
}

// reportPeriods makes a report for each period that has ended by a time.
func (s *Streamer) reportPeriods(until device.Time) {
	period := device.Time(s.Period)
	if excess := (until-s.due)/period - device.Time(s.capacity()); excess > 0 {
		s.due += excess * period // the process was stopped; these would be dropped anyway
	}
	for ; s.due <= until; s.due += period {
		s.report(s.due, 0)
	}
}

func (s *Streamer) notifies() bool { return len(s.waiting) >= s.NotifyEvery*s.layout.RecordSize() }

func (s *Streamer) capacity() int { return max(2*s.NotifyEvery, minCapacity) }

// report ends a report at a time, unless it would be empty. A full buffer loses its oldest.
func (s *Streamer) report(end device.Time, marker uint32) {
	if end <= s.reported {
		return
	}
	if size := s.layout.RecordSize(); len(s.waiting) >= s.capacity()*size {
		s.waiting, s.dropped = s.waiting[size:], true
	}
	s.waiting, s.reported = s.layout.appendRecord(s.waiting, s.sampler.Sample(end, marker), 0, 1), end
}

// Marker returns a command that cuts the period in two with a report of one nanosecond, which carries the value.
func (s *Streamer) Marker(value uint32) core.Command {
	return core.Call(func() error {
		s.mu.Lock()
		if s.sampler != nil {
			s.markers = append(s.markers, pendingMarker{device.Now(), value})
		}
		s.mu.Unlock()
		s.update(func() {})
		return nil
	})
}

// Room returns the most bytes that reading so many reports can give.
func (s *Streamer) Room(reports int) int { return min(reports, s.capacity()) * s.layout.RecordSize() }

// Read moves up to so many whole reports into a buffer, and tells whether any were lost since the last read.
func (s *Streamer) Read(buffer []byte, reports int) (n int, dropped bool) {
	s.update(func() {
		n = copy(buffer[:s.Room(min(reports, len(buffer)/s.layout.RecordSize()))], s.waiting)
		s.waiting, dropped, s.dropped = s.waiting[n:], s.dropped, false
	})
	return n, dropped
}

// Close ends the streamer, which does not touch its event again.
func (s *Streamer) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sampler == nil {
		return
	}
	close(s.stop)
	s.sampler.Close()
	s.sampler, s.waiting = nil, nil
	s.device.service.mu.Lock()
	defer s.device.service.mu.Unlock()
	delete(s.device.streaming, s.domain)
}
