package levelzero

import (
	"fmt"
	"math"
	"unsafe"

	"vitro/internal/api/levelzero/ze"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
)

// locate returns the other process's address for some bytes of a memory space. An address in
// local memory is an offset, or else a pointer as the kernel has it.
func (s *debugSession) locate(t ze.DeviceThread, desc *ze.DebugMemorySpaceDesc, size uint64) (uint64, error) {
	local := desc.Type == ze.ZET_DEBUG_MEMORY_SPACE_TYPE_SLM
	switch {
	case desc.Type > ze.ZET_DEBUG_MEMORY_SPACE_TYPE_BARRIER:
		return 0, ze.INVALID_ENUMERATION
	case desc.Type == ze.ZET_DEBUG_MEMORY_SPACE_TYPE_BARRIER:
		return 0, fmt.Errorf("%w: barriers have no memory", ze.UNSUPPORTED_FEATURE)
	case size > math.MaxInt:
		return 0, ze.INVALID_SIZE
	case t == allThreads && !local:
		return desc.Address, nil
	case !isSingle(t):
		return 0, fmt.Errorf("%w: this access needs a single thread", ze.INVALID_ARGUMENT)
	}
	stop, err := s.stopOf(t)
	if err != nil || !local {
		return desc.Address, err
	}
	for _, address := range []uint64{desc.Address, stop.Local.Address + desc.Address} {
		if stop.Local.Holds(wire.Span{Address: address, Size: size}) {
			return address, nil
		}
	}
	return 0, fmt.Errorf("%w: the work-group has %d bytes of local memory", ze.INVALID_ARGUMENT, stop.Local.Size)
}

func debugReadMemory(s *debugSession, t ze.DeviceThread, desc *ze.DebugMemorySpaceDesc, size uint64, buffer *byte) error {
	address, err := s.locate(t, desc, size)
	if err != nil {
		return err
	}
	return s.process.Read(address, unsafe.Slice(buffer, size))
}

func debugWriteMemory(s *debugSession, t ze.DeviceThread, desc *ze.DebugMemorySpaceDesc, size uint64, buffer *byte) error {
	address, err := s.locate(t, desc, size)
	if err != nil {
		return err
	}
	return s.process.Write(address, unsafe.Slice(buffer, size))
}

const registerBytes = 8

func debugGetRegisterSetProperties(d *zeDevice, out *counted[ze.DebugRegsetProperties]) error {
	if d.Info().Type != device.CPU {
		return errNoDebugging
	}
	sets := []wire.RegisterSet{wire.IDRegisters, wire.BaseRegisters, wire.PlaceRegisters, wire.ControlRegisters}
	room := out.room(len(sets))
	for i := range room {
		room[i] = ze.DebugRegsetProperties{
			Base: room[i].Base, Type: uint32(sets[i]), Count: uint32(sets[i].Registers()), BitSize: 8 * registerBytes, ByteSize: registerBytes,
			GeneralFlags: ze.ZET_DEBUG_REGSET_FLAG_READABLE | flagIf(sets[i] == wire.ControlRegisters, ze.ZET_DEBUG_REGSET_FLAG_WRITEABLE),
		}
	}
	return nil
}

func debugGetThreadRegisterSetProperties(s *debugSession, t ze.DeviceThread, out *counted[ze.DebugRegsetProperties]) error {
	if _, err := s.stopOf(t); err != nil {
		return err
	}
	return debugGetRegisterSetProperties(s.device, out)
}

// registers returns the request to read some registers, and the caller's memory for them.
func (s *debugSession) registers(t ze.DeviceThread, set, start, count uint32, values *byte) (wire.RegisterUse, []byte, error) {
	stop, err := s.stopOf(t)
	if err != nil {
		return wire.RegisterUse{}, nil, err
	}
	use := wire.RegisterUse{Launch: stop.Launch, Set: wire.RegisterSet(set), Offset: registerBytes * int(start), Size: registerBytes * int(count)}
	if have := use.Set.Registers(); have == 0 || int(start)+int(count) > have {
		return use, nil, fmt.Errorf("%w: register set %d has %d registers", ze.INVALID_ARGUMENT, set, have)
	}
	return use, unsafe.Slice(values, use.Size), nil
}

func debugReadRegisters(s *debugSession, t ze.DeviceThread, set, start, count uint32, values *byte) error {
	use, room, err := s.registers(t, set, start, count, values)
	if err != nil {
		return err
	}
	data, err := s.process.Registers(use)
	copy(room, data)
	return err
}

func debugWriteRegisters(s *debugSession, t ze.DeviceThread, set, start, count uint32, values *byte) error {
	use, data, err := s.registers(t, set, start, count, values)
	if err == nil {
		use.Data = data
		_, err = s.process.Registers(use)
	}
	return err
}
