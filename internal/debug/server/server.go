// Package server is the debug server: it runs a process's CPU kernels so that they can be
// stopped, and answers the debuggers that are connected to it.
//
// One goroutine accepts connections for as long as the process lives, and one for each
// session reads its requests until the debugger hangs up. A launch runs, and stands
// still, on the goroutine that drives its queue.
package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"weak"

	"golang.org/x/sys/unix"

	"vitro/internal/core"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
	"vitro/internal/filter"
	"vitro/internal/leftover"
)

// Server is the one of a process. The methods that an API calls do nothing on a nil Server.
type Server struct {
	filter *filter.Filter

	// One lock guards the server, its sessions, and what they share with launches.
	mu      sync.Mutex
	changed sync.Cond // whatever a launch may be waiting for

	listening bool
	sessions  []*session
	contexts  []weak.Pointer[core.Context] // which have no end but to be forgotten
	modules   []*module
	launches  []*launch
	parts     map[device.Device]int // as in wire.Hello; 0 for a whole device
	queues    map[int]int           // how many each part has

	lastModule wire.ModuleID
	lastLaunch wire.LaunchID
}

// New hangs a server on a runtime that has no context yet. Launches that the filter leaves out run as usual.
func New(rt *core.Runtime, launches *filter.Filter) *Server {
	s := &Server{filter: launches, parts: map[device.Device]int{}, queues: map[int]int{}}
	s.changed.L = &s.mu
	rt.Observe(&core.Hooks{Opened: s.opened, Loaded: s.loaded, Select: s.choose})
	return s
}

// Listen lets debuggers attach by process id. Any launch may then come to be debugged, so all run that way.
func (s *Server) Listen() error {
	path := wire.SocketOf(os.Getpid())
	listener, err := listen(path)
	if errors.Is(err, os.ErrNotExist) { // a process that was ending may have removed the folder
		listener, err = listen(path)
	}
	if err != nil {
		return err
	}
	leftover.RemoveAtExit(path)
	s.mu.Lock()
	s.listening = true
	s.mu.Unlock()
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.Serve(conn)
		}
	}()
	return nil
}

// listen first removes the sockets of processes that were killed, one of which may have had this one's id.
func listen(path string) (*wire.Listener, error) {
	if err := wire.MakeFolder(); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(wire.Folder())
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && (pid == os.Getpid() || errors.Is(unix.Kill(pid, 0), unix.ESRCH)) {
			_ = os.Remove(filepath.Join(wire.Folder(), entry.Name())) // another process may be quicker
		}
	}
	return wire.Listen(path)
}

// Serve waits for a debugger's first request, and leaves the rest to a goroutine that owns the connection.
func (s *Server) Serve(conn io.ReadWriteCloser) {
	d := &session{server: s, conn: conn, modules: map[*module]*moduleState{}}
	if !d.serveOne() {
		d.end()
		return
	}
	go func() {
		defer d.end()
		for d.serveOne() {
			continue
		}
	}()
}

// Split says which sub-devices sessions mean by a part.
func (s *Server) Split(parts []device.Device) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, d := range parts {
		s.parts[d] = i + 1
	}
}

// CountQueues tells of queues that were made on a device or, if change is negative, destroyed.
func (s *Server) CountQueues(d device.Device, change int) {
	if s == nil || d.Info().Type != device.CPU {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queues[s.parts[d]] += change
	for _, each := range s.sessions {
		each.noteQueues()
	}
}

// sessionOf returns the session that debugs a part's launches, or nil.
func (s *Server) sessionOf(part int) *session {
	for _, d := range s.sessions {
		if d.covers(part) {
			return d
		}
	}
	return nil
}

func (s *Server) loaded(loaded *core.Module) {
	if loaded.Assembler() == nil {
		return
	}
	m := newModule(loaded)
	loaded.OnUnload(func() { s.Retire(loaded) })
	s.mu.Lock()
	s.lastModule++
	m.id, m.part = s.lastModule, s.parts[loaded.Device]
	s.modules = append(s.modules, m)
	told := slices.DeleteFunc(slices.Clone(s.sessions), func(d *session) bool { return !d.expect(m) })
	s.mu.Unlock()
	for _, d := range told {
		d.announce(m)
	}
}

// Retire tells debuggers that a module is gone. An API calls it if its programs
// can destroy one while commands that will never run again still keep it loaded.
func (s *Server) Retire(loaded *core.Module) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.changed.Broadcast()
	m := s.moduleOf(loaded)
	s.modules = without(s.modules, m)
	for _, d := range s.sessions {
		if state := d.modules[m]; state != nil && state.announced {
			d.tell(wire.Event{Unloaded: &m.id})
		}
		delete(d.modules, m)
	}
}

func without[T comparable](list []T, unwanted T) []T {
	return slices.DeleteFunc(list, func(each T) bool { return each == unwanted })
}

func (s *Server) moduleOf(loaded *core.Module) *module {
	for _, m := range slices.Backward(s.modules) {
		if m.Module == loaded {
			return m
		}
	}
	return nil
}

// choose takes over a launch, if it is or may come to be debugged.
func (s *Server) choose(record *core.LaunchRecord) core.Interest {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.listening && len(s.sessions) == 0 || !s.filter.Matches(record.Kernel.Name) || !s.filter.Next() {
		return core.Interest{Ignore: true}
	}
	if m := s.moduleOf(record.Kernel.Module); m != nil {
		return core.Interest{Run: func(e *core.Execution) error { return s.run(m, e) }}
	}
	if record.Kernel.Module.Assembler() == nil {
		s.notice(0, fmt.Sprintf("%s runs on the GPU, where it cannot be stopped: use --device cpu, or vitro capture and then debug vitro replay",
			filter.KernelName(record.Kernel.Name)))
	}
	return core.Interest{Ignore: true}
}

// notice tells the debugger of a part something, once.
func (s *Server) notice(part int, text string) {
	if d := s.sessionOf(part); d != nil && !slices.Contains(d.notices, text) {
		d.notices = append(d.notices, text)
		d.tell(wire.Event{Notice: text})
	}
}

func describeProcess() *wire.Process {
	executable, _ := os.Executable() // either may be unknown
	folder, _ := os.Getwd()
	return &wire.Process{PID: os.Getpid(), Command: filepath.Base(cmp.Or(executable, "program")), Folder: folder}
}
