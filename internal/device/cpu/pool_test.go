package cpu

import (
	"sync"
	"sync/atomic"
	"testing"
)

// tally counts how often each piece is done.
type tally []atomic.Int32

func (t tally) perform(s *seat) error {
	for first, count := s.claim(); count > 0; first, count = s.claim() {
		for i := range count {
			t[first+i].Add(1)
		}
	}
	return nil
}

func TestStreamsShareThePool(t *testing.T) {
	d := New(Config{Threads: 4})
	var streams sync.WaitGroup
	for i := range 2 * len(d.pool.open) {
		streams.Go(func() {
			s := &stream{device: d}
			for size := 1; size < 2000; size += 61 {
				done := make(tally, size)
				if err := s.share(done, 0, uint64(size), 1+i%4); err != nil {
					t.Error(err)
				}
				for piece := range done {
					if n := done[piece].Load(); n != 1 {
						t.Errorf("piece %d of %d was done %d times", piece, size, n)
						return
					}
				}
			}
		})
	}
	streams.Wait()
}

// meeting ends only if all its threads are at work at once.
type meeting struct{ sync.WaitGroup }

func (m *meeting) perform(*seat) error {
	m.Done()
	m.Wait()
	return nil
}

func TestEveryThreadTakesPart(t *testing.T) {
	s := newStream()
	for range 3 {
		var m meeting
		m.Add(4)
		if err := s.share(&m, 0, 100, 4); err != nil {
			t.Fatal(err)
		}
	}
	if n := s.device.pool.workers.Load(); n != 3 {
		t.Errorf("%d workers beside the caller, for 4 threads", n)
	}
}
