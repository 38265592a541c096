package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

const (
	// outlineAbove is the size, after inlining, at which a kernel would take tens of seconds to compile.
	outlineAbove = 300_000

	// minOutlined is the least work for which a call, made by one lane after another, is worth it.
	minOutlined = 400

	// maxFrame bounds the variables of an outlined function, which live on the thread's stack.
	maxFrame = 64 << 10
)

// Outline keeps Inline from making a kernel huge. If it would, the large functions that it would copy
// more than once are marked as outlined, where they can be. It returns those, with their own calls inlined.
// It changes the functions that the kernel reaches, so these must be a private copy.
func Outline(kernel *ir.Func) (outlined []*ir.Func) {
	if size, err := inlinedSize(kernel, map[*ir.Func]int{}); err == nil && size <= outlineAbove {
		return nil
	}
	order := calleesFirst(kernel, map[*ir.Func]bool{}, nil)
	copies := countCopies(order)
	for _, f := range order {
		// Whatever keeps f from being inlined is reported when the kernel is.
		if copies[f] < 2 || Inline(f) != nil {
			continue
		}
		Clean(f)
		if f.Size() >= minOutlined && standsAlone(f) {
			f.Outlined, f.Internal, f.Kernel = true, true, nil
			outlined = append(outlined, f)
		}
	}
	return outlined
}

// calleesFirst appends the functions that inlining f copies, each after those that it calls, and then f.
func calleesFirst(f *ir.Func, seen map[*ir.Func]bool, order []*ir.Func) []*ir.Func {
	seen[f] = true
	for _, call := range appendCalls(nil, f.Blocks) {
		if !seen[call.Callee] && !call.Callee.IsDeclaration() {
			order = calleesFirst(call.Callee, seen, order)
		}
	}
	return append(order, f)
}

// countCopies counts, up to two, how often inlining the last function would copy each of the others.
func countCopies(order []*ir.Func) map[*ir.Func]int {
	copies := map[*ir.Func]int{order[len(order)-1]: 1}
	for _, f := range slices.Backward(order) {
		for _, call := range appendCalls(nil, f.Blocks) {
			copies[call.Callee] = min(copies[call.Callee]+copies[f], 2)
		}
	}
	return copies
}

// standsAlone reports whether f can run as an ordinary function, which knows nothing of work-items or groups.
func standsAlone(f *ir.Func) bool {
	if !fitsLane(f.Result) || slices.ContainsFunc(f.Params, func(p *ir.Value) bool { return !fitsLane(p.Type) || p.Flags.Has(ir.FlagByValue) }) {
		return false
	}
	frame := int64(0)
	for v := range f.Values() {
		if v.Op == ir.OpAlloca {
			frame += v.Imm
		}
		if frame > maxFrame || needsKernel(v) {
			return false
		}
	}
	return true
}

// fitsLane reports whether each lane can pass its own t through memory.
func fitsLane(t ir.Type) bool { return !t.IsVector() && !t.IsBool() }

// needsKernel reports whether the vectorizer has to see v: to lower it, or to tell that it may wait for another work-item.
func needsKernel(v *ir.Value) bool {
	switch v.Op {
	case ir.OpQuery, ir.OpInSpace, ir.OpAtomic, ir.OpFence:
		return true
	case ir.OpCall:
	default:
		if v.IsConvergent() || v.Op == ir.OpBuiltin && !v.IsPure() || v.Flags.Has(ir.FlagVolatile) {
			return true
		}
	}
	return slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return arg.Global != nil && arg.Global.Space == ir.SpaceLocal })
}
