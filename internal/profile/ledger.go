package profile

import (
	"math"
	"time"
	"unsafe"

	"vitro/internal/compiler/counters"
	"vitro/internal/journal"
	"vitro/internal/report/profiles"
)

// A ledger is the journal in which one process keeps running totals. Each entry
// has a tally, and after it any counters. It is not safe for concurrent use.
type ledger struct {
	*journal.Journal[label]
	entries int
}

const (
	ledgerSuffix   = ".ledger"
	maxLedgerBytes = 16 << 20
	tallyBytes     = int(unsafe.Sizeof(tally{}))
)

// A tally sums up events of one kind.
type tally struct {
	count          uint64
	time, min, max time.Duration
	amount         uint64 // bytes moved, or builds that failed
}

// add counts an event. The count goes last, so a process that dies here leaves none without a time.
func (t *tally) add(d time.Duration) {
	t.min, t.max = min(t.min, d), max(t.max, d)
	t.time += d
	t.count++
}

func tallyAt(data []byte) *tally { return (*tally)(unsafe.Pointer(&data[0])) }

// A payload is an array of one of these.
type payloadElement interface {
	counters.Values | lineTally | profiles.HardwareTotals
}

func bytesOf[T payloadElement]() int { return int(unsafe.Sizeof(*new(T))) }

func arrayAt[T payloadElement](payload []byte) []T {
	if len(payload) < bytesOf[T]() {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&payload[0])), len(payload)/bytesOf[T]())
}

// createLedger starts a ledger in folder. It is never closed.
func createLedger(folder string) (*ledger, error) {
	j, err := journal.Create[label](folder, ledgerSuffix, maxLedgerBytes)
	return &ledger{Journal: j}, err
}

// append adds an entry without a payload, and returns its tally.
func (l *ledger) append(lab label) (*tally, error) {
	t, _, err := l.appendWith(lab, 0)
	return t, err
}

// appendWith adds an entry, and returns its tally and its payload of zeros.
func (l *ledger) appendWith(lab label, payloadBytes int) (*tally, []byte, error) {
	fresh := make([]byte, tallyBytes+payloadBytes)
	tallyAt(fresh).min = math.MaxInt64
	place, err := l.Append(lab, fresh)
	if err != nil {
		return nil, nil, err
	}
	l.entries++
	return tallyAt(place), place[tallyBytes:], nil
}

// An entry is a label with its tally, as read back.
type entry struct {
	label
	*tally
	payload []byte
}

// entriesOf returns the whole entries of a ledger.
func entriesOf(read []journal.Entry[label]) (entries []entry) {
	for _, e := range read {
		if len(e.Payload) < tallyBytes {
			break
		}
		entries = append(entries, entry{e.Label, tallyAt(e.Payload), e.Payload[tallyBytes:]})
	}
	return entries
}
