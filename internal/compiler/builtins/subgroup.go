package builtins

import "vitro/internal/compiler/ir"

// addSubgroup adds the votes and the functions that move values between lanes.
// Each sees the active lanes only, and so is its own non-uniform variant.
func addSubgroup(t table) {
	t.native("sub_group_elect", fixed, "i:", nullary(func(e *emitter) *ir.Value {
		return e.truth(e.Cmp(ir.EQ, e.lane(), e.firstLane()))
	}))
	t.native("sub_group_any", fixed, "i:i", unary(func(e *emitter, x *ir.Value) *ir.Value {
		return e.truth(e.cmpInt(ir.NE, e.ballot(e.cmpInt(ir.NE, x, 0)), 0))
	}))
	t.native("sub_group_all", fixed, "i:i", unary(func(e *emitter, x *ir.Value) *ir.Value {
		return e.truth(e.cmpInt(ir.EQ, e.ballot(e.cmpInt(ir.EQ, x, 0)), 0))
	}))
	t.native("sub_group_all_equal", numbers, "i:T", unary(allEqual))
	t.native("sub_group_broadcast_first", numbers, "T:T", unary(func(e *emitter, x *ir.Value) *ir.Value {
		return e.fromLane(x, e.firstLane())
	}))
	t.native("sub_group_broadcast", numbers, "T:Ti", binary((*emitter).fromLane))
	t.native("sub_group_shuffle", numbers, "T:Ti", binary((*emitter).fromLane))
	for name, op := range map[string]ir.Op{"xor": ir.OpXor, "up": ir.OpSub, "down": ir.OpAdd} {
		t.native("sub_group_shuffle_"+name, numbers, "T:Ti", binary(func(e *emitter, x, n *ir.Value) *ir.Value {
			return e.fromLane(x, e.wrapLane(e.Op(op, e.lane(), n)))
		}))
	}
	t.native("sub_group_rotate", numbers, "T:Ti", binary(func(e *emitter, x, n *ir.Value) *ir.Value {
		return rotateLanes(e, x, n, e.maxSubgroupSize())
	}))
	t.native("sub_group_clustered_rotate", numbers, "T:Tii", ternary(rotateLanes))
	addIntelSubgroup(t)
}

func addIntelSubgroup(t table) {
	t.native("intel_sub_group_shuffle_down", numbers, "T:TTi", ternary(func(e *emitter, current, next, n *ir.Value) *ir.Value {
		return e.fromEither(current, next, e.add(e.lane(), n))
	}))
	t.native("intel_sub_group_shuffle_up", numbers, "T:TTi", ternary(func(e *emitter, previous, current, n *ir.Value) *ir.Value {
		return e.fromEither(current, previous, e.sub(e.lane(), n))
	}))
	t.native("intel_sub_group_block_read", ints, "T:p", unary(func(e *emitter, ptr *ir.Value) *ir.Value {
		return e.build(e.result.Len(), func(i int) *ir.Value { return e.loadVector(e.result.Elem(), ptr, e.blockIndex(i), false) })
	}))
	t.native("intel_sub_group_block_write", ints, "v:pT", binary(func(e *emitter, ptr, x *ir.Value) *ir.Value {
		for i := range x.Type.Len() {
			e.storeVector(e.Extract(x, i), ptr, e.blockIndex(i), false)
		}
		return nil
	}))
}

// blockIndex gives the place of a lane's element i in a block that holds a row for each element.
func (e *emitter) blockIndex(i int) *ir.Value {
	return e.exact(ir.OpAdd, e.opInt(ir.OpMul, e.maxSubgroupSize(), int64(i)), e.lane())
}

func (e *emitter) ballot(cond *ir.Value) *ir.Value {
	return e.Emit(ir.OpLaneBallot, ir.I32, ir.Attrs{}, cond)
}

func (e *emitter) activeLanes() *ir.Value { return e.ballot(e.Int(ir.Bool, 1)) }
func (e *emitter) firstLane() *ir.Value   { return e.Op(ir.OpCtz, e.activeLanes()) }

func (e *emitter) fromLane(x, lane *ir.Value) *ir.Value {
	return e.eachElement(x, func(x *ir.Value) *ir.Value { return e.Op(ir.OpLaneShuffle, x, lane) })
}

// wrapLane takes a lane modulo the size of a full sub-group, a power of two.
func (e *emitter) wrapLane(lane *ir.Value) *ir.Value {
	return e.and(lane, e.opInt(ir.OpSub, e.maxSubgroupSize(), 1))
}

// fromEither reads from a lane of inside, or of outside if lane must wrap.
func (e *emitter) fromEither(inside, outside, lane *ir.Value) *ir.Value {
	wrapped := e.wrapLane(lane)
	return e.Select(e.Cmp(ir.EQ, wrapped, lane), e.fromLane(inside, wrapped), e.fromLane(outside, wrapped))
}

func rotateLanes(e *emitter, x, n, cluster *ir.Value) *ir.Value {
	lane := e.lane()
	return e.fromLane(x, bitSelect(e, lane, e.add(lane, n), e.opInt(ir.OpSub, cluster, 1)))
}

func allEqual(e *emitter, x *ir.Value) *ir.Value {
	differs := ir.NE
	if x.Type.IsFloat() {
		differs = ir.FUNE
	}
	dissent := e.ballot(e.fold(ir.OpOr, e.Cmp(differs, x, e.fromLane(x, e.firstLane()))))
	return e.truth(e.cmpInt(ir.EQ, dissent, 0))
}
