package server

import (
	"errors"
	"fmt"
	"slices"

	"vitro/internal/compiler/printf"
	"vitro/internal/core"
	"vitro/internal/debug/stepper"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
)

// launch is a kernel on its way through a range.
type launch struct {
	server    *Server
	module    *module
	execution *core.Execution
	id        wire.LaunchID
	part      int

	thread, threadInPart int // as sessions with the whole device and with its part number it

	// The server's lock guards these. A session may use the rest only while stop is set.
	*stepper.Launch            // nil until the code is ready
	stop            *wire.Stop // nil while it runs
	order           wire.Resume
	stale           bool // the breakpoints, the watchpoints or the session have changed
	interrupted     bool
	followed        bool // the debugger is waiting to hear of it
	control         uint64

	kernel  *stepper.Kernel
	routine device.Routine
	traps   traps
	sights  []sight
	aim     *goal // that the points are armed for
	fresh   bool  // no work-item of the group has run yet
	failure error // that ends the launch once it is resumed, other than to gather
}

// run is core.Interest.Run.
func (s *Server) run(m *module, e *core.Execution) error {
	l := &launch{server: s, module: m, execution: e, stale: true, fresh: true}
	l.begin()
	defer l.end()
	if err := l.start(); err != nil {
		s.mu.Lock()
		s.notice(l.part, fmt.Sprintf("a kernel runs without the debugger: %v", err))
		s.mu.Unlock()
		return e.Plain()
	}
	for order := (wire.Resume{}); ; {
		stop, err := l.follow(order)
		if err = errors.Join(err, l.flush()); stop == nil || err != nil {
			return err
		}
		if order = l.stand(stop); l.failure != nil && order.Mode != wire.Gather {
			return l.failure
		}
	}
}

func (l *launch) session() *session { return l.server.sessionOf(l.part) }

// await waits, with the lock, until the launch has no session or that is ready for it.
func (l *launch) await(ready func(*session, *moduleState) bool) *session {
	for {
		d := l.session()
		if d == nil || d.modules[l.module] == nil {
			return nil
		}
		if ready(d, d.modules[l.module]) {
			return d
		}
		l.server.changed.Wait()
	}
}

// begin returns once the debugger knows of the module.
func (l *launch) begin() {
	s := l.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastLaunch++
	l.id, l.part = s.lastLaunch, s.parts[l.execution.Queue.Device]
	if d := l.await(func(_ *session, m *moduleState) bool { return m.acknowledged }); d != nil {
		l.interrupted = d.stopNext
	}
	for slices.ContainsFunc(s.launches, func(other *launch) bool { return other.thread == l.thread }) {
		l.thread++
	}
	for slices.ContainsFunc(s.launches, func(other *launch) bool { return other.part == l.part && other.threadInPart == l.threadInPart }) {
		l.threadInPart++
	}
	s.launches = append(s.launches, l)
}

func (l *launch) start() (err error) {
	e := l.execution
	if l.kernel, err = l.module.kernel(e.Running(), e.Kernel.Name); err != nil {
		return err
	}
	built, err := l.rebuild()
	if err != nil {
		return err
	}
	r := e.Range
	r.Local = e.LocalSize
	started, err := l.kernel.Start(r, e.Launch, built.frameBytes)
	l.server.mu.Lock()
	defer l.server.mu.Unlock()
	l.Launch = started
	return err
}

func (l *launch) end() {
	s := l.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.launches = without(s.launches, l)
	if d := l.session(); d != nil {
		d.expire(l)
		d.yield(l)
		if l.followed {
			d.tell(wire.Event{Ended: &l.id})
		}
	}
	if l.Launch != nil {
		l.Close()
	}
}

// yield lets another launch stop.
func (d *session) yield(l *launch) {
	if d.floor == l {
		d.floor = nil
		d.server.changed.Broadcast()
	}
}

// flush prints what the kernel has so far. A closed stdout is not its failure.
func (l *launch) flush() error {
	if err := l.Flush(l.module.Context.Runtime.Output()); errors.Is(err, printf.ErrCorrupt) {
		return &device.Fault{Kernel: l.kernel.Name, Cause: err.Error()}
	}
	return nil
}

// alert makes running code come back to its launch.
func (l *launch) alert() {
	if l.Launch != nil {
		l.Attend(true)
	}
}

// forget undoes all that a session which has ended has asked of the launch.
func (l *launch) forget() {
	l.stop, l.order, l.stale, l.interrupted, l.followed, l.control = nil, wire.Resume{}, true, false, false, 0
	l.alert()
}

// rebuild takes up the session's breakpoints and watchpoints, which may mean compiling.
func (l *launch) rebuild() (build, error) {
	var v variant
	var breakpoints []*breakpoint
	l.server.mu.Lock()
	l.stale, l.aim, l.sights = false, nil, nil
	if d := l.session(); d != nil && d.modules[l.module] != nil {
		breakpoints, v.Addresses = d.modules[l.module].breakpoints, d.hello.Native
		for _, w := range d.watches {
			if w.owner == nil || w.owner == l {
				l.sights = append(l.sights, sight{watch: w})
			}
		}
	}
	l.server.mu.Unlock()
	l.look()
	l.traps, v.Watches = layTraps(breakpoints, l.kernel, &v), len(l.sights)
	if v.Conditions != nil {
		v.Types = l.module.symbols().types
	}
	built, err := l.module.build(l.kernel, &v)
	l.routine = built.routine
	return built, err
}

// tune readies the code to run toward a goal.
func (l *launch) tune(g *goal) error {
	for l.settle() {
		if _, err := l.rebuild(); err != nil {
			return err
		}
	}
	if l.aim != g {
		l.aim = g
		l.Arm(func(point int) bool { return g.heeds && l.traps.plain[point] != nil || g.reached(point) })
		var spans []wire.Span
		for _, seen := range l.sights {
			spans = append(spans, seen.Span)
		}
		l.Watch(spans)
	}
	return nil
}

// settle takes back the last call for attention, and reports whether the launch is stale.
func (l *launch) settle() bool {
	l.server.mu.Lock()
	defer l.server.mu.Unlock()
	l.Attend(l.interrupted)
	return l.stale
}

// stand tells the debugger of a stop, and returns its next order. Without a debugger, that is to continue.
func (l *launch) stand(stop *wire.Stop) wire.Resume {
	stop.Changes = append(stop.Changes, l.look()...)
	s := l.server
	s.mu.Lock()
	defer s.mu.Unlock()
	d := l.await(func(d *session, m *moduleState) bool { return m.announced && (d.floor == nil || d.floor == l) })
	if d == nil {
		return wire.Resume{}
	}
	if l.stale && stop.Reason == wire.AtBreakpoint && d.floor != l { // it may have been deleted meanwhile
		l.Rewind(stop.Item)
		return wire.Resume{}
	}
	if !d.hello.Native {
		d.floor = l
	}
	stop.Thread, stop.Expired, d.expired, d.stopNext = d.threadOf(l), d.expired, nil, false
	l.stop, l.interrupted, l.followed = stop, false, true
	d.tell(wire.Event{Stopped: stop})
	for l.stop != nil {
		s.changed.Wait()
	}
	l.look() // what the debugger has written is no news to it
	return l.order
}

func (l *launch) checkItem(item int) error {
	if item < 0 || item >= l.Items() {
		return fmt.Errorf("the work-group has no work-item %d", item)
	}
	return nil
}

func (l *launch) resume(order *wire.Resume) error {
	if order.Mode < wire.Continue || order.Mode > wire.Gather {
		return fmt.Errorf("there is no mode %d", order.Mode)
	}
	for _, item := range order.Only {
		if err := l.checkItem(item); err != nil {
			return err
		}
	}
	if order.Mode == wire.Continue && l.control&wire.SingleStep != 0 {
		order.Mode, order.Item = wire.Step, l.stop.Item
	}
	if order.Mode == wire.Continue {
		l.session().yield(l)
	}
	l.stop, l.order = nil, *order
	l.server.changed.Broadcast()
	return nil
}
