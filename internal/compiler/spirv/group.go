package spirv

import (
	"strings"

	"vitro/internal/compiler/ir"
)

// addGroups adds what a work-group or a sub-group can do together.
func addGroups(t *translations) {
	for _, c := range []struct{ operation, uniformSuffix, function string }{
		{"IAdd", "", "*_add"}, {"FAdd", "", "f_*_add"}, {"IMul", "KHR", "*_mul"}, {"FMul", "KHR", "f_*_mul"},
		{"SMin", "", "s_*_min"}, {"UMin", "", "u_*_min"}, {"FMin", "", "f_*_min"},
		{"SMax", "", "s_*_max"}, {"UMax", "", "u_*_max"}, {"FMax", "", "f_*_max"},
		{"BitwiseAnd", "KHR", "*_and"}, {"BitwiseOr", "KHR", "*_or"}, {"BitwiseXor", "KHR", "*_xor"},
		{"LogicalAnd", "KHR", "*_logical_and"}, {"LogicalOr", "KHR", "*_logical_or"}, {"LogicalXor", "KHR", "*_logical_xor"},
	} {
		combine := func(r *reader, t *typ) *ir.Value { return r.combine(c.function, t) }
		t.expressions["Group"+c.operation+c.uniformSuffix] = combine
		t.expressions["GroupNonUniform"+c.operation] = combine
	}
	for _, family := range []string{"Group", "GroupNonUniform"} {
		t.expressions[family+"All"] = func(r *reader, t *typ) *ir.Value { return r.exchange(r.group()+"_all", t, r.shared()) }
		t.expressions[family+"Any"] = func(r *reader, t *typ) *ir.Value { return r.exchange(r.group()+"_any", t, r.shared()) }
		t.expressions[family+"Broadcast"] = (*reader).broadcast
	}
	t.expressions["GroupAsyncCopy"] = (*reader).asyncCopy
	t.statements["GroupWaitEvents"] = func(r *reader) {
		r.Emit(ir.OpBarrier, ir.Void, ir.Attrs{Imm: ir.FenceLocal | ir.FenceGlobal, Scope: r.groupScope()})
	}
}

// group reads an execution scope, as the start of a library function's name.
func (r *reader) group() string {
	if r.groupScope() == ir.ScopeGroup {
		return "work_group"
	}
	return "sub_group"
}

// sharedType is the type in which the library passes a t between work-items.
func sharedType(t ir.Type) ir.Type {
	switch {
	case t.IsBool():
		return t.With(ir.I32)
	case t.IsPtr():
		return ir.I64
	}
	return t
}

// shared reads an operand as its sharedType.
func (r *reader) shared() *ir.Value {
	x := r.operand()
	if x.Type.IsPtr() {
		return r.Convert(ir.OpPtrToInt, x, ir.I64)
	}
	return r.Convert(ir.OpZExt, x, sharedType(x.Type))
}

// exchange calls a library function that gives the sharedType of t.
func (r *reader) exchange(function string, t *typ, args ...*ir.Value) *ir.Value {
	x := r.library(function, sharedType(t.Type), args...)
	if t.IsBool() {
		return r.isSet(x)
	}
	return r.Convert(ir.OpIntToPtr, x, t.Type)
}

// operation reads which work-items contribute to a result, as one of the names given.
func (r *reader) operation(names ...string) string {
	n := r.word()
	if n >= uint32(len(names)) {
		r.unsupported("this group operation")
	}
	return names[n]
}

func (r *reader) combine(function string, t *typ) *ir.Value {
	family := r.group() + "_" + r.operation("reduce", "scan_inclusive", "scan_exclusive", "clustered_reduce")
	args := []*ir.Value{r.shared()}
	if strings.Contains(family, "clustered") {
		args = append(args, r.integer(ir.I32))
	}
	return r.exchange(strings.Replace(function, "*", family, 1), t, args...)
}

func (r *reader) broadcast(t *typ) *ir.Value {
	if r.groupScope() == ir.ScopeSubgroup {
		return r.exchange("sub_group_broadcast", t, r.shared(), r.integer(ir.I32))
	}
	args := []*ir.Value{r.shared()}
	for _, localID := range r.elements(r.operand()) {
		args = append(args, r.Resize(ir.OpZExt, localID, ir.I64))
	}
	return r.exchange("work_group_broadcast", t, args...)
}

func (r *reader) asyncCopy(t *typ) *ir.Value {
	if r.groupScope() != ir.ScopeGroup {
		r.unsupported("an asynchronous copy by a sub-group")
	}
	to, from, count, stride := r.value(), r.operand(), r.integer(ir.I64), r.integer(ir.I64)
	size := r.Int(ir.I64, r.pointee(to.typ).size)
	return r.library("async_work_group_strided_copy", t.Type, to.Value, from, count, stride, r.operand(), size)
}

// addLanes adds what only a sub-group can do. Each instruction is a library
// function of some values, and then of some counts of lanes.
func addLanes(t *translations) {
	for name, l := range map[string]struct {
		function string
		values   int
	}{
		"GroupNonUniformElect": {"sub_group_elect", 0}, "GroupNonUniformAllEqual": {"sub_group_all_equal", 1},
		"GroupNonUniformBroadcastFirst": {"sub_group_broadcast_first", 1}, "GroupNonUniformBallot": {"sub_group_ballot", 1},
		"GroupNonUniformInverseBallot": {"sub_group_inverse_ballot", 1}, "GroupNonUniformBallotBitExtract": {"sub_group_ballot_bit_extract", 1},
		"GroupNonUniformBallotFindLSB": {"sub_group_ballot_find_lsb", 1}, "GroupNonUniformBallotFindMSB": {"sub_group_ballot_find_msb", 1},
		"GroupNonUniformShuffle": {"sub_group_shuffle", 1}, "GroupNonUniformShuffleXor": {"sub_group_shuffle_xor", 1},
		"GroupNonUniformShuffleUp": {"sub_group_shuffle_up", 1}, "GroupNonUniformShuffleDown": {"sub_group_shuffle_down", 1},
		"SubgroupBallotKHR": {"sub_group_ballot", 1}, "SubgroupFirstInvocationKHR": {"sub_group_broadcast_first", 1},
		"SubgroupReadInvocationKHR": {"sub_group_broadcast", 1}, "SubgroupAllEqualKHR": {"sub_group_all_equal", 1},
		"SubgroupAllKHR": {"sub_group_all", 1}, "SubgroupAnyKHR": {"sub_group_any", 1},
		"SubgroupShuffleINTEL": {"sub_group_shuffle", 1}, "SubgroupShuffleXorINTEL": {"sub_group_shuffle_xor", 1},
		"SubgroupShuffleUpINTEL": {"intel_sub_group_shuffle_up", 2}, "SubgroupShuffleDownINTEL": {"intel_sub_group_shuffle_down", 2},
	} {
		t.expressions[name] = func(r *reader, t *typ) *ir.Value {
			if strings.HasPrefix(name, "Group") {
				r.subgroupScope()
			}
			return r.exchange(l.function, t, r.laneOperands(l.values)...)
		}
	}
	t.expressions["GroupNonUniformRotateKHR"] = func(r *reader, t *typ) *ir.Value {
		r.subgroupScope()
		args := r.laneOperands(1)
		if len(args) > 2 {
			return r.exchange("sub_group_clustered_rotate", t, args...)
		}
		return r.exchange("sub_group_rotate", t, args...)
	}
	t.expressions["GroupNonUniformBallotBitCount"] = func(r *reader, t *typ) *ir.Value {
		r.subgroupScope()
		count := r.library("sub_group_ballot_"+r.operation("bit_count", "inclusive_scan", "exclusive_scan"), ir.I32, r.operand())
		return r.Resize(ir.OpZExt, count, t.Type)
	}
	t.expressions["SubgroupBlockReadINTEL"] = func(r *reader, t *typ) *ir.Value {
		return r.library("intel_sub_group_block_read", t.Type, r.operand())
	}
	t.statements["SubgroupBlockWriteINTEL"] = func(r *reader) {
		r.library("intel_sub_group_block_write", ir.Void, r.operand(), r.operand())
	}
}

func (r *reader) subgroupScope() {
	if r.groupScope() != ir.ScopeSubgroup {
		r.unsupported("this operation on a whole work-group")
	}
}

func (r *reader) laneOperands(values int) (args []*ir.Value) {
	for range values {
		args = append(args, r.shared())
	}
	for r.more() {
		args = append(args, r.integer(ir.I32))
	}
	return args
}
