package nvidia

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"vitro/internal/device"
	"vitro/internal/device/nvidia/cuda"
)

// mark is a point in a stream. One that is not timed gets an event only if work
// follows it before it is waited for: waiting for the whole stream is quicker.
type mark struct {
	stream *stream
	point  uint64 // as stream.handed counts
	timed  bool
	event  cuda.Event
	placed bool
	err    error // of placing it
}

func (s *stream) Mark(timed bool) (device.Mark, error) {
	m := &mark{stream: s, point: s.handed, timed: timed}
	if !timed {
		s.unplaced = append(s.unplaced, m)
		return m, nil
	}
	// An error is left to Wait, which can tell whose fault it is.
	if m.err = s.clock.expect(s.context); m.err == nil {
		m.err = m.place()
	}
	return m, nil
}

func (m *mark) place() (err error) {
	if !m.placed {
		m.event, err = m.stream.record(m.timed)
		m.placed = err == nil
	}
	return err
}

func (m *mark) Reached() bool {
	if m.placed {
		return !errors.Is(m.event.Query(), cuda.ErrNotReady)
	}
	return m.err != nil || !errors.Is(m.stream.cuda.Query(), cuda.ErrNotReady)
}

func (m *mark) Wait() (at device.Time, err error) {
	s := m.stream
	defer s.device.loadTailored()
	if m.timed {
		s.clock.awaited--
	}
	if !m.placed {
		s.unplaced = slices.DeleteFunc(s.unplaced, func(other *mark) bool { return other == m })
		return 0, s.passed(m.point, cmp.Or(s.cuda.Wait(), m.err))
	}
	if err = m.event.Wait(); err == nil && m.timed {
		at, err = s.clock.read(&m.event)
	}
	s.recycle(m.event, m.timed)
	return at, s.passed(m.point, err)
}

func (s *stream) spareEvents(timed bool) *[]cuda.Event {
	if timed {
		return &s.events[1]
	}
	return &s.events[0]
}

// record returns an event that is behind all work so far.
func (s *stream) record(timed bool) (e cuda.Event, err error) {
	if spare := s.spareEvents(timed); len(*spare) > 0 {
		e, *spare = (*spare)[len(*spare)-1], (*spare)[:len(*spare)-1]
	} else if e, err = s.context.NewEvent(timed); err != nil {
		return e, err
	}
	return e, e.Record(s.cuda)
}

func (s *stream) recycle(e cuda.Event, timed bool) {
	spare := s.spareEvents(timed)
	*spare = append(*spare, e)
}

// clock gives the times of events on the host's clock. The driver tells only the
// distance between two, as a float, so each is measured from the one before.
type clock struct {
	idle    cuda.Stream // has no work, so that an event in it is passed at once
	last    cuda.Event
	at      device.Time // of last
	set     device.Time // when the two clocks were last compared; zero for never
	awaited int         // timed marks that have not been read
}

// maxDrift is for how long the card's clock is trusted to keep up with the host's.
const maxDrift = 50 * time.Millisecond

// expect precedes each timed mark. It compares the clocks only while no other is
// awaited, so that the start and end of a command are measured alike.
func (c *clock) expect(context cuda.Context) (err error) {
	if c.awaited++; c.set != 0 && (c.awaited > 1 || device.Now().Sub(c.set) < maxDrift) {
		return nil
	}
	if c.set == 0 {
		if c.idle, err = context.NewStream(); err != nil {
			return err
		}
		if c.last, err = context.NewEvent(true); err != nil {
			c.idle.Destroy()
			return err
		}
	}
	err = cmp.Or(c.last.Record(c.idle), c.last.Wait())
	c.set = device.Now()
	c.at = c.set
	return err
}

// read returns when an event was passed. It keeps the event, and leaves another in its place.
func (c *clock) read(e *cuda.Event) (device.Time, error) {
	elapsed, err := e.Since(c.last)
	if err == nil {
		c.at += device.Time(elapsed)
		c.last, *e = *e, c.last
	}
	return c.at, err
}

func (c *clock) close() {
	if c.set != 0 {
		c.last.Destroy()
		c.idle.Destroy()
	}
}
