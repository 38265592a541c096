package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// This file rewrites the uses that a barrier separates from their definition.
// A cheap value is computed again, one that all gangs share is kept once, and
// any other is kept in the gang's frame, in scratch memory.

// maxRecompute is the most instructions that may stand in for one reload.
const maxRecompute = 12

// frames is an array with a record for each gang.
type frames struct {
	start, size int64
	steps       []*ir.Value // the instructions that step by size, once that is known
}

// gangRules tells the values that all gangs of a work-group share from the others.
type gangRules struct{}

func (gangRules) divergent() shape { return shape{form: varying} }

func (r gangRules) shapeOf(v *ir.Value, args []shape) shape {
	ownToGang := v.Op == ir.OpQuery || v.Op == ir.OpAlloca || v.Op == ir.OpAtomic ||
		v.Op == ir.OpLoad && v.Flags.Has(ir.FlagVolatile)
	if ownToGang || slices.ContainsFunc(args, func(s shape) bool { return !s.isUniform() }) {
		return r.divergent()
	}
	return uniform
}

type keeper struct {
	*splitter
	*divergence
	barriers []*ir.Block
	beyond   map[*ir.Block]map[*ir.Block]bool
	recipes  map[*ir.Value]int
}

func (s *splitter) keepValues(barriers []*ir.Block) {
	k := &keeper{
		splitter: s, divergence: analyze(s.f, gangRules{}), barriers: barriers,
		beyond: map[*ir.Block]map[*ir.Block]bool{}, recipes: map[*ir.Value]int{},
	}
	s.stragglers = slices.ContainsFunc(barriers, func(b *ir.Block) bool { return k.partial[b.ID] })
	s.frames.start = s.reserve(0, registerBytes)
	if s.stragglers {
		s.resume = s.frames.add(ir.I64)
	}
	var values []*ir.Value
	for _, b := range k.dom.Order[1:] {
		values = slices.AppendSeq(values, b.Values())
	}
	for _, v := range values {
		k.recompute(v)
	}
	for _, v := range values {
		if uses := k.separatedUses(v); len(uses) > 0 {
			k.spill(v, uses)
		}
	}
	s.frames.size = ir.RoundUp(s.frames.size, registerBytes)
	for _, step := range s.frames.steps {
		step.Imm = s.frames.size
	}
	counts := s.gangCounts()
	s.reserve(s.frames.size*int64(counts[0]*counts[1]*counts[2]), 1)
}

// add makes room in each frame, and returns its offset there.
func (f *frames) add(t ir.Type) int64 {
	offset := int64(ir.RoundUp(int(f.size), min(t.Size(), registerBytes)))
	f.size = offset + int64(t.Size())
	return offset
}

// frameAt returns a pointer into the running gang's frame.
func (s *splitter) frameAt(b *ir.Builder, offset int64) *ir.Value {
	index, _ := s.gangIndex(b)
	frame := b.Index(s.scratchAt(b, ir.SpacePrivate, s.frames.start), index, s.frames.size)
	s.frames.steps = append(s.frames.steps, frame)
	return b.Offset(frame, offset)
}

// separatedUses returns the uses of v that a barrier may come before.
func (k *keeper) separatedUses(v *ir.Value) (uses []ir.Use) {
	for _, use := range v.Uses() {
		if use.Block() != v.Block && k.beyondBarriers(v.Block)[use.Block()] {
			uses = append(uses, use)
		}
	}
	return uses
}

// beyondBarriers returns the blocks that def dominates and that can run after a
// barrier, with no run of def between.
func (k *keeper) beyondBarriers(def *ir.Block) map[*ir.Block]bool {
	if set, ok := k.beyond[def]; ok {
		return set
	}
	set := map[*ir.Block]bool{}
	for work := slices.Clone(k.barriers); len(work) > 0; work = work[1:] {
		if b := work[0]; b != def && !set[b] && k.dom.Dominates(def, b) {
			set[b] = true
			work = append(work, b.Succs...)
		}
	}
	k.beyond[def] = set
	return set
}

func (k *keeper) isShared(v *ir.Value) bool { return !k.stragglers && k.shape(v).isUniform() }

// isGiven reports whether v is at hand in any region at no cost.
func (k *keeper) isGiven(v *ir.Value) bool { return v.Block == nil || v.Block == k.prologue }

// recipe returns how many instructions compute v from what is given or shared,
// or a number above maxRecompute.
func (k *keeper) recipe(v *ir.Value) int {
	if n, ok := k.recipes[v]; ok || k.isGiven(v) {
		return n
	}
	n := 1
	if v.Type.IsVector() {
		n = maxRecompute / 4
	}
	if !v.IsPure() || v.Op.IsIntDivide() || v.Op == ir.OpFDiv || v.Op == ir.OpSqrt {
		n = maxRecompute + 1
	}
	for _, arg := range v.Args() {
		if n <= maxRecompute && !k.isIngredient(arg) {
			n += k.recipe(arg)
		}
	}
	k.recipes[v] = n
	return n
}

// isIngredient reports whether a recipe uses v as it is.
func (k *keeper) isIngredient(v *ir.Value) bool {
	return k.isGiven(v) || v.ID < len(k.shapes) && k.isShared(v) && !v.Type.IsVector()
}

func (k *keeper) recompute(v *ir.Value) {
	if v.IsPure() && !v.Type.IsVector() && v.Op != ir.OpQuery && !slices.ContainsFunc(v.Args(), func(arg *ir.Value) bool { return !k.isGiven(arg) }) {
		v.MoveBefore(k.prologue.Last())
		return
	}
	if k.isIngredient(v) {
		return
	}
	var again func(b *ir.Builder, v *ir.Value) *ir.Value
	again = func(b *ir.Builder, v *ir.Value) *ir.Value {
		if k.isIngredient(v) {
			return v
		}
		args := slices.Clone(v.Args())
		for i, arg := range args {
			args[i] = again(b, arg)
		}
		return b.Emit(v.Op, v.Type, v.Attrs, args...)
	}
	for _, use := range k.separatedUses(v) {
		if k.recipe(v) <= maxRecompute {
			use.User.SetArg(use.Index, again(beforeUse(use), v))
		}
	}
}

func beforeUse(use ir.Use) *ir.Builder {
	if use.User.Op == ir.OpPhi {
		return ir.Before(use.Block().Last())
	}
	return ir.Before(use.User)
}

// spill stores v where it is defined, and loads it for each of the uses.
func (k *keeper) spill(v *ir.Value, uses []ir.Use) {
	if k.isGiven(v) {
		return
	}
	b := ir.Before(v.Next())
	if v.Op == ir.OpPhi {
		b = ir.Before(v.Block.FirstNonPhi())
	}
	stored := v
	if v.Type.IsBool() {
		stored = b.Convert(ir.OpSExt, v, v.Type.With(ir.I32))
	}
	t := stored.Type
	var slot func(*ir.Builder) *ir.Value
	if k.isShared(v) {
		alloca := b.Alloca(int64(t.Size()), 1)
		k.shared[alloca] = true
		slot = func(*ir.Builder) *ir.Value { return alloca }
	} else {
		offset := k.frames.add(t)
		slot = func(b *ir.Builder) *ir.Value { return k.frameAt(b, offset) }
	}
	b.Store(slot(b), stored, 1)
	for _, use := range uses {
		b := beforeUse(use)
		x := b.Load(t, slot(b), 1)
		if v.Type.IsBool() {
			x = b.Cmp(ir.SLT, x, b.Int(t, 0))
		}
		use.User.SetArg(use.Index, x)
	}
}
