package builtins

import "vitro/internal/compiler/ir"

func addWorkItem(t table) {
	for _, q := range []struct {
		query  ir.Query
		beyond int64 // the answer for a dimension that does not exist
	}{
		{ir.QueryGlobalID, 0}, {ir.QueryLocalID, 0}, {ir.QueryGroupID, 0}, {ir.QueryGlobalOffset, 0},
		{ir.QueryGlobalSize, 1}, {ir.QueryLocalSize, 1}, {ir.QueryEnqueuedLocalSize, 1}, {ir.QueryNumGroups, 1},
	} {
		t.native("get_"+q.query.String(), fixed, "z:i", unary(func(e *emitter, dim *ir.Value) *ir.Value {
			return e.queryDim(q.query, dim, q.beyond)
		}))
	}
	for name, get := range map[string]func(e *emitter) *ir.Value{
		"get_work_dim":                func(e *emitter) *ir.Value { return e.Query(ir.QueryWorkDim, 0) },
		"get_global_linear_id":        (*emitter).globalLinearID,
		"get_local_linear_id":         (*emitter).localLinearID,
		"get_max_sub_group_size":      (*emitter).maxSubgroupSize,
		"get_sub_group_size":          (*emitter).subgroupSize,
		"get_sub_group_id":            (*emitter).subgroupID,
		"get_sub_group_local_id":      (*emitter).lane,
		"get_num_sub_groups":          func(e *emitter) *ir.Value { return e.numSubgroups(ir.QueryLocalSize) },
		"get_enqueued_num_sub_groups": func(e *emitter) *ir.Value { return e.numSubgroups(ir.QueryEnqueuedLocalSize) },
	} {
		t.native(name, fixed, "i: z:", nullary(func(e *emitter) *ir.Value { return e.Resize(ir.OpZExt, get(e), e.result) }))
	}
}

func (e *emitter) queryDim(q ir.Query, dim *ir.Value, beyond int64) *ir.Value {
	answer := e.Int(ir.I64, beyond)
	if d, ok := dim.ConstBits(); ok {
		if d < 3 {
			return e.Query(q, int(d))
		}
		return answer
	}
	for d := range 3 {
		answer = e.Select(e.cmpInt(ir.EQ, dim, int64(d)), e.Query(q, d), answer)
	}
	return answer
}

// linear gives the place of a work-item in row-major order.
func (e *emitter) linear(size ir.Query, id func(dim int) *ir.Value) *ir.Value {
	place := id(2)
	for dim := 1; dim >= 0; dim-- {
		place = e.exact(ir.OpAdd, e.exact(ir.OpMul, place, e.Query(size, dim)), id(dim))
	}
	return place
}

func (e *emitter) globalLinearID() *ir.Value {
	return e.linear(ir.QueryGlobalSize, func(dim int) *ir.Value {
		return e.sub(e.Query(ir.QueryGlobalID, dim), e.Query(ir.QueryGlobalOffset, dim))
	})
}

func (e *emitter) localLinearID() *ir.Value {
	return e.linear(ir.QueryLocalSize, func(dim int) *ir.Value { return e.Query(ir.QueryLocalID, dim) })
}

// volume multiplies the three dimensions of a size.
func (e *emitter) volume(size ir.Query) *ir.Value {
	return e.mul(e.mul(e.Query(size, 0), e.Query(size, 1)), e.Query(size, 2))
}

// small gives a count of the work-items in one group as an i32.
func (e *emitter) small(n *ir.Value) *ir.Value {
	return e.Emit(ir.OpTrunc, ir.I32, ir.Attrs{Flags: ir.FlagNoSignedWrap}, n)
}

func (e *emitter) maxSubgroupSize() *ir.Value {
	return e.small(e.Query(ir.QueryMaxSubgroupSize, 0))
}

func (e *emitter) subgroupID() *ir.Value {
	return e.Op(ir.OpUDiv, e.small(e.localLinearID()), e.maxSubgroupSize())
}

// lane gives the work-item's place in its sub-group.
func (e *emitter) lane() *ir.Value {
	return e.Op(ir.OpURem, e.small(e.localLinearID()), e.maxSubgroupSize())
}

// subgroupSize is below the maximum only in a group's last sub-group.
func (e *emitter) subgroupSize() *ir.Value {
	full := e.maxSubgroupSize()
	return e.Op(ir.OpUMin, full, e.sub(e.small(e.volume(ir.QueryLocalSize)), e.mul(e.subgroupID(), full)))
}

func (e *emitter) numSubgroups(size ir.Query) *ir.Value {
	full := e.maxSubgroupSize()
	return e.Op(ir.OpUDiv, e.add(e.small(e.volume(size)), e.opInt(ir.OpSub, full, 1)), full)
}
