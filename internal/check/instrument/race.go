package instrument

import (
	"slices"
	"unsafe"

	"vitro/internal/compiler/ir"
)

// The flags of the routine conflict.
const (
	isSame = 1 << iota
	isLocal
	mayReset
)

// cell is one access's visit to the stamps of some bytes.
type cell struct {
	*rewriter
	b       *ir.Builder
	a       *access
	at      *ir.Value // from the start of the access
	offset  *ir.Value // from that of the object
	inLocal *ir.Value
	mine    *ir.Value
}

// eachCell visits the cells of an access, if they have stamps.
func (r *rewriter) eachCell(b *ir.Builder, a *access, visit func(cell)) {
	if len(a.checks) == 0 {
		return
	}
	ptr := a.pointer()
	offset, tracked := r.field(ptr, fieldOffset), r.field(ptr, fieldTracked)
	wanted := nonZero(b, tracked)
	if a.pool.shared && a.pool.Ratio() > MaxRatio {
		wanted = below(b, add(b, offset, a.bytes()), add(b, tracked, r.i64(1)))
	}
	if !r.Alignment {
		wanted = and(b, wanted, isMultiple(b, offset, a.pool.Cell))
	}
	when(b, wanted, ir.FlagLikely, func() {
		site := 2 * int64(a.site)
		if a.kind.isAtomic() {
			site++
		}
		local := r.isIn(b, a, ir.SpaceLocal)
		mine := b.Op(ir.OpOr, choose(b, local, r.now(b, localTime), r.now(b, globalTime)), r.i64(site))
		eachStep(b, a.bytes(), a.pool.Cell, nil, func(at *ir.Value, _ []*ir.Value) []*ir.Value {
			visit(cell{r, b, a, at, add(b, offset, at), local, mine})
			if !at.IsZero() {
				b.Block().Unroll = ir.UnrollNever
			}
			return nil
		})
	})
}

func (c cell) address(log Log) *ir.Value {
	return c.b.Index(c.field(c.a.pointer(), fieldStamps+field(log)), c.offset, c.a.pool.Scale())
}

func (c cell) load(log Log) *ir.Value { return c.b.Load(ir.I64, c.address(log), StampBytes) }

// store is volatile because another lane may store there too, which a load must be able to see.
func (c cell) store(log Log, stamp *ir.Value) {
	c.b.Store(c.address(log), stamp, StampBytes).Flags = ir.FlagVolatile
}

// isUnordered returns whether the highest bit in which a stamp differs from the access's own is in an id.
// Were it in a time or in the base, the stamp would be from before a barrier or from another launch.
func (c cell) isUnordered(stamp *ir.Value) *ir.Value {
	differs := c.b.Op(ir.OpXor, stamp, c.mine)
	inIDs := c.b.Op(ir.OpAnd, differs, c.word(unsafe.Offsetof(Header{}.Unordered)))
	return c.b.Cmp(ir.SGT, inIDs, c.b.Op(ir.OpXor, differs, inIDs))
}

// several returns a stamp with the spare bit set above each id that is not the access's own.
func (c cell) several(stamp *ir.Value) *ir.Value {
	b, ids := c.b, c.word(unsafe.Offsetof(Header{}.IDs))
	carries := b.Op(ir.OpAdd, b.Op(ir.OpAnd, b.Op(ir.OpXor, stamp, c.mine), ids), ids)
	return b.Op(ir.OpOr, stamp, b.Op(ir.OpAnd, carries, b.Not(ids)))
}

// conflict has another access judged. Wrote says whether that was a plain write.
func (c cell) conflict(other, wrote *ir.Value) {
	b, flags := c.b, 0
	if c.a.kind == plainWrite && c.a.told {
		flags = mayReset
	}
	all := choose(b, c.inLocal, c.i32(flags|isLocal), c.i32(flags))
	if c.a.kind == plainWrite && !wrote.IsZero() {
		all = b.Select(and(b, wrote, c.holdsItsValue()), b.Op(ir.OpOr, all, c.i32(isSame)), all)
	}
	c.call(b, "conflict", c.field(c.a.pointer(), fieldID), c.offset, c.mine, other, c.known(b), all)
}

// holdsItsValue returns whether memory holds what a plain write puts there.
func (c cell) holdsItsValue() *ir.Value {
	b, v, to := c.b, c.a.inst, c.a.pointer()
	value := v.Arg(1)
	if v.Op != ir.OpStore {
		size := int(c.a.pool.Cell)
		t := ir.Int(8 * min(size, 8)).Vector(max(size/8, 1))
		if to = b.Index(to, c.at, 1); v.Op == ir.OpCopy {
			value = b.Load(t, b.Index(value, c.at, 1), 1)
		} else {
			value = b.Splat(resize(b, value, t.Elem()), t.Len())
		}
	}
	return equals(b, collapse(b, b.Op(ir.OpXor, asInteger(b, b.Load(value.Type, to, 1)), asInteger(b, value))), 0)
}

// checkRaces compares an access, which has not run yet, with earlier ones. It also logs one that is not a plain write.
func (r *rewriter) checkRaces(b *ir.Builder, a *access) {
	r.eachCell(b, a, func(c cell) {
		c.compare()
		if a.kind == plainWrite {
			return
		}
		log := a.kind.log()
		old := c.load(log)
		next := b.Select(c.isUnordered(old), c.several(old), c.mine)
		c.store(log, next)
		last := c.load(log)
		when(b, b.Cmp(ir.NE, last, next), 0, func() { c.store(log, c.several(last)) })
	})
}

// compare has the stamps that are unordered judged. The first will do, unless atomics may yet put it in order.
func (c cell) compare() {
	b := c.b
	var other, wrote, found *ir.Value
	for _, log := range slices.Backward(c.a.checks) {
		stamp := c.load(log)
		unordered, isWrites := c.isUnordered(stamp), truth(b, log == Writes)
		switch {
		case c.acquires:
			when(b, unordered, ir.FlagUnlikely, func() { c.conflict(stamp, isWrites) })
		case found == nil:
			other, wrote, found = stamp, isWrites, unordered
		default:
			other, wrote, found = b.Select(unordered, stamp, other), and(b, wrote, b.Not(unordered)), b.Op(ir.OpOr, found, unordered)
		}
	}
	if found != nil {
		when(b, found, ir.FlagUnlikely, func() { c.conflict(other, wrote) })
	}
}

// stampWrite logs a write that has run, so that whoever sees the stamp sees the value. Of lanes
// that write one cell, all but the last find a stamp that is not theirs.
func (r *rewriter) stampWrite(b *ir.Builder, a *access) {
	stamp := func(c cell) { c.store(Writes, c.mine) }
	verify := func(c cell) {
		last := c.load(Writes)
		when(b, b.Cmp(ir.NE, last, c.mine), ir.FlagUnlikely, func() { c.conflict(last, truth(b, true)) })
	}
	if size, _ := a.bytes().ConstInt(); a.pool != nil && size == a.pool.Cell {
		r.eachCell(b, a, func(c cell) { stamp(c); verify(c) })
		return
	}
	r.eachCell(b, a, stamp) // one lane's last cell may be another's first
	r.eachCell(b, a, verify)
}
