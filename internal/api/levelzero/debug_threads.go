package levelzero

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"vitro/internal/api/levelzero/ze"
	"vitro/internal/debug/client"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
)

// Under the debugger each running launch has a thread of its own, and these share the compute units
// as any threads do. The server numbers them from 0, and the numbers go round the EUs.

// debugThreadsPerEU is how many of them on each EU a debugger finds by going through the device's ids.
const debugThreadsPerEU = 4

func (d *zeDevice) threadsPerEU() uint32 {
	if theDriver.debugger != nil && d.Info().Type == device.CPU {
		return debugThreadsPerEU
	}
	return 1
}

func (s *debugSession) eus() int { return s.device.Info().ComputeUnits }

func (s *debugSession) idOf(number int) ze.DeviceThread {
	return ze.DeviceThread{Eu: uint32(number % s.eus()), Thread: uint32(number / s.eus())}
}

func (s *debugSession) numberOf(t ze.DeviceThread) int { return int(t.Thread)*s.eus() + int(t.Eu) }

// anyID stands for every value of a part of a thread's id.
const anyID = math.MaxUint32

var allThreads = ze.DeviceThread{Slice: anyID, Subslice: anyID, Eu: anyID, Thread: anyID}

func isSingle(t ze.DeviceThread) bool {
	return !slices.Contains([]uint32{t.Slice, t.Subslice, t.Eu, t.Thread}, anyID)
}

// check allows a thread beyond the device's if it has stopped: more launches than that may run at once.
func (s *debugSession) check(t ze.DeviceThread) error {
	below := func(id uint32, count int) bool { return id == anyID || int(id) < count }
	known := below(t.Thread, debugThreadsPerEU) || s.stopped[s.numberOf(t)] != nil
	if !known || !below(t.Slice, 1) || !below(t.Subslice, 1) || !below(t.Eu, s.eus()) {
		return fmt.Errorf("%w: the device has no thread %v", ze.INVALID_ARGUMENT, t)
	}
	return nil
}

// names reports whether t, which may have wildcards, stands for the thread of that number.
func (s *debugSession) names(t ze.DeviceThread, number int) bool {
	id := s.idOf(number)
	return (t.Eu == anyID || t.Eu == id.Eu) && (t.Thread == anyID || t.Thread == id.Thread)
}

// numbersOf returns the threads that t names, or nil for all.
func (s *debugSession) numbersOf(t ze.DeviceThread) (numbers []int) {
	switch {
	case t.Eu == anyID && t.Thread == anyID:
		return nil
	case t.Eu != anyID && t.Thread != anyID:
		return []int{s.numberOf(t)}
	}
	for number := range s.eus() * debugThreadsPerEU {
		if s.names(t, number) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// stopsOf returns the stops of the threads that t names, in order.
func (s *debugSession) stopsOf(t ze.DeviceThread) (stops []*wire.Stop) {
	for _, number := range slices.Sorted(maps.Keys(s.stopped)) {
		if s.names(t, number) {
			stops = append(stops, s.stopped[number])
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
	if !isSingle(t) || s.stopped[s.numberOf(t)] == nil {
		return nil, fmt.Errorf("%w: %v is not one stopped thread", ze.NOT_AVAILABLE, t)
	}
	return s.stopped[s.numberOf(t)], nil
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
	launches, err := s.process.Interrupt(wire.Interrupt{Threads: s.numbersOf(t)})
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
		s.post(ze.ZET_DEBUG_EVENT_TYPE_THREAD_STOPPED, s.idOf(stop.Thread).Info())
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
