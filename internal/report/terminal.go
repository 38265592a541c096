package report

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// A style is the parameter of a terminal's "select graphic rendition" sequence.
type style string

const (
	normal style = ""
	strong style = "1"
	faint  style = "2"
	accent style = "1;36"
	alert  style = "33"
)

// A page gathers text for a terminal or a log. All that is put on it is neutralised, since names,
// options and paths come from the program.
type page struct {
	text   strings.Builder
	styled bool
}

// wantsStyle reports whether w is a terminal whose user has not turned colour off.
func wantsStyle(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func (p *page) write(s style, text string) {
	text = Printable(text)
	if p.styled && s != normal && text != "" {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	p.text.WriteString(text)
}

func (p *page) line(s style, text string) {
	p.write(s, text)
	p.text.WriteByte('\n')
}

func (p *page) section(title string) {
	p.line(normal, "")
	p.line(accent, title)
}

// paragraph writes text in lines of at most pageWidth.
func (p *page) paragraph(indent, text string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && len(indent)+len(line)+1+len(word) > pageWidth {
			p.line(normal, indent+line)
			line = ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	p.line(normal, indent+line)
}

func shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

// A row of a table has figures, aligned to the right, and then a label and a note. Those come last
// so that they may be of any length.
type row struct {
	figures     []string
	style       style // of the figures and the label
	label, note string
}

func (p *page) table(rows []row) {
	widths := make([]int, len(rows[0].figures))
	for _, r := range rows {
		for i, figure := range r.figures {
			widths[i] = max(widths[i], utf8.RuneCountInString(figure))
		}
	}
	for _, r := range rows {
		var text strings.Builder
		for i, width := range widths {
			figure := ""
			if i < len(r.figures) {
				figure = r.figures[i]
			}
			fmt.Fprintf(&text, "  %*s", width, figure)
		}
		p.write(r.style, text.String()+"  "+r.label)
		if r.note != "" {
			p.write(faint, "  "+r.note)
		}
		p.text.WriteByte('\n')
	}
}

// Printable returns text with Go's escapes in place of whatever could steer a terminal or forge a
// line: control and format characters, and bytes that are not UTF-8.
func Printable(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		piece := text[:size]
		if !strconv.IsGraphic(r) || r == utf8.RuneError && size == 1 {
			piece = strings.Trim(strconv.Quote(piece), `"`)
		}
		out.WriteString(piece)
		text = text[size:]
	}
	return out.String()
}
