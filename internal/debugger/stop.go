package debugger

import (
	"errors"
	"fmt"
	"strings"

	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
	"vitro/internal/debug/expr"
	"vitro/internal/debug/wire"
	"vitro/internal/filter"
)

// Stop is a work-group that stands still. Its methods work until it is resumed.
type Stop struct {
	*wire.Stop
	Place Place
	Hit   []*Breakpoint // that stopped it

	*module
}

func (stop *Stop) sameLaunch(other *Stop) bool {
	return stop.process == other.process && stop.Launch == other.Launch
}

// KernelName returns the kernel's name as the source has it.
func (stop *Stop) KernelName() string { return filter.KernelName(stop.Kernel) }

// Coordinates writes an id with as many dimensions as the launch has.
func (stop *Stop) Coordinates(id [3]uint64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(id[:min(max(stop.Dims, 1), len(id))]), "[]"), " ", ",")
}

// NameOf describes a work-item of the group.
func (stop *Stop) NameOf(item int) string {
	return fmt.Sprintf("item %s of group %s (global id %s)",
		stop.Coordinates(stop.LocalID(item)), stop.Coordinates(stop.Group), stop.Coordinates(stop.GlobalID(item)))
}

// Remarks returns what there is to say of a stop, beside where and why it is.
func (stop *Stop) Remarks() (remarks []string) {
	if stop.Message != "" {
		remarks = append(remarks, stop.Message)
	}
	for _, b := range stop.Hit {
		if b.watch != nil {
			remarks = append(remarks, fmt.Sprintf("%s was changed in %v\nOld value: %s\nNew value: %s", b.Watched, b.Place, b.watch.old, b.watch.now))
		} else if b.Problem != "" {
			remarks = append(remarks, fmt.Sprintf("Breakpoint %d stops every work-item, because its condition is wrong: %s", b.ID, b.Problem))
		}
	}
	if stop.Returned != nil {
		remarks = append(remarks, "Value returned: "+describeResult(stop.Returned))
	}
	return remarks
}

// describeResult gives both readings of a negative integer, since only its machine type is known.
func describeResult(r *wire.Result) string {
	value := expr.Untyped(r.Type, r.Bytes)
	signed, _ := value.Format(nil, expr.Style{}) // it reads no memory
	if unsigned, _ := value.Format(nil, expr.Style{Radix: 'u'}); strings.Contains(signed, "-") && unsigned != signed {
		return fmt.Sprintf("%s, or if unsigned %s", signed, unsigned)
	}
	return signed
}

// Item is how far a work-item has come.
type Item struct {
	State wire.State
	Place Place
}

func (it Item) String() string {
	switch it.State {
	case wire.NotStarted:
		return "not started"
	case wire.Done:
		return "finished"
	case wire.Waiting:
		return "waiting in " + it.Place.String()
	default:
		return "in " + it.Place.String()
	}
}

// WorkItems describes each work-item of the group.
func (stop *Stop) WorkItems() ([]Item, error) {
	raw, err := stop.process.Items(stop.Launch)
	items := make([]Item, len(raw))
	for i, it := range raw {
		items[i] = Item{it.State, stop.place(it.Place)}
	}
	return items, err
}

// Frame is one call of a stopped work-item.
type Frame struct {
	Place     Place
	Item      int
	Variables []Variable // from the innermost block out

	stop  *Stop
	scope expr.Frame
}

// Variable is one that is in scope.
type Variable struct {
	Name   string
	Value  expr.Value
	Class  Class
	Hidden bool // by one of the same name in an inner block
}

// Class is where a variable is declared.
type Class int

// The classes.
const (
	InBlock Class = iota
	Argument
	ProgramScope
)

// Frames returns the calls of a work-item, innermost first. There is at least one.
func (stop *Stop) Frames(item int) ([]*Frame, error) {
	raw, err := stop.process.Frames(stop.Launch, item)
	if err == nil && len(raw) == 0 {
		err = errors.New("the work-item has no frames")
	}
	frames := make([]*Frame, len(raw))
	for i, f := range raw {
		frames[i] = stop.newFrame(item, f)
	}
	return frames, err
}

// Innermost returns the first of a work-item's frames.
func (stop *Stop) Innermost(item int) (*Frame, error) {
	frames, err := stop.Frames(item)
	if err != nil {
		return nil, err
	}
	return frames[0], nil
}

func (stop *Stop) newFrame(item int, raw wire.Frame) *Frame {
	f := &Frame{Place: stop.place(raw.Place), Item: item, stop: stop}
	named := map[string]expr.Value{}
	for _, slot := range raw.Slots {
		if slot.Variable < 0 || slot.Variable >= len(stop.variables) {
			continue
		}
		source := stop.variables[slot.Variable]
		v := Variable{Name: source.Name, Value: expr.At(slot.Address, slot.Space, source.Type)}
		v.Value.Missing = slot.Address == 0
		switch {
		case source.Arg != 0:
			v.Class = Argument
		case source.Scope == nil:
			v.Class = ProgramScope
		}
		if _, v.Hidden = named[v.Name]; !v.Hidden {
			named[v.Name] = v.Value
		}
		f.Variables = append(f.Variables, v)
	}
	f.scope = expr.Frame{Memory: stop.process, Types: stop.types, Query: f.query, Variable: func(name string) (expr.Value, bool) {
		v, ok := named[name]
		return v, ok
	}}
	return f
}

func (f *Frame) query(q ir.Query, dim int) (uint64, error) {
	shape := &f.stop.Shape
	answers, ok := map[ir.Query][3]uint64{
		ir.QueryGlobalID: shape.GlobalID(f.Item), ir.QueryLocalID: shape.LocalID(f.Item), ir.QueryGroupID: shape.Group,
		ir.QueryGlobalSize: shape.GlobalSize, ir.QueryLocalSize: shape.LocalSize, ir.QueryEnqueuedLocalSize: shape.EnqueuedSize,
		ir.QueryNumGroups: shape.NumGroups, ir.QueryGlobalOffset: shape.GlobalOffset,
		ir.QueryWorkDim: {uint64(shape.Dims)}, ir.QueryMaxSubgroupSize: {uint64(shape.SubgroupSize)},
	}[q]
	if !ok {
		return 0, fmt.Errorf("%v is not known outside the kernel", q)
	}
	return answers[dim], nil
}

// Evaluate computes an expression, and carries out its assignments.
func (f *Frame) Evaluate(text string) (expr.Value, error) { return evaluate(text, f.scope) }

func evaluate(text string, scope expr.Frame) (expr.Value, error) {
	e, err := expr.Parse(text)
	if err != nil {
		return expr.Value{}, err
	}
	return e.Evaluate(scope)
}

// Assign gives an object the value of an expression.
func (f *Frame) Assign(object expr.Value, text string) error {
	const target = "$" // which no variable of the source is called
	scope := f.scope
	scope.Variable = func(name string) (expr.Value, bool) {
		if name == target && object.InMemory() {
			return object, true
		}
		return f.scope.Variable(name)
	}
	_, err := evaluate(target+" = "+text, scope)
	return err
}

// TypeOf returns the type of an expression, or the type that text names.
func (f *Frame) TypeOf(text string) (*ir.SourceType, error) {
	if _, isVariable := f.scope.Variable(text); !isVariable && f.scope.Types.Named(text) != nil {
		return f.scope.Types.Named(text), nil
	}
	e, err := expr.Parse(text)
	if err != nil {
		return nil, err
	}
	return e.Type(f.scope)
}

// Memory returns the memory that the frame's values are in.
func (f *Frame) Memory() expr.Memory { return f.scope.Memory }

// Format writes a value. An image shows its layout, and a sampler its flags.
func (f *Frame) Format(v expr.Value, style expr.Style) (string, error) {
	style.Handle = func(target string, bits uint64) string {
		switch {
		case strings.HasPrefix(target, "opencl_image"):
			return f.stop.Images[bits]
		case target == "opencl_sampler_t":
			return images.Sampler(bits).String()
		}
		return ""
	}
	return v.Format(f.Memory(), style)
}

// Describe writes a value, or else why it cannot be read.
func (f *Frame) Describe(v expr.Value, style expr.Style) string {
	text, err := f.Format(v, style)
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return text
}

// Show writes the value of an expression, or else why it has none.
func (f *Frame) Show(text string, style expr.Style) string {
	v, err := f.Evaluate(text)
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return f.Describe(v, style)
}

// interpolate replaces each "{EXPR}" in text with its value.
func (stop *Stop) interpolate(text string) string {
	f, err := stop.Innermost(stop.Item)
	if err != nil {
		return err.Error()
	}
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "{")
		expression, after, closed := strings.Cut(rest, "}")
		if !closed {
			return out.String() + text
		}
		out.WriteString(before + f.Show(expression, expr.Style{}))
		text = after
	}
}
