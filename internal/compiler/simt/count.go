package simt

import "vitro/internal/compiler/ir"

// count emits an ir.OpCount. The gang is one warp, and the slots are at the
// start of the thread's scratch memory, so a plain addition will do.
func (w *widener) count(v *ir.Value) {
	b, cond := w.b, v.Arg(1)
	add := func(offset int64, n *ir.Value) {
		slot := b.Offset(b.Convert(ir.OpSpaceCast, w.scratch, ir.Ptr(ir.SpacePrivate)), 8*(v.Arg(0).Imm+offset))
		if !n.IsZero() {
			b.Store(slot, b.Op(ir.OpAdd, b.Load(ir.I64, slot, 8), b.Convert(ir.OpZExt, n, ir.I64)), 8)
		}
	}
	taking, others := w.split(w.active, cond)
	switch v.Count() {
	case ir.CountLanes:
		add(0, b.Op(ir.OpPopCount, w.packBits(taking)))
		if cond.IsAllOnes() {
			add(1, b.Int(ir.I64, 1))
		} else {
			add(1, w.anyLane(taking))
		}
	case ir.CountSplits:
		if !w.shape(cond).isUniform() {
			add(0, b.Op(ir.OpAnd, w.anyLane(taking), w.anyLane(others)))
		}
	case ir.CountSum:
		parts := make([]*ir.Value, len(taking))
		for part, lanes := range taking {
			parts[part] = w.blend(lanes, w.vector(v.Arg(2), part), b.Int(w.wide(ir.I64), 0))
		}
		add(0, w.reduce(ir.OpAdd, w.concat(parts)))
	default:
		add(0, w.footprint(v, taking))
	}
}
