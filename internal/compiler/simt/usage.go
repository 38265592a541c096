package simt

import (
	"errors"
	"fmt"
	"slices"

	"vitro/internal/compiler/ir"
)

const (
	// DefaultSubgroupSize holds unless a kernel requires another. It does not
	// depend on the processor, so results do not either.
	DefaultSubgroupSize = 16

	// MaxPrivateBytes is the most private memory that one work-item may have.
	MaxPrivateBytes = 16 << 20

	// MaxLocalBytes is the most local memory that a kernel may declare.
	MaxLocalBytes = 1 << 30
)

// ErrTooLarge says that a kernel passes one of those limits.
var ErrTooLarge = errors.New("too large")

// SubgroupSize returns the size of a kernel's sub-groups.
func SubgroupSize(f *ir.Func) int {
	if f.Kernel != nil && f.Kernel.SubgroupSize != 0 {
		return f.Kernel.SubgroupSize
	}
	return DefaultSubgroupSize
}

// Usage says which parts of the execution model a kernel relies on.
type Usage struct {
	SeesGroups   bool // it can tell how the range is cut into work-groups
	UsesBarriers bool
	UsesLanes    bool // it has sub-group operations
	CountSlots   int  // that its ir.OpCount instructions need
	HasLoops     bool
	UsesRows     bool // it asks for an id in y
	LocalBytes   int64
	PrivateBytes int64
	OutputBytes  int64 // that a work-item stores, outside loops, to buffers that the kernel never reads; zero if it computes far more than it stores
}

// UsageOf describes a kernel that has no calls left, for a device that does not
// vectorize it. An error says that no device can run it, or count it if it has counts.
func UsageOf(f *ir.Func) (Usage, error) {
	u := usageOf(f)
	if u.CountSlots > 0 && waitsForOthers(f) {
		return u, errUncountable
	}
	return u, u.check()
}

var errUncountable = errors.New("it cannot be counted in warps, because a loop waits for another work-item")

func usageOf(f *ir.Func) Usage {
	var u Usage
	locals := map[*ir.Global]bool{}
	for v := range f.Values() {
		switch {
		case isGroupBarrier(v):
			u.UsesBarriers = true
		case v.Op == ir.OpBarrier || v.Op.IsLaneOp():
			u.UsesLanes = true
		case v.Op == ir.OpCount:
			u.CountSlots = max(u.CountSlots, int(v.Arg(0).Imm)+v.Count().Slots())
		case v.Op == ir.OpAlloca:
			u.PrivateBytes += min(v.Imm, MaxPrivateBytes+1)
		case v.Op == ir.OpQuery:
			u.noteQuery(v)
		}
		for _, arg := range v.Args() {
			if g := arg.Global; g != nil && g.Space == ir.SpaceLocal && !locals[g] {
				locals[g] = true
				u.LocalBytes += min(g.Size, MaxLocalBytes+1)
			}
		}
	}
	u.OutputBytes = streamableBytes(f)
	u.HasLoops = len(ir.FindLoops(ir.Dominators(f)).Loops) > 0
	hasLocalArg := slices.ContainsFunc(f.Params, func(p *ir.Value) bool { return p.Type == ir.Ptr(ir.SpaceLocal) })
	u.SeesGroups = u.SeesGroups || u.UsesBarriers || u.UsesLanes || u.CountSlots > 0 || len(locals) > 0 || hasLocalArg
	return u
}

func (u *Usage) noteQuery(v *ir.Value) {
	switch q := v.Query(); q {
	case ir.QueryLocalID, ir.QueryGroupID, ir.QueryLocalSize, ir.QueryEnqueuedLocalSize, ir.QueryNumGroups:
		u.SeesGroups = true
		u.UsesRows = u.UsesRows || q == ir.QueryLocalID && v.Dim == 1
	case ir.QueryGlobalID:
		u.UsesRows = u.UsesRows || v.Dim == 1
	}
}

func (u *Usage) check() error {
	switch {
	case u.PrivateBytes > MaxPrivateBytes:
		return fmt.Errorf("%w: it needs more than the limit of %d MiB of private memory for each work-item", ErrTooLarge, MaxPrivateBytes>>20)
	case u.LocalBytes > MaxLocalBytes:
		return fmt.Errorf("%w: it declares more than the limit of %d MiB of local memory", ErrTooLarge, MaxLocalBytes>>20)
	}
	return nil
}

// waitsForOthers reports whether f has a loop that repeats one same atomic or
// volatile access until its result changes, as a lock does. In a gang, the lane
// that could change it would never get to run. A compare-and-swap loop is not
// one: its operands change, and some lane succeeds in every round.
func waitsForOthers(f *ir.Func) bool {
	loops := ir.FindLoops(ir.Dominators(f))
	for v := range f.Values() {
		loop := loops.Of(v.Block)
		if loop == nil || !isPoll(v) || slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return loop.Contains(arg.Block) }) {
			continue
		}
		if decidesBranch(v, loop, map[*ir.Value]bool{}) {
			return true
		}
	}
	return false
}

func isPoll(v *ir.Value) bool {
	if v.Op != ir.OpAtomic {
		return v.Op == ir.OpLoad && v.Flags.Has(ir.FlagVolatile)
	}
	counts := v.Atomic() == ir.AtomicAdd || v.Atomic() == ir.AtomicSub
	return !counts || v.Arg(1).IsZero()
}

// decidesBranch reports whether v reaches a branch of loop other than by way
// of another atomic operation, which would use it to make progress.
func decidesBranch(v *ir.Value, loop *ir.Loop, seen map[*ir.Value]bool) bool {
	seen[v] = true
	if slices.ContainsFunc(v.Uses(), func(use ir.Use) bool { return use.User.Op == ir.OpAtomic && use.Index > 0 }) {
		return false
	}
	return slices.ContainsFunc(v.Uses(), func(use ir.Use) bool {
		user := use.User
		if !loop.Contains(user.Block) || seen[user] {
			return false
		}
		return user.Op == ir.OpBranch || tests(user) && decidesBranch(user, loop, seen)
	})
}

// tests reports whether v may be part of a test of a flag or ticket, as opposed
// to a computation that merely uses the polled value.
func tests(v *ir.Value) bool {
	switch v.Op {
	case ir.OpICmp, ir.OpFCmp, ir.OpAnd, ir.OpOr, ir.OpSub, ir.OpLShr, ir.OpAShr, ir.OpSelect, ir.OpPhi:
		return true
	}
	return v.Op.IsConversion() || v.Type.IsBool()
}
