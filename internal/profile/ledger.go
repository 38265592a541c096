package profile

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"syscall"
	"time"
	"unsafe"

	"vitro/internal/compiler/counters"
)

// A ledger is a file in which one process keeps running totals. The process updates them through a
// shared mapping, so a launch costs no system call, nothing needs flushing, and the totals outlive
// any death of the process.
//
// The file is a series of entries, each a tally, the lengths of a label and of a payload, the label
// as JSON padded to 8 bytes, and the payload, which holds counters. Only the build that wrote a
// ledger reads it, so it has no version. It is not safe for concurrent use.
type ledger struct {
	path    string
	mapping []byte // of maxLedgerBytes; only the first size bytes are backed by the file
	size    int
	entries int
}

const (
	ledgerSuffix   = ".ledger"
	maxLedgerBytes = 16 << 20
	tallyBytes     = int(unsafe.Sizeof(tally{}))
	entryHeadBytes = tallyBytes + 16
)

var errLedgerFull = errors.New("the ledger is full")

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
type payloadElement interface{ counters.Values | lineTally }

func bytesOf[T payloadElement]() int { return int(unsafe.Sizeof(*new(T))) }

func arrayAt[T payloadElement](payload []byte) []T {
	if len(payload) < bytesOf[T]() {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&payload[0])), len(payload)/bytesOf[T]())
}

// createLedger starts a ledger in folder. It is never closed.
func createLedger(folder string) (*ledger, error) {
	file, err := os.CreateTemp(folder, "*"+ledgerSuffix)
	if err != nil {
		return nil, err
	}
	mapping, err := syscall.Mmap(int(file.Fd()), 0, maxLedgerBytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	return &ledger{path: file.Name(), mapping: mapping}, errors.Join(err, file.Close())
}

// append adds an entry without a payload, and returns its tally.
func (l *ledger) append(lab label) (*tally, error) {
	t, _, err := l.appendWith(lab, 0)
	return t, err
}

// appendWith adds an entry, and returns its tally and its payload of zeros.
//
// The entry goes through the file rather than the mapping, so that a full disk is an error here and
// not a SIGBUS later. The file is opened anew each time, since the host may close descriptors that it
// does not know of.
func (l *ledger) appendWith(lab label, payloadBytes int) (*tally, []byte, error) {
	text, err := json.Marshal(lab)
	if err != nil {
		return nil, nil, err
	}
	entry := make([]byte, entryHeadBytes+padded(len(text))+payloadBytes)
	if l.size+len(entry) > len(l.mapping) {
		return nil, nil, errLedgerFull
	}
	tallyAt(entry).min = math.MaxInt64
	binary.NativeEndian.PutUint64(entry[tallyBytes:], uint64(len(text)))
	binary.NativeEndian.PutUint64(entry[tallyBytes+8:], uint64(payloadBytes))
	copy(entry[entryHeadBytes:], text)

	file, err := os.OpenFile(l.path, os.O_WRONLY, 0)
	if err != nil {
		return nil, nil, err
	}
	_, err = file.WriteAt(entry, int64(l.size))
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, nil, err
	}
	t := tallyAt(l.mapping[l.size:])
	l.size += len(entry)
	l.entries++
	return t, l.mapping[l.size-payloadBytes : l.size], nil
}

func padded(n int) int { return (n + 7) &^ 7 }

// An entry is a label with its tally, as read back.
type entry struct {
	label
	*tally
	payload []byte
}

// readLedger returns the entries of a ledger. It leaves out a last one that its process had not
// finished writing.
func readLedger(path string) ([]entry, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var entries []entry
	for len(data) >= entryHeadBytes {
		length, rest := binary.NativeEndian.Uint64(data[tallyBytes:]), data[entryHeadBytes:]
		payloadBytes, room := binary.NativeEndian.Uint64(data[tallyBytes+8:]), uint64(len(rest)&^7)
		if length > room || payloadBytes > room-uint64(padded(int(length))) {
			break
		}
		e := entry{tally: tallyAt(data), payload: rest[padded(int(length)):][:payloadBytes]}
		if err := json.Unmarshal(rest[:length], &e.label); err != nil {
			return entries, fmt.Errorf("%s is damaged: %w", path, err)
		}
		entries = append(entries, e)
		data = rest[padded(int(length))+len(e.payload):]
	}
	return entries, nil
}
