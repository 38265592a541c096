package capture

import (
	"cmp"
	"fmt"
	"slices"

	"vitro/internal/core"
	"vitro/internal/device"
)

// A snapshot is a launch that is being captured. It holds one chunk of memory at a time.
type snapshot struct {
	Launch
	record *core.LaunchRecord
	spool  *spool
	saved  bool
	loans  []func() // give back the memory that only pointers lead to
}

// takeBefore describes the launch, and saves all the memory that it can reach.
func (s *snapshot) takeBefore() error {
	l := s.record
	s.Device, s.SubgroupSize, s.Kernel = l.Queue.Device.Info().Name, l.Kernel.Limits.SubgroupSize, l.Kernel.Name
	s.Dimensions, s.Offset, s.Global = l.Range.Dims, l.Range.Offset, l.Range.Global
	s.Local, s.LocalIsChosen = l.LocalSize, !l.Range.HasLocal()
	for d, size := range s.Local {
		if s.Global[d]%max(size, 1) != 0 && !l.Kernel.Info.UnevenGroups { // a device does so for a kernel that cannot tell
			s.Local = l.GroupSize()
		}
	}

	w := walk{snapshot: s}
	w.survey()
	for i, a := range l.Args() {
		arg := argumentOf(a)
		arg.Name, arg.Type, arg.Description = cmp.Or(a.Name, fmt.Sprint("argument ", i)), a.TypeName, l.Describe(i)
		w.follow(arg.Value)
		if region := w.known.Find(arg.Address); region >= 0 {
			w.reach(region)
		} else {
			arg.Address, arg.Lost = 0, arg.Address != 0
		}
		s.Arguments = append(s.Arguments, arg)
	}
	return w.finish()
}

func argumentOf(a core.Arg) (arg Argument) {
	arg.LocalBytes, arg.Address = a.LocalBytes, uint64(a.Addr)
	switch m := a.Image; {
	case a.Kind == core.ValueArg:
		arg.Value = a.Bytes
	case a.Kind == core.SamplerArg:
		arg.Sampler = &a.Sampler
	case m != nil:
		arg.Image = &Image{m.Kind.String(), m.Format.Order, m.Format.Type, m.Size, m.Pitch}
	}
	if a.Memory != nil {
		arg.Buffer = new(bufferOf(a.Memory))
	}
	return arg
}

func bufferOf(m *core.Memory) Buffer { return Buffer{uint64(m.Addr), m.Size, m.ReadOnly} }

func (s *snapshot) takeAfter() (err error) {
	for i := range s.Regions {
		if s.Regions[i].After, err = s.contents(&s.Regions[i], func([]byte) {}); err != nil {
			return err
		}
	}
	s.Finished = true
	return nil
}

// contents saves a region as it is now, and shows each chunk to look.
func (s *snapshot) contents(r *Region, look func(chunk []byte)) (b Blob, err error) {
	room := make([]byte, min(r.Size, ChunkBytes))
	for err == nil && b.Size < r.Size {
		chunk := room[:min(r.Size-b.Size, ChunkBytes)]
		if err = s.record.Read(chunk, uintptr(r.Address)+uintptr(b.Size)); err == nil {
			look(chunk)
			err = s.spool.add(&b, chunk)
		}
	}
	return b, err
}

func (s *snapshot) release() {
	for _, giveBack := range s.loans {
		giveBack()
	}
}

// A walk finds the memory that a launch can reach: its arguments', its program's variables, and
// whatever pointers in any of those lead to.
type walk struct {
	*snapshot
	known   Regions
	owners  map[uint64]*core.Memory // by address, the allocations that the launch does not keep alive
	reached map[int]bool
	due     []int // reached, but not yet saved
}

// survey lists all that a pointer might lead to, and reaches the variables.
func (w *walk) survey() {
	l := w.record
	w.owners, w.reached = map[uint64]*core.Memory{}, map[int]bool{}
	for _, m := range l.Queue.Context.Allocations() {
		if m.Kind != device.DeviceMemory || m.Device == nil || device.Root(m.Device) == device.Root(l.Queue.Device) {
			w.known, w.owners[uint64(m.Addr)] = append(w.known, regionOf(m)), m
		}
	}
	for _, a := range l.Args() {
		if m := a.Memory; m != nil {
			for m.Parent != nil {
				m = m.Parent
			}
			w.known = append(w.known, regionOf(m))
			delete(w.owners, uint64(m.Addr))
		}
	}
	for _, g := range l.Program().Module.Globals {
		if addr, size, ok := l.Kernel.Module.Variable(g.Name); ok && size > 0 {
			w.known = append(w.known, Region{Buffer: Buffer{Address: uint64(addr), Size: size}, Kind: OnDevice, Variable: g.Name})
		}
	}
	w.known = joinOverlapping(w.known)
	for i, r := range w.known {
		if r.Variable != "" {
			w.reach(i)
		}
	}
}

func regionOf(m *core.Memory) Region {
	switch m.Kind {
	case device.DeviceMemory:
		return Region{Buffer: bufferOf(m), Kind: OnDevice}
	case device.SharedMemory:
		return Region{Buffer: bufferOf(m), Kind: Shared}
	default:
		return Region{Buffer: bufferOf(m), Kind: OnHost}
	}
}

// joinOverlapping makes one region of an allocation that is listed twice, and of buffers over the same memory of the host's.
func joinOverlapping(all Regions) (joined Regions) {
	slices.SortFunc(all, func(a, b Region) int { return cmp.Compare(a.Address, b.Address) })
	for _, r := range all {
		if len(joined) == 0 || r.Address >= joined[len(joined)-1].End() {
			joined = append(joined, r)
			continue
		}
		last := &joined[len(joined)-1]
		last.Size, last.ReadOnly = int64(max(last.End(), r.End())-last.Address), last.ReadOnly && r.ReadOnly
	}
	return joined
}

func (w *walk) follow(data []byte) {
	for _, region := range w.known.Pointers(data) {
		w.reach(region)
	}
}

func (w *walk) reach(region int) {
	if w.reached[region] {
		return
	}
	w.reached[region] = true
	if m := w.owners[w.known[region].Address]; m != nil {
		giveBack, alive := m.Borrow()
		if !alive {
			return
		}
		w.loans = append(w.loans, giveBack)
	}
	w.due = append(w.due, region)
}

func (w *walk) finish() (err error) {
	for ; len(w.due) > 0; w.due = w.due[1:] {
		r := w.known[w.due[0]]
		if r.Before, err = w.contents(&r, w.follow); err != nil {
			return err
		}
		w.Regions = append(w.Regions, r)
	}
	slices.SortFunc(w.Regions, func(a, b Region) int { return cmp.Compare(a.Address, b.Address) })
	return nil
}
