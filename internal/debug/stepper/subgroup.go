package stepper

import (
	"slices"
	"unsafe"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ir/eval"
)

// The lanes of a sub-group meet at an operation if they come to it in the same round of each
// loop around it. Those that are least far on go first, so that the others can be caught up with.

// stage is one part of how far on a work-item is: a loop or, last of all, a block.
type stage struct {
	rank   uint64 // of the block, or the loop's header, in reverse postorder
	rounds int64  // where the frame counts those of the loop
}

// exchange is the part of a frame that holds the arguments of a lane operation, and then the result.
type exchange [2]uint64

// planMeetings has each loop around a meeting count its rounds.
func (k *Kernel) planMeetings() {
	k.exchange = k.frame.reserve(int64(unsafe.Sizeof(exchange{})), 8)
	dom := ir.Dominators(k.body)
	loops, counters := ir.FindLoops(dom), map[*ir.Loop]int64{}
	for i := range k.Points {
		p := &k.Points[i]
		if p.Kind != Meeting {
			continue
		}
		p.progress = []stage{{rank: uint64(dom.Rank(p.at.Block))}}
		for loop := loops.Of(p.at.Block); loop != nil; loop = loop.Parent {
			if _, ok := counters[loop]; !ok {
				counters[loop] = k.countRounds(loop)
			}
			p.progress = append(p.progress, stage{uint64(dom.Rank(loop.Header)), counters[loop]})
		}
		slices.Reverse(p.progress)
	}
}

func (k *Kernel) countRounds(loop *ir.Loop) (offset int64) {
	offset, rounds := k.frame.reserve(8, 8), loop.Header.NewPhi(ir.I64)
	b := ir.Before(loop.Header.FirstNonPhi())
	b.Store(b.Offset(k.frameParam(), offset), rounds, 8)
	next := b.Op(ir.OpAdd, rounds, b.Int(ir.I64, 1))
	for _, pred := range loop.Header.Preds {
		if rounds.SetIncoming(pred, next); !loop.Contains(pred) {
			rounds.SetIncoming(pred, b.Int(ir.I64, 0))
		}
	}
	return offset
}

// exchangeValues has b store the arguments of a lane operation, and loads the result in its place.
func (g *generator) exchangeValues(b *ir.Builder, v *ir.Value) {
	for i, arg := range v.Args() {
		slot := b.Offset(g.own, g.exchange+8*int64(i))
		b.Store(slot, b.Int(ir.I64, 0), 8)
		keep(b, slot, arg)
	}
	if v.Type != ir.Void {
		b = ir.Before(v)
		v.ReplaceUses(b.Convert(ir.OpTrunc, b.Load(storedAs(v.Type), b.Offset(g.own, g.exchange), 8), v.Type))
	}
}

// Subgroup returns the work-items of an item's sub-group.
func (l *Launch) Subgroup(item int) (first, end int) {
	first = item / l.kernel.SubgroupSize * l.kernel.SubgroupSize
	return first, min(first+l.kernel.SubgroupSize, len(l.items))
}

// Meet carries out the earliest operation at which lanes of an item's sub-group wait, and reports
// whether there was one. No lane may be able to run.
func (l *Launch) Meet(item int) bool {
	first, end := l.Subgroup(item)
	var least []uint64
	inputs := make([][]uint64, end-first)
	for i := first; i < end; i++ {
		if !l.waitsAt(i, Meeting) {
			continue
		}
		progress := l.progress(i)
		if least == nil || slices.Compare(progress, least) < 0 {
			least, item = progress, i
			clear(inputs)
		}
		if slices.Equal(progress, least) {
			inputs[i-first] = slices.Clone(l.exchangeOf(i)[:])
		}
	}
	for lane, args := range inputs {
		if args == nil {
			continue
		}
		if v := l.kernel.Points[l.items[item].point].at; v.Op.IsLaneOp() {
			l.exchangeOf(first + lane)[0] = eval.Lane(v, inputs, lane)
		}
		l.pass(first + lane)
	}
	return least != nil
}

func (l *Launch) progress(item int) (key []uint64) {
	point := l.items[item].point
	stages := l.kernel.Points[point].progress
	for _, loop := range stages[:len(stages)-1] {
		key = append(key, loop.rank, l.word(item, loop.rounds))
	}
	return append(key, stages[len(stages)-1].rank, uint64(point))
}

func (l *Launch) exchangeOf(item int) *exchange {
	return (*exchange)(unsafe.Pointer(&l.frameOf(item)[l.kernel.exchange]))
}
