package counters

import (
	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
)

// imageAccess is a read or write of an image, which has been counted as one instruction of a line.
type imageAccess struct {
	*ir.Value
	line int
}

// expandImages turns accesses to images into loads and stores, and accounts for those alone.
func (in *instrumenter) expandImages() {
	for _, a := range in.images {
		in.line = a.line
		for _, v := range images.ExpandAccess(a.Value) {
			b, t := ir.Before(v), v.Type
			if v.Op == ir.OpStore {
				t = v.Arg(1).Type
			}
			runs := in.count(b, ir.CountLanes, b.Int(ir.Bool, 1))
			in.access(v, runs, v.Arg(0), b.Int(ir.I64, int64(t.Size())), v.Op == ir.OpStore)
		}
	}
}
