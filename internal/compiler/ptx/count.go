package ptx

import (
	"math/bits"
	"slices"
	"unsafe"

	"vitro/internal/compiler/ir"
)

// startCounts makes the warp's totals. Lane i of totals[n] keeps slot 32n+i, so
// that they take few registers, and reach memory in one request for each 32.
func (l *lockstep) startCounts() {
	for range StripeSlots(l.code.Counters.Slots) / ir.WarpSize {
		l.totals = append(l.totals, l.variable(ir.I64))
	}
}

// add adds a number that all lanes agree on to a slot.
func (l *lockstep) add(slot int64, n *ir.Value) { l.addTogether(tally{slot, n}) }

// addTogether takes one addition, for numbers of one type that go to different lanes of one total.
func (l *lockstep) addTogether(tallies ...tally) {
	b, total := l.b, l.totals[tallies[0].slot/ir.WarpSize]
	mine := b.Int(tallies[0].number.Type, 0)
	for _, t := range tallies {
		mine = b.Select(b.Cmp(ir.EQ, laneID(b), b.Int(ir.I32, t.slot%ir.WarpSize)), t.number, mine)
	}
	save(b, total, b.Op(ir.OpAdd, restore(b, total, ir.I64), b.Convert(ir.OpZExt, mine, ir.I64)))
}

// tally is a number for a slot.
type tally struct {
	slot   int64
	number *ir.Value
}

// addLater is add for a 32-bit number that is not under a branch of its own. It waits for the block's others.
func (l *lockstep) addLater(slot int64, n *ir.Value) {
	if slices.ContainsFunc(l.waiting, func(t tally) bool { return t.slot == slot || t.slot/ir.WarpSize != slot/ir.WarpSize }) {
		l.addWaiting()
	}
	l.waiting = append(l.waiting, tally{slot, n})
}

func (l *lockstep) addWaiting() {
	if len(l.waiting) > 0 {
		l.addTogether(l.waiting...)
		l.waiting = nil
	}
}

func (l *lockstep) flushCounts() {
	b := l.b
	stripe := with(b, ir.OpURem, register(b, "smid"), Stripes)
	row := b.Index(l.field(b, ir.Ptr(ir.SpaceGlobal), unsafe.Offsetof(Launch{}.Counts)), stripe, int64(8*ir.WarpSize*len(l.totals)))
	for i, variable := range l.totals {
		total := restore(b, variable, ir.I64)
		b.If(b.Cmp(ir.NE, total, b.Int(ir.I64, 0)), 0, func() []*ir.Value {
			slot := b.Index(row, with(b, ir.OpAdd, laneID(b), int64(i*ir.WarpSize)), 8)
			assemble(b, ir.Void, "red.relaxed.gpu.global.add.u64 [$0], $1;", slot, total)
			return nil
		}, nil)
	}
}

func (l *lockstep) count(v, active *ir.Value) {
	b, slot := l.b, v.Arg(0).Imm
	if !l.varies[v] && v.Count() == ir.CountSplits {
		return
	}
	part, mask := subgroup{b, ir.WarpSize, active}, l.mask
	some := b.Int(ir.Bool, 1)
	if !v.Arg(1).IsAllOnes() {
		part.active = b.Op(ir.OpAnd, active, v.Arg(1))
		mask = ballot(b, part.active)
		some = b.Cmp(ir.NE, mask, b.Int(ir.I32, 0))
	}
	switch v.Count() {
	case ir.CountLanes:
		l.addLater(slot, b.Op(ir.OpPopCount, mask))
		l.addLater(slot+1, b.Convert(ir.OpZExt, some, ir.I32))
	case ir.CountSplits:
		l.addLater(slot, b.Convert(ir.OpZExt, b.Op(ir.OpAnd, some, b.Cmp(ir.NE, mask, l.mask)), ir.I32))
	case ir.CountSum:
		l.add(slot, part.reduce(ir.OpAdd, v.Arg(2)))
	default:
		r := request{part, mask, v.Count(), b.Convert(ir.OpPtrToInt, v.Arg(2), ir.I64), v.Arg(3)}
		size, isSmall := r.smallSize()
		switch isPlain := isSmall && size <= int64(v.Align); {
		case isPlain && !l.varies[v] && r.count == ir.CountConflicts: // one place has none
		case isPlain && !l.varies[v]:
			l.addLater(slot, b.Convert(ir.OpZExt, some, ir.I32))
		case isPlain && r.count == ir.CountSectors:
			l.addLater(slot, r.sectors())
		default:
			r.footprint(int64(v.Align), func(n *ir.Value) { l.add(slot, n) })
		}
	}
}

// request is one access by the active lanes of a warp.
type request struct {
	subgroup
	mask          *ir.Value // of those lanes
	count         ir.Count
	address, size *ir.Value
}

// smallSize returns the size if it is a constant power of two that a sector holds.
func (r request) smallSize() (int64, bool) {
	size, fixed := r.size.ConstInt()
	return size, fixed && size >= 1 && size <= ir.SectorBytes && size&(size-1) == 0
}

// footprint gives add the request's sectors or conflicts, unless it sees that there are none.
func (r request) footprint(align int64, add func(*ir.Value)) {
	b := r.b
	size, isSmall := r.smallSize()
	aligned := func() {
		if r.count == ir.CountSectors {
			add(r.sectors())
		} else {
			r.conflicts(size, add)
		}
	}
	switch {
	case !isSmall:
		add(r.sweep())
	case align >= size:
		aligned()
	default:
		r.ifAny(b.Cmp(ir.NE, with(b, ir.OpAnd, r.address, size-1), b.Int(ir.I64, 0)), func() { add(r.sweep()) }, aligned)
	}
}

// ifAny has the whole warp take one arm or the other, as an active lane has cond or none does.
func (r request) ifAny(cond *ir.Value, then, otherwise func()) {
	arm := func(emit func()) func() []*ir.Value {
		return func() []*ir.Value {
			emit()
			return nil
		}
	}
	r.b.If(anyLane(r.b, r.b.Op(ir.OpAnd, r.active, cond)), ir.FlagUnlikely, arm(then), arm(otherwise))
}

func log2(n int64) int64 { return int64(bits.TrailingZeros64(uint64(n))) }

// sectors and conflicts are for a small power of two, at addresses that are multiples of it.
// Two lanes then touch the same sector, or the same banks, wholly or not at all. Matching
// takes the hardware a step for each distinct key, so the usual patterns do without it.

// sectors need only compare each lane with the one before it, if addresses rise with the lanes.
func (r request) sectors() *ir.Value {
	b := r.b
	key := with(b, ir.OpAnd, r.address, -ir.SectorBytes)
	earlier := b.Op(ir.OpAnd, r.mask, register(b, "lanemask.lt"))
	previous := shuffle(b, "idx", key, lastOf(b, earlier))
	follows := b.Op(ir.OpAnd, r.active, b.Cmp(ir.NE, earlier, b.Int(ir.I32, 0)))
	leaders := b.If(anyLane(b, b.Op(ir.OpAnd, follows, b.Cmp(ir.ULT, key, previous))), ir.FlagUnlikely,
		func() []*ir.Value { return []*ir.Value{r.leaders(key)} },
		func() []*ir.Value {
			return []*ir.Value{b.Op(ir.OpXor, r.mask, ballot(b, b.Op(ir.OpAnd, follows, b.Cmp(ir.EQ, key, previous))))}
		})
	return b.Op(ir.OpPopCount, leaders[0])
}

// conflicts finds none if all lanes are within one pass over the banks, below the last.
func (r request) conflicts(size int64, add func(*ir.Value)) {
	const passBytes = ir.Banks * ir.BankBytes
	b, address := r.b, r.b.Convert(ir.OpTrunc, r.address, ir.I32)
	if size < ir.BankBytes {
		size, address = ir.BankBytes, with(b, ir.OpAnd, address, -ir.BankBytes)
	}
	last := shuffle(b, "idx", address, lastOf(b, r.mask))
	r.ifAny(b.Cmp(ir.UGE, b.Op(ir.OpSub, last, address), b.Int(ir.I32, passBytes)), func() {
		peers := r.mask // the lanes that want the same banks as this one
		for bit := size; bit < passBytes; bit *= 2 {
			isSet := b.Cmp(ir.NE, with(b, ir.OpAnd, address, bit), b.Int(ir.I32, 0))
			set := ballot(b, isSet)
			peers = b.Op(ir.OpAnd, peers, b.Select(isSet, set, b.Not(set)))
		}
		passes, units := r.serve(address, peers)
		add(b.Op(ir.OpSub, passes, with(b, ir.OpUDiv, with(b, ir.OpAdd, units, passBytes/size-1), passBytes/size)))
	}, func() {})
}

// serve does as the banks would. In each pass, each serves its last waiting lane and those with the same address.
func (r request) serve(address, peers *ir.Value) (passes, units *ir.Value) {
	b, zero := r.b, r.b.Int(ir.I32, 0)
	state := b.While([]*ir.Value{r.mask, zero, zero},
		func(state []*ir.Value) *ir.Value { return b.Cmp(ir.NE, state[0], zero) },
		func(state []*ir.Value) []*ir.Value {
			chosen := lastOf(b, b.Op(ir.OpAnd, peers, state[0]))
			waits := ballot(b, b.Cmp(ir.NE, shuffle(b, "idx", address, chosen), address))
			served := b.Op(ir.OpPopCount, ballot(b, b.Cmp(ir.EQ, chosen, laneID(b))))
			return []*ir.Value{b.Op(ir.OpAnd, state[0], waits), with(b, ir.OpAdd, state[1], 1), b.Op(ir.OpAdd, state[2], served)}
		})
	return state[1], state[2]
}

// lastOf returns the highest lane of a set, or -1.
func lastOf(b *ir.Builder, lanes *ir.Value) *ir.Value {
	return compute(b, ir.I32, "bfind.u32 $0, $1;", lanes)
}

// leaders returns one active lane for each distinct key.
func (r request) leaders(key *ir.Value) *ir.Value {
	b := r.b
	same := assemble(b, ir.I32, "match.any.sync.b64 $0, $1, -1;", key)
	earlier := b.Op(ir.OpAnd, b.Op(ir.OpAnd, same, r.mask), register(b, "lanemask.lt"))
	return ballot(b, b.Op(ir.OpAnd, r.active, b.Cmp(ir.EQ, earlier, b.Int(ir.I32, 0))))
}

func (r request) among(lanes *ir.Value) subgroup { return subgroup{r.b, ir.WarpSize, lanes} }

// sweep takes any request. Each round finds the lowest unit that is not yet counted,
// and counts on to the end of the longest access that has it. Lane i keeps bank i's words.
func (r request) sweep() *ir.Value {
	b, shift := r.b, log2(ir.SectorBytes)
	if r.count == ir.CountConflicts {
		shift = log2(ir.BankBytes)
	}
	first := with(b, ir.OpLShr, r.address, shift)
	end := with(b, ir.OpLShr, with(b, ir.OpAdd, b.Op(ir.OpAdd, r.address, r.size), 1<<shift-1), shift)
	left := func(done *ir.Value) *ir.Value { return b.Op(ir.OpAnd, r.active, b.Cmp(ir.UGT, end, done)) }
	inBankBelow := func(unit *ir.Value) *ir.Value {
		rest := b.Convert(ir.OpZExt, b.Op(ir.OpSub, b.Int(ir.I32, ir.Banks-1), laneID(b)), ir.I64)
		return with(b, ir.OpUDiv, b.Op(ir.OpAdd, unit, rest), ir.Banks)
	}
	zero := b.Int(ir.I64, 0)
	state := b.While([]*ir.Value{zero, zero, zero},
		func(state []*ir.Value) *ir.Value { return anyLane(b, left(state[0])) },
		func(state []*ir.Value) []*ir.Value {
			from := r.among(left(state[0])).reduce(ir.OpUMin, b.Op(ir.OpUMax, first, state[0]))
			to := r.among(b.Op(ir.OpAnd, r.active, b.Cmp(ir.ULE, first, from))).reduce(ir.OpUMax, end)
			return []*ir.Value{
				to, b.Op(ir.OpAdd, state[1], b.Op(ir.OpSub, to, from)),
				b.Op(ir.OpAdd, state[2], b.Op(ir.OpSub, inBankBelow(to), inBankBelow(from))),
			}
		})
	if r.count == ir.CountSectors {
		return state[1]
	}
	passes := r.among(b.Int(ir.Bool, 1)).reduce(ir.OpUMax, state[2])
	return b.Op(ir.OpSub, passes, with(b, ir.OpUDiv, with(b, ir.OpAdd, state[1], ir.Banks-1), ir.Banks))
}
