package core

import (
	"slices"
	"sync"
)

// List is a recording of commands, which can be submitted any number of times.
// It keeps what they use alive until it is reset. The zero List is empty.
type List struct {
	// Rebind, if set, gives at each submission the event that stands in for one
	// that a command waits for or signals. It is called in the commands' order.
	Rebind func(recorded *Event, signals bool) *Event

	mu      sync.Mutex
	entries []listEntry
}

type listEntry struct {
	command Command
	waits   []*Event
	signal  *Event
}

// Append records what Queue.Enqueue would be given.
func (l *List) Append(c Command, waits []*Event, signal *Event) error {
	if !holdAll(c.needs().uses) {
		return ErrReleased
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, listEntry{c, slices.Clone(waits), signal})
	return nil
}

// CopyFrom makes an empty list a second recording of another's commands.
func (l *List) CopyFrom(other *List) {
	other.mu.Lock()
	defer other.mu.Unlock()
	l.Rebind, l.entries = other.Rebind, slices.Clone(other.entries)
	for _, e := range l.entries {
		holdAll(e.command.needs().uses) // the other list holds them, so they are alive
	}
}

// Reset empties the list. Commands that were submitted still run.
func (l *List) Reset() {
	l.mu.Lock()
	entries := l.entries
	l.entries = nil
	l.mu.Unlock()
	for _, e := range entries {
		dropAll(e.command.needs().uses)
	}
}

// Submit enqueues the commands of a list, or none if one is for another device.
func (q *Queue) Submit(l *List) error {
	l.mu.Lock()
	entries := l.entries
	l.mu.Unlock()
	for _, e := range entries {
		if !q.canRun(e.command) {
			return ErrDevice
		}
	}
	for _, e := range entries {
		if l.Rebind != nil {
			e = e.rebound(l.Rebind)
		}
		if err := q.Enqueue(e.command, e.waits, e.signal); err != nil {
			return err
		}
	}
	return nil
}

func (e listEntry) rebound(rebind func(*Event, bool) *Event) listEntry {
	e.waits = slices.Clone(e.waits)
	for i, awaited := range e.waits {
		e.waits[i] = rebind(awaited, false)
	}
	if e.signal != nil {
		e.signal = rebind(e.signal, true)
	}
	return e
}
