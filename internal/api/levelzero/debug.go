package levelzero

import (
	stdcontext "context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/debug/client"
	"vitro/internal/debug/server"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
)

var debugSessions handle.Table[debugSession]

// debugSession is a client of the debug server in another process. One goroutine
// translates that server's events, until the session or the process ends.
type debugSession struct {
	handle  uintptr
	device  *zeDevice
	process *client.Process
	events  client.Queue[ze.DebugEvent]
	drained chan struct{} // closed when the goroutine ends

	mu         sync.Mutex
	modules    []debugModule
	stopped    map[int]*wire.Stop // by thread
	interrupts []*interruption
	detached   bool // that event has been read
}

// debugModule is a module of the other process.
type debugModule struct {
	id           wire.ModuleID
	info         [4]uint64 // of its events
	acknowledged bool
}

func deviceGetDebugProperties(d *zeDevice, p *ze.DeviceDebugProperties) error {
	return give(&p.Flags, flagIf(d.Info().Type == device.CPU, ze.ZET_DEVICE_DEBUG_PROPERTY_FLAG_ATTACH))
}

var errNoDebugging = fmt.Errorf("%w: only kernels on the CPU device can be debugged", ze.UNSUPPORTED_FEATURE)

// attachPatience gives a process that is just starting the time to open its socket.
const attachPatience = time.Second

func debugAttach(d *zeDevice, config *ze.DebugConfig, out *uintptr) error {
	if d.Info().Type != device.CPU {
		return errNoDebugging
	}
	hello := wire.Hello{Native: true}
	if d.Info().Parent != nil {
		hello.Part = d.index + 1
	}
	patience, cancel := stdcontext.WithTimeout(stdcontext.Background(), attachPatience)
	defer cancel()
	process, err := client.Attach(patience, int(int32(config.Pid)), hello)
	if err != nil {
		return err
	}
	s := &debugSession{device: d, process: process, drained: make(chan struct{}), stopped: map[int]*wire.Stop{}}
	if err := publish(&debugSessions, s, &s.handle, out); err != nil {
		return errors.Join(err, process.Close())
	}
	// What the server has told by now is there for the first read, even if that does not wait.
	cancel()
	s.translate(patience)
	go func() {
		defer close(s.drained)
		defer s.events.Close()
		s.translate(stdcontext.Background())
	}()
	return nil
}

func debugDetach(s *debugSession) error {
	if err := withdraw(&debugSessions, s.handle); err != nil {
		return err
	}
	_ = s.process.Close() // the process may have gone
	<-s.drained
	return nil
}

func (s *debugSession) translate(ctx stdcontext.Context) {
	for {
		event, err := s.process.Event(ctx)
		if err != nil {
			return
		}
		s.note(event)
	}
}

func (s *debugSession) post(kind uint32, info [4]uint64) {
	flags := flagIf(kind == ze.ZET_DEBUG_EVENT_TYPE_MODULE_LOAD, ze.ZET_DEBUG_EVENT_FLAG_NEED_ACK)
	s.events.Put(&ze.DebugEvent{Type: kind, Flags: flags, Info: info})
}

func (s *debugSession) note(event *wire.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case event.Entered:
		s.post(ze.ZET_DEBUG_EVENT_TYPE_PROCESS_ENTRY, [4]uint64{})
	case event.Left:
		s.post(ze.ZET_DEBUG_EVENT_TYPE_PROCESS_EXIT, [4]uint64{})
	case event.Loaded != nil:
		m := event.Loaded
		info := [4]uint64{ze.ZET_MODULE_DEBUG_INFO_FORMAT_ELF_DWARF, m.ELF.Address, m.ELF.Address + m.ELF.Size, m.Code.Address}
		s.modules = append(s.modules, debugModule{id: m.ID, info: info})
		s.post(ze.ZET_DEBUG_EVENT_TYPE_MODULE_LOAD, info)
	case event.Unloaded != nil:
		if i := slices.IndexFunc(s.modules, func(m debugModule) bool { return m.id == *event.Unloaded }); i >= 0 {
			s.post(ze.ZET_DEBUG_EVENT_TYPE_MODULE_UNLOAD, s.modules[i].info)
			if s.modules[i].acknowledged { // otherwise that may yet come
				s.modules = slices.Delete(s.modules, i, i+1)
			}
		}
	case event.Stopped != nil:
		s.noteStop(event.Stopped)
	case event.Ended != nil:
		s.settle(*event.Ended, false)
	}
}

// The timeout is in milliseconds. The process's end is the last event, after any that calls add.
func debugReadEvent(s *debugSession, timeout uint64, out *ze.DebugEvent) error {
	patience, cancel := stdcontext.WithTimeout(stdcontext.Background(), time.Duration(min(timeout, math.MaxInt64/1_000_000))*time.Millisecond)
	defer cancel()
	event, err := s.events.Take(patience)
	if err == nil {
		return give(out, *event)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if errors.Is(err, client.ErrGone) && !s.detached {
		s.detached = true
		return give(out, ze.DebugEvent{Type: ze.ZET_DEBUG_EVENT_TYPE_DETACHED, Info: [4]uint64{ze.ZET_DEBUG_DETACH_REASON_HOST_EXIT}})
	}
	*out = ze.DebugEvent{}
	return ze.NOT_READY
}

// Events are acknowledged in any order, and matched by their contents.
func debugAcknowledgeEvent(s *debugSession, event *ze.DebugEvent) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.modules, func(m debugModule) bool { return !m.acknowledged && [3]uint64(m.info[1:]) == [3]uint64(event.Info[1:]) })
	if i < 0 || event.Type != ze.ZET_DEBUG_EVENT_TYPE_MODULE_LOAD {
		return fmt.Errorf("%w: no such event is waiting to be acknowledged", ze.UNINITIALIZED)
	}
	s.modules[i].acknowledged = true
	if err := s.process.Acknowledge(s.modules[i].id); !errors.Is(err, client.ErrGone) {
		return err
	}
	return nil
}

func moduleGetDebugInfo(m *module, format uint32, out *sized) error {
	if format != ze.ZET_MODULE_DEBUG_INFO_FORMAT_ELF_DWARF {
		return ze.INVALID_ENUMERATION
	}
	loaded, err := m.load()
	if err != nil {
		return err
	}
	object, err := server.DebugInfo(loaded)
	if err != nil {
		return err
	}
	if room := out.room(len(object)); room != nil && copy(room, object) < len(object) {
		return fmt.Errorf("%w: the debug information has %d bytes", ze.INVALID_ARGUMENT, len(object))
	}
	return nil
}
