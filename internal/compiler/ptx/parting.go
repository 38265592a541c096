package ptx

import "vitro/internal/compiler/ir"

// parting says where the lanes of a warp may differ. Elsewhere lockstep needs no votes, and most counts are constants.
type parting struct {
	parted map[*ir.Block]bool // some lanes may run it while others do not
	varies map[*ir.Value]bool // the active lanes may disagree on it
}

// findParting takes the blocks in the order of their walk. Unless every warp is full, all are parted.
func findParting(f *ir.Func, walk []*ir.Block, full bool) parting {
	const maxRounds = 8 // each follows a phi to another branch, or goes round a loop
	p, joins := parting{parted: map[*ir.Block]bool{}}, map[*ir.Block]bool{}
	for round := 0; ; round++ {
		if !full || round == maxRounds {
			for _, block := range walk {
				p.parted[block] = true
			}
		}
		p.varies = dependents(f, func(v *ir.Value) bool {
			return v.Op == ir.OpPhi && (p.parted[v.Block] || joins[v.Block]) || differsByLane(v)
		})
		before := len(p.parted) + len(joins)
		if p.sweep(walk, joins); len(p.parted)+len(joins) == before {
			return p
		}
	}
}

func differsByLane(v *ir.Value) bool {
	if v.Op == ir.OpQuery {
		return v.Query() == ir.QueryLocalID || v.Query() == ir.QueryGlobalID
	}
	return v.Op != ir.OpPhi && v.Op != ir.OpCount && !v.Op.IsTerminator() && (!v.IsPure() || v.Op == ir.OpIntrinsic)
}

// sweep marks the blocks from each branch that varies up to where the furthest lane waits, which is a join.
func (p parting) sweep(walk []*ir.Block, joins map[*ir.Block]bool) {
	place := map[*ir.Block]int{}
	for i, block := range walk {
		place[block] = i
	}
	until := -1
	for i, block := range walk {
		if i < until {
			p.parted[block] = true
		} else if i == until {
			joins[block] = true
		}
		if !p.parted[block] && !p.varies[block.Terminator()] {
			continue
		}
		if len(block.Succs) == 0 {
			until = len(walk)
		}
		for _, succ := range block.Succs {
			until = max(until, place[succ])
			for back := place[succ]; back <= i; back++ { // a loop, whose exits the next sweep follows
				p.parted[walk[back]] = true
			}
		}
	}
}

// walkOrder returns the blocks of a loop, or with nil of the function, each inner loop in one piece.
func walkOrder(loops *ir.LoopForest, loop *ir.Loop, blocks []*ir.Block) (walk []*ir.Block) {
	for _, block := range blocks {
		switch inner := loops.Of(block); {
		case inner == loop:
			walk = append(walk, block)
		case inner.Header == block && inner.Parent == loop:
			walk = append(walk, walkOrder(loops, inner, inner.Blocks)...)
		}
	}
	return walk
}
