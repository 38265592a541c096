package core

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Span stands for the commands that a queue is given between two of its own.
// Spans may nest and overlap. The fields are set before the first use.
type Span struct {
	Hooks *Hooks // if not nil, watch those commands as a tool's would
	Skip  bool   // their launches, copies and fills do nothing, but still wait and signal
}

// edge is the command that opens or closes a span.
type edge struct {
	hostCommand
	span  *Span
	opens bool
}

// Begin returns a barrier that opens the span, and calls f as Call would.
func (s *Span) Begin(f func()) Command { return s.edge(true, f) }

// End returns a barrier that closes the span, and calls f as Call would.
func (s *Span) End(f func()) Command { return s.edge(false, f) }

func (s *Span) edge(opens bool, f func()) Command {
	run := func() error { f(); return nil }
	return &edge{hostCommand{traits{onHost: true, follows: true, blocks: true}, run}, s, opens}
}

// spans is those that are open on a queue.
type spans struct {
	anyOpen atomic.Bool
	mu      sync.Mutex
	open    []*Span
}

// apply lets a task that is being enqueued open or close a span, or else subjects it to the open ones.
func (s *spans) apply(t *task) {
	e, isEdge := t.command.(*edge)
	if !isEdge && !s.anyOpen.Load() {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if isEdge {
		if s.open = slices.DeleteFunc(s.open, func(open *Span) bool { return open == e.span }); e.opens {
			s.open = append(s.open, e.span)
		}
		s.anyOpen.Store(len(s.open) > 0)
		return
	}
	for _, span := range s.open {
		if span.Skip && isWork(t.command) {
			t.command = Call(nil)
		}
		if span.Hooks != nil {
			more := append(slices.Clone(t.observers.list()), span.Hooks)
			t.observers = &more
		}
	}
}

// isWork reports whether a command is a launch, even one left for later, or a copy or fill.
func isWork(c Command) bool {
	_, isTransfer := c.(*transfer)
	return isTransfer || c.needs().root != nil
}
