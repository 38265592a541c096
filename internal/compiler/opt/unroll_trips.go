package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/eval"
)

// counterDepth is the height of the largest expression over counters that is followed.
const counterDepth = 10

// tripCount says that a loop, unless it is left otherwise, repeats backEdges
// times and is then left from the block exit. The zero value says nothing.
type tripCount struct {
	exit      *ir.Block
	backEdges int
}

// counters finds what is known of loops' counters in one function.
type counters struct {
	dom     *ir.DomTree
	forest  *ir.LoopForest
	counted map[*ir.Value]bool
	arrays  map[*ir.Value]bool // the verdicts of isRegisterSet
}

func newCounters(dom *ir.DomTree, forest *ir.LoopForest) *counters {
	return &counters{dom, forest, map[*ir.Value]bool{}, map[*ir.Value]bool{}}
}

// tests returns the blocks that can leave loop and run once in each iteration.
func (c *counters) tests(loop *ir.Loop) []*ir.Block {
	var blocks []*ir.Block
	for b := loop.Latches[0]; loop.Contains(b); b = c.dom.Parent(b) {
		if c.forest.Of(b) == loop && len(b.Succs) == 2 && loop.Contains(b.Succs[0]) != loop.Contains(b.Succs[1]) {
			blocks = append(blocks, b)
		}
	}
	slices.Reverse(blocks)
	return blocks
}

// isCounted reports whether v would be a constant if every loop whose trip
// count can become one were unrolled. It may err either way.
func (c *counters) isCounted(v *ir.Value) bool { return c.countedWithin(v, 4*counterDepth) }

func (c *counters) countedWithin(v *ir.Value, depth int) bool {
	if verdict, known := c.counted[v]; known || v.Op == ir.OpConst {
		return verdict || !known
	}
	counted := func(w *ir.Value) bool { return c.countedWithin(w, depth-1) }
	loop := c.forest.Of(v.Block)
	c.counted[v] = depth > 0 && (v.Op.IsElementwise() || v.Op == ir.OpPhi && loop != nil && loop.Header == v.Block)
	c.counted[v] = c.counted[v] && !slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return !counted(arg) || c.leftEarly(arg, v) })
	if c.counted[v] && v.Op == ir.OpPhi {
		c.counted[v] = slices.ContainsFunc(c.tests(loop), func(b *ir.Block) bool { return counted(b.Last().Arg(0)) })
	}
	return c.counted[v]
}

// leftEarly reports whether user sees v after a loop that has several exits, and so in any iteration.
func (c *counters) leftEarly(v, user *ir.Value) bool {
	if v.Block == nil {
		return false
	}
	loop := c.forest.Of(v.Block)
	return loop != nil && !loop.Contains(user.Block) && len(c.tests(loop)) > 1
}

// trips finds the trip count, if it is at most limit, by running the counters.
func (c *counters) trips(loop *ir.Loop, limit int) tripCount {
	tests := c.tests(loop)
	run := counterRun{loop, map[*ir.Value]term{}}
	var phis []*ir.Value
	for phi := range loop.Header.Phis() {
		if !phi.Type.IsVector() {
			phis = append(phis, phi)
			run.values[phi] = run.term(phi.Incoming(loop.Preheader()), counterDepth)
		}
	}
	for n := 0; n <= limit && len(tests) > 0; n++ {
		decided := tests[:0]
		for _, b := range tests {
			cond := run.term(b.Last().Arg(0), counterDepth)
			if !cond.isNumber() {
				continue
			}
			if !loop.Contains(target(b, cond.bits != 0)) {
				return tripCount{b, n}
			}
			decided = append(decided, b)
		}
		next := map[*ir.Value]term{}
		phis = slices.DeleteFunc(phis, func(phi *ir.Value) bool {
			next[phi] = run.term(phi.Incoming(loop.Latches[0]), counterDepth)
			return !next[phi].known
		})
		tests, run.values = decided, next
	}
	return tripCount{}
}

// term is a value in one iteration: a number, or an invariant plus a number.
type term struct {
	known bool
	base  *ir.Value
	bits  uint64
	wraps bool // the sum may have wrapped as a signed number
}

func (t term) isNumber() bool { return t.known && t.base == nil }

// counterRun evaluates instructions in one iteration of a loop.
type counterRun struct {
	loop   *ir.Loop
	values map[*ir.Value]term
}

func (r counterRun) term(v *ir.Value, depth int) term {
	t, seen := r.values[v]
	switch {
	case seen || v.Type.IsVector():
		return t
	case v.Op == ir.OpConst:
		return term{known: true, bits: v.Bits(0)}
	case depth > 0 && v.Op.IsElementwise():
		t = r.compute(v, depth)
	}
	if !t.known && isInvariant(r.loop, v) && v.Op != ir.OpUndef {
		t = term{known: true, base: v}
	}
	r.values[v] = t
	return t
}

func (r counterRun) compute(v *ir.Value, depth int) term {
	var args [3]term
	numbers := true
	for i, arg := range v.Args() {
		if args[i] = r.term(arg, depth-1); !args[i].known {
			return term{}
		}
		numbers = numbers && args[i].isNumber()
	}
	x, y := args[0], args[1]
	switch {
	case numbers:
		if element := eval.Element(v); element != nil {
			return term{known: true, bits: element(x.bits, y.bits, args[2].bits)}
		}
	case v.Op == ir.OpAdd && y.isNumber():
		return term{true, x.base, x.bits + uint64(v.Type.Signed(y.bits)), x.wraps || !v.Flags.Has(ir.FlagNoSignedWrap)}
	case v.Op == ir.OpIndex && y.isNumber():
		return term{true, x.base, x.bits + uint64(v.Arg(1).Type.Signed(y.bits)*v.Imm), false}
	case v.Op == ir.OpICmp && x.base == y.base:
		return compareOffsets(v.Pred(), v.Arg(0).Type, x, y)
	}
	return term{}
}

// compareOffsets compares two terms of type t that have one base.
func compareOffsets(p ir.Pred, t ir.Type, x, y term) term {
	m, n := int64(x.bits), int64(y.bits)
	switch {
	case p == ir.EQ || p == ir.NE:
		m, n = t.Signed(x.bits), t.Signed(y.bits)
	case !t.IsPtr() && (!p.IsSigned() || x.wraps || y.wraps):
		return term{}
	}
	if compareNumbers(p, m, n) {
		return term{known: true, bits: 1}
	}
	return term{known: true}
}
