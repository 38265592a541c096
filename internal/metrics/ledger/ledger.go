// Package ledger lets the processes of one user see each other's work on a device.
//
// Each process keeps running totals, and logs them whenever they or their rates
// change, in a ring that is mapped from a file in a private folder. From the log
// a reader works out the totals at any instant, however seldom it looks. One that
// falls behind by a whole ring loses detail, but nothing of the totals.
package ledger

import (
	"sync"
	"sync/atomic"

	"vitro/internal/compiler/counters"
	"vitro/internal/core"
	"vitro/internal/device"
)

// The indices of Totals. A change to them needs a new formatVersion.
const (
	KernelTime = iota // nanoseconds, summed over the launches that run
	BusyTime          // nanoseconds, summed over the compute units that work on them
	Launches
	CountedLaunches
	Transfers
	Bytes                                     // and one more for each core.Direction
	Counters  = Bytes + int(core.Filling) + 1 // and one more for each counters.Counter
	NumTotals = Counters + int(counters.NumCounters)

	numRates = BusyTime + 1 // the totals that grow with time
)

// Totals is the work that a device has done.
type Totals [NumTotals]uint64

// Add adds u to t.
func (t *Totals) Add(u *Totals) {
	for i, n := range u {
		t[i] += n
	}
}

// entry holds from its time until that of the next.
type entry struct {
	time   device.Time
	rates  [numRates]uint64
	totals Totals
}

// advance brings the entry forward to a time, if that is later.
func (e *entry) advance(to device.Time) {
	if to <= e.time {
		return
	}
	for i, rate := range e.rates {
		e.totals[i] += rate * uint64(to-e.time)
	}
	e.time = to
}

const ringEntries = 2048

// ring is the content of a file. Entry n is in place n % ringEntries.
type ring struct {
	written    atomic.Uint64 // entries so far
	countUntil atomic.Int64  // readers set it: up to this time, launches are to be counted
	epoch      device.Time   // as in Writer.Epoch; set before the file has its size
	entries    [ringEntries]entry
}

// Writer is the ledger of this process for one device.
type Writer struct {
	folder, device string
	file           string // its name in the folder, if it has one
	ring           *ring

	mu     sync.Mutex
	latest entry
}

// Epoch returns a time that the processes in the folder agree on: when the
// first of them began to publish, after a time without any.
func (w *Writer) Epoch() device.Time { return w.ring.epoch }

// Change says that one more thing, or one fewer, adds to KernelTime or BusyTime from now on.
func (w *Writer) Change(total int, more bool) {
	w.log(func(e *entry) {
		if more {
			e.rates[total]++
		} else {
			e.rates[total]--
		}
	})
}

// Add books work that has just finished.
func (w *Writer) Add(work *Totals) { w.log(func(e *entry) { e.totals.Add(work) }) }

func (w *Writer) log(change func(*entry)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.latest.advance(device.Now())
	change(&w.latest)
	w.ring.entries[w.ring.written.Load()%ringEntries] = w.latest
	w.ring.written.Add(1)
}

// WantsCounts reports whether a reader wants launches to keep the exact counters.
func (w *Writer) WantsCounts() bool {
	until := w.ring.countUntil.Load()
	return until != 0 && device.Time(until) > device.Now()
}
