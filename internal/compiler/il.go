package compiler

import (
	"slices"

	"vitro/internal/compiler/spirv"
	"vitro/internal/room"
)

// IL is a SPIR-V module, and the values of its specialisation constants.
// Package spirv can check one, and list its constants, without compiling it.
type IL struct {
	Code      []byte // kept by the program, so it must not change afterwards
	Constants spirv.Constants
}

// CompileIL makes an object, which Link can join with others of either language.
func (c *Compiler) CompileIL(il IL, options string) (*Program, error) {
	return c.makeIL(Object, il, options)
}

// BuildIL makes an executable of one module.
func (c *Compiler) BuildIL(il IL, options string) (*Program, error) {
	return c.makeIL(Executable, il, options)
}

func (c *Compiler) makeIL(kind Kind, il IL, options string) (_ *Program, err error) {
	defer refuse(&err)
	o, err := parseOptions(options, compiling)
	if err != nil {
		return nil, err
	}
	p := &Program{Kind: kind, IL: il.Code, Options: o, Compiler: "SPIR-V", Log: o.warnings}
	room.MustReserve(roomToReadIL * len(il.Code))() // not held, or it would count twice as the tables fill
	read := spirv.Read
	if kind == Executable {
		read = spirv.ReadKernels
	}
	if p.Module, err = read(il.Code, il.Constants); err != nil {
		return nil, failure(p.Log, err)
	}
	if err := p.resolve(); err != nil {
		return nil, err
	}
	p.seal()
	return p, nil
}

// Imports returns the names of the functions and variables that p needs of others.
func (p *Program) Imports() []string {
	return p.symbolNames(func(s symbol) bool { return s.strength == declared })
}

// Exports returns the names of the functions and variables that p offers to others.
func (p *Program) Exports() []string {
	return p.symbolNames(func(s symbol) bool { return s.strength == weak || s.strength == strong })
}

func (p *Program) symbolNames(wanted func(symbol) bool) []string {
	var names []string
	for _, s := range symbolsOf(p.Module) {
		if wanted(s) {
			names = append(names, *s.name)
		}
	}
	slices.Sort(names)
	return names
}
