package nvidia

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unsafe"

	"vitro/internal/compiler/ptx"
	"vitro/internal/device"
	"vitro/internal/device/nvidia/cuda"
)

// stream is a device.Pipeline over a stream of the driver.
type stream struct {
	device  *Device
	context cuda.Context
	cuda    cuda.Stream
	out     io.Writer

	launch ptx.Launch
	params []unsafe.Pointer

	handed   uint64     // counts the pieces of work so far
	running  []launched // the kernels that are not known to be done, oldest first
	epilogue []epilogue // likewise
	unplaced []*mark    // that are behind all work, and have no event yet

	events [2][]cuda.Event // spare: untimed and timed
	clock  clock

	stages [stageCount]stage
	staged uint // counts their uses
}

// launched is one or more launches of a kernel in a row.
type launched struct {
	kernel string
	last   uint64 // as stream.handed counts
}

// NewStream implements device.Device.
func (d *Device) NewStream(out io.Writer) (device.Stream, error) {
	c, err := d.ready()
	if err != nil {
		return nil, err
	}
	s := &stream{device: d, context: c, out: out}
	if s.cuda, err = c.NewStream(); err != nil {
		return nil, d.explain(err)
	}
	return s, nil
}

func (s *stream) Close() {
	_ = s.passed(s.handed, s.cuda.Wait()) // nobody is left to tell
	s.clock.close()
	s.freeStages()
	for _, e := range slices.Concat(s.events[:]...) {
		e.Destroy()
	}
	s.cuda.Destroy()
}

// begin precedes each piece of work.
func (s *stream) begin() error {
	if _, err := s.device.ready(); err != nil {
		return err
	}
	for _, m := range s.unplaced {
		if err := m.place(); err != nil {
			return s.device.explain(err)
		}
	}
	s.unplaced = s.unplaced[:0]
	s.handed++
	return nil
}

func (s *stream) Launch(l *device.Launch) error {
	if l.Reading != nil {
		return s.read(l)
	}
	s.device.turn.RLock()
	defer s.device.turn.RUnlock()
	return s.hand(l, s.out, nil)
}

// hand gives the card a launch that prints to out. With a reading, it waits for it.
func (s *stream) hand(l *device.Launch, out io.Writer, reading *device.Reading) error {
	p := l.Plan.(*plan)
	spec, textures := p.specFor(l.Args)
	v, err := p.variantFor(spec, l.Args)
	if err != nil {
		return err
	}
	if err := s.begin(); err != nil {
		return err
	}
	s.launch, s.params = p.launch, s.params[:0]
	s.launch.Textures = textures
	for _, slot := range p.kernel.slots {
		s.params = append(s.params, unsafe.Add(unsafe.Pointer(unsafe.SliceData(l.Args)), slot.Offset))
	}
	s.params = append(s.params, unsafe.Pointer(&s.launch))
	if n := len(s.running); n > 0 && s.running[n-1].kernel == p.kernel.name {
		s.running = s.running[:n-1]
	}
	s.running = append(s.running, launched{p.kernel.name, s.handed})

	if v.Printf != nil {
		if err := s.preparePrintf(p.kernel.name, v.Printf, out); err != nil {
			return err
		}
	}
	if reading != nil {
		return s.passed(s.handed, s.readGrids(p, v, l.LocalBytes, reading))
	}
	run := func(first, end uint64) error {
		return p.eachGrid(first, end, s.device.maxGrid, func(g grid) error { return s.runGrid(p, v, l.LocalBytes, g) })
	}
	if l.Counts != nil {
		return s.device.explain(s.runParts(l.Counts, p.groups(), run))
	}
	return s.device.explain(run(0, p.groups()))
}

func (s *stream) runGrid(p *plan, v *variant, localBytes int64, g grid) error {
	s.launch.FirstGroup, s.launch.LocalSize = g.first, g.local
	block := g.local
	if v.Flat {
		block = [3]uint64{uint64(ptx.Threads(int(product(block)))), 1, 1}
	}
	return s.cuda.Launch(v.loaded, p.blocks(g.groups), block, v.SharedBytes+localBytes, s.params)
}

// passed concludes the work up to a point, for which the driver has given err.
func (s *stream) passed(point uint64, err error) error {
	err = s.device.explain(err)
	done := 0
	for done < len(s.running) && s.running[done].last <= point {
		done++
	}
	if errors.Is(err, device.ErrLost) && done > 0 && !s.device.reported.Swap(true) {
		err = s.fault()
	}
	s.running = slices.Delete(s.running, 0, done)
	for len(s.epilogue) > 0 && s.epilogue[0].after <= point {
		err = errors.Join(err, s.epilogue[0].run())
		s.epilogue = slices.Delete(s.epilogue, 0, 1)
	}
	return err
}

// fault names the oldest kernel that may have been running. The driver does not say which was.
func (s *stream) fault() *device.Fault {
	var names []string
	for _, l := range s.running {
		if !slices.Contains(names, l.kernel) {
			names = append(names, l.kernel)
		}
	}
	cause := s.device.lost.Load().Error()
	if len(names) > 1 {
		cause += " (or else a later one did: " + strings.Join(names[1:], ", ") + ")"
	}
	return &device.Fault{Kernel: names[0], Cause: cause + "; the device is lost"}
}
