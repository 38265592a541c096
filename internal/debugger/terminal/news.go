package terminal

import (
	"fmt"
	"strings"

	"vitro/internal/debug/wire"
	"vitro/internal/debugger"
	"vitro/internal/spawn"
)

// focus is what the user was last told of. A step that changes none of it shows only the new line.
type focus struct {
	launch   wire.LaunchID
	group    [3]uint64
	item     int
	function string
}

// Stopped implements debugger.Observer.
func (c *console) Stopped(stop *debugger.Stop) {
	c.item, c.frame = stop.Item, 0
	now := focus{stop.Launch, stop.Group, stop.Item, stop.Place.Function}
	if cause := causeOf(stop); cause != "" || now != c.shown || stop.Place.File == nil {
		c.news("%s%v, %s", cause, stop.Place, stop.NameOf(stop.Item))
	}
	c.shown = now
	for _, remark := range stop.Remarks() {
		c.news("%s", remark)
	}
	c.showLine(c.news, stop.Place)
	c.showDisplays(c.displays)
}

func causeOf(stop *debugger.Stop) string {
	var titles []string
	for _, b := range stop.Hit {
		titles = append(titles, title(b))
	}
	if cause := map[wire.Reason]string{wire.Interrupted: "Interrupted", wire.Faulted: "Fault", wire.Found: "Finding"}[stop.Reason]; cause != "" {
		titles = append(titles, cause)
	}
	if len(titles) == 0 {
		return ""
	}
	return "\n" + strings.Join(titles, ", ") + ", "
}

// Ended implements debugger.Observer. A program that has been left to run on ends as it would without a debugger.
func (c *console) Ended(exit *spawn.Exit) {
	if exit != nil {
		c.exit = *exit
	}
	if !c.quit || c.exit.Status.Signaled() {
		c.news("%s", debugger.DescribeEnd(exit))
	}
}

// Placed implements debugger.Observer.
func (c *console) Placed(b *debugger.Breakpoint) {
	c.news("%s is in %v.", title(b), b.Place)
}

// Notice implements debugger.Observer.
func (c *console) Notice(text string) { c.news("%s", text) }

// listing is where "list" goes on.
type listing struct {
	file *debugger.File
	next int
}

const listed = 10

func around(file *debugger.File, line int) listing { return listing{file, max(line-listed/2, 1)} }

func (c *console) showLine(write func(string, ...any), p debugger.Place) {
	if p.File == nil {
		return
	}
	c.listing = around(p.File, p.Line)
	if lines := p.File.Lines(); p.Line >= 1 && p.Line <= len(lines) {
		write("%d\t%s", p.Line, lines[p.Line-1])
	}
}

func (c *console) list(arguments string) error {
	place, end, isRange := strings.Cut(arguments, ",")
	if place != "" || c.listing.file == nil {
		file, line, err := c.find(strings.TrimSpace(place))
		if err != nil {
			return err
		}
		if c.listing = around(file, line); isRange {
			c.listing.next = max(line, 1)
		}
	}
	last, err := number(strings.TrimSpace(end), c.listing.next+listed-1)
	lines, name := c.listing.file.Lines(), c.listing.file.Name()
	switch {
	case err != nil:
		return err
	case len(lines) == 0:
		return fmt.Errorf("the text of %s cannot be found", name)
	case c.listing.next > len(lines):
		return fmt.Errorf("%s has %d lines", name, len(lines))
	}
	f, noFrame := c.current()
	for ; c.listing.next <= min(last, len(lines)); c.listing.next++ {
		mark := ""
		if noFrame == nil && f.Place.File == c.listing.file && f.Place.Line == c.listing.next {
			mark = " >"
		}
		c.answer("%d%s\t%s", c.listing.next, mark, lines[c.listing.next-1])
	}
	return nil
}

// find returns the file and line of a place to list.
func (c *console) find(place string) (*debugger.File, int, error) {
	if place == "" {
		place = "1"
	}
	l, err := c.locate(place)
	if err != nil {
		return nil, 0, err
	}
	return c.session.Find(l)
}
