package core_test

import (
	"io"
	"testing"

	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/device/cpu/pages"
	"vitro/internal/must"
)

// lazyDevice is the CPU behind a pipeline that fills memory only when it is waited for.
type lazyDevice struct {
	device.Device
	stream *lazyStream
}

func (d *lazyDevice) NewStream(out io.Writer) (device.Stream, error) {
	s, err := d.Device.NewStream(out)
	d.stream = &lazyStream{Stream: s}
	return d.stream, err
}

type lazyStream struct {
	device.Stream
	fills       []*device.Fill
	done, marks int
}

func (s *lazyStream) Fill(f *device.Fill) error {
	s.fills = append(s.fills, f)
	return nil
}

func (s *lazyStream) Mark(bool) (device.Mark, error) {
	s.marks++
	return lazyMark{s, len(s.fills)}, nil
}

type lazyMark struct {
	stream *lazyStream
	behind int
}

func (m lazyMark) Reached() bool { return m.stream.done >= m.behind }

func (m lazyMark) Wait() (device.Time, error) {
	for s := m.stream; !m.Reached(); s.done++ {
		if err := s.Stream.Fill(s.fills[s.done]); err != nil {
			return 0, err
		}
	}
	return device.Now(), nil
}

func TestPipelineIsDrainedOnlyForThoseWhoLook(t *testing.T) {
	c := newContext(t)
	d := &lazyDevice{Device: c.Devices[0]}
	c.Devices[0] = d
	q, gate, m := newQueue(t, c, core.QueueOptions{Timed: true}), new(core.Event), alloc(t, c, 200)
	contents := pages.At(m.Addr, m.Size)
	clear(contents)
	fill := func(at int64) core.Command {
		command, err := core.Fill(m.At(at), []byte{1}, 1)
		must.Do(t, err)
		return command
	}
	must.Do(t, q.Enqueue(core.Marker(), []*core.Event{gate}, nil))
	for at := range int64(100) {
		must.Do(t, q.Enqueue(fill(at), nil, nil))
	}
	var seenByHost byte
	must.Do(t, q.Enqueue(core.Call(func() error { seenByHost = contents[99]; return nil }), nil, nil))
	watched := enqueue(t, q, fill(100))
	must.Do(t, q.Enqueue(fill(101), []*core.Event{watched}, nil))
	gate.Signal(nil)
	must.Do(t, q.Finish(core.Forever))
	if times := watched.Times(); seenByHost != 1 || contents[101] != 1 || times.End <= times.Submitted {
		t.Errorf("the host saw %d, the last byte is %d, and the times are %+v", seenByHost, contents[101], times)
	}
	if d.stream.marks > 5 {
		t.Errorf("%d marks for 100 commands that nobody watched", d.stream.marks)
	}
}
