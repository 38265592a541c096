package server

import (
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/core"
	"vitro/internal/debug/stepper"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
)

// goal says where the work-items that run are to pause.
type goal struct {
	heeds  bool                 // breakpoints and watchpoints
	points func(point int) bool // nil for none
	parks  bool                 // at those points a work-item only makes way for the next; otherwise the launch stops
}

func (g *goal) reached(point int) bool { return g.points != nil && g.points(point) }

// The goals of work-items that are not being stepped.
var (
	anyBreakpoint = goal{heeds: true}
	nothing       = goal{}
)

// follow carries out an order. It returns no stop if the launch has ended.
func (l *launch) follow(order wire.Resume) (*wire.Stop, error) {
	switch order.Mode {
	case wire.Continue:
		return l.proceed()
	case wire.Gather:
		return l.gather(order)
	default:
		return l.step(order)
	}
}

// proceed runs groups in order and, between barriers, their work-items in order.
func (l *launch) proceed() (*wire.Stop, error) {
	for {
		if stop, err := l.pass(0, l.Items(), &anyBreakpoint); stop != nil || err != nil {
			return stop, err
		}
		if !l.Release() && !l.nextGroup() {
			return nil, nil
		}
	}
}

func (l *launch) nextGroup() bool {
	if slices.ContainsFunc(l.sights, func(seen sight) bool { return seen.owner == l }) {
		l.server.mu.Lock()
		if d := l.session(); d != nil {
			d.expire(l)
		}
		l.server.mu.Unlock()
	}
	l.fresh = true
	return l.NextGroup()
}

// pass runs some work-items, each until it waits or is done, unless one gives a reason to stop.
func (l *launch) pass(first, end int, g *goal) (*wire.Stop, error) {
	for first < end {
		if err := l.tune(g); err != nil {
			return nil, err
		}
		halt, err := l.Run(l.routine, first, end, l.fresh && g == &anyBreakpoint)
		if l.fresh = false; halt == nil {
			return nil, err
		}
		if stop := l.judge(halt, g); stop != nil {
			return stop, nil
		}
		if first = halt.Item; g.parks && l.pausedAt(halt) && g.reached(halt.Point) {
			l.Rewind(first)
			first++
		}
	}
	return nil, nil
}

// pausedAt reports whether the work-item stands at the halt's point, and has not gone on to wait or to end.
func (l *launch) pausedAt(halt *stepper.Halt) bool {
	state, _ := l.State(halt.Item)
	return state == wire.Paused
}

// judge returns the stop that a halt calls for, or nil.
func (l *launch) judge(halt *stepper.Halt, g *goal) *wire.Stop {
	if halt.Fault != nil && !halt.InCondition {
		return l.fault(halt)
	}
	stop, paused := &wire.Stop{}, l.pausedAt(halt)
	if g.heeds {
		if stop.Changes = l.look(); paused {
			stop.Breakpoints = l.traps.sprung(halt)
		}
	}
	if paused && l.kernel.Points[halt.Point].Kind == stepper.Pause {
		stop.Message = l.execution.Paused()
	}
	l.server.mu.Lock()
	interrupted := l.interrupted
	l.server.mu.Unlock()
	switch {
	case stop.Message != "":
		stop.Reason = wire.Found
	case stop.Changes != nil:
		stop.Reason = wire.Changed
	case stop.Breakpoints != nil:
		stop.Reason = wire.AtBreakpoint
	case paused && !g.parks && g.reached(halt.Point):
		stop.Reason = wire.Stepped
	case interrupted:
		stop.Reason = wire.Interrupted
	default:
		return nil
	}
	if halt.InCondition && stop.Breakpoints != nil {
		stop.Message = "the condition could not be tested: " + halt.Fault.Cause
	}
	return l.stopAt(halt.Item, stop)
}

func (l *launch) fault(halt *stepper.Halt) *wire.Stop {
	stop := l.stopAt(halt.Item, &wire.Stop{Reason: wire.Faulted, Message: halt.Fault.Cause})
	if addr := halt.Fault.Addr; addr != nil {
		stop.BadAddress = new(uint64(*addr))
	}
	id := stop.GlobalID(stop.Item)
	cause := fmt.Sprintf("%s, in work-item %v", stop.Message, id[:stop.Dims])
	if stop.Place.File != "" {
		cause += fmt.Sprintf(" at %s:%d", stop.Place.File, stop.Place.Line)
	}
	if l.failure == nil {
		l.failure = &device.Fault{Kernel: l.kernel.Name, Cause: cause, Addr: halt.Fault.Addr}
	}
	return stop
}

// stopAt fills in where the launch and one of its work-items are.
func (l *launch) stopAt(item int, stop *wire.Stop) *wire.Stop {
	stop.Launch, stop.Module, stop.Kernel = l.id, l.module.id, l.kernel.Name
	stop.Shape, stop.Item, stop.Place, stop.Local = l.Shape(), item, placeOf(l.posOf(item), l.kernel.Name), l.Local()
	stop.Images = map[uint64]string{}
	for i, arg := range l.execution.Args() {
		if arg.Kind == core.ImageArg {
			stop.Images[uint64(i+1)] = fmt.Sprintf("%s at %#x", arg.Image.Layout, arg.Addr)
		}
	}
	return stop
}

// step advances one work-item, and the others only as far as it has to wait for them.
func (l *launch) step(order wire.Resume) (stop *wire.Stop, err error) {
	item, g := order.Item, l.stepGoal(order)
	for stop == nil && err == nil {
		switch state, point := l.State(item); {
		case !l.isFollowed():
			return l.proceed()
		case state == wire.Done:
			if item = l.successor(); item < 0 {
				return nil, nil
			}
			g = &goal{heeds: true, points: func(point int) bool { return l.kernel.Points[point].Kind.Begins() }}
		case state != wire.Waiting:
			stop, err = l.pass(item, item+1, g)
		case l.kernel.Points[point].Kind == stepper.Meeting:
			first, end := l.Subgroup(item)
			if stop, err = l.pass(first, end, &nothing); stop == nil {
				l.Meet(item)
			}
		default:
			if stop, err = l.pass(0, l.Items(), &nothing); stop == nil {
				l.Release()
			}
		}
	}
	if stop != nil && stop.Reason == wire.Stepped && order.Mode == wire.Finish {
		stop.Returned = l.Result(stop.Item)
	}
	return stop, err
}

func (l *launch) isFollowed() bool {
	l.server.mu.Lock()
	defer l.server.mu.Unlock()
	return l.followed
}

// successor returns the lowest work-item that is not done, of this group or else of the next; or -1.
func (l *launch) successor() int {
	for item := range l.Items() {
		if state, _ := l.State(item); state != wire.Done {
			return item
		}
	}
	if l.nextGroup() {
		return 0
	}
	return -1
}

func (l *launch) stepGoal(order wire.Resume) *goal {
	var from *ir.Pos
	if state, point := l.State(order.Item); state != wire.NotStarted {
		from = l.kernel.Points[point].Pos
	}
	return &goal{heeds: true, points: func(point int) bool {
		p := &l.kernel.Points[point]
		switch {
		case from == nil:
			return p.Kind.Begins()
		case p.Pos == nil:
			return false
		case order.Mode == wire.Finish:
			return from.InlinedAt != nil && isWithinCallers(p.Pos, from.InlinedAt)
		case !p.Kind.Begins() || p.Pos.Line == from.Line && p.Pos.File() == from.File() && p.Pos.InlinedAt == from.InlinedAt:
			return false
		}
		return isWithinCallers(p.Pos, from) || order.Mode == wire.Step && (!ir.IsSystemHeader(p.Pos.File()) || ir.IsSystemHeader(from.File()))
	}}
}

// isWithinCallers reports whether a position is in the same call as another, or in one of those that led to that.
func isWithinCallers(pos, other *ir.Pos) bool {
	for ; other != nil; other = other.InlinedAt {
		if pos.InlinedAt == other.InlinedAt {
			return true
		}
	}
	return false
}

// gather brings other work-items to where one is.
func (l *launch) gather(order wire.Resume) (*wire.Stop, error) {
	leader, target := l.State(order.Item)
	if leader == wire.Paused {
		target = l.kernel.OnEveryWayTo(target)
	}
	g := &goal{points: func(point int) bool { return leader != wire.Done && point == target }, parks: true}
	for item := range l.Items() {
		state, point := l.State(item)
		behind := state == wire.NotStarted || state == wire.Paused && point != target && l.kernel.Points[point].Kind >= stepper.Barrier
		if leader == wire.NotStarted || !behind || order.Only != nil && !slices.Contains(order.Only, item) {
			continue
		}
		if stop, err := l.pass(item, item+1, g); stop != nil || err != nil {
			return stop, err
		}
	}
	return l.stopAt(order.Item, &wire.Stop{Reason: wire.Gathered}), nil
}
