package compiler

import (
	"errors"
	"slices"
	"strconv"

	"vitro/internal/compiler/ir"
)

// Link joins objects and libraries into an executable or, with the option
// -create-library, a library.
func Link(inputs []*Program, options string) (*Program, error) {
	o, err := parseOptions(options, linking)
	if err != nil {
		return nil, err
	}
	return link(inputs, o)
}

// Finish is Build for a program that came from Load or CompileIL. It checks
// the options, which come too late to change the code.
func Finish(p *Program, options string) (*Program, error) {
	if _, err := parseOptions(options, compiling); err != nil {
		return nil, err
	}
	if p.Kind == Executable {
		return p, nil
	}
	o := p.Options
	o.CreateLibrary = false
	return link([]*Program{p}, o)
}

func link(inputs []*Program, o Options) (_ *Program, err error) {
	defer refuse(&err)
	if len(inputs) == 0 {
		return nil, failure(o.warnings, errors.New("there is nothing to link"))
	}
	for _, input := range inputs {
		if input.Options.ExactDivision && !o.ExactDivision { // what one unit asked for then holds for all
			o.ExactDivision, o.Text = true, o.Text+" "+exactDivision
		}
	}
	p := &Program{Kind: Executable, Module: &ir.Module{}, Options: o, Compiler: inputs[0].Compiler, Log: o.warnings}
	for _, input := range inputs {
		m := input.Module.Clone()
		p.Module.Funcs = append(p.Module.Funcs, m.Funcs...)
		p.Module.Globals = append(p.Module.Globals, m.Globals...)
		p.Sources = append(p.Sources, input.Sources...)
	}
	err = unify(p.Module)
	if o.CreateLibrary {
		p.Kind = Library
	} else if err == nil {
		err = complete(p.Module)
	}
	if err != nil {
		failed := failure(p.Log, err)
		failed.Unit = unitAt(inputs, err)
		return nil, failed
	}
	p.seal()
	return p, nil
}

// unitAt returns the source of the function in which an error lies, unless that is one of several in a library.
func unitAt(inputs []*Program, err error) *Source {
	located, ok := errors.AsType[*ir.SourceError](err)
	if !ok || located.Pos == nil {
		return nil
	}
	scope := located.Pos.Outermost()
	for _, input := range inputs {
		if len(input.Sources) == 1 && slices.ContainsFunc(input.Module.Funcs, func(f *ir.Func) bool { return f.Scope == scope }) {
			return &input.Sources[0]
		}
	}
	return nil
}

// strength decides which of the symbols that share a name stands for them all.
type strength uint8

const (
	declared strength = iota
	weak
	strong
	internal // takes no part
)

// symbol is a function or a variable, as the linker sees it.
type symbol struct {
	name     *string
	strength strength
	pos      *ir.Pos
	function *ir.Func
	variable *ir.Global
}

func symbolsOf(m *ir.Module) []symbol {
	var symbols []symbol
	for _, f := range m.Funcs {
		s := symbol{name: &f.Name, strength: strengthOf(f.IsDeclaration(), f.Weak, f.Internal), function: f}
		if f.Scope != nil {
			s.pos = &ir.Pos{Line: f.Scope.Line, Scope: f.Scope}
		}
		symbols = append(symbols, s)
	}
	for _, g := range m.Globals {
		symbols = append(symbols, symbol{name: &g.Name, strength: strengthOf(g.External, g.Weak, g.Internal), variable: g})
	}
	return symbols
}

func strengthOf(isDeclaration, isWeak, isInternal bool) strength {
	switch {
	case isDeclaration:
		return declared
	case isInternal:
		return internal
	case isWeak:
		return weak
	}
	return strong
}

// unify leaves one symbol of each name in a module that is several side by side.
func unify(m *ir.Module) error {
	symbols := symbolsOf(m)
	chosen := map[string]symbol{}
	for _, s := range symbols {
		best, seen := chosen[*s.name]
		switch {
		case s.strength == internal:
		case seen && s.strength == strong && best.strength == strong:
			return ir.Errorf(s.pos, "'%s' is defined more than once", *s.name)
		case !seen || s.strength > best.strength:
			chosen[*s.name] = s
		}
	}
	funcs, globals := map[*ir.Func]*ir.Func{}, map[*ir.Global]*ir.Global{}
	for i, s := range symbols {
		best := chosen[*s.name]
		switch {
		case s.strength == internal:
			for chosen[*s.name].name != nil {
				*s.name += "." + strconv.Itoa(i)
			}
			chosen[*s.name] = s
		case !s.agrees(best):
			return ir.Errorf(best.pos, "'%s' is declared with different types", *s.name)
		case s != best && s.function != nil:
			funcs[s.function] = best.function
		case s != best:
			globals[s.variable] = best.variable
		}
	}
	substitute(m, funcs, globals)
	return nil
}

func (s symbol) agrees(t symbol) bool {
	if f, g := s.function, t.function; f != nil && g != nil {
		return f.Result == g.Result && slices.EqualFunc(f.Params, g.Params, func(a, b *ir.Value) bool {
			return a.Type == b.Type && a.Imm == b.Imm
		})
	}
	return s.variable != nil && t.variable != nil && s.variable.Space == t.variable.Space
}

// substitute removes the keys of the maps from m, and uses their values instead.
func substitute(m *ir.Module, funcs map[*ir.Func]*ir.Func, globals map[*ir.Global]*ir.Global) {
	m.Funcs = slices.DeleteFunc(m.Funcs, func(f *ir.Func) bool { return funcs[f] != nil })
	m.Globals = slices.DeleteFunc(m.Globals, func(g *ir.Global) bool { return globals[g] != nil })
	for _, g := range m.Globals {
		for i, r := range g.Relocs {
			if to := globals[r.Target]; to != nil {
				g.Relocs[i].Target = to
			}
		}
	}
	for _, f := range m.Funcs {
		for v := range f.Values() {
			if to := funcs[v.Callee]; to != nil {
				v.Callee = to
			}
			for i, arg := range v.Args() {
				if to := globals[arg.Global]; to != nil {
					v.SetArg(i, f.Address(to))
				}
			}
		}
	}
}
