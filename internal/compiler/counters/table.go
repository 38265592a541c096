package counters

import "vitro/internal/compiler/ir"

// Table says what the slots of one instrumented kernel mean. It is plain data.
type Table struct {
	Slots    int
	Lines    []Line
	Terms    []Term
	Accesses []Access
}

// Line is a line of the user's source. It is zero for code without a position.
type Line struct {
	File   string
	Number int
}

// Term says that each unit in a slot adds Factor to a counter of a line.
type Term struct {
	Slot    int
	Line    int // an index into Table.Lines
	Counter Counter
	Factor  uint64
}

// Access describes the loads or stores that one instruction makes in one
// address space, for metrics that want more detail than the counters have.
type Access struct {
	Slot  int // holds the work-items that made it; the next, the warps
	Line  int // an index into Table.Lines
	Space ir.Space
	Store bool
	Bytes int64 // of each; 0 if that is known only at run time

	// These are not kept for constant memory.
	BytesSlot int // holds the sum of the sizes, if Bytes is 0
	CostSlot  int // holds the sectors, or the bank conflicts
}

// Excess returns the part of a global or local access's cost that it would not
// have if each request's bytes lay side by side.
func (a *Access) Excess(slots []uint64) uint64 {
	cost := slots[a.CostSlot]
	if a.Space == ir.SpaceLocal {
		return cost
	}
	return cost - min(cost, max(slots[a.Slot+1], (a.TotalBytes(slots)+ir.SectorBytes-1)/ir.SectorBytes))
}

// TotalBytes returns the bytes that all work-items moved in a global or local access.
func (a *Access) TotalBytes(slots []uint64) uint64 {
	if a.Bytes == 0 {
		return slots[a.BytesSlot]
	}
	return uint64(a.Bytes) * slots[a.Slot]
}

// Total returns the counters of the whole kernel, given the sums of the slots.
func (t *Table) Total(slots []uint64) (total Values) {
	for _, term := range t.Terms {
		total[term.Counter] += term.Factor * slots[term.Slot]
	}
	return total
}
