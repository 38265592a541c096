package ir

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// body parses one function in two steps: first its instructions and edges, then
// the arguments, which may name what comes later.
type body struct {
	*parser
	fn       *Func
	values   map[string]*Value
	labels   table[Block]
	pending  []pendingValue
	operands []operand // of all pending values, in order
}

type pendingValue struct {
	value       *Value
	at          int
	first, end  int32 // in operands
	named, bare bool  // whether it has a name, and no written type
}

// operand is an argument as it was written.
type operand struct {
	at     int
	key    string // of an instruction or parameter
	global *Global
	typ    Type   // of a literal, if written; the literal itself is read again at at
	from   *Block // in a phi
}

var opsByName = sync.OnceValue(func() map[string]Op {
	ops := map[string]Op{}
	for op := OpParam + 1; op < NumOps; op++ {
		ops[op.String()] = op
	}
	return ops
})

func (b *body) bind(v *Value) {
	at := b.at
	key, name := b.valueName()
	if b.values[key] != nil {
		b.failAt(at, "%%%s is defined twice", key)
	}
	b.values[key], v.Name = v, strings.Clone(name)
}

func (b *body) param() {
	v := b.fn.NewParam("", Void)
	if b.tok == "%" {
		b.bind(v)
		b.expect(":")
	}
	v.Type = b.valueType()
	var arg KernelArg
	b.attributes(func(c *codec) {
		if describeValue(c, v); b.fn.Kernel != nil {
			describeKernelArg(c, &arg)
		}
	})
	v.Align, v.Pos = cmp.Or(v.Align, usualAlign(v)), b.position()
	if k := b.fn.Kernel; k != nil {
		k.Args = append(k.Args, arg)
	}
}

func (b *body) parseBlocks() {
	f := b.fn
	for b.endLine(); b.tok != "}"; b.endLine() {
		if b.atWord() && b.peek() == ":" {
			block, _ := b.labels.define(b.parser, "")
			block.ID, block.Func = f.numBlocks, f
			f.Blocks, f.numBlocks = append(f.Blocks, block), f.numBlocks+1
			b.next()
			b.attributes(func(c *codec) { number(c, "unroll", &block.Unroll) })
			continue
		}
		if f.IsDeclaration() {
			f.NewBlock()
		}
		b.instruction(f.Blocks[len(f.Blocks)-1])
	}
	if f.IsDeclaration() {
		b.unexpected("an instruction")
	}
	b.labels.checkDefined(b.parser, "label ")
	b.next()
}

func (b *body) instruction(block *Block) {
	if block.Terminator() != nil {
		b.unexpected(`a label or "}" after a terminator`)
	}
	v := b.fn.NewValue(OpInvalid, Void, Attrs{})
	block.link(v, nil)
	pending := pendingValue{value: v, at: b.at, first: int32(len(b.operands)), named: b.tok == "%", bare: true}
	if pending.named {
		if b.bind(v); b.accept(":") {
			v.Type, pending.bare = b.valueType(), false
		}
		b.expect("=")
	}
	if v.Op = opsByName()[b.tok]; v.Op == OpInvalid {
		b.unexpected("an operation")
	}
	if b.next(); v.Op.hasMode() {
		v.Imm = b.mode(v.Op)
	}
	b.arguments(v)
	b.attributes(func(c *codec) { describeValue(c, v) })
	v.Pos = b.position()
	pending.end = int32(len(b.operands))
	b.pending = append(b.pending, pending)
}

func (b *body) mode(op Op) int64 {
	first, end := op.modeRange()
	names := make([]string, 0, 32)
	for imm := first; imm < end; imm++ {
		names = append(names, op.modeName(imm))
	}
	return first + int64(b.oneOf(names))
}

func (b *body) arguments(v *Value) {
	switch v.Op {
	case OpPhi:
		b.list("[", "]", func() {
			from := b.labels.use(b.parser, "")
			b.expect(":")
			b.operand()
			b.operands[len(b.operands)-1].from = from
		})
	case OpCall:
		v.Callee = b.funcs.use(b.parser, "@")
		b.list("(", ")", b.operand)
	case OpBuiltin, OpIntrinsic:
		v.Sym = b.symbol()
		b.list("(", ")", b.operand)
	case OpQuery:
		if b.atWord() && b.tok[0] <= '9' {
			v.Dim = parseInt[uint8](b.parser)
		}
	case OpJump:
		b.edge(v.Block)
	case OpBranch:
		b.operand()
		for range 2 {
			b.expect(",")
			b.edge(v.Block)
		}
	case OpAlloca, OpFence, OpBarrier, OpUnreachable:
	default:
		b.plainArguments(v)
	}
}

func (b *body) plainArguments(v *Value) {
	if v.Op == OpReturn && b.fn.Result == Void && (b.tok == "\n" || b.tok == "!") {
		return
	}
	for b.operand(); b.accept(","); {
		b.operand()
	}
	if v.Op == OpIndex {
		if v.Imm = 1; b.accept("*") {
			v.Imm = parseInt[int64](b.parser)
		}
	}
}

func (b *body) edge(from *Block) {
	at := b.at
	to := b.labels.use(b.parser, "")
	if slices.Contains(from.Succs, to) {
		b.failAt(at, "a branch needs two different targets")
	}
	from.Succs, to.Preds = append(from.Succs, to), append(to.Preds, from)
}

func (b *body) operand() {
	o := operand{at: b.at}
	switch b.tok {
	case "%":
		o.key, _ = b.valueName()
	case "@":
		o.global = b.globals.use(b.parser, "@")
	default:
		if t, ok := ParseType(b.tok); ok {
			b.next()
			o.typ, o.at = t, b.at
		}
		if b.tok == "<" {
			b.list("<", ">", func() { b.word("a number") })
		} else {
			b.word("an argument")
		}
	}
	b.operands = append(b.operands, o)
}

// resolve gives every instruction its type and arguments.
func (b *body) resolve() {
	var known []Type
	var args []*Value
	for _, p := range b.pending {
		if p.named && p.bare {
			known = b.knownTypes(known[:0], p)
			if p.value.Type = inferType(p.value, known); p.value.Type == Void {
				b.failAt(p.at, "cannot infer the type of this %v: write it after the name, as in %%x: i32", p.value.Op)
			}
		}
	}
	slot := make([]int, b.fn.numBlocks) // scratch for orderByPreds
	for _, p := range b.pending {
		v, operands := p.value, b.operands[p.first:p.end]
		if !p.named && v.Op == OpCall {
			v.Type = v.Callee.Result
		}
		if v.Op == OpPhi {
			b.orderByPreds(p, operands, slot)
		}
		known, args = b.knownTypes(known[:0], p), args[:0]
		if !p.named && v.Op == OpAtomic {
			v.Type = inferType(v, known)
		}
		for i, o := range operands {
			args = append(args, b.argument(o, cmp.Or(o.typ, literalType(v, i, known))))
		}
		v.SetArgs(args...)
		v.Align = cmp.Or(v.Align, usualAlign(v))
	}
}

func (b *body) knownTypes(types []Type, p pendingValue) []Type {
	for _, o := range b.operands[p.first:p.end] {
		t := o.typ
		if o.key != "" || o.global != nil {
			t = b.argument(o, Void).Type
		}
		types = append(types, t)
	}
	return types
}

// inferType returns the only type that v can have, or Void.
func inferType(v *Value, known []Type) Type {
	first, rest := typeAt(known, 0), cmp.Or(known[min(1, len(known)):]...)
	either := cmp.Or(first, rest)
	switch v.Op {
	case OpPhi:
		return either
	case OpICmp, OpFCmp:
		return either.With(Bool)
	case OpSelect:
		return rest
	case OpAtomic:
		if v.Atomic() != AtomicStore {
			return rest
		}
	case OpBuild:
		return vectorOf(either, len(known))
	case OpShuffle:
		return vectorOf(either, len(v.Elems))
	case OpExtract:
		return first.Elem()
	case OpIndex:
		return vectorOf(first, max(first.Len(), rest.Len()))
	case OpInsert, OpLaneShuffle, OpLaneReduce, OpLaneScan:
		return first
	case OpAlloca:
		return Ptr(SpacePrivate)
	case OpQuery:
		return v.Query().Type()
	case OpInSpace:
		return first.With(Bool)
	case OpLaneBallot:
		return I32
	case OpCall:
		return v.Callee.Result
	}
	if v.Op.isArithmetic() {
		return either
	}
	return Void
}

func vectorOf(elem Type, n int) Type {
	if elem == Void {
		return Void
	}
	return elem.Vector(n)
}

// orderByPreds sorts the operands of a phi as its block's predecessors are.
func (b *body) orderByPreds(p pendingValue, operands []operand, slot []int) {
	preds := p.value.Block.Preds
	if len(operands) != len(preds) {
		b.failAt(p.at, "the phi has %d arguments, and its block has %d predecessors", len(operands), len(preds))
	}
	for i, pred := range preds {
		slot[pred.ID] = i
	}
	slices.SortFunc(operands, func(x, y operand) int { return slot[x.from.ID] - slot[y.from.ID] })
	for i, o := range operands {
		if o.from != preds[i] {
			b.failAt(p.at, "the phi must name each predecessor of its block once")
		}
	}
}

func (b *body) argument(o operand, literal Type) *Value {
	switch {
	case o.global != nil:
		return b.fn.Address(o.global)
	case o.key == "":
		return b.constant(o.at, literal)
	}
	v := b.values[o.key]
	if v == nil {
		b.failAt(o.at, "%%%s is not defined", o.key)
	}
	return v
}

func (b *body) constant(at int, t Type) *Value {
	b.at, b.tok = at, ""
	if b.next(); t.Kind == KindVoid {
		b.fail("cannot infer the type of this literal: write it in front, as in i32 0")
	}
	if b.tok == "undef" {
		return b.fn.Undef(t)
	}
	if b.tok != "<" {
		return b.fn.Const(t, b.element(t))
	}
	var elems []uint64
	b.list("<", ">", func() { elems = append(elems, b.element(t)) })
	if len(elems) != t.Len() {
		b.failAt(at, "%v has %d elements, not %d", t, t.Len(), len(elems))
	}
	return b.fn.ConstVector(t, elems)
}

func (b *body) element(t Type) uint64 {
	bits, ok := ParseLiteral(t, b.tok)
	if !ok {
		b.unexpected("a literal of type " + t.Elem().String())
	}
	b.next()
	return bits
}
