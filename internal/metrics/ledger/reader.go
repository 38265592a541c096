package ledger

import (
	"strings"
	"time"

	"vitro/internal/device"
)

// countLease is how long launches stay counted for a reader that has stopped polling.
const countLease = device.Time(time.Second)

// Reader follows the work of all processes on one device. One goroutine at a time may use it.
type Reader struct {
	own      *Writer
	counting bool
	start    device.Time
	cursors  map[string]*cursor // by the name of the file
}

// cursor is how far one process's ledger has been read.
type cursor struct {
	ring    *ring
	peer    *peer // nil for this process
	next    uint64
	pending []entry // read, but later than any time that was asked for
	state   entry
	given   Totals      // to the reader's user so far
	ended   device.Time // when its process was found to have, or 0
}

// NewReader returns a reader of the work from a time on. If counting, it has launches keep the exact counters.
func (w *Writer) NewReader(start device.Time, counting bool) *Reader {
	r := &Reader{own: w, counting: counting, start: start, cursors: map[string]*cursor{}}
	r.follow(w.file, &cursor{ring: w.ring})
	r.Poll(start)
	return r
}

// follow adds a cursor, and leaves out what its process did before the start.
func (r *Reader) follow(name string, c *cursor) {
	c.fetch()
	c.take(r.start, new(Totals))
	r.cursors[name] = c
}

// Poll finds new processes, and takes in what all have logged.
func (r *Reader) Poll(now device.Time) {
	wanted := prefix(r.own.device)
	visit(r.own.folder,
		func(name string) bool { return r.cursors[name] == nil && strings.HasPrefix(name, wanted) },
		func(name string, p *peer) { r.follow(name, &cursor{ring: p.ring, peer: p}) })
	for _, c := range r.cursors {
		if c.ended != 0 {
			continue
		}
		if c.peer != nil && c.peer.hasEnded() {
			c.ended = now
			sweep(r.own.folder)
		}
		c.fetch()
		if r.counting {
			c.ring.countUntil.Store(int64(now + countLease))
		}
	}
}

// Until returns the work done since the last call, up to a later time.
func (r *Reader) Until(end device.Time) (work Totals) {
	for name, c := range r.cursors {
		if c.ended == 0 || end < c.ended {
			c.take(end, &work)
			continue
		}
		c.take(c.ended, &work)
		c.peer.close()
		delete(r.cursors, name)
	}
	return work
}

// Close ends the reader. Another that wants counts asks again at its next poll.
func (r *Reader) Close() {
	for _, c := range r.cursors {
		if r.counting {
			c.ring.countUntil.Store(0)
		}
		if c.peer != nil {
			c.peer.close()
		}
	}
}

// maxPending bounds the entries that wait for the end of a long period, of which only the last matters.
const maxPending = 4 * ringEntries

// fetch copies the new entries, but for those that the writer may have overwritten meanwhile.
func (c *cursor) fetch() {
	if len(c.pending) > maxPending {
		c.pending = append(c.pending[:0], c.pending[len(c.pending)-1])
	}
	written := c.ring.written.Load()
	for c.next = max(c.next, written-min(written, ringEntries)); c.next < written; c.next++ {
		if e := c.ring.entries[c.next%ringEntries]; c.ring.written.Load()-c.next < ringEntries {
			c.pending = append(c.pending, e)
		}
	}
}

// take adds to work what the process did up to a time. An entry can be logged a
// little after its time, and so show that too much was given; that is then held back.
func (c *cursor) take(end device.Time, work *Totals) {
	for len(c.pending) > 0 && c.pending[0].time <= end {
		c.state, c.pending = c.pending[0], c.pending[1:]
	}
	c.state.advance(end)
	for i, n := range c.state.totals {
		if n > c.given[i] {
			work[i] += n - c.given[i]
			c.given[i] = n
		}
	}
}
