package instrument

import (
	"slices"
	"strings"

	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/simt"
)

// item is a work-item's place in the launch.
type item struct {
	group     *ir.Value // i64, in linear order
	local     *ir.Value // i32, likewise
	groupSize *ir.Value // i32
}

// exact promises that arithmetic on ids does not wrap, so that they keep their strides.
func exact(b *ir.Builder, op ir.Op, t ir.Type, args ...*ir.Value) *ir.Value {
	return b.Emit(op, t, ir.Attrs{Flags: ir.FlagNoSignedWrap}, args...)
}

// isGroupBlind reports whether work-groups mean nothing to a kernel. The device runs such a
// kernel in whatever rows suit it, as long as the checks do not ask about groups either.
func isGroupBlind(f *ir.Func, work []*ir.Value) bool {
	usage, err := simt.UsageOf(f)
	return err == nil && !usage.SeesGroups && !slices.ContainsFunc(work, func(v *ir.Value) bool {
		return v.Op == ir.OpAtomic && v.Scope <= ir.ScopeGroup
	})
}

func (r *rewriter) identify() {
	b := r.prologue
	linear := func(size ir.Query, id func(dim int) *ir.Value) *ir.Value {
		place := id(2)
		for dim := 1; dim >= 0; dim-- {
			place = exact(b, ir.OpAdd, ir.I64, exact(b, ir.OpMul, ir.I64, place, b.Query(size, dim)), id(dim))
		}
		return place
	}
	if r.GroupBlind {
		place := linear(ir.QueryGlobalSize, func(dim int) *ir.Value {
			return b.Op(ir.OpSub, b.Query(ir.QueryGlobalID, dim), b.Query(ir.QueryGlobalOffset, dim))
		})
		r.item = item{group: place, local: r.i32(0), groupSize: r.i32(1)}
		return
	}
	r.item = item{
		group:     linear(ir.QueryNumGroups, func(dim int) *ir.Value { return b.Query(ir.QueryGroupID, dim) }),
		local:     exact(b, ir.OpTrunc, ir.I32, linear(ir.QueryLocalSize, func(dim int) *ir.Value { return b.Query(ir.QueryLocalID, dim) })),
		groupSize: exact(b, ir.OpTrunc, ir.I32, groupVolume(b)),
	}
}

func groupVolume(b *ir.Builder) *ir.Value {
	return b.Op(ir.OpMul, b.Op(ir.OpMul, b.Query(ir.QueryLocalSize, 0), b.Query(ir.QueryLocalSize, 1)), b.Query(ir.QueryLocalSize, 2))
}

func isCollective(v *ir.Value) bool {
	return v.Op == ir.OpBuiltin && strings.Contains(v.Sym, "work_group_")
}

// exposeGroupFunctions lets the checks see what work-group functions mean. A reduction, scan or broadcast is a
// barrier, and an asynchronous copy is one that orders no memory. Its shares are moved on by an odd number
// of work-items, since one that copied just the element that it uses itself would hide a missing barrier or wait.
func exposeGroupFunctions(f *ir.Func) {
	const turn = 11
	for v := range f.Values() {
		switch {
		case isCollective(v):
			ir.Before(v).Emit(ir.OpBarrier, ir.Void, ir.Attrs{Imm: ir.FenceLocal | ir.FenceGlobal, Scope: ir.ScopeGroup})
		case v.Op == ir.OpAdd && v.Name == builtins.CopiedElement:
			b := ir.Before(v)
			b.Emit(ir.OpBarrier, ir.Void, ir.Attrs{Scope: ir.ScopeGroup})
			v.SetArg(1, b.Op(ir.OpURem, exact(b, ir.OpAdd, ir.I64, v.Arg(1), b.Int(ir.I64, turn)), groupVolume(b)))
		}
	}
}
