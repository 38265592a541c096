package debugger

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"vitro/internal/debug/expr"
	"vitro/internal/debug/wire"
	"vitro/internal/sources"
)

// Location is where the user wants a breakpoint. With only a line, that is of each program's main source.
type Location struct {
	Name string // of a kernel, a function or a file
	File *File  // in place of a name
	Line int    // zero for a function's start
}

// ParseLocation reads "NAME:LINE", "NAME" or "LINE".
func ParseLocation(text string) (Location, error) {
	name, digits := "", text
	if i := strings.LastIndexByte(text, ':'); i >= 0 && !strings.HasSuffix(text[:i], ":") {
		name, digits = text[:i], text[i+1:]
	}
	line, err := strconv.Atoi(digits)
	switch {
	case err == nil && line > 0:
		return Location{Name: name, Line: line}, nil
	case err == nil || digits != text || text == "" || strings.ContainsAny(text, " \t"):
		return Location{}, fmt.Errorf("%q is not a place; write KERNEL:LINE, FILE:LINE or KERNEL", text)
	}
	return Location{Name: text}, nil
}

func (l Location) String() string {
	switch {
	case l.File != nil:
		return fmt.Sprintf("%s:%d", l.File.Name(), l.Line)
	case l.Name == "":
		return fmt.Sprint("line ", l.Line)
	case l.Line == 0:
		return l.Name
	}
	return fmt.Sprintf("%s:%d", l.Name, l.Line)
}

// in returns the breakpoint that l means in a module, if it can mean any.
func (l Location) in(m *module) (b wire.Breakpoint, ok bool) {
	file := l.File
	switch {
	case file != nil:
	case l.Name == "" && len(m.files) > 0:
		file = m.files[0]
	case l.Line != 0:
		if file = fileCalled(m.files, l.Name); file == nil {
			var before int
			file, before = fileHolding(m.files, l.Name)
			l.Line += before
		}
	}
	if file != nil {
		return wire.Breakpoint{File: file.name, Line: l.Line}, slices.Contains(m.files, file)
	}
	return wire.Breakpoint{Function: l.Name, Line: l.Line}, l.Name != ""
}

// Breakpoint is a breakpoint or a watchpoint. After changing Disabled or Condition, call Session.Update.
type Breakpoint struct {
	ID        int
	Location  Location
	Watched   string // the expression of a watchpoint, which has no location
	Condition string
	Temporary bool // it is deleted when it stops the program
	Disabled  bool
	Ignore    int    // how many more hits to pass over
	Log       string // if not empty, a notice to give in place of stopping, with expressions in braces
	Hits      int

	Place   *Place // in the last module that had one; nil while it is pending
	Problem string // with the condition there; the breakpoint then stops every work-item

	watch *watch
}

// Breakpoints returns the breakpoints and watchpoints, by ID.
func (s *Session) Breakpoints() []*Breakpoint { return slices.Clone(s.breakpoints) }

func checkCondition(text string) error {
	if text == "" {
		return nil
	}
	_, err := expr.Parse(text)
	return err
}

// Add gives b its ID, and sets it in the modules that there are and in those to come.
func (s *Session) Add(b *Breakpoint) error {
	b.ID = s.lastID + 1
	s.breakpoints = append(s.breakpoints, b)
	if err := s.Update(b); err != nil {
		s.Delete(b)
		return err
	}
	s.lastID++
	return nil
}

// Update makes a change to b take effect. It fails if the condition is wrong where b is known to be.
func (s *Session) Update(b *Breakpoint) error {
	if err := checkCondition(b.Condition); err != nil {
		return err
	}
	b.Problem = ""
	for _, m := range s.modules() {
		s.place(m)
	}
	if b.Problem != "" {
		return errors.New(b.Problem)
	}
	return nil
}

// Delete removes breakpoints and watchpoints.
func (s *Session) Delete(doomed ...*Breakpoint) {
	s.breakpoints = slices.DeleteFunc(s.breakpoints, func(b *Breakpoint) bool { return slices.Contains(doomed, b) })
	for _, b := range doomed {
		if b.watch != nil {
			b.watch.remove()
		}
	}
	for _, m := range s.modules() {
		s.place(m)
	}
}

// place sets a module's breakpoints, and returns those of which there is news.
func (s *Session) place(m *module) (changed []*Breakpoint) {
	var ours []*Breakpoint
	var asked []wire.Breakpoint
	for _, b := range s.breakpoints {
		if one, ok := b.Location.in(m); ok && !b.Disabled && b.watch == nil {
			one.ID, one.Condition = b.ID, b.Condition
			ours, asked = append(ours, b), append(asked, one)
		}
	}
	placements, err := m.process.Break(m.id, asked)
	if err != nil { // the process or the module has just gone, as an event is about to say
		return nil
	}
	again := false
	for i, placed := range placements {
		if placed.Place == nil {
			continue
		}
		b, place := ours[i], m.place(*placed.Place)
		if b.Place == nil || *b.Place != place || b.Problem != placed.Problem {
			changed = append(changed, b)
		}
		if b.Place, b.Problem = &place, placed.Problem; b.Problem != "" {
			asked[i].Condition, again = "", true // to run past it would cost the user the whole run
		}
	}
	if again {
		_, _ = m.process.Break(m.id, asked) // it has just taken the same places
	}
	return changed
}

// judge counts the hits of a stop, and reports whether the user wants to see it.
func (s *Session) judge(stop *Stop) bool {
	for _, b := range s.Breakpoints() {
		hit := slices.Contains(stop.Breakpoints, b.ID)
		if b.watch != nil {
			hit = s.watchTriggers(b, stop)
		}
		if !hit {
			continue
		}
		switch b.Hits++; {
		case b.Ignore > 0:
			b.Ignore--
		case b.Log != "":
			s.observer.Notice(stop.interpolate(b.Log))
		default:
			if stop.Hit = append(stop.Hit, b); b.Temporary {
				s.Delete(b)
			}
		}
	}
	return len(stop.Hit) > 0 || stop.Message != "" || stop.Reason != wire.AtBreakpoint && stop.Reason != wire.Changed
}

// explainUnplaced is for the end of a run, when a pending breakpoint turns out to be a mistake.
func (s *Session) explainUnplaced() {
	for _, b := range s.breakpoints {
		if b.Place != nil || b.watch != nil || b.Disabled {
			continue
		}
		known := "The program built no kernel for the CPU device."
		if len(s.kernels) > 0 {
			known = fmt.Sprintf("The kernels were: %s.", strings.Join(s.Kernels(), ", "))
		}
		s.observer.Notice(fmt.Sprintf("Breakpoint %d was never set: no code is at %v. %s", b.ID, b.Location, known))
	}
}

// Find returns the file that a location is in, and its line there.
func (s *Session) Find(l Location) (*File, int, error) {
	if file := cmp.Or(l.File, fileCalled(s.files, l.Name)); file != nil {
		return file, l.Line, nil
	}
	if text := sources.Read(l.Name); text != "" && filepath.Ext(l.Name) != "" { // a program may have its kernel's name
		return &File{Text: text, name: l.Name}, l.Line, nil
	}
	start := &Breakpoint{Location: Location{Name: l.Name}}
	if l.Name == "" {
		start.Location.Line = 1
	}
	s.breakpoints = append(s.breakpoints, start) // only the server knows where functions are
	_ = s.Update(start)                          // it has no condition to be wrong
	s.Delete(start)
	switch {
	case start.Place != nil && start.Place.File != nil:
		return start.Place.File, cmp.Or(l.Line, start.Place.Line), nil
	case len(s.modules()) == 0:
		return nil, 0, errors.New(`the program has built no kernels yet; "start" runs it to the first`)
	}
	return nil, 0, fmt.Errorf("no source is known for %v", l)
}
