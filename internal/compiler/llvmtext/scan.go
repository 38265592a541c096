package llvmtext

import (
	"strconv"
	"strings"

	"vitro/internal/compiler/ir"
)

// failure is the panic that ends a Read or a Write.
type failure struct{ err error }

// catch turns a failure into the error of the function that defers it.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case failure:
		*err = r.err
	default:
		panic(r)
	}
}

// scanner splits one line of LLVM text into tokens: words, quoted strings with
// their sigils, and single marks. It is a value, so a copy is a bookmark.
type scanner struct {
	tok  string // empty at the end
	rest string
	pos  *ir.Pos // of the source that the line came from
}

func (s *scanner) start(line string) {
	s.rest = line
	s.next()
}

func isMark(c byte) bool {
	switch c {
	case ',', '(', ')', '[', ']', '{', '}', '<', '>', '=', ':', '|':
		return true
	}
	return false
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// next returns the current token and moves past it.
func (s *scanner) next() string {
	old, text, end := s.tok, s.rest, 0
	for text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	for end < len(text) && text[end] > ' ' && !isMark(text[end]) {
		if text[end] == '"' { // a quote within is written \22
			end += 1 + strings.IndexByte(text[end+1:], '"')
		}
		end++
	}
	if end == 0 && text != "" {
		end = 1
	}
	s.tok, s.rest = text[:end], text[end:]
	return old
}

// sigil returns the first byte of the current token, or 0 at the end.
func (s *scanner) sigil() byte {
	if s.tok == "" {
		return 0
	}
	return s.tok[0]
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
		s.malformed("'" + tok + "'")
	}
}

// list calls item for each element of a list with commas, through its closing mark.
func (s *scanner) list(closing string, item func()) {
	for first := true; !s.accept(closing); first = false {
		if !first {
			s.expect(",")
		}
		item()
	}
}

// skipGroup moves past a parenthesis and all that it encloses, if one is next.
func (s *scanner) skipGroup() {
	for depth := 0; depth > 0 || s.tok == "("; {
		switch s.next() {
		case "(":
			depth++
		case ")":
			depth--
		case "":
			s.malformed("')'")
		}
	}
}

// number reads an integer that is not negative and at most limit.
func (s *scanner) number(limit int64) int64 {
	n, err := strconv.ParseInt(s.tok, 10, 64)
	if err != nil || n < 0 || n > limit {
		s.malformed("a number up to " + strconv.FormatInt(limit, 10))
	}
	s.next()
	return n
}

// unsupported ends the read at something that the program should not have used.
func (s *scanner) unsupported(what string) {
	panic(failure{ir.Errorf(s.pos, "Vitro does not support %s", what)})
}

// malformed ends the read at text that no supported clang writes.
func (s *scanner) malformed(wanted string) {
	panic(failure{ir.Errorf(s.pos, "cannot read clang's output: expected %s at %.60q", wanted, s.tok+s.rest)})
}

// unquote returns a string of its own for what follows a token's sigil, which
// may be quoted and have escapes. No result keeps the whole text alive.
func unquote(text string) string {
	text = strings.TrimSuffix(strings.TrimPrefix(text, `"`), `"`)
	var b strings.Builder
	b.Grow(len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) {
			i++
			if code, err := strconv.ParseUint(text[i:min(i+2, len(text))], 16, 8); err == nil {
				c = byte(code)
				i++
			}
		}
		b.WriteByte(c)
	}
	return b.String()
}
