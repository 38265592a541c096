package simt

import (
	"slices"

	"vitro/internal/compiler/ir"
)

// batchChains reorders long stretches of arithmetic that hold more values than there are registers.
// The elements of a float16, and the registers of a gang, are independent chains that were emitted
// side by side, so that every step would spill. A batch of them that fits runs to its end instead.
func batchChains(f *ir.Func, machine Machine) {
	for _, b := range f.Blocks {
		var stretch []*ir.Value
		for v := b.FirstNonPhi(); v != nil; v = v.Next() {
			if v.IsPure() || v.Op == ir.OpLoad && !v.Flags.Has(ir.FlagVolatile) {
				stretch = append(stretch, v)
				continue
			}
			if len(stretch) > 4*machine.Registers {
				batchStretch(stretch, v, machine)
			}
			stretch = nil
		}
	}
}

// chain is instructions that depend on each other, and on others only through shared values.
type chain struct {
	values []*ir.Value
	batch  int
}

// isShared reports whether v is cheap to have at hand for every chain: in a scalar register, or in memory.
func isShared(v *ir.Value) bool {
	return !v.Type.IsVector() || v.Op == ir.OpSplat || v.IsConstant()
}

func batchStretch(stretch []*ir.Value, end *ir.Value, machine Machine) {
	chains, chainOf := findChains(stretch)
	batch, used, room := 0, 0, machine.Registers-2
	for _, c := range chains {
		need := c.pressure(chainOf, machine)
		if used += need; used > room && used > need {
			batch, used = batch+1, need
		}
		c.batch = batch
	}
	if batch == 0 {
		return
	}
	waiting := map[*ir.Value]bool{}
	for _, v := range stretch {
		waiting[v] = true
	}
	var place func(v *ir.Value)
	place = func(v *ir.Value) {
		if !waiting[v] {
			return
		}
		delete(waiting, v)
		for _, arg := range v.Args() {
			place(arg)
		}
		v.MoveBefore(end)
	}
	ordered := slices.DeleteFunc(slices.Clone(stretch), isShared)
	slices.SortStableFunc(ordered, func(a, b *ir.Value) int { return chainOf[a].batch - chainOf[b].batch })
	for _, v := range append(ordered, stretch...) {
		place(v)
	}
}

// findChains returns the chains in the order of their first instructions.
func findChains(stretch []*ir.Value) (chains []*chain, chainOf map[*ir.Value]*chain) {
	inside := make(map[*ir.Value]bool, len(stretch))
	for _, v := range stretch {
		inside[v] = !isShared(v)
	}
	chainOf = make(map[*ir.Value]*chain, len(stretch))
	for _, v := range stretch {
		if !inside[v] {
			continue
		}
		if chainOf[v] == nil {
			c := &chain{}
			chains = append(chains, c)
			for work := []*ir.Value{v}; len(work) > 0; {
				next := work[len(work)-1]
				if work = work[:len(work)-1]; !inside[next] || chainOf[next] != nil {
					continue
				}
				chainOf[next], work = c, append(work, next.Args()...)
				for _, use := range next.Uses() {
					work = append(work, use.User)
				}
			}
		}
		chainOf[v].values = append(chainOf[v].values, v)
	}
	return chains, chainOf
}

// pressure returns the most registers that the chain needs at once. Its results may leave them.
func (c *chain) pressure(chainOf map[*ir.Value]*chain, machine Machine) (peak int) {
	live, registers := map[*ir.Value]bool{}, 0
	size := func(v *ir.Value) int { return max(v.Type.Size()/(4*machine.Lanes), 1) }
	for _, v := range slices.Backward(c.values) {
		if live[v] {
			registers -= size(v)
		}
		for _, arg := range v.Args() {
			if chainOf[arg] == c && !live[arg] {
				live[arg], registers = true, registers+size(arg)
			}
		}
		peak = max(peak, registers, 1)
	}
	return peak
}
