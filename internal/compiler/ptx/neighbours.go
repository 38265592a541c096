package ptx

import "vitro/internal/compiler/ir"

// neighbours is what tells apart the work-items that differ only along one dimension.
type neighbours struct {
	f      *ir.Func
	loops  *ir.LoopForest
	varies map[*ir.Value]bool // between them
	moves  map[*ir.Value]bool // from one iteration of a loop to the next
}

func neighboursAlong(f *ir.Func, dim int) *neighbours {
	loops := ir.FindLoops(ir.Dominators(f))
	isCarried := func(v *ir.Value) bool {
		loop := loops.Of(v.Block)
		return v.Op == ir.OpPhi && loop != nil && loop.Header == v.Block
	}
	return &neighbours{f, loops, dependents(f, func(v *ir.Value) bool { return isPlace(v, dim) }), dependents(f, isCarried)}
}

// isPlace reports whether v asks for something that differs between a thread's rounds.
func isPlace(v *ir.Value, dim int) bool {
	return v.Op == ir.OpQuery && int(v.Dim) == dim && (v.Query() == ir.QueryGlobalID || v.Query() == ir.QueryGroupID)
}
