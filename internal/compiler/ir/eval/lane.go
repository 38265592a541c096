package eval

import "vitro/internal/compiler/ir"

// Lane returns what a sub-group operation gives one lane. It takes the arguments of each, which are nil for an idle one.
func Lane(v *ir.Value, inputs [][]uint64, lane int) (result uint64) {
	switch v.Op {
	case ir.OpLaneBallot:
		for i, args := range inputs {
			if args != nil {
				result |= args[0] << i
			}
		}
		return result & v.Type.Mask()
	case ir.OpLaneShuffle:
		if from := inputs[lane][1]; from < uint64(len(inputs)) && inputs[from] != nil {
			return inputs[from][0]
		}
		return Unspecified & v.Type.Mask()
	case ir.OpLaneScan:
		if !v.Flags.Has(ir.FlagExclusive) {
			lane++
		}
		inputs = inputs[:lane]
	}
	return reduce(ir.Op(v.Imm), v.Type, inputs)
}

func reduce(op ir.Op, t ir.Type, inputs [][]uint64) uint64 {
	combine, result, empty := Arithmetic(op, t), op.Identity(t), true
	for _, args := range inputs {
		switch {
		case args == nil:
		case empty:
			result, empty = args[0], false
		default:
			result = combine(result, args[0], 0)
		}
	}
	return result
}
