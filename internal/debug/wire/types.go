package wire

import (
	"fmt"

	"vitro/internal/compiler/ir"
)

// Type is an ir.SourceType. Types may form cycles, so they name each other by
// their place in Module.Types, counted from 1; 0 is none.
type Type struct {
	Kind   ir.SourceKind
	Name   string   `json:",omitempty"`
	Size   int64    `json:",omitempty"`
	Space  ir.Space `json:",omitempty"`
	Count  int64    `json:",omitempty"`
	Elem   int      `json:",omitempty"`
	Fields []Field  `json:",omitempty"`
}

// Field is an ir.Field.
type Field struct {
	Name   string
	Offset int64
	Type   int
}

// Variable is an ir.Variable, with its function for a scope.
type Variable struct {
	Name     string
	Type     int
	Function *Place `json:",omitempty"` // nil at program scope
	Line     int32
	Arg      int32 `json:",omitempty"`
}

// SetVariables fills in the module's variables and all types that they reach.
func (m *Module) SetVariables(variables []*ir.Variable) {
	var types []*ir.SourceType
	numbers := map[*ir.SourceType]int{nil: 0}
	number := func(t *ir.SourceType) int {
		if _, ok := numbers[t]; !ok {
			types = append(types, t)
			numbers[t] = len(types)
		}
		return numbers[t]
	}
	for _, v := range variables {
		flat := Variable{Name: v.Name, Type: number(v.Type), Line: v.Line, Arg: v.Arg}
		for s := v.Scope; s != nil; s = s.Parent {
			flat.Function = &Place{Function: s.Name, File: s.File, Line: int(s.Line)}
		}
		m.Variables = append(m.Variables, flat)
	}
	for i := 0; i < len(types); i++ {
		t := types[i]
		flat := Type{t.Kind, t.Name, t.Size, t.Space, t.Count, number(t.Elem), nil}
		for _, f := range t.Fields {
			flat.Fields = append(flat.Fields, Field{f.Name, f.Offset, number(f.Type)})
		}
		m.Types = append(m.Types, flat)
	}
}

// SourceVariables undoes SetVariables.
func (m *Module) SourceVariables() (variables []*ir.Variable, err error) {
	types := make([]ir.SourceType, len(m.Types))
	find := func(number int) *ir.SourceType {
		if number < 0 || number > len(types) {
			err = fmt.Errorf("module %d has no type %d", m.ID, number)
		} else if number > 0 {
			return &types[number-1]
		}
		return nil
	}
	for i, t := range m.Types {
		types[i] = ir.SourceType{Kind: t.Kind, Name: t.Name, Size: t.Size, Space: t.Space, Count: t.Count, Elem: find(t.Elem)}
		for _, f := range t.Fields {
			types[i].Fields = append(types[i].Fields, ir.Field{Name: f.Name, Offset: f.Offset, Type: find(f.Type)})
		}
	}
	for _, v := range m.Variables {
		variable := &ir.Variable{Name: v.Name, Type: find(v.Type), Line: v.Line, Arg: v.Arg}
		if f := v.Function; f != nil {
			variable.Scope = &ir.Scope{Name: f.Function, File: f.File, Line: int32(f.Line)}
		}
		variables = append(variables, variable)
	}
	return variables, err
}
