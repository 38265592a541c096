package server

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"vitro/internal/debug/wire"
)

// session is one debugger's connection. The server's lock guards it, and the writing of messages.
type session struct {
	server *Server
	conn   io.ReadWriteCloser
	hello  *wire.Hello // nil until it is attached

	modules map[*module]*moduleState
	watches []watch
	expired []int
	notices []string
	entered bool

	floor    *launch // the one that may be stopped, unless the session is native
	stopNext bool
}

// moduleState is what a session has made of a module.
type moduleState struct {
	announced, acknowledged bool
	breakpoints             []*breakpoint
}

func (d *session) covers(part int) bool { return d.hello.Part == 0 || d.hello.Part == part }

func (d *session) threadOf(l *launch) int {
	if d.hello.Part == 0 {
		return l.thread
	}
	return l.threadInPart
}

func (d *session) send(m wire.Message) {
	if wire.Send(d.conn, &m) != nil {
		_ = d.conn.Close() // which ends the reader, and so the session
	}
}

func (d *session) tell(event wire.Event) { d.send(wire.Message{Event: &event}) }

// serveOne answers a request, and reports whether the session goes on.
func (d *session) serveOne() bool {
	request, err := wire.Receive[wire.Request](d.conn)
	if err != nil {
		return false
	}
	reply := &wire.Reply{Number: request.Number}
	reply.Error = wire.ErrorOf(d.answer(request, reply))
	d.server.mu.Lock()
	defer d.server.mu.Unlock()
	d.send(wire.Message{Reply: reply})
	return d.hello != nil
}

// end lets everything run on.
func (d *session) end() {
	defer func() { _ = d.conn.Close() }() // last, so that a debugger which waits for this finds the server free
	s := d.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.sessions, d) {
		return
	}
	for _, l := range d.launches() {
		l.forget()
	}
	s.sessions = without(s.sessions, d)
	s.changed.Broadcast()
}

func (d *session) answer(r *wire.Request, reply *wire.Reply) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in the debug server: %v", cause)
		}
	}()
	switch {
	case (r.Hello != nil) != (d.hello == nil):
		return errors.New("a session has one Hello, at its start")
	case r.Hello != nil:
		reply.Process = describeProcess()
		return d.attach(r.Hello)
	case r.Break != nil:
		reply.Placements, err = d.setBreakpoints(r.Break)
		return err
	case r.Read != nil:
		reply.Data, err = read(r.Read.Span)
		return err
	}
	d.server.mu.Lock()
	defer d.server.mu.Unlock()
	return d.answerAtOnce(r, reply)
}

// answerAtOnce is for the requests that are brief enough to hold the lock throughout.
func (d *session) answerAtOnce(r *wire.Request, reply *wire.Reply) (err error) {
	switch {
	case r.Acknowledge != nil:
		err = d.acknowledge(*r.Acknowledge)
	case r.Watch != nil:
		err = d.watch(r.Watch)
	case r.Unwatch != nil:
		d.unwatch(*r.Unwatch)
	case r.Interrupt != nil:
		reply.Launches = d.interrupt(r.Interrupt)
	case r.Write != nil:
		err = d.server.write(r.Write)
	case r.Resume != nil:
		err = d.withStopped(r.Resume.Launch, r.Resume.Item, func(l *launch) error { return l.resume(r.Resume) })
	case r.Items != nil:
		err = d.withStopped(*r.Items, 0, func(l *launch) error { reply.Items = l.items(); return nil })
	case r.Frames != nil:
		err = d.withStopped(r.Frames.Launch, r.Frames.Item, func(l *launch) error { reply.Frames = l.frames(r.Frames.Item); return nil })
	case r.Registers != nil:
		err = d.withStopped(r.Registers.Launch, 0, func(l *launch) (err error) { reply.Data, err = l.registers(r.Registers); return err })
	default:
		err = errors.New("the server knows no such request")
	}
	return err
}

// attach tells a new debugger of what is there already.
func (d *session) attach(hello *wire.Hello) error {
	alive, release, err := d.join(hello)
	for _, f := range release {
		defer f()
	}
	for _, m := range alive {
		d.announce(m)
	}
	return err
}

// join adds the session to the server's, and holds the modules that it is to be told of.
func (d *session) join(hello *wire.Hello) (alive []*module, release []func(), err error) {
	s := d.server
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case hello.Version != wire.Version:
		return nil, nil, fmt.Errorf("the driver speaks version %d of the debug protocol, and the debugger %d", wire.Version, hello.Version)
	case s.sessionOf(hello.Part) != nil || hello.Part == 0 && len(s.sessions) > 0:
		return nil, nil, wire.ErrBusy
	}
	d.hello, s.sessions = hello, append(s.sessions, d)
	d.noteQueues()
	for _, m := range s.modules {
		if drop, ok := m.Hold(); ok {
			if release = append(release, drop); d.expect(m) {
				alive = append(alive, m)
			}
		}
	}
	d.retune()
	return alive, release, nil
}

func (d *session) noteQueues() {
	some := false
	for part, n := range d.server.queues {
		some = some || n > 0 && d.covers(part)
	}
	if some != d.entered {
		d.entered = some
		d.tell(wire.Event{Entered: some, Left: !some})
	}
}

// expect holds up a module's launches until it is announced and acknowledged, if it is any concern of the session.
func (d *session) expect(m *module) bool {
	if m.part != 0 && !d.covers(m.part) {
		return false
	}
	d.modules[m] = &moduleState{}
	return true
}

// announce may compile, so it is called without the lock.
func (d *session) announce(m *module) {
	description := m.describe(d.hello.Native)
	s := d.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if state := d.modules[m]; state != nil {
		state.announced = true
		d.tell(wire.Event{Loaded: description})
		s.changed.Broadcast()
	}
}

// module returns nil for one that has been unloaded, which a debugger may not have heard of yet.
func (d *session) module(id wire.ModuleID) (*module, error) {
	for m := range d.modules {
		if m.id == id {
			return m, nil
		}
	}
	if id == 0 || id > d.server.lastModule {
		return nil, fmt.Errorf("there is no module %d", id)
	}
	return nil, nil
}

func (d *session) acknowledge(id wire.ModuleID) error {
	m, err := d.module(id)
	if m != nil {
		d.modules[m].acknowledged = true
		d.server.changed.Broadcast()
	}
	return err
}

func (d *session) launches() []*launch {
	return slices.DeleteFunc(slices.Clone(d.server.launches), func(l *launch) bool { return !d.covers(l.part) })
}

// retune has the launches look at the session's breakpoints and watchpoints again.
func (d *session) retune() {
	for _, l := range d.launches() {
		l.stale = true
		l.alert()
	}
}

func (d *session) interrupt(which *wire.Interrupt) (ids []wire.LaunchID) {
	for _, l := range d.launches() {
		if l.stop != nil || len(which.Threads) > 0 && !slices.Contains(which.Threads, d.threadOf(l)) {
			continue
		}
		if !d.hello.Native && (len(ids) > 0 || d.floor != nil && d.floor != l) {
			continue
		}
		l.interrupted, l.followed, ids = true, true, append(ids, l.id)
		l.alert()
	}
	d.stopNext = which.Next && (d.floor == nil || d.floor.stop == nil)
	return ids
}

func (d *session) withStopped(id wire.LaunchID, item int, use func(*launch) error) error {
	for _, l := range d.launches() {
		if l.id != id || l.stop == nil {
			continue
		}
		if err := l.checkItem(item); err != nil {
			return err
		}
		return use(l)
	}
	return wire.ErrNotStopped
}
