package ir

import (
	"cmp"
	"slices"
)

// Case is one way out of a switch.
type Case struct {
	Value  *Value // a constant
	Target *Block
}

// Switch ends the block with a tree of branches, to the case that equals x. It
// sorts cases, and returns the blocks that may lead to the targets.
func (b *Builder) Switch(x *Value, cases []Case, otherwise *Block) (leaves []*Block) {
	slices.SortStableFunc(cases, func(c, d Case) int {
		return cmp.Compare(x.Type.Signed(c.Value.Bits(0)), x.Type.Signed(d.Value.Bits(0)))
	})
	var search func(cases []Case, otherwise *Block)
	search = func(cases []Case, otherwise *Block) {
		const longestChain = 4
		switch n := len(cases); {
		case n == 0:
			leaves = append(leaves, b.Jump(otherwise).Block)
		case n == 1:
			leaves = append(leaves, b.Branch(b.Cmp(EQ, x, cases[0].Value), cases[0].Target, otherwise).Block)
		case n <= longestChain:
			next := b.Func.NewBlock()
			search(cases[:1], next)
			b.SetBlock(next)
			search(cases[1:], otherwise)
		default:
			low, high := b.Func.NewBlock(), b.Func.NewBlock()
			b.Branch(b.Cmp(SLT, x, cases[n/2].Value), low, high)
			b.SetBlock(low)
			search(cases[:n/2], otherwise)
			b.SetBlock(high)
			search(cases[n/2:], otherwise)
		}
	}
	search(cases, otherwise)
	return leaves
}
