package spirv

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// flow is what is known so far of a function's blocks.
type flow struct {
	label   id               // of the block that is being read
	blocks  map[id]*ir.Block // where each label of the function starts; nil until reached
	reached []id
	origin  map[*ir.Block]id // the label whose terminator made each edge's source
	phis    []phi
	unroll  map[*ir.Block]ir.Unroll // by loop header
}

func newFlow() flow {
	return flow{blocks: map[id]*ir.Block{}, origin: map[*ir.Block]id{}, unroll: map[*ir.Block]ir.Unroll{}}
}

// phi waits for all edges to be known. For an aggregate, Value is memory that
// each predecessor fills.
type phi struct {
	value
	block    *ir.Block
	operands cursor
}

func addFlow(t *translations) {
	t.expressions["Phi"] = (*reader).phi
	t.expressions["FunctionCall"] = (*reader).call
	t.expressions["FunctionPointerCallINTEL"] = (*reader).callIndirect
	t.expressions["ExtInst"] = (*reader).extended
	t.statements["Branch"] = func(r *reader) { r.Jump(r.target()) }
	t.statements["BranchConditional"] = func(r *reader) { r.Branch(r.operand(), r.target(), r.target()) }
	t.statements["Switch"] = (*reader).multiway
	t.statements["Return"] = func(r *reader) { r.Return() }
	t.statements["ReturnValue"] = (*reader).returnValue
	t.statements["Unreachable"] = func(r *reader) { r.Emit(ir.OpUnreachable, ir.Void, ir.Attrs{}) }
	t.statements["LoopMerge"] = func(r *reader) {
		r.word() // the merge block
		r.word() // the continue target
		r.unroll[r.blocks[r.label]] = r.loopControl()
	}
	t.statements["LoopControlINTEL"] = func(r *reader) { r.Block().Unroll = r.loopControl() }
	t.statements["Line"] = func(r *reader) { r.setLine(r.texts[r.word()], r.word(), r.word()) }
	t.statements["NoLine"] = func(r *reader) { r.setLine("", 0, 0) }
	for _, hint := range []string{
		"Nop", "SelectionMerge", "LifetimeStart", "LifetimeStop", "AssumeTrueKHR", "SubgroupBlockPrefetchINTEL",
		"AliasDomainDeclINTEL", "AliasScopeDeclINTEL", "AliasScopeListDeclINTEL",
	} {
		t.statements[hint] = func(*reader) {}
	}
}

func (r *reader) findLabels() {
	for in := range r.words.from(r.fn.start) {
		switch in.name {
		case "Label":
			r.blocks[in.operands[0]] = nil
		case "FunctionEnd":
			return
		}
	}
}

func (r *reader) block(label id) *ir.Block {
	b, ok := r.blocks[label]
	if !ok {
		r.malformed("%%%d is not a label of this function", label)
	}
	if b == nil {
		b = r.Func.NewBlock()
		r.blocks[label], r.reached = b, append(r.reached, label)
	}
	return b
}

// target reads a label that the current block leads to.
func (r *reader) target() *ir.Block {
	r.origin[r.Block()] = r.label
	return r.block(r.word())
}

func (r *reader) returnValue() {
	x := r.value()
	r.require(x.typ.aggregate == r.fn.result.aggregate, "the value has another type than the function's result")
	if x.typ.aggregate {
		r.store(r.Func.Params[0], x, access{})
		r.Return()
	} else {
		r.Return(x.Value)
	}
}

// multiway makes a tree of branches. The cases of one label meet in a block
// before it, so that a phi there has no more edges than operands.
func (r *reader) multiway() {
	selector, head := r.primitive(), r.Block()
	r.require(selector.Type.IsInt() && !selector.Type.IsVector(), "the selector must be an integer")
	landings := map[id]*ir.Block{}
	landing := func() *ir.Block {
		label := r.word()
		if landings[label] == nil {
			landings[label] = r.Func.NewBlock()
			r.SetBlock(landings[label])
			r.origin[r.Block()] = r.label
			r.Jump(r.block(label))
		}
		return landings[label]
	}
	otherwise := landing()
	var cases []ir.Case
	for r.more() {
		cases = append(cases, ir.Case{Value: r.Func.Const(selector.Type, r.literal(selector.typ.width)), Target: landing()})
	}
	r.SetBlock(head)
	r.Switch(selector.Value, cases, otherwise)
}

func (r *reader) phi(t *typ) *ir.Value {
	p := phi{value{typ: t}, r.blocks[r.label], r.cursor}
	if t.aggregate {
		p.Value = r.temporary(t)
		r.phis = append(r.phis, p)
		return r.load(t, p.Value, access{})
	}
	p.Value = r.Func.NewValue(ir.OpPhi, t.Type, ir.Attrs{})
	p.Pos = r.Pos
	r.phis = append(r.phis, p)
	return p.Value
}

func (r *reader) completePhis() {
	for _, p := range slices.Backward(r.phis) {
		r.cursor = p.operands
		incoming := map[id]id{}
		for r.more() {
			operand := r.word()
			incoming[r.word()] = operand
		}
		for _, pred := range p.block.Preds {
			operand, ok := incoming[r.origin[pred]]
			r.require(ok, "a predecessor has no value")
			r.Builder = ir.Before(pred.Terminator())
			x := r.exact(r.lookup(operand))
			r.require(x.typ.Type == p.typ.Type && x.typ.size == p.typ.size, "a value has another type than the result")
			if p.typ.aggregate {
				r.store(p.Value, x, access{})
			} else {
				p.AddArg(x.Value)
			}
		}
		if !p.typ.aggregate {
			p.MoveBefore(p.block.First())
		}
	}
}

func (r *reader) loopControl() ir.Unroll {
	const unroll, dontUnroll, dependencyLength, partialCount = 1, 2, 8, 0x100
	mask := r.word()
	switch {
	case mask&dontUnroll != 0:
		return ir.UnrollNever
	case mask&partialCount != 0:
		for bit := uint32(dependencyLength); bit < partialCount; bit <<= 1 {
			if mask&bit != 0 {
				r.word()
			}
		}
		return ir.Unroll(r.word() & (1<<31 - 1))
	case mask&unroll != 0:
		return ir.UnrollFully
	}
	return ir.UnrollDefault
}

// markLoops moves each request to unroll from a loop's header to its latches.
func (r *reader) markLoops() {
	if len(r.unroll) == 0 {
		return
	}
	tree := ir.Dominators(r.Func)
	for _, header := range r.Func.Blocks {
		for _, pred := range header.Preds {
			if request := r.unroll[header]; request != ir.UnrollDefault && tree.Dominates(header, pred) {
				pred.Unroll = request
			}
		}
	}
}
