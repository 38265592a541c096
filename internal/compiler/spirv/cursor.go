package spirv

import (
	"fmt"

	"vitro/internal/compiler/ir"
)

// failure is the panic that ends a read.
type failure struct{ err error }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.err
	default:
		panic(r)
	}
}

// cursor reads the operands of one instruction. A copy is a bookmark.
type cursor struct {
	in   instruction
	rest []uint32
	pos  *ir.Pos // of the source that the instruction came from
}

func (c *cursor) begin(in instruction) { c.in, c.rest = in, in.operands }

func (c *cursor) more() bool { return len(c.rest) > 0 }

func (c *cursor) word() uint32 {
	if !c.more() {
		c.malformed("an operand is missing")
	}
	w := c.rest[0]
	c.rest = c.rest[1:]
	return w
}

// optional reads a word that is zero if absent.
func (c *cursor) optional() uint32 {
	if !c.more() {
		return 0
	}
	return c.word()
}

// literal reads a number that has so many bits, up to 64.
func (c *cursor) literal(bits int) uint64 {
	n := uint64(c.word())
	if bits > 32 {
		n |= uint64(c.word()) << 32
	}
	return n & lowBits(bits)
}

func lowBits(n int) uint64 { return ^uint64(0) >> (64 - n) }

func (c *cursor) text() string {
	var text []byte
	for {
		w := c.word()
		for range 4 {
			if byte(w) == 0 {
				return string(text)
			}
			text, w = append(text, byte(w)), w>>8
		}
	}
}

func (c *cursor) malformed(format string, args ...any) {
	panic(failure{ir.Errorf(c.pos, "%v: %v: %s", ErrInvalid, c.in, fmt.Sprintf(format, args...))})
}

func (c *cursor) unsupported(what string) {
	panic(failure{ir.Errorf(c.pos, "Vitro does not support %s (%v)", what, c.in)})
}

func (c *cursor) require(holds bool, rule string) {
	if !holds {
		c.malformed("%s", rule)
	}
}
