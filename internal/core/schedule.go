package core

import "container/list"

// schedule decides which of a queue's tasks may run. The queue's lock guards it.
//
// Tasks are considered once, in order. One that must wait is parked, and if it
// blocks, as all do in an in-order queue, none after it is considered until it has left.
type schedule struct {
	pending taskList  // not yet considered
	parked  list.List // of *task, oldest first, until next returns them
	ready   taskList  // parked, with nothing left to wait for
	blocked bool      // the last parked task blocks
}

// hasWork reports whether next has anything to consider.
func (s *schedule) hasWork() bool {
	return s.ready.head != nil || s.pending.head != nil && !s.blocked
}

// next returns a task that may run once those returned before it have, or nil.
// It adds to awaited the events on which it parks tasks.
func (s *schedule) next(awaited *[]*Event) *task {
	if t := s.ready.pop(); t != nil {
		s.unpark(t)
		return t
	}
	for s.hasWork() {
		t := s.pending.pop()
		for _, e := range t.waits {
			if subscribed, err := e.subscribe(t); subscribed {
				t.unmet++
				*awaited = append(*awaited, e)
			} else if err != nil {
				t.err = ErrDependency
			}
		}
		if t.unmet == 0 && (!t.follows || s.parked.Len() == 0) {
			return t
		}
		t.place = s.parked.PushBack(t)
		s.blocked = t.blocks
	}
	return nil
}

func (s *schedule) unpark(t *task) {
	wasOldest := s.parked.Front() == t.place
	s.parked.Remove(t.place)
	if t.blocks {
		s.blocked = false
	}
	if front := s.parked.Front(); wasOldest && front != nil {
		if oldest := front.Value.(*task); oldest.follows {
			s.ready.push(oldest)
		}
	}
}

// resolve notes that an event for which t is parked has completed.
func (s *schedule) resolve(t *task, err error) {
	if err != nil {
		t.err = ErrDependency
	}
	if t.unmet--; t.unmet == 0 {
		s.ready.push(t)
	}
}
