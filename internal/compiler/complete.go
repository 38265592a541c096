package compiler

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"vitro/internal/compiler/ir"
)

// complete makes m fit to run: it keeps only the functions that a kernel can
// reach, and checks that all they use is defined and that none is recursive.
func complete(m *ir.Module) error {
	w := callWalk{visits: map[*ir.Func]visit{}}
	for _, f := range m.Funcs {
		if f.Kernel != nil && w.visits[f] == unvisited {
			if err := w.walk(f); err != nil {
				return err
			}
		}
	}
	for _, g := range m.Globals {
		for _, r := range g.Relocs {
			if r.Target.External {
				return undefinedVariable(nil, r.Target)
			}
		}
	}
	m.Funcs = slices.DeleteFunc(m.Funcs, func(f *ir.Func) bool { return w.visits[f] == unvisited || f.IsDeclaration() })
	m.Globals = slices.DeleteFunc(m.Globals, func(g *ir.Global) bool { return g.External })
	return nil
}

type visit uint8

const (
	unvisited visit = iota
	onPath
	finished
)

// callWalk goes through the call graph, depth first.
type callWalk struct {
	visits map[*ir.Func]visit
	path   []string
}

func (w *callWalk) walk(f *ir.Func) error {
	w.visits[f] = onPath
	w.path = append(w.path, f.Name)
	for v := range f.Values() {
		for _, arg := range v.Args() {
			if arg.Op == ir.OpGlobal && arg.Global.External {
				return undefinedVariable(v.Pos, arg.Global)
			}
		}
		if v.Op == ir.OpCall {
			if err := w.follow(v); err != nil {
				return err
			}
		}
	}
	w.visits[f] = finished
	w.path = w.path[:len(w.path)-1]
	return nil
}

func (w *callWalk) follow(call *ir.Value) error {
	callee := call.Callee
	switch {
	case callee.IsDeclaration():
		return ir.Errorf(call.Pos, "the function '%s' is not defined", demangle.Filter(callee.Name))
	case w.visits[callee] == onPath:
		cycle := strings.Join(w.path[slices.Index(w.path, callee.Name):], " calls ")
		return ir.Errorf(call.Pos, "OpenCL C does not allow recursion: %s calls %s", cycle, callee.Name)
	case w.visits[callee] == unvisited:
		return w.walk(callee)
	}
	return nil
}

func undefinedVariable(pos *ir.Pos, g *ir.Global) error {
	return ir.Errorf(pos, "the variable '%s' is not defined", g.Name)
}
