package stepper

import (
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/debug/expr"
)

// home is the memory in which a variable is.
type home uint8

const (
	inFrame     home = iota
	behindFrame      // the frame holds its address
	inLocal
	inProgram // its offset is its place in Kernel.globals
)

// variable is one copy of a source variable.
type variable struct {
	*ir.Variable
	call   *ir.Pos // whose inlining made this copy
	home   home
	space  ir.Space
	offset int64
}

// visible returns the variables in scope at a position, each before those that it hides.
func visible(all []variable, pos *ir.Pos) (found []variable) {
	var candidates []variable
	var sources []*ir.Variable
	for _, v := range all {
		if v.home >= inLocal || pos != nil && v.call == pos.InlinedAt {
			candidates, sources = append(candidates, v), append(sources, v.Variable)
		}
	}
	for _, i := range expr.Visible(sources, pos) {
		found = append(found, candidates[i])
	}
	return found
}

// Variables returns each variable of a module once.
func Variables(m *ir.Module) (all []*ir.Variable) {
	seen := map[*ir.Variable]bool{}
	for _, v := range declared(m, m.Funcs...) {
		if !seen[v.Variable] {
			all, seen[v.Variable] = append(all, v.Variable), true
		}
	}
	return all
}

// declared returns the variables of a module and of some functions, without their places.
func declared(m *ir.Module, funcs ...*ir.Func) (all []variable) {
	for _, g := range m.Globals {
		if g.Var != nil && !g.External {
			all = append(all, variable{Variable: g.Var, home: inProgram, space: g.Space})
		}
	}
	for _, f := range funcs {
		for v := range f.Values() {
			if v.Op == ir.OpDeclare && v.Pos != nil {
				all = append(all, variable{Variable: v.Var, call: v.Pos.InlinedAt})
			}
		}
	}
	return all
}

// placeVariables moves private variables to the frame and local ones to local memory, and notes where the source's are.
func (k *Kernel) placeVariables(program *ir.Module) {
	k.copyStructArguments()
	offsets := map[*ir.Value]int64{}
	var allocas []*ir.Value
	for v := range k.body.Entry().Values() {
		if v.Op == ir.OpAlloca {
			allocas, offsets[v] = append(allocas, v), k.frame.reserve(v.Imm, int64(v.Align))
		}
	}
	k.noteDeclarations(offsets)
	for _, v := range allocas {
		for _, use := range slices.Clone(v.Uses()) {
			use.User.SetArg(use.Index, beforeUse(use).Offset(k.frameParam(), offsets[v]))
		}
		v.Remove()
	}
	k.placeLocals()
	for _, g := range program.Globals {
		if g.Var != nil && !g.External && g.Space != ir.SpaceLocal {
			k.variables = append(k.variables, variable{g.Var, nil, inProgram, g.Space, int64(len(k.globals))})
			k.globals = append(k.globals, g)
		}
	}
}

// copyStructArguments gives each work-item structs of its own, as the source says.
func (k *Kernel) copyStructArguments() {
	for _, p := range k.body.Params {
		if p.Flags.Has(ir.FlagByValue) {
			b := ir.Before(k.body.Entry().First())
			own := b.Alloca(p.Imm, int(p.Align))
			p.ReplaceUses(b.Convert(ir.OpSpaceCast, own, p.Type))
			b.Emit(ir.OpCopy, ir.Void, ir.Attrs{Align: 1}, own, p, b.Int(ir.I64, p.Imm))
		}
	}
}

func (k *Kernel) noteDeclarations(offsets map[*ir.Value]int64) {
	type copyOf struct {
		variable *ir.Variable
		call     *ir.Pos
	}
	var copies []copyOf
	declarations := map[copyOf][]*ir.Value{}
	for v := range k.body.Values() {
		if v.Op == ir.OpDeclare && v.Pos != nil {
			id := copyOf{v.Var, v.Pos.InlinedAt}
			if declarations[id] = append(declarations[id], v); len(declarations[id]) == 1 {
				copies = append(copies, id)
			}
		}
	}
	for _, id := range copies {
		k.variables = append(k.variables, k.variableOf(declarations[id], offsets))
	}
	for v := range k.body.Values() {
		if v.Op == ir.OpDeclare {
			v.Remove()
		}
	}
}

// variableOf has each declaration leave the address in the frame, unless there is just one, of private memory.
func (k *Kernel) variableOf(declarations []*ir.Value, offsets map[*ir.Value]int64) variable {
	first := declarations[0]
	own, root := variable{Variable: first.Var, call: first.Pos.InlinedAt}, first.Arg(0)
	for root.Op == ir.OpSpaceCast {
		root = root.Arg(0)
	}
	if offset, ok := offsets[root]; ok && len(declarations) == 1 {
		own.offset = offset
		return own
	}
	own.home, own.space, own.offset = behindFrame, root.Type.Space, k.frame.reserve(8, 8)
	note := func(b *ir.Builder, address *ir.Value) { b.Store(b.Offset(k.frameParam(), own.offset), address, 8) }
	note(ir.Before(k.body.Entry().First()), k.body.Const(ir.I64, 0))
	for _, v := range declarations {
		note(ir.Before(v), v.Arg(0))
	}
	return own
}

func (k *Kernel) placeLocals() {
	offsets := map[*ir.Global]int64{}
	for v := range k.body.Values() {
		for i, arg := range v.Args() {
			g := arg.Global
			if g == nil || g.Space != ir.SpaceLocal {
				continue
			}
			if _, ok := offsets[g]; !ok {
				offsets[g] = k.local.reserve(g.Size, int64(g.Align))
				if g.Var != nil {
					k.variables = append(k.variables, variable{g.Var, nil, inLocal, g.Space, offsets[g]})
				}
			}
			v.SetArg(i, beforeUse(ir.Use{User: v, Index: i}).Offset(k.localParam(), offsets[g]))
		}
	}
}

// beforeUse returns a builder for a value that only this use needs.
func beforeUse(use ir.Use) *ir.Builder {
	if use.User.Op == ir.OpPhi {
		return ir.Before(use.Block().Last())
	}
	return ir.Before(use.User)
}
