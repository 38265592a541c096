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

// addBallot adds the functions on sets of lanes. A set is a uint4, of which a
// sub-group needs only the first element.
func addBallot(t table) {
	t.native("sub_group_ballot", fixed, "q:i", unary(func(e *emitter, x *ir.Value) *ir.Value {
		return e.laneSet(e.ballot(e.cmpInt(ir.NE, x, 0)))
	}))
	for name, mask := range map[string]func(e *emitter) *ir.Value{
		"eq": func(e *emitter) *ir.Value { return e.Op(ir.OpShl, e.Int(ir.I32, 1), e.lane()) },
		"lt": (*emitter).lanesBefore,
		"le": (*emitter).lanesThrough,
		"ge": func(e *emitter) *ir.Value { return e.xor(e.firstLanes(e.maxSubgroupSize()), e.lanesBefore()) },
		"gt": func(e *emitter) *ir.Value { return e.xor(e.firstLanes(e.maxSubgroupSize()), e.lanesThrough()) },
	} {
		t.native("get_sub_group_"+name+"_mask", fixed, "q:", nullary(func(e *emitter) *ir.Value { return e.laneSet(mask(e)) }))
	}
	t.native("sub_group_inverse_ballot", fixed, "i:q", unary(func(e *emitter, set *ir.Value) *ir.Value {
		return e.bitAt(e.Extract(set, 0), e.lane())
	}))
	t.native("sub_group_ballot_bit_extract", fixed, "i:qi", binary(func(e *emitter, set, i *ir.Value) *ir.Value {
		return e.bitAt(e.pick(set, e.opInt(ir.OpLShr, i, 5)), e.opInt(ir.OpAnd, i, 31))
	}))
	count := func(name string, op ir.Op, among func(e *emitter) *ir.Value) {
		t.native("sub_group_ballot_"+name, fixed, "i:q", unary(func(e *emitter, set *ir.Value) *ir.Value {
			n := e.Op(op, e.and(e.Extract(set, 0), among(e)))
			if op == ir.OpClz {
				return e.sub(e.Int(ir.I32, 31), n)
			}
			return n
		}))
	}
	count("bit_count", ir.OpPopCount, (*emitter).allLanes)
	count("inclusive_scan", ir.OpPopCount, (*emitter).lanesThrough)
	count("exclusive_scan", ir.OpPopCount, (*emitter).lanesBefore)
	count("find_lsb", ir.OpCtz, (*emitter).allLanes)
	count("find_msb", ir.OpClz, (*emitter).allLanes)
}

func (e *emitter) laneSet(mask *ir.Value) *ir.Value {
	zero := e.Int(ir.I32, 0)
	return e.Build(mask, zero, zero, zero)
}

func (e *emitter) bitAt(x, i *ir.Value) *ir.Value { return e.opInt(ir.OpAnd, e.Op(ir.OpLShr, x, i), 1) }

func (e *emitter) lanesBefore() *ir.Value {
	return e.Not(e.Op(ir.OpShl, e.Int(ir.I32, -1), e.lane()))
}

func (e *emitter) lanesThrough() *ir.Value {
	return e.Not(e.Op(ir.OpShl, e.Int(ir.I32, -2), e.lane()))
}

func (e *emitter) firstLanes(n *ir.Value) *ir.Value {
	return e.Op(ir.OpLShr, e.Int(ir.I32, -1), e.sub(e.Int(ir.I32, 32), n))
}

// allLanes gives the lanes that this sub-group has, active or not.
func (e *emitter) allLanes() *ir.Value { return e.firstLanes(e.subgroupSize()) }
