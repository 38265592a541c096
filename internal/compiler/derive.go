package compiler

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"vitro/internal/compiler/cache"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

// Draft is a tool's private copy of a kernel, and of all that it reaches.
type Draft struct {
	// Kernel may be changed at will, or replaced by a function of another module. It must keep
	// its parameters, and can add no writable variable outside local memory.
	Kernel *ir.Func
	Bulky  bool // for Program.Bulky

	original *ir.Func
	imports  int
}

// Derive returns a program of one kernel, which is what edit makes of a copy of p's. Its
// variables are p's own, by name. Equal results have equal digests, so that the cache serves them.
func Derive(p *Program, kernel string, edit func(*Draft) error) (derived *Program, err error) {
	defer Explain(kernel, &err)
	original := p.Module.Func(kernel)
	if original == nil || original.Kernel == nil {
		return nil, errors.New("the program has no such kernel")
	}
	d := &Draft{Kernel: ir.Slice(original).Funcs[0], original: original}
	if err := edit(d); err != nil {
		return nil, err
	}
	if err := d.checkParams(); err != nil {
		return nil, err
	}
	m := ir.Slice(d.Kernel)
	m.Funcs[0].Name = kernel
	if err := ir.Verify(m); err != nil {
		return nil, err
	}
	if err := complete(m); err != nil {
		return nil, err
	}
	if err := checkVariables(m, p.Origin().Module); err != nil {
		return nil, err
	}
	digest := cache.NewKey("derived", p.Digest.String(), textOf(m))
	return &Program{
		Kind: Executable, Module: m, Sources: p.Sources, Options: p.Options, Compiler: p.Compiler, Digest: digest, Bulky: d.Bulky, origin: p.Origin(),
	}, nil
}

// Origin returns the program that owns p's variables: the one that it was derived from, or else p.
func (p *Program) Origin() *Program {
	if p.origin != nil {
		return p.origin
	}
	return p
}

// Flatten inlines the kernel's calls and cleans it up, which leaves the instructions that the counters describe.
func (d *Draft) Flatten() error {
	if err := opt.Inline(d.Kernel); err != nil {
		return err
	}
	opt.Clean(d.Kernel)
	return nil
}

// Resource returns the kernel's hidden last parameter, a global pointer, which it adds if need be.
func (d *Draft) Resource() *ir.Value {
	f := d.Kernel
	if len(f.Params) == len(d.original.Params) {
		info := *f.Kernel
		info.Args = append(slices.Clone(info.Args), ir.KernelArg{Name: "resource", TypeName: "void*", Access: "none"})
		f.Kernel = &info
		f.NewParam("resource", ir.Ptr(ir.SpaceGlobal))
	}
	return f.Params[len(f.Params)-1]
}

// Import copies a library from ToolLibrary, and returns the functions that are not static, by name.
// The kernel may call them, and devices inline the calls. Their code is charged to the line of the call.
func (d *Draft) Import(library *Program) map[string]*ir.Func {
	d.imports++
	prefix := "tool" + strconv.Itoa(d.imports) + "."
	m, exported := library.Module.Clone(), map[string]*ir.Func{}
	for _, g := range m.Globals {
		g.Name, g.Var = prefix+g.Name, nil
	}
	for _, f := range m.Funcs {
		if !f.Internal && !f.IsDeclaration() {
			exported[f.Name] = f
		}
		f.Name, f.Scope, f.Kernel = prefix+f.Name, nil, nil
		for v := range f.Values() {
			if v.Pos = nil; v.Op == ir.OpDeclare {
				v.Remove()
			}
		}
		if !f.IsDeclaration() {
			opt.Clean(f) // once here, rather than in each inlined copy
		}
	}
	return exported
}

// ToolLibrary compiles functions for Draft.Import. The cache serves it as it does any source.
func (c *Compiler) ToolLibrary(src Source, options string) (*Program, error) {
	p, err := c.Compile(src, options)
	if err != nil {
		return nil, err
	}
	w := callWalk{visits: map[*ir.Func]visit{}}
	for _, f := range p.Module.Funcs {
		if err == nil && !f.IsDeclaration() && w.visits[f] == unvisited {
			err = w.walk(f)
		}
	}
	if err == nil {
		err = checkVariables(p.Module, &ir.Module{})
	}
	if err != nil {
		return nil, failure(p.Log, err)
	}
	return p, nil
}

func (d *Draft) checkParams() error {
	f, want := d.Kernel, d.original.Params
	if f.Kernel == nil || f.IsDeclaration() {
		return fmt.Errorf("%s is not a kernel with a body", f.Name)
	}
	got := f.Params
	if n := len(want); len(got) == n+1 && got[n].Type == ir.Ptr(ir.SpaceGlobal) && !got[n].Flags.Has(ir.FlagByValue) {
		got = got[:n]
	}
	if !slices.EqualFunc(got, want, func(a, b *ir.Value) bool {
		return a.Type == b.Type && a.Imm == b.Imm && a.Align == b.Align && a.Flags.Has(ir.FlagByValue) == b.Flags.Has(ir.FlagByValue)
	}) {
		return errors.New("its parameters must stay as they were, with at most one ptr.global after them")
	}
	return nil
}

// checkVariables sees to it that m needs no memory but origin's.
func checkVariables(m, origin *ir.Module) error {
	for _, g := range m.Globals {
		if g.ReadOnly || g.Space == ir.SpaceLocal {
			continue
		}
		if own := origin.Global(g.Name); own == nil || own.ReadOnly || own.Space != g.Space || own.Size != g.Size {
			return fmt.Errorf("a tool cannot have a writable variable of its own, such as '%s'", g.Name)
		}
	}
	return nil
}
