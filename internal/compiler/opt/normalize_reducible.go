package opt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// MakeReducible gives every cycle that has several entries one header, which
// sends control on by a selector phi. Unlike copying blocks, this adds code in
// proportion to the edges.
func MakeReducible(f *ir.Func) (changed bool) {
	if isReducible(ir.Dominators(f)) {
		return false
	}
	for regions := [][]*ir.Block{slices.Clone(f.Blocks)}; len(regions) > 0; {
		for _, cycle := range findCycles(pop(&regions)) {
			entries := entriesOf(cycle)
			if len(entries) > 1 {
				addDispatcher(entries)
			} else {
				cycle = slices.DeleteFunc(cycle, func(b *ir.Block) bool { return b == entries[0] })
			}
			regions = append(regions, cycle)
		}
	}
	return true
}

func isReducible(dom *ir.DomTree) bool {
	for _, b := range dom.Order {
		for _, succ := range b.Succs {
			if dom.Rank(succ) <= dom.Rank(b) && !dom.Dominates(succ, b) {
				return false
			}
		}
	}
	return true
}

func blockSet(blocks []*ir.Block) map[*ir.Block]bool {
	set := make(map[*ir.Block]bool, len(blocks))
	for _, b := range blocks {
		set[b] = true
	}
	return set
}

// findCycles returns the strongly connected components of region that have
// more than one block, by Kosaraju's two searches.
func findCycles(region []*ir.Block) [][]*ir.Block {
	var cycles [][]*ir.Block
	free := blockSet(region)
	for _, root := range slices.Backward(postorderWithin(region)) {
		if !free[root] {
			continue
		}
		free[root] = false
		component := []*ir.Block{root}
		for i := 0; i < len(component); i++ {
			for _, pred := range component[i].Preds {
				if free[pred] {
					free[pred] = false
					component = append(component, pred)
				}
			}
		}
		if len(component) > 1 {
			cycles = append(cycles, component)
		}
	}
	return cycles
}

func postorderWithin(region []*ir.Block) []*ir.Block {
	var order []*ir.Block
	unseen := blockSet(region)
	for _, root := range region {
		if !unseen[root] {
			continue
		}
		unseen[root] = false
		for stack := []*ir.Block{root}; len(stack) > 0; {
			succs := stack[len(stack)-1].Succs
			if i := slices.IndexFunc(succs, func(b *ir.Block) bool { return unseen[b] }); i >= 0 {
				unseen[succs[i]] = false
				stack = append(stack, succs[i])
			} else {
				order = append(order, pop(&stack))
			}
		}
	}
	return order
}

func entriesOf(cycle []*ir.Block) []*ir.Block {
	inside := blockSet(cycle)
	return slices.DeleteFunc(slices.Clone(cycle), func(b *ir.Block) bool {
		return !slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return !inside[pred] })
	})
}

// addDispatcher leads every edge to one of the entries through a new header.
func addDispatcher(entries []*ir.Block) {
	f := entries[0].Func
	header := f.NewBlock()
	gates, values := make([]*ir.Block, len(entries)), make([][]*ir.Value, 0, len(entries))
	var owners []int // for each edge into the header, the entry that it stands for
	for i, entry := range entries {
		// Edges are not funnelled, which would join those from inside and outside.
		for _, pred := range slices.Clone(entry.Preds) {
			mid := pred.SplitEdge(entry)
			owners, values = append(owners, i), append(values, incoming(entry, mid))
			mid.Redirect(entry, header)
		}
		gates[i] = f.NewBlock()
		ir.AtEnd(gates[i]).Jump(entry).Pos = entry.First().Pos
	}

	selector := header.NewPhi(ir.I32)
	carriers := make([][]*ir.Value, len(entries))
	for i, entry := range entries {
		for phi := range entry.Phis() {
			carriers[i] = append(carriers[i], prependPhi(header, phi.Type, phi.Name))
		}
		setIncoming(entry, gates[i], carriers[i])
	}
	for edge, i := range owners {
		selector.SetArg(edge, f.Const(ir.I32, uint64(i)))
		for k, carrier := range carriers[i] {
			carrier.SetArg(edge, values[edge][k])
		}
	}

	b := ir.AtEnd(header)
	b.Pos = entries[0].First().Pos
	for i, gate := range gates[:len(gates)-1] {
		next := f.NewBlock()
		b.Branch(b.Cmp(ir.EQ, selector, b.Int(ir.I32, int64(i))), gate, next)
		b.SetBlock(next)
	}
	b.Jump(gates[len(gates)-1])
}
