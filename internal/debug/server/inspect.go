package server

import (
	"encoding/binary"
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/debug/wire"
)

func (l *launch) placeOf(point int) wire.Place { return placeOf(l.kernel.PosOf(point), l.kernel.Name) }

// posOf returns where a work-item is, or nil if that is unknown.
func (l *launch) posOf(item int) *ir.Pos {
	if state, point := l.State(item); state != wire.NotStarted {
		return l.kernel.PosOf(point)
	}
	return l.kernel.Pos
}

func (l *launch) items() []wire.Item {
	items := make([]wire.Item, l.Items())
	for i := range items {
		items[i].State, _ = l.State(i)
		items[i].Place = placeOf(l.posOf(i), l.kernel.Name)
	}
	return items
}

func (l *launch) frames(item int) (frames []wire.Frame) {
	numbers := l.module.symbols().numbers
	for pos := l.posOf(item); ; pos = pos.InlinedAt {
		frame := wire.Frame{Place: placeOf(pos, l.kernel.Name)}
		for _, v := range l.Variables(item, pos) {
			if number, ok := numbers[v.Variable]; ok {
				frame.Slots = append(frame.Slots, wire.Slot{Variable: number, Space: v.Space, Address: v.Address})
			}
		}
		if frames = append(frames, frame); pos == nil || pos.InlinedAt == nil {
			return frames
		}
	}
}

func (l *launch) registers(use *wire.RegisterUse) ([]byte, error) {
	var all []byte
	for _, value := range l.registerValues(use.Set) {
		all = binary.LittleEndian.AppendUint64(all, value)
	}
	if use.Offset < 0 || use.Size < 0 || use.Offset > len(all) || use.Size > len(all)-use.Offset {
		return nil, fmt.Errorf("register set %d has %d bytes", use.Set, len(all))
	}
	chosen := all[use.Offset:][:use.Size]
	if use.Data != nil {
		if use.Set != wire.ControlRegisters {
			return nil, fmt.Errorf("register set %d cannot be written", use.Set)
		}
		copy(chosen, use.Data)
		l.control = binary.LittleEndian.Uint64(all)
	}
	return chosen, nil
}

func (l *launch) registerValues(set wire.RegisterSet) []uint64 {
	switch stop := l.stop; set {
	case wire.IDRegisters:
		global, local := stop.GlobalID(stop.Item), stop.LocalID(stop.Item)
		return slices.Concat(global[:], local[:], stop.Group[:])
	case wire.BaseRegisters:
		return []uint64{l.Private(stop.Item).Address, l.Local().Address, l.Arguments()}
	case wire.PlaceRegisters:
		return []uint64{l.Address(), uint64(stop.Place.Line)}
	case wire.ControlRegisters:
		return []uint64{l.control}
	}
	return nil
}
