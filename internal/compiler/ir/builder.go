package ir

// Builder inserts instructions at one place. It does not fold them, except
// that a conversion to the same type gives back its argument.
type Builder struct {
	Func *Func
	Pos  *Pos // given to each new instruction

	block  *Block
	before *Value // nil at the end of block
}

// AtEnd returns a builder that appends to b.
func AtEnd(b *Block) *Builder { return &Builder{Func: b.Func, block: b} }

// Before returns a builder that inserts before v, with v's source position.
func Before(v *Value) *Builder {
	return &Builder{Func: v.Block.Func, Pos: v.Pos, block: v.Block, before: v}
}

// SetBlock makes b append to block.
func (b *Builder) SetBlock(block *Block) { b.block, b.before = block, nil }

// Block returns the block that receives the next instruction.
func (b *Builder) Block() *Block {
	if b.before != nil {
		return b.before.Block
	}
	return b.block
}

// Emit inserts any instruction.
func (b *Builder) Emit(op Op, t Type, attrs Attrs, args ...*Value) *Value {
	v := b.Func.NewValue(op, t, attrs, args...)
	v.Pos = b.Pos
	b.Block().link(v, b.before)
	return v
}

// Op inserts an operation whose result has the type of its first argument.
func (b *Builder) Op(op Op, args ...*Value) *Value {
	return b.Emit(op, args[0].Type, Attrs{}, args...)
}

// Int returns the constant with n in every element.
func (b *Builder) Int(t Type, n int64) *Value { return b.Func.Const(t, uint64(n)) }

// Float returns the constant with x in every element.
func (b *Builder) Float(t Type, x float64) *Value { return b.Func.Const(t, t.FloatBits(x)) }

// Not inverts every bit.
func (b *Builder) Not(x *Value) *Value { return b.Op(OpXor, x, b.Int(x.Type, -1)) }

// Cmp compares integers, pointers or floating-point numbers, as p says.
func (b *Builder) Cmp(p Pred, x, y *Value) *Value {
	op := OpICmp
	if p.IsFloat() {
		op = OpFCmp
	}
	return b.Emit(op, x.Type.With(Bool), Attrs{Imm: int64(p)}, x, y)
}

// Select gives x where cond holds and y elsewhere.
func (b *Builder) Select(cond, x, y *Value) *Value {
	return b.Emit(OpSelect, x.Type, Attrs{}, cond, x, y)
}

// Convert applies a conversion.
func (b *Builder) Convert(op Op, x *Value, to Type) *Value {
	if x.Type == to {
		return x
	}
	return b.Emit(op, to, Attrs{}, x)
}

// Resize truncates an integer, or extends it with ext: OpSExt or OpZExt.
func (b *Builder) Resize(ext Op, x *Value, to Type) *Value {
	if to.Bits < x.Type.Bits {
		ext = OpTrunc
	}
	return b.Convert(ext, x, to)
}

// Splat repeats a scalar n times.
func (b *Builder) Splat(x *Value, n int) *Value {
	t := x.Type.Vector(n)
	if bits, ok := x.ConstBits(); ok {
		return b.Func.Const(t, bits)
	}
	return b.Convert(OpSplat, x, t)
}

// Build makes a vector of scalars; one scalar is given back as it is.
func (b *Builder) Build(elems ...*Value) *Value {
	if len(elems) == 1 {
		return elems[0]
	}
	return b.Emit(OpBuild, elems[0].Type.Vector(len(elems)), Attrs{}, elems...)
}

// Extract reads element i of a vector; a scalar is its own element 0.
func (b *Builder) Extract(x *Value, i int) *Value {
	if !x.Type.IsVector() {
		return x
	}
	return b.Emit(OpExtract, x.Type.Elem(), Attrs{}, x, b.Int(I32, int64(i)))
}

// Insert replaces element i of a vector.
func (b *Builder) Insert(x, elem *Value, i int) *Value {
	return b.Op(OpInsert, x, elem, b.Int(I32, int64(i)))
}

// Shuffle picks at least two elements from x's followed by y's.
func (b *Builder) Shuffle(x, y *Value, picks []uint64) *Value {
	return b.Emit(OpShuffle, x.Type.Vector(len(picks)), Attrs{Elems: picks}, x, y)
}

// Alloca reserves private memory, in the entry block wherever b inserts.
func (b *Builder) Alloca(size int64, align int) *Value {
	v := b.Func.NewValue(OpAlloca, Ptr(SpacePrivate), Attrs{Imm: size, Align: uint32(align)})
	v.Pos = b.Pos
	entry := b.Func.Entry()
	entry.link(v, entry.first)
	return v
}

// Index gives ptr + index * scale.
func (b *Builder) Index(ptr, index *Value, scale int64) *Value {
	t := ptr.Type.Vector(max(ptr.Type.Len(), index.Type.Len()))
	return b.Emit(OpIndex, t, Attrs{Imm: scale}, ptr, index)
}

// Offset gives ptr + bytes.
func (b *Builder) Offset(ptr *Value, bytes int64) *Value {
	if bytes == 0 {
		return ptr
	}
	return b.Index(ptr, b.Int(I64, bytes), 1)
}

// Load reads memory.
func (b *Builder) Load(t Type, ptr *Value, align int) *Value {
	return b.Emit(OpLoad, t, Attrs{Align: uint32(align)}, ptr)
}

// Store writes memory.
func (b *Builder) Store(ptr, x *Value, align int) *Value {
	return b.Emit(OpStore, Void, Attrs{Align: uint32(align)}, ptr, x)
}

// TrapAddress is where Trap writes. It is in the page of the null pointer, and odd, so that little else faults there.
const TrapAddress = 0xbad

// Trap fails the launch, by a fault.
func (b *Builder) Trap() {
	b.Store(b.Int(Ptr(SpaceGlobal), TrapAddress), b.Int(I8, 0), 1).Flags = FlagVolatile
}

// Pause emits a fence that orders nothing. A debugger takes it for a tool's wish to stop there.
func (b *Builder) Pause() {
	b.Emit(OpFence, Void, Attrs{Order: Sequential, Scope: ScopeWorkItem})
}

// IsPause reports whether v is what Builder.Pause emits.
func (v *Value) IsPause() bool { return v.Op == OpFence && v.Scope == ScopeWorkItem && v.Imm == 0 }

// Query asks about the launch; dim is 0 for a query that has no dimension.
func (b *Builder) Query(q Query, dim int) *Value {
	return b.Emit(OpQuery, q.Type(), Attrs{Imm: int64(q), Dim: uint8(dim)})
}

// Call calls a function of the module.
func (b *Builder) Call(callee *Func, args ...*Value) *Value {
	return b.Emit(OpCall, callee.Result, Attrs{Callee: callee}, args...)
}

// Jump ends the block.
func (b *Builder) Jump(to *Block) *Value {
	b.Block().AddEdge(to)
	return b.Emit(OpJump, Void, Attrs{})
}

// Branch ends the block, with a jump if the two targets are one.
func (b *Builder) Branch(cond *Value, ifTrue, ifFalse *Block) *Value {
	if ifTrue == ifFalse {
		return b.Jump(ifTrue)
	}
	b.Block().AddEdge(ifTrue)
	b.Block().AddEdge(ifFalse)
	return b.Emit(OpBranch, Void, Attrs{}, cond)
}

// Return ends the block, with the result if there is one.
func (b *Builder) Return(result ...*Value) *Value {
	return b.Emit(OpReturn, Void, Attrs{}, result...)
}

// If emits a two-way branch and leaves b after its join. Each arm returns the
// same number of values, and If returns their phis. Hint is a branch flag, or 0.
func (b *Builder) If(cond *Value, hint Flags, then, otherwise func() []*Value) []*Value {
	head, resume := b.Block(), b.before
	blocks := [2]*Block{b.Func.NewBlock(), b.Func.NewBlock()}
	join := b.continuation()
	b.SetBlock(head)
	b.Branch(cond, blocks[0], blocks[1]).Flags = hint

	var results [2][]*Value
	for i, arm := range []func() []*Value{then, otherwise} {
		b.SetBlock(blocks[i])
		if arm != nil {
			results[i] = arm()
		}
		b.Jump(join)
	}
	phis := make([]*Value, len(results[0]))
	for i, x := range results[0] {
		phis[i] = join.NewPhi(x.Type)
		phis[i].Pos = b.Pos
		phis[i].SetArgs(x, results[1][i])
	}
	b.block, b.before = join, resume
	return phis
}

// While emits a loop over some state and leaves b after it. It runs body, which
// returns the next state, as long as cond holds, and returns the final state.
func (b *Builder) While(state []*Value, cond func(state []*Value) *Value, body func(state []*Value) []*Value) []*Value {
	head, resume := b.Block(), b.before
	header, first := b.Func.NewBlock(), b.Func.NewBlock()
	exit := b.continuation()
	b.SetBlock(head)
	b.Jump(header)

	phis := make([]*Value, len(state))
	for i, x := range state {
		phis[i] = header.NewPhi(x.Type)
		phis[i].Pos = b.Pos
		phis[i].SetArg(0, x)
	}
	b.SetBlock(header)
	b.Branch(cond(phis), first, exit)
	b.SetBlock(first)
	next := body(phis)
	b.Jump(header)
	for i, phi := range phis {
		phi.SetArg(1, next[i])
	}
	b.block, b.before = exit, resume
	return phis
}

// continuation returns a new block that holds whatever follows the insertion point.
func (b *Builder) continuation() *Block {
	if b.before != nil {
		return SplitBefore(b.before)
	}
	return b.Func.NewBlock()
}
