package cpu

import (
	"errors"
	"io"
	"time"

	"vitro/internal/compiler/printf"
	"vitro/internal/device"
	"vitro/internal/device/cpu/pages"
)

// soloLimit is the time of a launch below which other threads cost more than they save.
const soloLimit = 8 * time.Microsecond

// stream does its work on the calling thread, with the pool's help if that pays.
type stream struct {
	device *Device
	out    io.Writer
	printf []byte // mapped when a kernel first needs it

	job     job
	launch  launch
	copying copying
	filling filling
}

// NewStream implements device.Device.
func (d *Device) NewStream(out io.Writer) (device.Stream, error) {
	return &stream{device: d, out: out}, nil
}

func (s *stream) Close() {
	if s.printf != nil {
		pages.Unmap(s.printf)
	}
}

func (s *stream) Launch(l *device.Launch) error {
	p := l.Plan.(*plan)
	s.launch = launch{plan: p, args: l.Args, localBytes: l.LocalBytes, watchers: l.Watchers}
	if l.Watchers != nil {
		s.launch.running(true)
		defer s.launch.running(false)
	}
	table := p.variant.printf
	if table == nil {
		return s.runParts(p, l.Counts)
	}
	if s.printf == nil {
		var err error
		if s.printf, err = pages.Map(printf.BufferSize); err != nil {
			return err
		}
	}
	buffer := s.printf[:printf.BufferSize]
	printf.Reset(buffer)
	s.launch.printfBuffer = pages.Addr(buffer)
	err := s.runParts(p, l.Counts)
	// What a kernel printed before a fault helps to find it. A closed stdout is not the kernel's failure.
	if printErr := table.Write(s.out, buffer); err == nil && errors.Is(printErr, printf.ErrCorrupt) {
		return &device.Fault{Kernel: p.kernel.name, Cause: printErr.Error()}
	}
	return err
}

// runGroups keeps a launch on the calling thread if the variant's last one
// suggests that it is short, and if its first groups bear that out.
func (s *stream) runGroups(p *plan, first, end uint64) error {
	threads, groups := s.device.info.ComputeUnits, end-first
	if groups == 1 || threads == 1 {
		return s.launch.runAlone(first, groups)
	}
	var done uint64
	if p.seemsShort() {
		done = max(groups/8, 1)
		start := time.Now()
		if err := s.launch.runAlone(first, done); err != nil {
			return err
		}
		if time.Since(start) < soloLimit/2 {
			err := s.launch.runAlone(first+done, groups-done)
			p.note(time.Since(start), groups)
			return err
		}
	}
	err := s.share(&s.launch, first+done, end, threads)
	if own := &s.job.seats[0]; own.claimed > 0 {
		p.note(own.busy, own.claimed)
	}
	return err
}

// share does the pieces of a task from first up to end, on at most that many threads.
func (s *stream) share(t task, first, end uint64, threads int) error {
	s.job.reset(t, first, end, threads)
	s.device.pool.run(&s.job)
	return s.job.failure()
}
