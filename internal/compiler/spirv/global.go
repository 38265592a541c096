package spirv

import "vitro/internal/compiler/ir"

// widestAlign is the alignment of the largest type, a vector of 16 doubles.
const widestAlign = 128

// global declares a variable of module scope. Its initialiser is read later,
// since it may hold the variable's own address.
func (r *reader) global(target id) *ir.Global {
	if r.globals[target] != nil {
		return r.globals[target]
	}
	r.visit(target, func() {
		pointer := r.typ()
		r.word() // the result
		r.word() // the storage class, which the pointer has too
		t, l := r.pointee(pointer), r.linkageOf(target)
		g := &ir.Global{
			Name: r.variableName(target, l), Space: pointer.Space, Size: t.size, Align: r.alignmentOf(target, t),
			ReadOnly: pointer.Space == ir.SpaceConstant || r.has(target, decorConstant),
			Internal: l.kind == unlinked, Weak: l.kind == linkOnce, External: l.kind == imported, Var: r.sourceVariable(r.globalVariable[target]),
		}
		if g.ReadOnly && t.align == 1 { // translators write a fill as a copy from bytes, with the target's alignment
			g.Align = max(g.Align, widestAlign)
		}
		if g.Space == ir.SpacePrivate { // how translators pass on what LLVM keeps in address space 0
			g.Space = ir.SpaceGlobal
		}
		r.require(g.Space != ir.SpaceGeneric, "a variable cannot be in the generic storage class")
		r.globals[target] = g
		r.module.Globals = append(r.module.Globals, g)
		if at := r.cursor; r.more() && g.Space != ir.SpaceLocal {
			r.unread = append(r.unread, func() {
				r.cursor = at
				r.initialize(g, r.constant(r.word()))
			})
		}
	})
	return r.globals[target]
}

func (r *reader) initialize(g *ir.Global, c *constant) {
	r.require(c.size == g.Size, "the initialiser has another type than the variable")
	r.spend(int64(len(c.data) + relocBytes*len(c.relocs)))
	g.Init, g.Relocs = c.data, c.relocs
}

// variableName prefers the name by which the host is to find a variable.
func (r *reader) variableName(target id, l linkage) string {
	for _, kind := range []uint32{decorHostAccess, decorHostAccessOld} {
		if c, ok := annotation(r.decorations, target, kind); ok && l.kind != imported {
			r.spend(int64(len(c.rest)))
			c.word() // what the host may do
			if name := c.text(); name != "" && !r.symbols[name] {
				r.symbols[name] = true
				return name
			}
		}
	}
	if l.kind == unlinked {
		return r.internalName(target)
	}
	return l.name
}
