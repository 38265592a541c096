package report

import "io"

// A Painter makes text fit for one destination, for the views that lay out lines of their own.
type Painter struct{ styled bool }

// PainterFor returns a painter that uses colour only if w is a terminal that wants it.
func PainterFor(w io.Writer) Painter { return Painter{wantsStyle(w)} }

// Paint returns text made Printable, in the style that a "select graphic rendition" parameter names.
func (p Painter) Paint(parameter, text string) string {
	out := page{styled: p.styled}
	out.write(style(parameter), text)
	return out.text.String()
}

// Launches writes a number of launches.
func Launches(n uint64) string {
	if n == 1 {
		return "1 launch"
	}
	return count(n) + " launches"
}
