// Package debugger is what `vitro debug` knows of a program, whichever way the user talks to it:
// its processes, its sources, the breakpoints, and the work-group that stands still.
package debugger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"vitro/internal/debug/client"
	"vitro/internal/debug/wire"
	"vitro/internal/spawn"
)

// Observer hears what happens to the program, from within the session's methods and work.
type Observer interface {
	Stopped(stop *Stop)
	Ended(exit *spawn.Exit) // nil for a process that was attached to
	Placed(b *Breakpoint)   // a new module has given it a place, or a problem
	Notice(text string)
}

// Session debugs one program, with all its child processes. It belongs to one goroutine,
// which must keep calling the functions that Work delivers.
type Session struct {
	observer Observer
	work     chan func()
	*run     // nil unless there is a program

	files       []*File
	breakpoints []*Breakpoint
	lastID      int // of breakpoints
	lastSpan    int // of what the servers watch
}

// run is one life of the program. Its goroutines, one that waits for the child, one that accepts
// processes and one that reads from each, end with the child, the listener and the process.
type run struct {
	over     context.Context
	finish   context.CancelFunc
	child    *spawn.Child     // nil for a process that was attached to
	listener *client.Listener // nil likewise, and once detached
	detached bool

	processes []*process
	kernels   []string // of every module so far

	running   bool     // the user waits for a stop
	interrupt bool     // that is to come as soon as can be
	stop      *Stop    // the one that the user sees
	stepping  *Stop    // that the user has stepped from; only its launch may stop now
	queued    []*Stop  // behind those
	deferred  []func() // until the program runs
}

// The failures of a command that needs the program in another state.
var (
	ErrNoProgram  = errors.New("the program is not running")
	ErrNotStopped = errors.New("no kernel is stopped")
)

// New returns a session with no program.
func New(observer Observer) *Session { return &Session{observer: observer, work: make(chan func())} }

// Work delivers what the program has for the session to do.
func (s *Session) Work() <-chan func() { return s.work }

// post hands over work from one of r's goroutines. It is dropped if r is over.
func (s *Session) post(r *run, work func()) {
	select {
	case s.work <- func() {
		if s.run == r {
			work()
		}
	}:
	case <-r.over.Done():
	}
}

func (s *Session) begin() *run {
	s.run = &run{}
	s.over, s.finish = context.WithCancel(context.Background())
	for _, b := range s.breakpoints {
		b.Hits = 0
	}
	return s.run
}

// Start starts a program with those standard files. Its kernels wait until Resume.
func (s *Session) Start(program *spawn.Program, files [3]*os.File) error {
	listener, err := client.Listen()
	if err != nil {
		return err
	}
	name, value, _ := strings.Cut(listener.Environment(), "=")
	var child *spawn.Child
	if err = os.Setenv(name, value); err == nil {
		child, err = program.StartApart(files)
	}
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	r := s.begin()
	r.child, r.listener = child, listener
	go func() {
		for p, err := listener.Accept(); err == nil; p, err = listener.Accept() {
			context.AfterFunc(r.over, func() { _ = p.Close() })
			s.post(r, func() { s.adopt(p) })
		}
	}()
	go func() {
		exit, _ := child.Wait() // it fails only for a process that is not our child
		s.post(r, func() { s.end(&exit) })
	}()
	return nil
}

// attachPatience is how long a process may take to start using the driver.
const attachPatience = 3 * time.Second

// Attach takes hold of a process that has debugging enabled. Its running kernels run on.
func (s *Session) Attach(pid int) error {
	ctx, cancel := context.WithTimeout(context.Background(), attachPatience)
	defer cancel()
	p, err := client.Attach(ctx, pid, wire.Hello{})
	if err != nil {
		return err
	}
	s.begin()
	s.adopt(p)
	return nil
}

// HasProgram reports whether a program has been started or attached to, and has not ended.
func (s *Session) HasProgram() bool { return s.run != nil }

// Attached reports whether there is a program that the session did not start.
func (s *Session) Attached() bool { return s.run != nil && s.child == nil }

// Running reports whether the program has been resumed, and has neither stopped nor ended.
func (s *Session) Running() bool { return s.run != nil && s.running }

// Stop returns the work-group that stands still.
func (s *Session) Stop() (*Stop, error) {
	switch {
	case s.run == nil:
		return nil, ErrNoProgram
	case s.stop == nil:
		return nil, ErrNotStopped
	}
	return s.stop, nil
}

// Signal sends a signal to a program that the session started.
func (s *Session) Signal(signal syscall.Signal) {
	if s.run != nil && s.child != nil {
		s.child.Signal(signal)
	}
}

// Detach lets the program run on without breakpoints. The end of one that the session started is still heard.
func (s *Session) Detach() {
	if s.run == nil {
		return
	}
	if s.listener != nil {
		_ = s.listener.Close() // at worst an empty folder stays
	}
	for _, p := range s.processes {
		_ = p.Close()
	}
	s.listener, s.processes, s.stop, s.stepping, s.queued, s.deferred = nil, nil, nil, nil, nil, nil
	s.detached, s.running = true, true
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(b *Breakpoint) bool { return b.watch != nil })
	if s.child == nil {
		s.finish()
		s.run = nil
	}
}

// Close kills a program that the session started, and lets any other run on. The observer hears no more of it.
func (s *Session) Close() {
	s.Signal(syscall.SIGKILL)
	s.Abandon()
}

// Abandon lets the program run on, and forgets it.
func (s *Session) Abandon() {
	if s.Detach(); s.run != nil {
		s.finish()
		s.run = nil
	}
}

func (s *Session) end(exit *spawn.Exit) {
	if !s.detached {
		s.explainUnplaced()
	}
	s.Abandon()
	s.observer.Ended(exit)
}

// DescribeEnd words what Observer.Ended is told.
func DescribeEnd(exit *spawn.Exit) string {
	switch {
	case exit == nil:
		return "The program has ended."
	case exit.Status.Signaled():
		signal := exit.Status.Signal()
		return fmt.Sprintf("The program died of %s (%v).", unix.SignalName(signal), signal)
	}
	return fmt.Sprintf("The program exited with status %d.", exit.Status.ExitStatus())
}

// Resume lets the program run. Any mode but wire.Continue is for one work-item of the stopped group.
func (s *Session) Resume(mode wire.Mode, item int) error {
	stop, err := s.Stop()
	if err != nil && (s.run == nil || mode != wire.Continue) {
		return err
	}
	if stop != nil {
		if err := stop.process.Resume(wire.Resume{Launch: stop.Launch, Mode: mode, Item: item}); err != nil {
			return err
		}
	}
	if s.stop, s.running = nil, true; mode != wire.Continue {
		s.stepping = stop
	}
	for _, work := range s.deferred {
		work()
	}
	s.deferred = nil
	s.present()
	return nil
}

// Interrupt stops the kernels that run, or else the next that starts, and reports whether any runs.
func (s *Session) Interrupt() (anyRuns bool) {
	if s.run == nil {
		return false
	}
	s.interrupt = true
	for _, p := range s.processes {
		launches, _ := p.Interrupt(wire.Interrupt{Next: true}) // a process that is gone says so itself
		anyRuns = anyRuns || len(launches) > 0
	}
	return anyRuns
}

// StopWaiting holds back stops until the next Resume. The program runs on meanwhile.
func (s *Session) StopWaiting() {
	if s.run != nil {
		s.running = false
	}
}

// present shows the user the first queued stop that is of interest, if the user waits for one.
func (s *Session) present() {
	for s.Running() {
		i := slices.IndexFunc(s.queued, func(stop *Stop) bool { return s.stepping == nil || stop.sameLaunch(s.stepping) })
		if i < 0 {
			return
		}
		stop := s.queued[i]
		s.queued = slices.Delete(s.queued, i, i+1)
		if !s.judge(stop) && s.stepping == nil {
			_ = stop.process.Resume(wire.Resume{Launch: stop.Launch, Item: stop.Item}) // it fails only if the process is gone
			continue
		}
		s.stop, s.stepping, s.running, s.interrupt = stop, nil, false, false
		s.observer.Stopped(stop)
	}
}

// Gather brings work-items of the stopped group, or with none named all, up to the place of the one that
// stopped, if they have not started or still stand at a barrier that it has passed. That may take for ever,
// so they are interrupted when cancel delivers.
func (s *Session) Gather(cancel <-chan struct{}, items ...int) error {
	stop, err := s.Stop()
	if err != nil {
		return err
	}
	if err := stop.process.Resume(wire.Resume{Launch: stop.Launch, Mode: wire.Gather, Item: stop.Item, Only: items}); err != nil {
		return err
	}
	for s.run != nil && s.stop == stop {
		if i := slices.IndexFunc(s.queued, stop.sameLaunch); i >= 0 {
			return s.gathered(i)
		}
		select {
		case work := <-s.work:
			work()
		case <-cancel:
			cancel = nil
			_, _ = stop.process.Interrupt(wire.Interrupt{Threads: []int{stop.Thread}})
		}
	}
	return ErrNotStopped
}

func (s *Session) gathered(i int) error {
	next := s.queued[i]
	s.queued = slices.Delete(s.queued, i, i+1)
	switch next.Reason {
	case wire.Gathered:
		return nil
	case wire.Interrupted:
		return fmt.Errorf("%s was interrupted on its way here, at %v", next.NameOf(next.Item), next.Place)
	default:
		s.stop = next
		s.observer.Stopped(next)
		return errors.New("another work-item stopped on its way here")
	}
}
