package report

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"
)

// A Style is the parameter of a terminal's "select graphic rendition" sequence.
type Style string

// The styles.
const (
	Plain   Style = ""
	Strong  Style = "1"
	Faint   Style = "2"
	Accent  Style = "1;36"
	Good    Style = "32"
	Alert   Style = "33"
	Error   Style = "1;31"
	Related Style = "1;35" // the other side of an error
	Gutter  Style = "34"
)

// PageWidth is where a paragraph is wrapped.
const PageWidth = 100

// A Page gathers text for a terminal or a log. All that is put on it is made Printable, since names,
// options and paths come from the program.
type Page struct {
	w      io.Writer
	text   strings.Builder
	styled bool
}

// NewPage returns a page that has colour only if w is a terminal whose user has not turned that off.
func NewPage(w io.Writer) *Page {
	f, ok := w.(*os.File)
	return &Page{w: w, styled: ok && term.IsTerminal(int(f.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// Flush sends what has gathered in one write, so that no other process's output lands inside it.
func (p *Page) Flush() error {
	if p.text.Len() == 0 {
		return nil
	}
	defer p.text.Reset()
	_, err := io.WriteString(p.w, p.text.String())
	return err
}

// Put adds a part of a line.
func (p *Page) Put(s Style, text string) {
	text = Printable(text)
	if p.styled && s != Plain && text != "" {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	p.text.WriteString(text)
}

// Line adds the rest of a line.
func (p *Page) Line(s Style, text string) {
	p.Put(s, text)
	p.Break()
}

// Break ends a line, which may be empty.
func (p *Page) Break() { p.text.WriteByte('\n') }

// Heading says what ran where. The device comes first, since the CPU also answers programs that ask for a GPU.
func (p *Page) Heading(devices, command []string, processes []Process) {
	p.Put(Accent, "Device:  ")
	p.Line(Strong, cmp.Or(strings.Join(devices, "; "), "none was used"))
	p.Put(Accent, "Program: ")
	p.Put(Plain, Shorten(strings.Join(command, " "), 2*PageWidth))
	switch {
	case len(processes) > 1:
		p.Put(Faint, fmt.Sprintf("  (%d processes)", len(processes)))
	case len(processes) == 1 && processes[0].Rank != nil:
		p.Put(Faint, "  ("+processes[0].Name()+")")
	}
	p.Break()
}

// Section adds a title, after an empty line.
func (p *Page) Section(title string) {
	p.Break()
	p.Line(Accent, title)
}

// Paragraph adds text in lines of at most PageWidth.
func (p *Page) Paragraph(indent, text string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && len(indent)+len(line)+1+len(word) > PageWidth {
			p.Line(Plain, indent+line)
			line = ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	p.Line(Plain, indent+line)
}

// A Row of a table has figures, aligned to the right, and then a label and a note. Those come last
// so that they may be of any length.
type Row struct {
	Figures     []string
	Style       Style // of the figures and the label
	Label, Note string
}

// Header returns the first row of a table.
func Header(label string, columns ...string) Row {
	return Row{Figures: columns, Style: Faint, Label: label}
}

// Table adds rows, of which none has more figures than the first.
func (p *Page) Table(rows []Row) {
	widths := make([]int, len(rows[0].Figures))
	for _, r := range rows {
		for i, figure := range r.Figures {
			widths[i] = max(widths[i], utf8.RuneCountInString(figure))
		}
	}
	for _, r := range rows {
		var text strings.Builder
		for i, width := range widths {
			figure := ""
			if i < len(r.Figures) {
				figure = r.Figures[i]
			}
			fmt.Fprintf(&text, "  %*s", width, figure)
		}
		p.Put(r.Style, text.String()+"  "+r.Label)
		if r.Note != "" {
			p.Put(Faint, "  "+r.Note)
		}
		p.Break()
	}
}
