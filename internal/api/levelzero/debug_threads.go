package levelzero

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"unsafe"

	"vitro/internal/api/levelzero/ze"
	"vitro/internal/debug/client"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
)

// Under the debugger a launch runs on one thread, which the debug API sees as the only thread of one EU.

// anyID stands for every value of a part of a thread's id.
const anyID = math.MaxUint32

var allThreads = ze.DeviceThread{Slice: anyID, Subslice: anyID, Eu: anyID, Thread: anyID}

func isSingle(t ze.DeviceThread) bool {
	return !slices.Contains([]uint32{t.Slice, t.Subslice, t.Eu, t.Thread}, anyID)
}

// check allows an EU beyond the device's if it has stopped: more launches than that may run at once.
func (s *debugSession) check(t ze.DeviceThread) error {
	known := t.Eu == anyID || int(t.Eu) < s.device.Info().ComputeUnits || s.stopped[int(t.Eu)] != nil
	if !known || slices.ContainsFunc([]uint32{t.Slice, t.Subslice, t.Thread}, func(id uint32) bool { return id != 0 && id != anyID }) {
		return fmt.Errorf("%w: the device has no thread %v", ze.INVALID_ARGUMENT, t)
	}
	return nil
}

// stopsOf returns the stops of the threads that t names, in order.
func (s *debugSession) stopsOf(t ze.DeviceThread) (stops []*wire.Stop) {
	for _, eu := range slices.Sorted(maps.Keys(s.stopped)) {
		if t.Eu == anyID || int(t.Eu) == eu {
			stops = append(stops, s.stopped[eu])
		}
	}
	return stops
}

// stopOf returns the stop of a single thread.
func (s *debugSession) stopOf(t ze.DeviceThread) (*wire.Stop, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.check(t); err != nil {
		return nil, err
	}
	if !isSingle(t) || s.stopped[int(t.Eu)] == nil {
		return nil, fmt.Errorf("%w: %v is not one stopped thread", ze.NOT_AVAILABLE, t)
	}
	return s.stopped[int(t.Eu)], nil
}

// interruption is a call of zetDebugInterrupt that has yet to get its event.
type interruption struct {
	threads ze.DeviceThread
	waiting []wire.LaunchID
	stopped bool // any of them
}

func debugInterrupt(s *debugSession, t ze.DeviceThread) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.check(t); err != nil {
		return err
	}
	if slices.ContainsFunc(s.interrupts, func(i *interruption) bool { return i.threads == t }) {
		return ze.NOT_READY
	}
	var which wire.Interrupt
	if t.Eu != anyID {
		which.Threads = []int{int(t.Eu)}
	}
	launches, err := s.process.Interrupt(which)
	switch {
	case err != nil && !errors.Is(err, client.ErrGone):
		return err
	case len(launches) > 0:
		s.interrupts = append(s.interrupts, &interruption{threads: t, waiting: launches})
	case err == nil && len(s.stopsOf(t)) > 0:
		return fmt.Errorf("%w: the threads are stopped already", ze.NOT_AVAILABLE)
	default:
		s.post(ze.ZET_DEBUG_EVENT_TYPE_THREAD_UNAVAILABLE, t.Info())
	}
	return nil
}

func (s *debugSession) noteStop(stop *wire.Stop) {
	s.stopped[stop.Thread] = stop
	if address := stop.BadAddress; address != nil {
		reason := uint64(ze.ZET_DEBUG_PAGE_FAULT_REASON_PERMISSION_ERROR)
		if s.process.Read(*address, make([]byte, 1)) != nil {
			reason = ze.ZET_DEBUG_PAGE_FAULT_REASON_MAPPING_ERROR
		}
		s.post(ze.ZET_DEBUG_EVENT_TYPE_PAGE_FAULT, [4]uint64{*address, math.MaxUint64, reason})
	}
	if stop.Reason != wire.Interrupted {
		s.post(ze.ZET_DEBUG_EVENT_TYPE_THREAD_STOPPED, ze.DeviceThread{Eu: uint32(stop.Thread)}.Info())
	}
	s.settle(stop.Launch, true)
}

// settle answers each interruption for which a launch was the last to stop or end.
func (s *debugSession) settle(launch wire.LaunchID, stopped bool) {
	s.interrupts = slices.DeleteFunc(s.interrupts, func(i *interruption) bool {
		if at := slices.Index(i.waiting, launch); at >= 0 {
			i.waiting, i.stopped = slices.Delete(i.waiting, at, at+1), i.stopped || stopped
		}
		switch {
		case len(i.waiting) > 0:
			return false
		case i.stopped:
			s.post(ze.ZET_DEBUG_EVENT_TYPE_THREAD_STOPPED, i.threads.Info())
		default:
			s.post(ze.ZET_DEBUG_EVENT_TYPE_THREAD_UNAVAILABLE, i.threads.Info())
		}
		return true
	})
}

func debugResume(s *debugSession, t ze.DeviceThread) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.check(t); err != nil {
		return err
	}
	stops := s.stopsOf(t)
	if len(stops) == 0 {
		return fmt.Errorf("%w: none of the threads is stopped", ze.NOT_AVAILABLE)
	}
	for _, stop := range stops {
		delete(s.stopped, stop.Thread)
		if err := s.process.Resume(wire.Resume{Launch: stop.Launch}); err != nil {
			return err
		}
	}
	return nil
}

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
