package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// The most that a loop may weigh once unrolled, by the reason for unrolling it.
const (
	smallBudget    = 200
	tableBudget    = 1200 // it makes constants of what the loop reads from a table
	registerBudget = 6000 // it lets Promote take a private array
	askedBudget    = 8000

	functionBudget = 40_000 // no loop is unrolled that takes the function past this
	maxTrips       = 1024
	maxRegisterSet = 1024 // bytes in a private array that is worth keeping in values
)

// Unroll replaces a loop whose trip count is a constant with that many copies
// of its body: if the source asked, if the result is small, or if constant
// indexes then turn a private array into values. Only asking unrolls a barrier.
//
// Of nested loops it takes the inner ones, since the others are better judged
// once the result is folded.
func Unroll(f *ir.Func) (changed bool) {
	changed = shapeLoops(f)
	plans := planUnrolling(f)
	if len(plans) == 0 {
		return changed
	}
	simplifyLoops(f)
	dom := ir.Dominators(f)
	loops := slices.DeleteFunc(ir.FindLoops(dom).Loops, func(loop *ir.Loop) bool { return plans[loop.Header].exit == nil })
	closeLoops(dom, loops)
	for _, loop := range loops {
		unrollLoop(loop, plans[loop.Header])
	}
	f.Prune()
	return true
}

// planUnrolling chooses loops, of which none contains another, by their headers.
func planUnrolling(f *ir.Func) map[*ir.Block]tripCount {
	dom := ir.Dominators(f)
	forest := ir.FindLoops(dom)
	if len(forest.Loops) == 0 {
		return nil
	}
	counters := newCounters(dom, forest)
	plans, waiting := map[*ir.Block]tripCount{}, map[*ir.Loop]bool{}
	room := functionBudget - weightOf(f.Blocks)
	for _, loop := range slices.Backward(forest.Loops) {
		if !waiting[loop] {
			size := max(weightOf(loop.Blocks), 1)
			count := counters.trips(loop, min(maxTrips, askedBudget/size))
			growth := size * (count.backEdges - 1)
			if count.exit == nil || growth > max(room, 0) || size*count.backEdges > counters.budget(loop, count.backEdges) {
				continue
			}
			plans[loop.Header] = count
			room -= growth
		}
		waiting[loop.Parent] = true
	}
	return plans
}

// budget returns the weight that loop may have once unrolled, or -1.
func (c *counters) budget(loop *ir.Loop, trips int) int {
	switch hint := loop.Latches[0].Unroll; {
	case hint == ir.UnrollNever:
		return -1
	case hint == ir.UnrollFully || hint != ir.UnrollDefault && int(hint) >= trips:
		return askedBudget
	case anyValue(loop.Blocks, isBarrier):
		return -1
	case trips <= 1:
		return askedBudget
	}
	indexes := func(wanted func(root *ir.Value) bool) bool {
		return anyValue(loop.Blocks, func(v *ir.Value) bool {
			return v.Op == ir.OpIndex && wanted(origin(v)) && c.isCounted(v.Arg(1)) && followsCounter(loop, v.Arg(1), counterDepth)
		})
	}
	switch {
	case indexes(c.isRegisterSet):
		return registerBudget
	case len(loop.Children) > 0:
		return -1
	case indexes(func(root *ir.Value) bool { return root.Op == ir.OpGlobal && root.Global.ReadOnly }):
		return tableBudget
	}
	return smallBudget
}

// isRegisterSet reports whether root is a small private array that would have
// only constant indexes if the loops around them were unrolled.
func (c *counters) isRegisterSet(root *ir.Value) bool {
	if root.Op != ir.OpAlloca || root.Imm > maxRegisterSet {
		return false
	}
	verdict, known := c.arrays[root]
	if !known {
		uses := usesOfPointer(root)
		verdict = !uses.escapes && !slices.ContainsFunc(uses.derived, func(v *ir.Value) bool {
			return v.Op == ir.OpIndex && (!c.isCounted(v.Arg(1)) || c.leftEarly(v.Arg(1), v))
		})
		c.arrays[root] = verdict
	}
	return verdict
}

// followsCounter reports whether v changes with the iterations of loop itself.
func followsCounter(loop *ir.Loop, v *ir.Value, depth int) bool {
	switch {
	case depth == 0 || !loop.Contains(v.Block):
		return false
	case v.Op == ir.OpPhi && v.Block == loop.Header:
		return true
	}
	return slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return followsCounter(loop, arg, depth-1) })
}

// unrollLoop chains copies of a closed loop. The last copy leaves at the exit.
func unrollLoop(loop *ir.Loop, count tripCount) {
	type iteration struct{ header, exit, stay, latch *ir.Block }
	first := iteration{loop.Header, count.exit, count.exit.Succs[0], loop.Latches[0]}
	if !loop.Contains(first.stay) {
		first.stay = count.exit.Succs[1]
	}
	first.latch.Unroll = ir.UnrollDefault
	iterations := []iteration{first}
	for range count.backEdges {
		cloner := ir.NewCloner(loop.Header.Func)
		cloner.Copy(loop.Blocks)
		of := cloner.Blocks
		iterations = append(iterations, iteration{of[first.header], of[first.exit], of[first.stay], of[first.latch]})
	}
	for i, it := range iterations[:count.backEdges] {
		values, next := incoming(it.header, it.latch), iterations[i+1].header
		it.latch.Redirect(it.header, next)
		setIncoming(next, it.latch, values)
		it.exit.KeepEdge(it.stay)
	}
	last := iterations[count.backEdges]
	last.exit.KeepEdge(otherSucc(last.exit, last.stay))
}
