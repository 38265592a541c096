// Package trace makes a timeline of a program. A Recorder in each of its
// processes puts events in a spool, and the command's Follower takes them out
// while the program runs, for a Timeline or a log.
package trace

import (
	"encoding/binary"
	"errors"

	"vitro/internal/device"
)

// Kind says what an event stands for.
type Kind uint8

// The kinds.
const (
	Call     Kind = iota // of an entry point
	Build                // of a program
	Compile              // of a kernel's machine code
	Launch               // of a kernel
	Transfer             // a copy or a fill
	Line                 // of the text form, in Name
	kinds
)

// An Event is something that has ended. Which fields it has depends on its kind.
type Event struct {
	Kind       Kind
	Start, End device.Time
	Name       string
	Detail     string // a call's status, a build's options, or a launch's sizes
	Failure    string // empty if there was none
	Device     string

	Thread int // that made the call, or enqueued the command
	Queue  uint64
	Queued device.Time
	Bytes  int64
}

// maxText bounds each of an event's strings, so that any event fits a segment.
const maxText = 1 << 14

// append encodes the event. Only the build that wrote it reads it, so it has no version.
func (e *Event) append(data []byte) []byte {
	for _, n := range [...]int64{int64(e.Kind), int64(e.Start), int64(e.End - e.Start), int64(e.Thread), int64(e.Queue), int64(e.Queued), e.Bytes} {
		data = binary.AppendVarint(data, n)
	}
	for _, text := range [...]string{e.Name, e.Detail, e.Failure, e.Device} {
		text = text[:min(len(text), maxText)]
		data = append(binary.AppendVarint(data, int64(len(text))), text...)
	}
	return data
}

var errDamaged = errors.New("an event is damaged")

// decode reads the event at the start of data, and returns its size.
func (e *Event) decode(data string) (used int, err error) {
	number := func() int64 {
		n, size := binary.Varint([]byte(data[used:min(used+binary.MaxVarintLen64, len(data))]))
		if size <= 0 {
			err = errDamaged
			return 0
		}
		used += size
		return n
	}
	kind, start := number(), device.Time(number())
	*e = Event{
		Kind: Kind(kind), Start: start, End: start + device.Time(number()),
		Thread: int(number()), Queue: uint64(number()), Queued: device.Time(number()), Bytes: number(),
	}
	for _, field := range [...]*string{&e.Name, &e.Detail, &e.Failure, &e.Device} {
		size := number()
		if size < 0 || size > int64(len(data)-used) {
			return used, errDamaged
		}
		*field = data[used : used+int(size)]
		used += int(size)
	}
	if kind < 0 || kind >= int64(kinds) {
		err = errDamaged
	}
	return used, err
}
