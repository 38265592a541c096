package nvidia

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"vitro/internal/compiler/counters"
	"vitro/internal/device"
)

// The card cannot count flops beside anything else, and counting code would spoil
// its other counts. So a launch whose exact counters are wanted too runs twice: plain
// on the program's memory, and counted on copies of what it writes. Nothing is ever
// restored, which could undo what the host or another device has written meanwhile.

// read runs a launch that has a Reading.
func (s *stream) read(l *device.Launch) error {
	s.device.turn.Lock()
	defer s.device.turn.Unlock()
	if err := s.context.Wait(); err != nil {
		return s.passed(s.handed, err)
	}
	r, plain := l.Reading, *l
	var second *rehearsal
	if l.Counts != nil || r.WantFlops {
		second, r.NoFlops = s.prepareRehearsal(l)
	}
	if l.Counts != nil {
		if second == nil {
			r.Err = fmt.Errorf("it ran counting code, since %w", r.NoFlops)
			return s.hand(l, s.out, nil)
		}
		plain.Plan, plain.Counts = second.plain, nil
	}
	err := s.hand(&plain, s.out, r)
	if second == nil {
		return err
	}
	defer second.free()
	if err == nil {
		err = s.hand(&second.Launch, io.Discard, nil)
	}
	if err = cmp.Or(err, s.passed(s.handed, s.cuda.Wait())); err == nil {
		r.Flops = second.Counts.Total()[counters.Flops]
	}
	return err
}

// readGrids runs a plan's grids one at a time, and returns when the stream has no work left.
func (s *stream) readGrids(p *plan, v *variant, localBytes int64, r *device.Reading) error {
	r.Occupancy = s.device.room.occupancy(product(p.blocks(p.launch.NumGroups)), int(product(p.shape.Local)),
		int(v.loaded.Registers), int(v.loaded.SharedBytes)+int(v.SharedBytes+localBytes))
	return p.eachGrid(0, p.groups(), s.device.maxGrid, func(g grid) error {
		return r.Set.(*counterSet).around(r, func() error { return cmp.Or(s.runGrid(p, v, localBytes, g), s.cuda.Wait()) })
	})
}

// rehearsal is a counted launch on copies.
type rehearsal struct {
	device.Launch
	plain  *plan
	copies map[*allocation]*allocation
}

func (s *stream) prepareRehearsal(l *device.Launch) (r *rehearsal, err error) {
	p := l.Plan.(*plan)
	k := p.kernel
	if !k.traits.Contained {
		return nil, errors.New("it may use memory that is not behind its pointer arguments, so it cannot run again on copies")
	}
	r = &rehearsal{Launch: *l, plain: p, copies: map[*allocation]*allocation{}}
	if l.Counts != nil {
		r.plain, err = k.newPlan(p.shape, faithful).compile()
	} else if p, err = k.newPlan(p.shape, counting).compile(); err == nil {
		r.Plan, r.Counts = p, device.NewCounts(p.Table(), 1)
	}
	if err == nil {
		err = s.copyOutputs(k, r)
	}
	if err != nil {
		r.free()
		return nil, err
	}
	return r, nil
}

// copyOutputs points a rehearsal's arguments at copies of the allocations that the kernel may write.
func (s *stream) copyOutputs(k *kernel, r *rehearsal) error {
	r.Args = slices.Clone(r.Args)
	for i, arg := range slices.Concat(k.traits.Outputs, k.traits.Inputs) {
		addr := k.pointer(r.Args, arg)
		a := s.device.memory.find(addr)
		if isOutput := i < len(k.traits.Outputs); isOutput && addr != 0 && r.copies[a] == nil {
			if a == nil {
				return errors.New("it writes memory of unknown size, so it cannot run again on a copy")
			}
			made, err := s.device.alloc(device.DeviceMemory, a.size, 0)
			if err != nil {
				return fmt.Errorf("it cannot run again on copies: %w", err)
			}
			r.copies[a] = made
			if err := cmp.Or(s.cuda.Copy(made.addr, a.base, a.size), s.cuda.Wait()); err != nil {
				return err
			}
		}
		if made := r.copies[a]; made != nil {
			binary.LittleEndian.PutUint64(r.Args[k.slots[arg].Offset:], uint64(made.addr+addr-a.base))
		}
	}
	return nil
}

func (r *rehearsal) free() {
	for _, made := range r.copies {
		made.Free()
	}
}
