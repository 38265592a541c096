package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

// Barriers cut the gang's function into regions: all that can run from one
// barrier, or from the start, before the next. Each region is copied into a loop
// over the gangs, and the barrier at which they stop picks the region to run next.

// region is the code that follows one barrier.
type region struct {
	number int64
	start  *ir.Block // in the gang's function
	head   *ir.Block // of the copy
}

const returned = -1 // in place of a region's number

type splitter struct {
	*group
	after map[*ir.Block]*region // for each block that holds a barrier

	// stragglers is set unless all gangs provably reach the same barriers. Each
	// gang then records the region that it waits for, at this offset in its frame.
	stragglers bool
	resume     int64

	frames frames
	shared map[*ir.Value]bool // allocas that hold values that all gangs share
}

func (g *group) splitRegions(report *Report) {
	s := &splitter{group: g, after: map[*ir.Block]*region{}, shared: map[*ir.Value]bool{}}
	if g.UsesBarriers {
		opt.Normalize(g.f)
	}
	regions := []*region{{start: g.prologue.SplitEdge(g.prologue.Succs[0])}}
	var barriers []*ir.Block
	for v := range g.f.Values() {
		if v.Op == ir.OpBarrier {
			r := &region{number: int64(len(regions))}
			barrier := isolate(v)
			r.start, s.after[barrier] = barrier.Succs[0], r
			regions, barriers = append(regions, r), append(barriers, barrier)
		}
	}
	if len(barriers) > 0 {
		s.keepValues(barriers)
	}
	for _, r := range regions {
		r.head = g.f.NewBlock()
	}
	for _, r := range regions {
		s.emit(r)
	}
	g.prologue.Redirect(regions[0].start, regions[0].head)
	g.f.Prune()
	report.Regions, report.SavedBytes = len(regions), s.frames.size
}

// isolate gives a barrier a block of its own, followed by a block without phis.
func isolate(barrier *ir.Value) *ir.Block {
	for _, at := range []*ir.Value{barrier.Next(), barrier} {
		head := at.Block
		ir.AtEnd(head).Jump(ir.SplitBefore(at))
	}
	return barrier.Block
}

// blocks returns the blocks of r, and the barriers at which it can stop.
func (s *splitter) blocks(r *region) (blocks, barriers []*ir.Block) {
	blocks = []*ir.Block{r.start}
	seen := map[*ir.Block]bool{r.start: true}
	for i := 0; i < len(blocks); i++ {
		for _, succ := range blocks[i].Succs {
			switch {
			case seen[succ]:
			case s.after[succ] != nil:
				barriers = append(barriers, succ)
			default:
				blocks = append(blocks, succ)
			}
			seen[succ] = true
		}
	}
	return blocks, barriers
}

func (s *splitter) emit(r *region) {
	blocks, barriers := s.blocks(r)
	b := ir.AtEnd(r.head)
	next := b.Alloca(8, 8)
	b.Store(next, b.Int(ir.I64, returned), 8)
	restore := s.snapshot(b, blocks)

	s.eachGang(b, func(ids [3]*ir.Value) {
		restore()
		done := s.f.NewBlock()
		first := b.Block()
		s.copyRegion(b, r, blocks, done, func(stop *ir.Builder, number int64) {
			if number != returned {
				stop.Store(next, stop.Int(ir.I64, number), 8)
			}
			if s.stragglers {
				stop.Store(s.frameAt(stop, s.resume), stop.Int(ir.I64, number), 8)
			}
		})
		answerGangQueries(first, done, ids)
		b.SetBlock(done)
	})

	canReturn := s.stragglers || slices.ContainsFunc(blocks, func(b *ir.Block) bool { return len(b.Succs) == 0 })
	number := b.Load(ir.I64, next, 8)
	for i, barrier := range barriers {
		target := s.after[barrier]
		if i == len(barriers)-1 && !canReturn {
			b.Jump(target.head)
			return
		}
		other := s.f.NewBlock()
		b.Branch(b.Cmp(ir.EQ, number, b.Int(ir.I64, target.number)), target.head, other)
		b.SetBlock(other)
	}
	b.Return()
}

// snapshot reads the shared values that blocks change, and returns a function
// that writes them back: each gang must start from the same ones.
func (s *splitter) snapshot(b *ir.Builder, blocks []*ir.Block) (restore func()) {
	var loads []*ir.Value
	for _, block := range blocks {
		for v := range block.Values() {
			if v.Op == ir.OpStore && s.shared[v.Arg(0)] {
				loads = append(loads, b.Load(v.Arg(1).Type, v.Arg(0), 1))
			}
		}
	}
	return func() {
		for _, load := range loads {
			b.Store(load.Arg(0), load, 1)
		}
	}
}

// copyRegion ends b's block with a copy of r's blocks. Each way out of them
// calls stop, with the number of the region to come, and goes on at done.
func (s *splitter) copyRegion(b *ir.Builder, r *region, blocks []*ir.Block, done *ir.Block, stop func(*ir.Builder, int64)) {
	c := ir.NewCloner(s.f)
	c.Copy(blocks)
	if s.stragglers && r.number != 0 {
		waitsFor := b.Load(ir.I64, s.frameAt(b, s.resume), 8)
		b.Branch(b.Cmp(ir.EQ, waitsFor, b.Int(ir.I64, r.number)), c.Blocks[r.start], done)
	} else {
		b.Jump(c.Blocks[r.start])
	}
	for _, original := range blocks {
		// A barrier's block has one predecessor, which only jumps.
		block, number := c.Blocks[original], int64(returned)
		if len(block.Succs) > 0 {
			if s.after[block.Succs[0]] == nil {
				continue
			}
			number = s.after[block.Succs[0]].number
		}
		block.RemoveTerminator()
		end := ir.AtEnd(block)
		stop(end, number)
		end.Jump(done)
	}
}

// answerGangQueries puts ids in place of the queries between two blocks.
func answerGangQueries(first, done *ir.Block, ids [3]*ir.Value) {
	seen := map[*ir.Block]bool{first: true, done: true}
	for work := []*ir.Block{first}; len(work) > 0; work = work[1:] {
		for v := range work[0].Values() {
			if v.Op == ir.OpQuery {
				v.Replace(ids[v.Dim])
			}
		}
		for _, succ := range work[0].Succs {
			if !seen[succ] {
				seen[succ] = true
				work = append(work, succ)
			}
		}
	}
}
