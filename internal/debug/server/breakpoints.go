package server

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"vitro/internal/compiler/ir"
	"vitro/internal/debug/expr"
	"vitro/internal/debug/stepper"
	"vitro/internal/debug/wire"
	"vitro/internal/filter"
)

// breakpoint is one that has found its place in a module. It never changes.
type breakpoint struct {
	wire.Breakpoint
	kernels   []string // that it names; in other launches it holds only where one of them is called
	place     wire.Place
	condition *expr.Expr
}

func placeOf(pos *ir.Pos, kernel string) wire.Place {
	if pos == nil {
		return wire.Place{Function: filter.KernelName(kernel)}
	}
	return wire.Place{Function: pos.Function().Name, File: pos.File(), Line: int(pos.Line), Column: int(pos.Column)}
}

func (d *session) setBreakpoints(r *wire.Break) ([]wire.Placement, error) {
	s, placements := d.server, make([]wire.Placement, len(r.Breakpoints))
	s.mu.Lock()
	m, err := d.module(r.Module)
	s.mu.Unlock()
	if m == nil {
		return placements, err
	}
	var placed []*breakpoint
	for i, asked := range r.Breakpoints {
		b, err := m.place(asked, placed)
		if b != nil {
			placements[i].Place = &b.place
		}
		if err != nil {
			placements[i].Problem = err.Error()
		} else if b != nil {
			placed = append(placed, b)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if state := d.modules[m]; state != nil {
		state.breakpoints = placed
		d.retune()
	}
	return placements, nil
}

// place returns nil if the module has no such place, and an error if the condition is no good there.
func (m *module) place(asked wire.Breakpoint, others []*breakpoint) (*breakpoint, error) {
	b := &breakpoint{Breakpoint: asked}
	var kernel *ir.Func
	for _, f := range m.Program.Kernels() {
		if isCalled(f.Name, asked.Function) {
			kernel, b.kernels = f, append(b.kernels, f.Name)
		}
	}
	sites := m.sitesOf(asked, kernel)
	switch {
	case len(sites) > 0:
		b.place = placeOf(sites[0].Pos, "")
	case kernel != nil && asked.Line == 0: // it has no line information
		b.place, sites = placeOf(nil, kernel.Name), []stepper.Site{{Func: kernel}}
	default:
		return nil, nil
	}
	if asked.Condition == "" {
		return b, nil
	}
	rivals := slices.DeleteFunc(slices.Clone(others), func(o *breakpoint) bool { return o.condition == nil || o.place.Line != b.place.Line })
	if len(rivals) == stepper.MaxConditions {
		return b, fmt.Errorf("a line can have at most %d conditions", stepper.MaxConditions)
	}
	var err error
	if b.condition, err = expr.Parse(asked.Condition); err != nil {
		return b, err
	}
	for _, site := range sites {
		if err = site.Check(m.Program.Module, b.condition, m.symbols().types); err == nil {
			break
		}
	}
	return b, err
}

// isCalled reports whether a name means a kernel. One of C++ may go without its outer scopes, its
// template's arguments, and the remark in parentheses that tells SYCL's own variants of it apart.
func isCalled(kernel, name string) bool {
	full := filter.KernelName(kernel)
	class, _, _ := strings.Cut(full, " (")
	template, _, _ := strings.Cut(class, "<")
	return slices.ContainsFunc([]string{kernel, full, class, template}, func(own string) bool { return strings.HasSuffix("::"+own, "::"+name) })
}

// sitesOf returns the start of a function, or the beginnings of the first line from the given one on that has code.
func (m *module) sitesOf(asked wire.Breakpoint, kernel *ir.Func) (found []stepper.Site) {
	all := m.symbols().sites
	reached, file := all, asked.File
	start := slices.IndexFunc(all, func(s stepper.Site) bool { return s.Pos.Function().Name == asked.Function })
	if kernel != nil {
		// Its own code may lack lines, as a SPIR-V translator's wrapper does, or be in SYCL's headers.
		reached = reachedFrom(kernel, all)
		start = slices.IndexFunc(reached, func(s stepper.Site) bool { return !ir.IsSystemHeader(s.Pos.File()) })
		start = min(max(start, 0), len(reached)-1)
	}
	switch {
	case start < 0 && (asked.Function != "" || asked.Line == 0):
		return nil
	case asked.Line == 0:
		return reached[start : start+1]
	case file == "" && start >= 0:
		file = reached[start].Pos.File()
	}
	line := int32(math.MaxInt32)
	for _, s := range all {
		if s.Pos.File() == file && int(s.Pos.Line) >= asked.Line {
			line = min(line, s.Pos.Line)
		}
	}
	return slices.DeleteFunc(slices.Clone(reached), func(s stepper.Site) bool { return s.Pos.File() != file || s.Pos.Line != line })
}

// reachedFrom returns the sites of a kernel and then of the functions that it calls, the nearest first.
func reachedFrom(kernel *ir.Func, all []stepper.Site) (reached []stepper.Site) {
	byFunction := map[string][]stepper.Site{}
	for _, s := range all {
		byFunction[s.Func.Name] = append(byFunction[s.Func.Name], s)
	}
	for _, f := range ir.Slice(kernel).Funcs {
		reached = append(reached, byFunction[f.Name]...)
	}
	return reached
}

// points returns where in a kernel the breakpoint is.
func (b *breakpoint) points(k *stepper.Kernel) (points []int) {
	launched := slices.Contains(b.kernels, k.Name)
	for i, p := range k.Points {
		at := placeOf(p.Pos, k.Name)
		onLine, inFunction := at.File == b.place.File && at.Line == b.place.Line, at.Function == b.Function
		switch {
		case b.Line == 0 && launched && p.Kind.Begins() && onLine:
			return []int{i}
		case b.Line == 0 && !launched && p.First && inFunction,
			b.Line != 0 && p.Kind == stepper.Statement && onLine && (launched || inFunction || b.kernels == nil):
			points = append(points, i)
		}
	}
	return points
}

// traps is a session's breakpoints in one kernel, by point.
type traps struct {
	plain, conditional map[int][]int // their IDs; the latter in the order of the variant's conditions
}

// layTraps also adds the conditions to a variant.
func layTraps(breakpoints []*breakpoint, k *stepper.Kernel, v *variant) traps {
	t := traps{map[int][]int{}, map[int][]int{}}
	for _, b := range breakpoints {
		for _, point := range b.points(k) {
			if b.condition == nil {
				t.plain[point] = append(t.plain[point], b.ID)
				continue
			}
			if v.texts == nil {
				v.texts, v.Conditions = map[int][]string{}, map[int][]*expr.Expr{}
			}
			t.conditional[point] = append(t.conditional[point], b.ID)
			v.texts[point], v.Conditions[point] = append(v.texts[point], b.Condition), append(v.Conditions[point], b.condition)
		}
	}
	return t
}

// sprung returns the breakpoints that a work-item has hit, and those whose conditions could not be tested.
func (t traps) sprung(halt *stepper.Halt) []int {
	ids := slices.Clone(t.plain[halt.Point])
	for i, id := range t.conditional[halt.Point] {
		if halt.InCondition || halt.Hits>>i&1 != 0 {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
