package interp

import (
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/eval"
)

// count runs an ir.OpCount on the arguments of each lane, which are nil for an
// idle one. Slots that the launch does not provide are not kept.
func count(v *ir.Value, inputs [][]uint64, slots []uint64) {
	var taking [][]uint64
	declined := false
	for _, args := range inputs {
		switch {
		case args == nil:
		case args[1] == 0:
			declined = true
		default:
			taking = append(taking, args[2:])
		}
	}
	add := func(offset int64, n uint64) {
		if slot := v.Arg(0).Imm + offset; slot < int64(len(slots)) && len(taking) > 0 {
			slots[slot] += n
		}
	}
	switch v.Count() {
	case ir.CountLanes:
		add(0, uint64(len(taking)))
		add(1, 1)
	case ir.CountSplits:
		if declined {
			add(0, 1)
		}
	case ir.CountSum:
		for _, operands := range taking {
			add(0, operands[0])
		}
	default:
		request := make([]eval.Span, len(taking))
		for i, operands := range taking {
			request[i] = eval.Span{Address: operands[0], Size: operands[1]}
		}
		add(0, eval.Footprint(v.Count(), request))
	}
}
