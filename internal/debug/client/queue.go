package client

import (
	"context"
	"sync"
)

// Queue holds messages for a reader, so that their writer never waits. Its zero value is ready.
type Queue[T comparable] struct {
	mu      sync.Mutex
	waiting []*T
	closed  bool
	changed chan struct{} // nil unless a reader waits
}

// Put adds a message.
func (q *Queue[T]) Put(m *T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, m)
	q.wake()
}

// Close makes Take return ErrGone, and not wait, whenever there is no message.
func (q *Queue[T]) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.wake()
}

func (q *Queue[T]) wake() {
	if q.changed != nil {
		close(q.changed)
		q.changed = nil
	}
}

// Take returns the oldest message. It heeds the context only if it has to wait.
func (q *Queue[T]) Take(ctx context.Context) (*T, error) {
	for {
		m, changed := q.poll()
		if m != nil {
			return m, nil
		}
		if changed == nil {
			return nil, ErrGone
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (q *Queue[T]) poll() (m *T, changed <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) > 0 {
		m, q.waiting = q.waiting[0], q.waiting[1:]
		return m, nil
	}
	if q.changed == nil && !q.closed {
		q.changed = make(chan struct{})
	}
	return nil, q.changed
}
