package simt

import "vitro/internal/compiler/ir"

func (k *kernel) isSpecialised() bool { return k.LocalSize[0] != 0 }

func (k *kernel) groupSize() int { return k.LocalSize[0] * k.LocalSize[1] * k.LocalSize[2] }

// specialise answers the queries that the configuration settles.
func (k *kernel) specialise() {
	for v := range k.Values() {
		if v.Op != ir.OpQuery {
			continue
		}
		size := k.LocalSize[v.Dim]
		switch q := v.Query(); {
		case (q == ir.QueryLocalSize || q == ir.QueryEnqueuedLocalSize) && size != 0:
			v.Replace(k.Const(ir.I64, uint64(size)))
		case q == ir.QueryLocalID && size == 1, q == ir.QueryGlobalOffset && k.Small:
			v.Replace(k.Const(ir.I64, 0))
		case q == ir.QueryMaxSubgroupSize:
			v.Replace(k.Const(ir.I64, uint64(k.subgroup)))
		}
	}
}

// localSize returns the extent of the running work-group.
func (k *kernel) localSize(b *ir.Builder, q ir.Query, dim int) *ir.Value {
	if k.isSpecialised() {
		return b.Int(ir.I64, int64(k.LocalSize[dim]))
	}
	return b.Query(q, dim)
}

// extent returns how many work-items the gangs must cover in each of their
// dimensions.
func (k *kernel) extent(b *ir.Builder) (sizes [3]*ir.Value) {
	for dim := range sizes {
		sizes[dim] = k.localSize(b, ir.QueryLocalSize, dim)
	}
	if k.gang.Flat {
		one := b.Int(ir.I64, 1)
		return [3]*ir.Value{b.Op(ir.OpMul, b.Op(ir.OpMul, sizes[0], sizes[1]), sizes[2]), one, one}
	}
	return sizes
}

// gangCounts returns the gangs of a work-group in each dimension. Where only
// the launch can tell, it is the most for a flat gang, and otherwise 0.
func (k *kernel) gangCounts() (counts [3]int) {
	sizes := k.LocalSize
	switch {
	case k.gang.Flat && k.isSpecialised():
		sizes = [3]int{k.groupSize(), 1, 1}
	case k.gang.Flat:
		sizes = [3]int{MaxGroupSize, 1, 1}
	}
	for dim, tile := range k.gang.Tile() {
		counts[dim] = ir.RoundUp(sizes[dim], tile) / tile
	}
	return counts
}

// gangID returns a gang's place in its work-group, in one dimension.
func (k *kernel) gangID(b *ir.Builder, dim int) *ir.Value {
	if k.gangCounts()[dim] == 1 {
		return b.Int(ir.I64, 0)
	}
	return b.Query(ir.QueryGang, dim)
}

// gangIndex numbers the gangs of a work-group, and returns how many there can
// be. A kernel with barriers is specialised or flat, so that is known.
func (k *kernel) gangIndex(b *ir.Builder) (index *ir.Value, count int) {
	index, count = b.Int(ir.I64, 0), 1
	for dim, n := range k.gangCounts() {
		index = b.Op(ir.OpAdd, index, scaled(b, k.gangID(b, dim), count))
		count *= n
	}
	return index, count
}

func scaled(b *ir.Builder, x *ir.Value, factor int) *ir.Value {
	return b.Op(ir.OpMul, x, b.Int(x.Type, int64(factor)))
}

// queryBelow asks for an index that is below n.
func queryBelow(b *ir.Builder, q ir.Query, dim, n int) *ir.Value {
	if n == 1 {
		return b.Int(ir.I64, 0)
	}
	return b.Query(q, dim)
}

// position returns origin plus a work-item's place among the gangs, in one of
// their dimensions. Terms that differ between registers come last, so that the
// registers share the rest of the sum.
func (k *kernel) position(b *ir.Builder, origin *ir.Value, dim int) *ir.Value {
	sum := b.Op(ir.OpAdd, origin, scaled(b, k.gangID(b, dim), k.gang.Tile()[dim]))
	switch dim {
	case 0:
		sum = b.Op(ir.OpAdd, sum, scaled(b, queryBelow(b, ir.QueryPart, 0, k.gang.Columns), k.gang.Lanes))
		return b.Op(ir.OpAdd, sum, queryBelow(b, ir.QueryLane, 0, k.gang.Lanes))
	case 1:
		return b.Op(ir.OpAdd, sum, queryBelow(b, ir.QueryPart, 1, k.gang.Rows))
	}
	return sum
}

// narrowPosition is the position from the group's origin, as an i32.
func (k *kernel) narrowPosition(b *ir.Builder, dim int) *ir.Value {
	return b.Emit(ir.OpTrunc, ir.I32, ir.Attrs{Flags: ir.FlagNoSignedWrap}, k.position(b, b.Int(ir.I64, 0), dim))
}

// id returns origin plus the local id.
func (k *kernel) id(b *ir.Builder, origin *ir.Value, dim int) *ir.Value {
	switch {
	case !k.gang.Flat:
		return k.position(b, origin, dim)
	case k.LocalSize[dim] == 1:
		return origin
	case k.isSpecialised() && k.LocalSize[dim] == k.groupSize():
		return k.position(b, origin, 0)
	}
	size := func(dim int) *ir.Value { return b.Convert(ir.OpTrunc, k.localSize(b, ir.QueryLocalSize, dim), ir.I32) }
	id := k.narrowPosition(b, 0)
	for lower := range dim {
		id = b.Op(ir.OpUDiv, id, size(lower))
	}
	if dim < 2 {
		id = b.Op(ir.OpURem, id, size(dim))
	}
	return b.Op(ir.OpAdd, origin, b.Convert(ir.OpSExt, id, ir.I64))
}

// lowerIDs writes local and global ids in terms of lane, register and gang.
func (k *kernel) lowerIDs() {
	for v := range k.Values() {
		if v.Op != ir.OpQuery || v.Query() != ir.QueryLocalID && v.Query() != ir.QueryGlobalID {
			continue
		}
		b, dim := ir.Before(v), int(v.Dim)
		origin := b.Int(ir.I64, 0)
		if v.Query() == ir.QueryGlobalID {
			origin = b.Op(ir.OpMul, b.Query(ir.QueryGroupID, dim), k.localSize(b, ir.QueryEnqueuedLocalSize, dim))
			if !k.Small {
				origin = b.Op(ir.OpAdd, origin, b.Query(ir.QueryGlobalOffset, dim))
			}
		}
		v.Replace(k.id(b, origin, dim))
	}
}

// guardEntry makes the lanes that lie beyond the work-group return at once, and
// returns the branch that does so, or nil if gangs always fill the group.
func (k *kernel) guardEntry() *ir.Value {
	if k.gang.Width() == 1 || k.isSpecialised() && k.groupSize()%k.gang.Width() == 0 {
		return nil
	}
	body := ir.SplitBefore(k.Entry().First())
	b := ir.AtEnd(k.Entry())
	inside := b.Int(ir.Bool, 1)
	for dim, size := range k.extent(b) {
		if k.gang.Tile()[dim] > 1 {
			inside = b.Op(ir.OpAnd, inside, b.Cmp(ir.SLT, k.narrowPosition(b, dim), b.Convert(ir.OpTrunc, size, ir.I32)))
		}
	}
	beyond := k.NewBlock()
	ir.AtEnd(beyond).Return()
	return b.Branch(inside, body, beyond)
}
