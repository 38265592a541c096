package spirv

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math/bits"
)

// MaxBytes bounds the size of a module.
const MaxBytes = 128 << 20

// LastMinor is the newest version that the reader takes, less its "1.".
const LastMinor = 6

const (
	magic       = 0x07230203
	headerWords = 5
)

// ErrInvalid says that some bytes are not a whole SPIR-V module.
var ErrInvalid = errors.New("invalid SPIR-V")

// instruction is an opcode's name and its operands.
type instruction struct {
	name     string
	operands []uint32
	at       int // the place of its first word in the module
}

func (in instruction) String() string {
	if in.name[0] <= '9' {
		return fmt.Sprintf("opcode %s at word %d", in.name, in.at)
	}
	return fmt.Sprintf("Op%s at word %d", in.name, in.at)
}

// Is reports whether code begins as SPIR-V does, in either byte order.
func Is(code []byte) bool {
	return len(code) >= 4 && (binary.LittleEndian.Uint32(code) == magic || binary.BigEndian.Uint32(code) == magic)
}

// words is a module in the host's byte order, whose instructions are all whole.
type words []uint32

// decode tests the header of a module, and that whole instructions fill the rest. Its errors wrap ErrInvalid.
func decode(code []byte) (words, error) {
	switch {
	case !Is(code):
		return nil, fmt.Errorf("%w: it does not begin with the magic number", ErrInvalid)
	case len(code) > MaxBytes:
		return nil, fmt.Errorf("%w: it is over the limit of %d MiB", ErrInvalid, MaxBytes>>20)
	case len(code)%4 != 0 || len(code) < 4*headerWords:
		return nil, fmt.Errorf("%w: it is cut short, at %d bytes", ErrInvalid, len(code))
	}
	w, swapped := make(words, len(code)/4), binary.LittleEndian.Uint32(code) != magic
	for i := range w {
		if w[i] = binary.LittleEndian.Uint32(code[4*i:]); swapped {
			w[i] = bits.ReverseBytes32(w[i])
		}
	}
	if major, minor := w[1]>>16, w[1]>>8&0xff; major != 1 || minor > LastMinor {
		return nil, fmt.Errorf("%w: its version is %d.%d, and Vitro reads 1.0 to 1.%d", ErrInvalid, major, minor, LastMinor)
	}
	for at := headerWords; at < len(w); at += int(w[at] >> 16) {
		if n := int(w[at] >> 16); n == 0 || n > len(w)-at {
			in := instruction{name: opcodeNames(w[at] & 0xffff), at: at}
			return nil, fmt.Errorf("%w: %v claims %d words, and %d are left", ErrInvalid, in, n, len(w)-at)
		}
	}
	return w, nil
}

func (w words) instruction(at int) instruction {
	return instruction{opcodeNames(w[at] & 0xffff), w[at+1 : at+int(w[at]>>16)], at}
}

// from yields the instruction at a word, and all that follow it.
func (w words) from(at int) iter.Seq[instruction] {
	return func(yield func(instruction) bool) {
		for at < len(w) && yield(w.instruction(at)) {
			at += int(w[at] >> 16)
		}
	}
}
