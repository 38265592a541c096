package ir

import (
	"iter"
	"slices"

	"vitro/internal/room"
)

// Func is a function, or with no blocks the declaration of one.
type Func struct {
	Name     string
	Params   []*Value
	Result   Type
	Blocks   []*Block // the first is the entry, which has no predecessor
	Internal bool     // not visible to other modules
	Weak     bool     // another module's definition may stand in for this one
	Outlined bool     // it has no query and calls only its like, and the CPU device calls it for one lane after another
	Kernel   *Kernel  // nil unless the host can launch it
	Scope    *Scope   // nil without debug information

	consts               map[constKey]*Value
	numValues, numBlocks int
}

// Entry returns the block in which f starts.
func (f *Func) Entry() *Block { return f.Blocks[0] }

// IsDeclaration reports whether f is defined elsewhere.
func (f *Func) IsDeclaration() bool { return len(f.Blocks) == 0 }

// NumValues returns a bound on the IDs of f's values.
func (f *Func) NumValues() int { return f.numValues }

// NumBlocks returns a bound on the IDs of f's blocks.
func (f *Func) NumBlocks() int { return f.numBlocks }

// NewValue returns an instruction that is in no block yet. It may panic as room.CountValue says.
func (f *Func) NewValue(op Op, t Type, attrs Attrs, args ...*Value) *Value {
	room.CountValue(f.numValues)
	v := &Value{ID: f.numValues, Op: op, Type: t, Attrs: attrs}
	f.numValues++
	if len(args) > 0 {
		v.SetArgs(args...)
	}
	return v
}

// NewParam appends a parameter.
func (f *Func) NewParam(name string, t Type) *Value {
	v := f.NewValue(OpParam, t, Attrs{})
	v.Name = name
	f.Params = append(f.Params, v)
	return v
}

// NewBlock appends an empty block.
func (f *Func) NewBlock() *Block {
	b := &Block{ID: f.numBlocks, Func: f}
	f.numBlocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// Values yields every instruction, block by block, as Block.Values does. The
// loop may also split the current block: the rest is then yielded once, and
// blocks that the loop adds are not visited.
func (f *Func) Values() iter.Seq[*Value] {
	return func(yield func(*Value) bool) {
		for _, b := range f.Blocks {
			for v := range b.Values() {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// Size counts the instructions.
func (f *Func) Size() (n int) {
	for range f.Values() {
		n++
	}
	return n
}

// ReversePostorder returns the reachable blocks, each before its successors
// except along an edge that closes a cycle.
func (f *Func) ReversePostorder() []*Block {
	type frame struct {
		block *Block
		left  int
	}
	seen := make([]bool, f.numBlocks)
	order := make([]*Block, 0, len(f.Blocks))
	stack := []frame{{f.Entry(), len(f.Entry().Succs)}}
	seen[f.Entry().ID] = true
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			order = append(order, top.block)
			stack = stack[:len(stack)-1]
			continue
		}
		top.left--
		if succ := top.block.Succs[top.left]; !seen[succ.ID] {
			seen[succ.ID] = true
			stack = append(stack, frame{succ, len(succ.Succs)})
		}
	}
	slices.Reverse(order)
	return order
}

// Prune deletes the unreachable blocks, reports whether there were any, and
// leaves the others in reverse postorder.
func (f *Func) Prune() (changed bool) {
	order := f.ReversePostorder()
	live := make([]bool, f.numBlocks)
	for _, b := range order {
		live[b.ID] = true
	}
	for _, b := range f.Blocks {
		if !live[b.ID] {
			b.RemoveTerminator()
		}
	}
	for _, b := range f.Blocks {
		if !live[b.ID] {
			for v := range b.Values() {
				v.Remove()
			}
		}
	}
	changed = len(order) != len(f.Blocks)
	f.Blocks = order
	return changed
}
