package ir

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// SyntaxError says where and why Parse gave up. Lines and columns count from 1.
type SyntaxError struct {
	Line, Column int
	Message      string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

// scanner cuts text into words, quoted strings and single characters. A newline
// is a token. Its methods report errors by panicking with a *SyntaxError.
type scanner struct {
	text string
	tok  string // empty at the end of the text
	at   int    // where tok starts
}

func isWordByte(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == '.' || c == '$' || c == '-' || c == '+'
}

// next moves to the next token and returns the one that it leaves.
func (s *scanner) next() string {
	previous, text := s.tok, s.text
	i := s.at + len(previous)
	for i < len(text) && (text[i] == ' ' || text[i] == '\t' || text[i] == '\r') {
		i++
	}
	if i < len(text) && text[i] == ';' {
		for i < len(text) && text[i] != '\n' {
			i++
		}
	}
	s.at = i
	for i < len(text) && isWordByte(text[i]) {
		i++
	}
	if i == s.at && i < len(text) {
		i++
		if text[s.at] == '"' {
			i = s.endOfString()
		}
	}
	s.tok = text[s.at:i]
	return previous
}

func (s *scanner) endOfString() int {
	quoted, err := strconv.QuotedPrefix(s.text[s.at:])
	if err != nil {
		s.fail("malformed string")
	}
	return s.at + len(quoted)
}

// peek returns the token after the current one.
func (s *scanner) peek() string {
	ahead := *s
	ahead.next()
	return ahead.tok
}

func (s *scanner) fail(format string, args ...any) { s.failAt(s.at, format, args...) }

func (s *scanner) failAt(at int, format string, args ...any) {
	before := s.text[:at]
	panic(&SyntaxError{
		Line:    strings.Count(before, "\n") + 1,
		Column:  at - strings.LastIndexByte(before, '\n'),
		Message: fmt.Sprintf(format, args...),
	})
}

func (s *scanner) unexpected(want string) {
	switch s.tok {
	case "":
		s.fail("want %s, found the end of the text", want)
	case "\n":
		s.fail("want %s, found the end of the line", want)
	}
	s.fail("want %s, found %.40q", want, s.tok)
}

func (s *scanner) accept(tok string) bool {
	if s.tok != tok {
		return false
	}
	s.next()
	return true
}

func (s *scanner) expect(tok string) {
	if !s.accept(tok) {
		s.unexpected(strconv.Quote(tok))
	}
}

func (s *scanner) skipNewlines() {
	for s.tok == "\n" {
		s.next()
	}
}

func (s *scanner) endLine() {
	if s.tok != "\n" && s.tok != "" {
		s.unexpected("the end of the line")
	}
	s.skipNewlines()
}

func (s *scanner) atWord() bool   { return s.tok != "" && isWordByte(s.tok[0]) }
func (s *scanner) atString() bool { return s.tok != "" && s.tok[0] == '"' }

func (s *scanner) word(what string) string {
	if !s.atWord() {
		s.unexpected(what)
	}
	return s.next()
}

func (s *scanner) oneOf(words []string) int {
	i := slices.Index(words, s.tok)
	if i < 0 {
		s.unexpected("one of " + strings.Join(words, ", "))
	}
	s.next()
	return i
}

// quoted and symbol return copies, so that a module does not keep its text alive.
func (s *scanner) quoted() string {
	text, err := strconv.Unquote(s.tok)
	if err != nil || !s.atString() {
		s.unexpected("a quoted string")
	}
	s.next()
	return strings.Clone(text)
}

func (s *scanner) symbol() string {
	if s.atString() {
		return s.quoted()
	}
	return strings.Clone(s.word("a name"))
}

func (s *scanner) hexBytes() []byte {
	data, err := hex.DecodeString(s.tok)
	if err != nil {
		s.unexpected("pairs of hexadecimal digits")
	}
	s.next()
	return data
}

// list parses items with commas between them. It may run over several lines.
func (s *scanner) list(open, end string, item func()) {
	s.expect(open)
	for s.skipNewlines(); s.tok != end; s.skipNewlines() {
		item()
		if s.skipNewlines(); !s.accept(",") {
			break
		}
	}
	s.expect(end)
}

func parseInt[T integer](p *parser) T {
	n, err := strconv.ParseInt(p.tok, 10, 64)
	if err != nil || int64(T(n)) != n {
		p.unexpected("a number in range")
	}
	p.next()
	return T(n)
}

// ParseType returns the type whose String is word.
func ParseType(word string) (t Type, ok bool) {
	elem, count, isVector := strings.Cut(word, "x")
	switch elem {
	case "void":
		return Void, !isVector
	case "i1", "i8", "i16", "i32", "i64", "f16", "f32", "f64":
		bits, _ := strconv.Atoi(elem[1:])
		if t = Int(bits); elem[0] == 'f' {
			t = Float(bits)
		}
	default:
		name, isPtr := strings.CutPrefix(elem, "ptr.")
		space := slices.Index(spaceNames[:], name)
		if !isPtr || space < 0 {
			return Void, false
		}
		t = Ptr(Space(space))
	}
	if !isVector {
		return t, true
	}
	lanes, err := strconv.ParseUint(count, 10, 16)
	return t.Vector(int(lanes)), err == nil && lanes >= 2
}

func (s *scanner) valueType() Type {
	t, ok := ParseType(s.tok)
	if !ok {
		s.unexpected("a type")
	}
	s.next()
	return t
}

// ParseLiteral returns the bit pattern of one element of type t. A hexadecimal
// number is the pattern itself, whatever the type.
func ParseLiteral(t Type, word string) (bits uint64, ok bool) {
	if digits, isHex := strings.CutPrefix(word, "0x"); isHex {
		bits, err := strconv.ParseUint(digits, 16, 64)
		return bits, err == nil && bits <= t.Mask()
	}
	switch {
	case t.IsFloat():
		x, err := strconv.ParseFloat(word, max(int(t.Bits), 32))
		return t.FloatBits(x), err == nil
	case word == "true":
		return 1, t.IsBool()
	case word == "false":
		return 0, t.IsBool()
	case word == "null":
		return 0, t.IsPtr()
	case strings.HasPrefix(word, "-"):
		n, err := strconv.ParseInt(word, 10, int(t.Bits))
		return uint64(n) & t.Mask(), err == nil
	}
	bits, err := strconv.ParseUint(word, 10, int(t.Bits))
	return bits, err == nil
}
