package x86

import "vitro/internal/compiler/ir"

// maxBlock is the most instructions that LLVM is given in one block: its
// instruction selection and scheduling take quadratic time in that number.
const maxBlock = 800

// cutLongBlocks cuts them with a branch that always goes on, because LLVM
// would rejoin blocks that only jump.
func cutLongBlocks(f *ir.Func) {
	var pointer *ir.Value
	length := map[*ir.Block]int{}
	for v := range f.Values() {
		head := v.Block
		if v.Op == ir.OpPhi || v.Op == ir.OpAlloca {
			continue
		}
		if length[head]++; length[head] <= maxBlock {
			continue
		}
		if pointer == nil {
			pointer = validPointer(f)
		}
		tail, b := ir.SplitBefore(v), ir.AtEnd(head)
		address := b.Convert(ir.OpPtrToInt, pointer, ir.I64)
		b.Branch(b.Cmp(ir.NE, address, b.Int(ir.I64, -1)), tail, newExit(f)).Flags = ir.FlagLikely
	}
}

func newExit(f *ir.Func) *ir.Block {
	exit := f.NewBlock()
	if ret := ir.AtEnd(exit).Return(); f.Result != ir.Void {
		ret.AddArg(f.Undef(f.Result))
	}
	return exit
}

// validPointer returns a pointer whose value LLVM does not know: a kernel's first parameter, or else a new variable.
func validPointer(f *ir.Func) *ir.Value {
	if f.Outlined {
		return ir.Before(f.Entry().First()).Alloca(1, 1)
	}
	return f.Params[0]
}
