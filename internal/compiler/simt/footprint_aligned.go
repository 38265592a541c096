package simt

import (
	"fmt"

	"vitro/internal/compiler/ir"
)

// Most requests have a size that is a power of two, and are aligned to it. Two
// lanes then touch the same block of units or have none in common, so it is
// enough to find the distinct blocks. That takes no loop.

// alignedRoutine builds the function that counts such a request. It takes the
// number of each lane's block, modulo 2^32, and a bit for each active lane.
func alignedRoutine(kind routineKind) *ir.Func {
	f := &ir.Func{Name: fmt.Sprintf("vitro.count.%v.%d", kind.count, kind.blockUnits), Result: ir.I32, Internal: true}
	blocks, active := f.NewParam("blocks", ir.I32.Vector(ir.WarpSize)), f.NewParam("active", ir.I32)
	r := newRoutine(f, active)
	if b := r.b; kind.count == ir.CountSectors {
		b.Return(b.Op(ir.OpMul, b.Op(ir.OpPopCount, r.representatives(blocks)), b.Int(ir.I32, kind.blockUnits)))
	} else {
		b.Return(r.conflicts(blocks, ir.Banks/kind.blockUnits))
	}
	return f
}

// bits packs a boolean for each lane.
func (r routine) bits(lanes *ir.Value) *ir.Value { return r.b.Convert(ir.OpBitcast, lanes, ir.I32) }

// isSet is the inverse of bits.
func (r routine) isSet(bits *ir.Value) *ir.Value {
	own := r.b.Func.ConstVector(r.lanes.Type, picks(ir.WarpSize, func(i int) int { return 1 << i }))
	return r.b.Cmp(ir.EQ, r.b.Op(ir.OpAnd, r.b.Splat(bits, ir.WarpSize), own), own)
}

// representatives returns a bit for one lane of each value that the active lanes have in x.
func (r routine) representatives(x *ir.Value) *ir.Value {
	b := r.b
	next := b.Shuffle(x, x, picks(ir.WarpSize, func(i int) int { return min(i+1, ir.WarpSize-1) }))
	sorted := b.Cmp(ir.EQ, r.bits(b.Cmp(ir.SGT, x, next)), b.Int(ir.I32, 0))
	return b.If(sorted, 0, func() []*ir.Value {
		// Equal values form runs. An active lane within one carries into the bit of the run's last.
		within := b.Op(ir.OpAnd, r.bits(b.Cmp(ir.EQ, x, next)), b.Int(ir.I32, 1<<(ir.WarpSize-1)-1))
		carried := b.Op(ir.OpAdd, b.Op(ir.OpAnd, r.active, within), within)
		return []*ir.Value{b.Op(ir.OpAnd, b.Op(ir.OpOr, carried, r.active), b.Not(within))}
	}, func() []*ir.Value {
		// Idle lanes copy the first active one, which they then hide if they come before it.
		filled := b.Select(r.isSet(r.active), x, r.table(x)(r.firstActive()))
		first := b.Op(ir.OpAnd, r.active, b.Op(ir.OpSub, b.Int(ir.I32, 0), r.active))
		return []*ir.Value{b.Op(ir.OpOr, first, b.Op(ir.OpAnd, r.active, b.Not(r.repeats(filled))))}
	})[0]
}

// repeats returns a bit for each lane whose value an earlier lane has too.
func (r routine) repeats(x *ir.Value) *ir.Value {
	const piece = 8 // lanes that are compared together, so that those before the one at hand are mostly spared
	b, at := r.b, r.array(x)
	found := make([]*ir.Value, ir.WarpSize/piece)
	for lane := range ir.WarpSize - 1 {
		value := b.Splat(at(b.Int(ir.I32, int64(lane))), piece)
		for i := (lane + 1) / piece; i < len(found); i++ {
			equal := b.Convert(ir.OpSExt, b.Cmp(ir.EQ, r.slice(x, i*piece, piece), value), value.Type)
			if i == lane/piece {
				later := picks(piece, func(j int) int { return -min(max(j-lane%piece, 0), 1) })
				equal = b.Op(ir.OpAnd, equal, b.Func.ConstVector(value.Type, later))
			}
			found[i] = r.or(found[i], equal)
		}
	}
	return r.bits(b.Cmp(ir.SLT, r.concat(found), b.Int(x.Type, 0)))
}

// conflicts counts the extra passes for blocks that each fill one of so many places in a pass.
func (r routine) conflicts(blocks *ir.Value, places int64) *ir.Value {
	b, words := r.b, blocks.Type
	place := b.Op(ir.OpAnd, blocks, b.Int(words, places-1))
	taken := r.reduce(ir.OpOr, b.Select(r.isSet(r.active), b.Op(ir.OpShl, b.Int(words, 1), place), b.Int(words, 0)))
	apart := b.Cmp(ir.EQ, b.Op(ir.OpPopCount, taken), b.Op(ir.OpPopCount, r.active))
	return b.If(apart, 0, func() []*ir.Value { return []*ir.Value{b.Int(ir.I32, 0)} }, func() []*ir.Value {
		distinct, bytes := r.representatives(blocks), ir.I8.Vector(ir.WarpSize)
		at := r.array(b.Convert(ir.OpTrunc, b.Select(r.isSet(distinct), place, b.Int(words, ir.Banks)), bytes))
		passes, all := b.Int(bytes, 0), b.Func.ConstVector(bytes, picks(ir.WarpSize, func(i int) int { return i }))
		for lane := range int64(ir.WarpSize) {
			here := b.Cmp(ir.EQ, all, b.Splat(at(b.Int(ir.I32, lane)), ir.WarpSize))
			passes = b.Op(ir.OpSub, passes, b.Convert(ir.OpSExt, here, bytes))
		}
		fewest := b.Op(ir.OpUDiv, b.Op(ir.OpAdd, b.Op(ir.OpPopCount, distinct), b.Int(ir.I32, places-1)), b.Int(ir.I32, places))
		return []*ir.Value{b.Op(ir.OpSub, b.Convert(ir.OpZExt, r.reduce(ir.OpUMax, passes), ir.I32), fewest)}
	})[0]
}
