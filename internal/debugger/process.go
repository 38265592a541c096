package debugger

import (
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/debug/client"
	"vitro/internal/debug/expr"
	"vitro/internal/debug/wire"
	"vitro/internal/filter"
)

// process is one that uses the driver.
type process struct {
	*client.Process
	modules []*module
}

// module is a program that a process has built.
type module struct {
	id        wire.ModuleID
	process   *process
	files     []*File // the first is the main one
	variables []*ir.Variable
	types     *expr.Types
}

func (s *Session) adopt(c *client.Process) {
	if s.detached {
		_ = c.Close()
		return
	}
	p, r := &process{Process: c}, s.run
	s.processes = append(s.processes, p)
	if s.interrupt {
		_, _ = p.Interrupt(wire.Interrupt{Next: true}) // the reader reports a process that is gone
	}
	go func() {
		for event, err := p.Event(r.over); err == nil; event, err = p.Event(r.over) {
			s.post(r, func() { s.hear(p, event) })
		}
		s.post(r, func() { s.lose(p) })
	}()
}

func (s *Session) hear(p *process, event *wire.Event) {
	switch {
	case s.detached:
	case event.Notice != "":
		s.observer.Notice(event.Notice)
	case event.Loaded != nil:
		s.load(p, event.Loaded)
	case event.Unloaded != nil:
		p.modules = slices.DeleteFunc(p.modules, func(m *module) bool { return m.id == *event.Unloaded })
	case event.Stopped != nil:
		m := &module{process: p}
		if i := slices.IndexFunc(p.modules, func(m *module) bool { return m.id == event.Stopped.Module }); i >= 0 {
			m = p.modules[i]
		}
		s.queued = append(s.queued, &Stop{Stop: event.Stopped, Place: m.place(event.Stopped.Place), module: m})
		s.present()
	case event.Ended != nil:
		s.forget(func(stop *Stop) bool { return stop.process == p && stop.Launch == *event.Ended },
			func(stop *Stop) string { return "The launch of " + stop.KernelName() + " is over." })
	}
}

func (s *Session) lose(p *process) {
	if s.detached {
		return
	}
	if s.Attached() {
		s.end(nil)
		return
	}
	_ = p.Close()
	s.processes = slices.DeleteFunc(s.processes, func(other *process) bool { return other == p })
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(b *Breakpoint) bool { return b.watch != nil && b.watch.process == p })
	s.forget(func(stop *Stop) bool { return stop.process == p },
		func(*Stop) string { return fmt.Sprintf("Process %d has ended in the middle of a launch.", p.PID) })
}

// forget drops the stops of launches that no longer exist, and explains if the user was at one.
func (s *Session) forget(gone func(*Stop) bool, explain func(*Stop) string) {
	s.queued = slices.DeleteFunc(s.queued, gone)
	for _, stop := range []**Stop{&s.stop, &s.stepping} {
		if *stop != nil && gone(*stop) {
			s.observer.Notice(explain(*stop))
			*stop = nil
		}
	}
	s.present()
}

func (s *Session) load(p *process, loaded *wire.Module) {
	variables, err := loaded.SourceVariables()
	if err != nil {
		s.observer.Notice(fmt.Sprintf("A program's variables cannot be shown: %v.", err))
	}
	m := &module{id: loaded.ID, process: p, variables: variables, types: expr.TypesOf(variables, loaded.Macros), files: s.filesOf(loaded, p.Folder)}
	p.modules = append(p.modules, m)
	for _, kernel := range loaded.Kernels {
		if !slices.Contains(s.kernels, kernel) {
			s.kernels = append(s.kernels, kernel)
		}
	}
	if len(loaded.Files) == 0 && len(loaded.Kernels) > 0 {
		s.observer.Notice(fmt.Sprintf("The program that holds %s has no line information. Compile its SPIR-V with -g.", filter.KernelName(loaded.Kernels[0])))
	}
	for _, b := range s.place(m) {
		s.observer.Placed(b)
	}
	release := func() { _ = p.Acknowledge(m.id) } // the reader reports a process that is gone
	if s.running {
		release()
	} else {
		s.deferred = append(s.deferred, release)
	}
}

func (s *Session) modules() (all []*module) {
	if s.run != nil {
		for _, p := range s.processes {
			all = append(all, p.modules...)
		}
	}
	return all
}

// Kernels returns the names of the kernels that the program has built so far.
func (s *Session) Kernels() (names []string) {
	if s.run != nil {
		for _, kernel := range s.kernels {
			names = append(names, filter.KernelName(kernel))
		}
	}
	return names
}
