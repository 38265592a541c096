package x86

import "vitro/internal/compiler/ir"

// maxBlock is the most instructions that LLVM is given in one block: its
// instruction selection and scheduling take quadratic time in that number.
const maxBlock = 800

// cutLongBlocks cuts them with a branch that always goes on, because LLVM
// would rejoin blocks that only jump.
func cutLongBlocks(f *ir.Func) {
	var never *ir.Block
	length := map[*ir.Block]int{}
	for v := range f.Values() {
		head := v.Block
		if v.Op == ir.OpPhi || v.Op == ir.OpAlloca {
			continue
		}
		if length[head]++; length[head] <= maxBlock {
			continue
		}
		if never == nil {
			never = f.NewBlock()
			ir.AtEnd(never).Return()
		}
		tail, b := ir.SplitBefore(v), ir.AtEnd(head)
		args := b.Convert(ir.OpPtrToInt, f.Params[0], ir.I64)
		b.Branch(b.Cmp(ir.NE, args, b.Int(ir.I64, -1)), tail, never).Flags = ir.FlagLikely
	}
}
