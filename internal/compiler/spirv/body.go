package spirv

import (
	"sync"

	"vitro/internal/compiler/ir"
)

// value is an operand. For an aggregate, Value points to it. A pointer may be
// in another address space than its type says, if a variable had to move.
type value struct {
	*ir.Value
	typ *typ
}

// body is the state of one function's translation.
type body struct {
	*ir.Builder
	flow
	fn        *function
	result    id // of the current instruction
	values    map[id]value
	unaligned map[*ir.Value]bool // pointers into packed structs
	location
}

func newBody(fn *function) *body {
	return &body{Builder: ir.AtEnd(fn.NewBlock()), fn: fn, flow: newFlow(), values: map[id]value{}, unaligned: map[*ir.Value]bool{}}
}

// translations says how to read each instruction of a block.
type translations struct {
	// An expression starts after its result's id, and returns the result: nil
	// if its type is void.
	expressions map[string]func(r *reader, t *typ) *ir.Value
	statements  map[string]func(r *reader)
}

var instructions func() *translations

func init() { // not an initialiser, because reading an operand can lead back to the table
	instructions = sync.OnceValue(func() *translations {
		t := &translations{map[string]func(*reader, *typ) *ir.Value{}, map[string]func(*reader){}}
		for _, add := range []func(*translations){
			addFlow, addMemory, addArithmetic, addComparisons, addConversions, addComposites, addAtomics, addGroups, addLanes, addImages,
		} {
			add(t)
		}
		return t
	})
}

// readBody reads each block after one that leads to it. So it skips those that
// nothing reaches, and meets definitions before uses in whatever order blocks lie.
func (r *reader) readBody(fn *function) {
	r.body = newBody(fn)
	for _, p := range fn.params {
		r.values[p.id] = p.value
	}
	r.findLabels()
	r.begin(r.words.instruction(fn.start))
	r.Jump(r.block(r.word()))
	for i := 0; i < len(r.reached); i++ { // which grows with each new target
		r.readBlock(r.reached[i])
	}
	r.completePhis()
	fn.Prune()
	r.markLoops()
}

func (r *reader) readBlock(label id) {
	r.SetBlock(r.blocks[label])
	r.label, r.location = label, location{}
	r.locate()
	start := r.definitions[label]
	for in := range r.words.from(start) {
		r.begin(in)
		if in.at == start {
			continue
		}
		r.require(in.name != "Label" && in.name != "FunctionEnd", "the block before it does not end")
		r.checked(r.readInstruction)
		if r.Block().Terminator() != nil {
			return
		}
	}
}

// checked runs emit, and blames the current instruction for any ill-typed IR that it made.
func (r *reader) checked(emit func()) {
	block, last := r.Block(), r.Block().Last()
	emit()
	v := block.First()
	if last != nil {
		v = last.Next()
	}
	for ; v != nil; v = v.Next() {
		if err := ir.VerifyTypes(v); err != nil {
			r.malformed("%v", err)
		}
	}
}

func (r *reader) readInstruction() {
	if statement := instructions().statements[r.in.name]; statement != nil {
		statement(r)
		return
	}
	if instructions().expressions[r.in.name] == nil {
		r.unsupported("this instruction")
	}
	t, result := r.typ(), r.word()
	if v := r.expression(r.in.name, t, result); v != nil {
		r.values[result] = value{v, t}
	}
}

// expression translates an instruction from after its result's id. It returns nil for void.
func (r *reader) expression(name string, t *typ, result id) (v *ir.Value) {
	translate := instructions().expressions[name]
	if translate == nil {
		r.unsupported("the operation Op" + name + " in a constant")
	}
	isVoid := t.Type == ir.Void && !t.aggregate
	r.require(!isVoid || name == "FunctionCall" || name == "FunctionPointerCallINTEL" || name == "ExtInst", "the result cannot be void")
	r.result = result
	r.checked(func() { v = translate(r, t) })
	if isVoid {
		return nil
	}
	isAddress := v != nil && v.Type.IsPtr() && !v.Type.IsVector()
	r.require(v != nil && (v.Type == t.Type || isAddress && (t.aggregate || t.IsPtr())), "the result cannot have this type")
	if t.isOdd() && v.Op != ir.OpPhi {
		return r.Op(ir.OpAnd, v, r.Func.Const(t.Type, lowBits(t.width)))
	}
	return v
}

// lookup returns what an id stands for in the current function.
func (r *reader) lookup(target id) value {
	if v, ok := r.values[target]; ok {
		return v
	}
	if which, ok := r.builtInOf(target); ok {
		return r.builtInAddress(target, which)
	}
	return r.materialize(target)
}

// value reads an operand, whose IR type is just what its own type says.
func (r *reader) value() value { return r.exact(r.lookup(r.word())) }

func (r *reader) exact(x value) value {
	if x.typ.IsPtr() {
		x.Value = r.respace(x.Value, x.typ.Type)
	}
	return x
}

// operand reads a scalar or vector.
func (r *reader) operand() *ir.Value { return r.primitive().Value }

func (r *reader) primitive() value {
	x := r.value()
	r.require(!x.typ.aggregate, "an operand cannot be a struct or an array")
	return x
}

// signed reads an integer, and fills any spare bits with its sign.
func (r *reader) signed() *ir.Value {
	x := r.primitive()
	if !x.typ.isOdd() {
		return x.Value
	}
	spare := r.Int(x.Type, int64(int(x.Type.Bits)-x.typ.width))
	return r.Op(ir.OpAShr, r.Op(ir.OpShl, x.Value, spare), spare)
}

// integer reads an unsigned integer of any width as a t.
func (r *reader) integer(t ir.Type) *ir.Value { return r.Resize(ir.OpZExt, r.operand(), t) }

// operands reads all that are left.
func (r *reader) operands(next func(*reader) *ir.Value) (all []*ir.Value) {
	for r.more() {
		all = append(all, next(r))
	}
	return all
}
