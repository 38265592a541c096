package builtins

import "vitro/internal/compiler/ir"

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
		"ge": func(e *emitter) *ir.Value { return e.xor(e.allLanes(), e.lanesBefore()) },
		"gt": func(e *emitter) *ir.Value { return e.xor(e.allLanes(), e.lanesThrough()) },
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

// allLanes gives the lanes of the launch's largest sub-group, even in a smaller one.
func (e *emitter) allLanes() *ir.Value { return e.firstLanes(e.maxSubgroupSize()) }
