package printf

import (
	"bytes"
	"strings"
)

// directive is a piece of a format: a conversion, or with no verb plain text.
type directive struct {
	text      []byte // as the format has it, except that "%%" is "%"
	verb      byte
	flags     string
	width     int
	precision int
	lanes     int // 0 without a vector specifier
	bits      int // what the length modifier says; 0 without one
}

// A width or precision that is not a number.
const (
	absent       = -1
	fromArgument = -2
)

// maxField bounds a width or precision, and with it the memory that a wild one takes.
const maxField = 1 << 16

func (d directive) has(flag byte) bool { return strings.IndexByte(d.flags, flag) >= 0 }

// arguments returns how many arguments d consumes.
func (d directive) arguments() (n int) {
	for _, consumes := range [...]bool{d.verb != 0, d.width == fromArgument, d.precision == fromArgument} {
		if consumes {
			n++
		}
	}
	return n
}

// parseFormat splits a format. A conversion that is not valid is plain text.
func parseFormat(format []byte) (pieces []directive) {
	for len(format) > 0 {
		n := bytes.IndexByte(format, '%')
		switch {
		case n < 0:
			return append(pieces, directive{text: format})
		case n > 0:
			pieces = append(pieces, directive{text: format[:n]})
		case bytes.HasPrefix(format, []byte("%%")):
			pieces, n = append(pieces, directive{text: format[:1]}), 2
		default:
			d := parseConversion(format)
			pieces, n = append(pieces, d), len(d.text)
		}
		format = format[n:]
	}
	return pieces
}

// lengthModifiers holds OpenCL's, and those of C that ported code keeps.
var lengthModifiers = [...]struct {
	text string
	bits int
}{{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64}, {"z", 64}, {"j", 64}, {"t", 64}}

func parseConversion(format []byte) directive {
	s := scanner(bytes.TrimLeft(format[1:], "-+ #0"))
	d := directive{flags: string(format[1 : len(format)-len(s)]), precision: absent}
	d.width = s.field()
	if s.eat(".") {
		d.precision = s.field()
	}
	if s.eat("v") {
		d.lanes = s.number()
	}
	for _, m := range lengthModifiers {
		if s.eat(m.text) {
			d.bits = m.bits
			break
		}
	}
	end := len(format) - len(s)
	if len(s) == 0 || strings.IndexByte("diouxXfFeEgGaAcsp", s[0]) < 0 {
		return directive{text: format[:end]}
	}
	d.verb, d.text = s[0], format[:end+1]
	return d
}

// scanner is the part of a format that has not been read.
type scanner []byte

func (s *scanner) eat(prefix string) (found bool) {
	*s, found = bytes.CutPrefix(*s, []byte(prefix))
	return found
}

func (s *scanner) number() (n int) {
	for ; len(*s) > 0 && (*s)[0] >= '0' && (*s)[0] <= '9'; *s = (*s)[1:] {
		n = min(10*n+int((*s)[0]-'0'), maxField)
	}
	return n
}

func (s *scanner) field() int {
	if s.eat("*") {
		return fromArgument
	}
	return s.number()
}
