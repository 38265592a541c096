package adapter

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/google/go-dap"

	"vitro/internal/debug/expr"
	"vitro/internal/debugger"
)

// object is what the editor knows by a number: a frame, a scope of one, or a value in one.
type object struct {
	frame   *debugger.Frame
	members []object // of a scope
	name    string
	path    string // an expression for the value, if there is one
	value   expr.Value
}

func (o object) title() string { return cmp.Or(o.path, o.name) }

// handles numbers objects. No number is used twice, so one from an earlier stop is known for stale.
type handles struct {
	objects   []object
	retired   int
	watchable []object // these outlive their stops
}

func (h *handles) add(o object) int {
	h.objects = append(h.objects, o)
	return h.retired + len(h.objects)
}

func (h *handles) get(id int) (object, error) {
	if id <= h.retired || id > h.retired+len(h.objects) {
		return object{}, errors.New("that frame or variable is not of this stop")
	}
	return h.objects[id-h.retired-1], nil
}

func (h *handles) forget() { h.retired, h.objects = h.retired+len(h.objects), nil }

func (a *adapter) handleValues(request dap.Message) (dap.ResponseMessage, error) {
	switch r := request.(type) {
	case *dap.ScopesRequest:
		return a.scopes(r.Arguments.FrameId)
	case *dap.VariablesRequest:
		return a.variables(r.Arguments)
	case *dap.EvaluateRequest:
		return a.evaluate(r.Arguments)
	case *dap.SetVariableRequest:
		v, err := a.assign(r.Arguments.VariablesReference, 0, r.Arguments.Name, r.Arguments.Value, r.Arguments.Format)
		return &dap.SetVariableResponse{Body: dap.SetVariableResponseBody{
			Value: v.Value, Type: v.Type, VariablesReference: v.VariablesReference, IndexedVariables: v.IndexedVariables,
		}}, err
	case *dap.SetExpressionRequest:
		v, err := a.assign(0, r.Arguments.FrameId, r.Arguments.Expression, r.Arguments.Value, r.Arguments.Format)
		return &dap.SetExpressionResponse{Body: dap.SetExpressionResponseBody{
			Value: v.Value, Type: v.Type, VariablesReference: v.VariablesReference, IndexedVariables: v.IndexedVariables,
		}}, err
	}
	return nil, errors.New("this request is not supported")
}

func (a *adapter) scopes(frameID int) (dap.ResponseMessage, error) {
	o, err := a.handles.get(frameID)
	if err != nil {
		return nil, err
	}
	locals, globals := []object{}, []object{}
	for _, v := range o.frame.Variables {
		member := object{frame: o.frame, name: v.Name, path: v.Name, value: v.Value}
		if v.Hidden {
			member.name, member.path = fmt.Sprintf("%s (hidden, at %#x)", v.Name, v.Value.Address), ""
		}
		if v.Class == debugger.ProgramScope {
			globals = append(globals, member)
		} else {
			locals = append(locals, member)
		}
	}
	scope := func(name, hint string, members []object) dap.Scope {
		return dap.Scope{Name: name, PresentationHint: hint, VariablesReference: a.handles.add(object{frame: o.frame, members: members})}
	}
	scopes := []dap.Scope{scope("Locals", "locals", locals), scope("Work-item", "registers", coordinates(o.frame))}
	if len(globals) > 0 {
		scopes = append(scopes, scope("Program", "", globals))
	}
	return &dap.ScopesResponse{Body: dap.ScopesResponseBody{Scopes: scopes}}, nil
}

func coordinates(f *debugger.Frame) (members []object) {
	for _, name := range []string{"global_id", "local_id", "group_id", "global_size", "local_size"} {
		path := fmt.Sprintf("(ulong3)(get_%s(0), get_%[1]s(1), get_%[1]s(2))", name)
		if value, err := f.Evaluate(path); err == nil {
			members = append(members, object{frame: f, name: name, path: path, value: value})
		}
	}
	return members
}

func (o object) numMembers() int {
	if o.members != nil {
		return len(o.members)
	}
	return o.value.NumMembers()
}

func (o object) member(i int) (object, error) {
	if o.members != nil {
		return o.members[i], nil
	}
	selector, value, err := o.value.Member(o.frame.Memory(), i)
	member := object{frame: o.frame, name: cmp.Or(strings.TrimPrefix(selector, "."), fmt.Sprintf("<%d>", i)), value: value}
	if o.path != "" && selector != "" {
		member.path = o.path + selector
	}
	return member, err
}

// maxPage bounds the answer to an editor that asks for all of a large array.
const maxPage = 4096

func (a *adapter) variables(which dap.VariablesArguments) (dap.ResponseMessage, error) {
	o, err := a.handles.get(which.VariablesReference)
	if err != nil {
		return nil, err
	}
	all := []dap.Variable{}
	first, end := page(which.Start, which.Count, o.numMembers())
	if which.Filter != "" && (which.Filter == "indexed") != o.value.IsArray() {
		end = first
	}
	for i := first; i < min(end, first+maxPage); i++ {
		member, err := o.member(i)
		if err != nil {
			return nil, err
		}
		all = append(all, a.show(member, which.Format))
	}
	return &dap.VariablesResponse{Body: dap.VariablesResponseBody{Variables: all}}, nil
}

func styleOf(format *dap.ValueFormat) expr.Style {
	style := expr.Style{Bare: true, Limit: 32}
	if format != nil && format.Hex {
		style.Radix = 'x'
	}
	return style
}

func (a *adapter) show(o object, format *dap.ValueFormat) dap.Variable {
	v := dap.Variable{Name: o.name, EvaluateName: o.path, Type: expr.TypeName(o.value.Type), Value: o.frame.Describe(o.value, styleOf(format))}
	if o.numMembers() > 0 {
		v.VariablesReference = a.handles.add(o)
	}
	if o.value.IsArray() {
		v.IndexedVariables = o.numMembers()
	}
	return v
}

// object finds the member of that name in a parent or, with no parent, the value of an expression in a frame.
func (a *adapter) object(parent, frame int, name string) (object, error) {
	if parent == 0 {
		f, err := a.frame(frame)
		if err != nil {
			return object{}, err
		}
		value, err := f.Evaluate(name)
		return object{frame: f, name: name, path: "(" + name + ")", value: value}, err
	}
	o, err := a.handles.get(parent)
	if err != nil {
		return object{}, err
	}
	first, end := 0, o.numMembers()
	if index, err := strconv.Atoi(strings.Trim(name, "[]")); err == nil {
		first, end = page(index, 1, end)
	}
	for i := first; i < min(end, first+maxPage); i++ {
		if member, err := o.member(i); err != nil || member.name == name {
			return member, err
		}
	}
	return object{}, fmt.Errorf("there is no %s here", name)
}

// frame gives the innermost of the work-item that stopped, for no id.
func (a *adapter) frame(id int) (*debugger.Frame, error) {
	stop, err := a.session.Stop()
	if err != nil {
		return nil, err
	}
	if id == 0 {
		return stop.Innermost(stop.Item)
	}
	o, err := a.handles.get(id)
	return o.frame, err
}

func (a *adapter) evaluate(what dap.EvaluateArguments) (dap.ResponseMessage, error) {
	if e, err := expr.Parse(what.Expression); err == nil && e.Assigns() && what.Context == "hover" {
		return nil, errors.New("pointing at an assignment does not carry it out")
	}
	o, err := a.object(0, what.FrameId, what.Expression)
	if err == nil {
		_, err = o.frame.Format(o.value, styleOf(nil)) // a bad address is to fail the request
	}
	if err != nil {
		return nil, err
	}
	v := a.show(o, what.Format)
	return &dap.EvaluateResponse{Body: dap.EvaluateResponseBody{
		Result: v.Value, Type: v.Type, VariablesReference: v.VariablesReference, IndexedVariables: v.IndexedVariables,
	}}, nil
}

func (a *adapter) assign(parent, frame int, name, value string, format *dap.ValueFormat) (dap.Variable, error) {
	o, err := a.object(parent, frame, name)
	if err == nil {
		err = o.frame.Assign(o.value, value)
	}
	if err != nil {
		return dap.Variable{}, err
	}
	return a.show(o, format), nil
}
