// Package printf implements OpenCL C's printf. A kernel only records which call
// it reached and the arguments; the host formats them after the launch. Nothing
// in the buffer is an address that the host follows, so it may come from any device.
package printf

import (
	"encoding/binary"

	"vitro/internal/compiler/ir"
)

// The buffer is a header of two little-endian words and then the records, in
// the order in which they were reserved. A record is the index of its Site, a
// slot for each argument that is not a literal, and the text of each copied
// string. Each of these parts is padded to whole words.
const (
	word = 8

	cursorAt = 0        // where the next record starts; it grows even past the limit
	limitAt  = word     // where records must end; the first that does not fit lowers it to its own start
	header   = 2 * word // where the first record starts
)

// Capacity is the room for records that a launch gets, and what a device
// reports as the size of its printf buffer.
const Capacity = 4 << 20

// BufferSize is the size of a buffer that has room for Capacity bytes. Any other
// size of at least 16 bytes works too. A buffer must be aligned to 8 bytes.
const BufferSize = header + Capacity

// Reset empties a buffer, as each launch needs. It writes only the first 16 bytes.
func Reset(buffer []byte) {
	binary.LittleEndian.PutUint64(buffer[cursorAt:], header)
	binary.LittleEndian.PutUint64(buffer[limitAt:], uint64(len(buffer)))
}

// Table describes the records that one kernel can write.
type Table struct {
	Sites []Site
}

// Site is one call of printf. Its first argument is the format.
type Site struct {
	Args []Arg
}

// Arg is an argument of a call.
type Arg struct {
	Storage Storage
	Type    ir.Type
	Text    []byte // of a literal
}

// Storage is where an argument is kept.
type Storage uint8

// The places of an argument.
const (
	InSlot  Storage = iota // its slot holds its bytes
	Literal                // it is a string that the table holds
	Copied                 // it is a string: its slot holds its address and its length
)

func (a Arg) slotSize() int {
	switch a.Storage {
	case Literal:
		return 0
	case Copied:
		return 2 * word
	default:
		return padded(a.Type.Size())
	}
}

func padded(size int) int { return (size + word - 1) &^ (word - 1) }
