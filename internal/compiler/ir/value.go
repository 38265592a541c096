package ir

import (
	"iter"
	"slices"
)

// Value is an instruction, a constant or a parameter.
type Value struct {
	ID   int // unique in its function and below Func.NumValues, to index side tables
	Op   Op
	Type Type
	Attrs
	Pos   *Pos   // nil if unknown
	Name  string // of the source variable that it holds, if any; not unique
	Block *Block // nil for constants, parameters and removed instructions

	args       []*Value
	slots      []int32 // slots[i] is where args[i].uses records this use
	uses       []Use
	prev, next *Value
}

// Use is one argument of one instruction.
type Use struct {
	User  *Value
	Index int
}

// Args returns the arguments. Change them only through SetArg and its kin.
func (v *Value) Args() []*Value { return v.args }

// Arg returns argument i.
func (v *Value) Arg(i int) *Value { return v.args[i] }

// Uses returns the uses of an instruction or parameter; constants record none.
// Changing an argument changes the slice, so clone it to rewrite as you go.
func (v *Value) Uses() []Use { return v.uses }

// SetArg makes arg argument i.
func (v *Value) SetArg(i int, arg *Value) {
	v.dropUse(i)
	v.args[i] = arg
	v.addUse(i)
}

// AddArg appends an argument.
func (v *Value) AddArg(arg *Value) {
	v.args = append(v.args, arg)
	v.slots = append(v.slots, 0)
	v.addUse(len(v.args) - 1)
}

// SetArgs replaces all arguments.
func (v *Value) SetArgs(args ...*Value) {
	args = slices.Clone(args)
	for i := range v.args {
		v.dropUse(i)
	}
	v.args, v.slots = args, make([]int32, len(args))
	for i := range args {
		v.addUse(i)
	}
}

// swapOutArg removes argument i by moving the last one into its place.
func (v *Value) swapOutArg(i int) {
	last := len(v.args) - 1
	v.SetArg(i, v.args[last])
	v.dropUse(last)
	v.args, v.slots = v.args[:last], v.slots[:last]
}

func (v *Value) addUse(i int) {
	if arg := v.args[i]; !arg.IsConstant() {
		v.slots[i] = int32(len(arg.uses))
		arg.uses = append(arg.uses, Use{v, i})
	}
}

func (v *Value) dropUse(i int) {
	arg := v.args[i]
	if arg.IsConstant() {
		return
	}
	last := len(arg.uses) - 1
	moved := arg.uses[last]
	arg.uses[v.slots[i]] = moved
	moved.User.slots[moved.Index] = v.slots[i]
	arg.uses = arg.uses[:last]
}

// ReplaceUses makes every user of v use w instead.
func (v *Value) ReplaceUses(w *Value) {
	for v != w && len(v.uses) > 0 {
		use := v.uses[len(v.uses)-1]
		use.User.SetArg(use.Index, w)
	}
}

// Replace makes every user of v use w instead, and removes v.
func (v *Value) Replace(w *Value) {
	v.ReplaceUses(w)
	if w.Name == "" && w.Block != nil {
		w.Name = v.Name
	}
	v.Remove()
}

// Remove deletes an instruction. Its users, if any, must be removed too. To
// remove a terminator with its edges, call Block.RemoveTerminator.
func (v *Value) Remove() {
	v.SetArgs()
	v.unlink()
}

// MoveBefore puts v, which may be in no block yet, just before at.
func (v *Value) MoveBefore(at *Value) {
	v.unlink()
	at.Block.link(v, at)
}

// MoveToEnd puts v, which may be in no block yet, last in b.
func (v *Value) MoveToEnd(b *Block) {
	v.unlink()
	b.link(v, nil)
}

func (v *Value) unlink() {
	b := v.Block
	if b == nil {
		return
	}
	if v.prev != nil {
		v.prev.next = v.next
	} else {
		b.first = v.next
	}
	if v.next != nil {
		v.next.prev = v.prev
	} else {
		b.last = v.prev
	}
	v.Block, v.prev, v.next = nil, nil, nil
}

// Next returns the instruction after v in its block, or nil.
func (v *Value) Next() *Value { return v.next }

// Prev returns the instruction before v in its block, or nil.
func (v *Value) Prev() *Value { return v.prev }

// IsConstant reports whether v is a literal, undefined, or a global's address.
func (v *Value) IsConstant() bool { return v.Op >= OpConst && v.Op <= OpGlobal }

// Pred returns the relation of a comparison.
func (v *Value) Pred() Pred { return Pred(v.Imm) }

// Atomic returns the operation of an OpAtomic.
func (v *Value) Atomic() AtomicOp { return AtomicOp(v.Imm) }

// Query returns what an OpQuery asks.
func (v *Value) Query() Query { return Query(v.Imm) }

func (v *Value) has(t opTraits) bool {
	switch {
	case v.Flags.Has(FlagPure):
		return false
	case v.Flags.Has(FlagReadOnly):
		return t&reads != 0
	}
	return opTable[v.Op].traits&t != 0
}

// ReadsMemory reports whether v's result or effect can depend on memory.
func (v *Value) ReadsMemory() bool { return v.has(reads) }

// WritesMemory reports whether v can change memory, or order accesses to it.
func (v *Value) WritesMemory() bool { return v.has(writes) }

// IsConvergent reports whether v depends on which other work-items reach it,
// so that no pass may change the branches that control it.
func (v *Value) IsConvergent() bool { return v.has(convergent) }

// HasEffect reports whether v must stay even if nothing uses it.
func (v *Value) HasEffect() bool {
	return v.has(writes|terminates) || v.Flags.Has(FlagVolatile) || v.Op == OpCount || v.Op == OpDeclare && v.args[0].Op != OpConst
}

// IsPure reports whether v is an instruction that depends only on its
// arguments, and so may be merged with an equal one or run speculatively.
func (v *Value) IsPure() bool {
	return !v.has(reads|writes|convergent|terminates) &&
		v.Op > OpParam && v.Op != OpAlloca && v.Op != OpDeclare && v.Op != OpPhi
}

// Incoming returns the value that a phi takes when control comes from pred.
func (v *Value) Incoming(pred *Block) *Value { return v.args[v.Block.PredIndex(pred)] }

// SetIncoming sets the value that a phi takes when control comes from pred.
func (v *Value) SetIncoming(pred *Block, arg *Value) { v.SetArg(v.Block.PredIndex(pred), arg) }

// Block returns the block in which the used value must be available: the
// user's own, or for a phi the predecessor that brings the value.
func (u Use) Block() *Block {
	if u.User.Op == OpPhi {
		return u.User.Block.Preds[u.Index]
	}
	return u.User.Block
}

// valuesFrom yields first and what follows it in its block while keep holds.
func valuesFrom(first *Value, keep func(*Value) bool) iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for v := first; v != nil && keep(v); {
			next := v.next
			if !yield(v) {
				return
			}
			v = next
		}
	}
}
