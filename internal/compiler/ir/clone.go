package ir

import "slices"

// Cloner copies blocks into a function, which may be their own.
type Cloner struct {
	Into   *Func
	Values map[*Value]*Value // the copy of each value; fill it in to substitute
	Blocks map[*Block]*Block // the copy of each block
}

// NewCloner returns a Cloner that has copied nothing yet.
func NewCloner(into *Func) *Cloner {
	return &Cloner{into, map[*Value]*Value{}, map[*Block]*Block{}}
}

// Value returns the copy of v, or v itself if it was not copied.
func (c *Cloner) Value(v *Value) *Value {
	if w, ok := c.Values[v]; ok {
		return w
	}
	if v.IsConstant() {
		return c.Into.Import(v)
	}
	return v
}

// Copy copies blocks and the edges that leave them. An edge to a block outside
// the set leads to that same block, whose phis get the copied values. Edges
// from outside are not copied, so phis lose those arguments.
func (c *Cloner) Copy(blocks []*Block) {
	for _, b := range blocks {
		c.Blocks[b] = c.Into.NewBlock()
		c.Blocks[b].Unroll = b.Unroll
		for v := range b.Values() {
			w := c.Into.NewValue(v.Op, v.Type, v.Attrs)
			w.Pos, w.Name = v.Pos, v.Name
			w.MoveToEnd(c.Blocks[b])
			c.Values[v] = w
		}
	}
	for _, b := range blocks {
		c.copyArgs(b)
		c.copyEdges(b)
	}
}

func (c *Cloner) copyArgs(b *Block) {
	for v := range b.Values() {
		w := c.Values[v]
		for i, arg := range v.args {
			if v.Op != OpPhi || c.Blocks[b.Preds[i]] != nil {
				w.AddArg(c.Value(arg))
			}
		}
	}
}

func (c *Cloner) copyEdges(b *Block) {
	to := c.Blocks[b]
	for _, pred := range b.Preds {
		if copied := c.Blocks[pred]; copied != nil {
			to.Preds = append(to.Preds, copied)
		}
	}
	for _, succ := range b.Succs {
		if copied := c.Blocks[succ]; copied != nil {
			to.Succs = append(to.Succs, copied)
			continue
		}
		to.AddEdge(succ)
		for phi := range succ.Phis() {
			phi.SetIncoming(to, c.Value(phi.Incoming(b)))
		}
	}
}

// Clone returns a copy of m that shares nothing that a pass may change.
func (m *Module) Clone() *Module { return copyModule(m.Funcs, m.Globals) }

// Slice returns a copy of root, which comes first, and of all that it reaches.
func Slice(root *Func) *Module {
	funcs, seenFunc := []*Func{root}, map[*Func]bool{root: true}
	var globals []*Global
	seenGlobal := map[*Global]bool{}
	add := func(g *Global) {
		if g != nil && !seenGlobal[g] {
			seenGlobal[g] = true
			globals = append(globals, g)
		}
	}
	for i := 0; i < len(funcs); i++ {
		for v := range funcs[i].Values() {
			if v.Callee != nil && !seenFunc[v.Callee] {
				seenFunc[v.Callee] = true
				funcs = append(funcs, v.Callee)
			}
			for _, arg := range v.args {
				add(arg.Global)
			}
		}
	}
	for i := 0; i < len(globals); i++ {
		for _, r := range globals[i].Relocs {
			add(r.Target)
		}
	}
	return copyModule(funcs, globals)
}

func copyModule(funcs []*Func, globals []*Global) *Module {
	m := &Module{}
	newGlobal, newFunc := map[*Global]*Global{}, map[*Func]*Func{}
	for _, g := range globals {
		copied := *g
		copied.Relocs = slices.Clone(g.Relocs)
		newGlobal[g] = &copied
		m.Globals = append(m.Globals, &copied)
	}
	for _, g := range m.Globals {
		for i := range g.Relocs {
			g.Relocs[i].Target = newGlobal[g.Relocs[i].Target]
		}
	}
	for _, f := range funcs {
		newFunc[f] = &Func{Name: f.Name, Result: f.Result, Internal: f.Internal, Weak: f.Weak, Outlined: f.Outlined, Kernel: f.Kernel, Scope: f.Scope}
		m.Funcs = append(m.Funcs, newFunc[f])
	}
	for _, f := range funcs {
		c := NewCloner(newFunc[f])
		for _, p := range f.Params {
			c.Values[p] = c.Into.NewParam(p.Name, p.Type)
			c.Values[p].Attrs = p.Attrs
		}
		for v := range f.Values() {
			for _, arg := range v.args {
				if arg.Op == OpGlobal {
					c.Values[arg] = c.Into.Address(newGlobal[arg.Global])
				}
			}
		}
		c.Copy(f.Blocks)
		for v := range c.Into.Values() {
			v.Callee = newFunc[v.Callee]
		}
	}
	return m
}
