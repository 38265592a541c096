package ir

// WarpSize is the number of work-items, consecutive in their group's linear
// order, that an OpCount looks at together. It sees those that reach it in the
// same iteration of every enclosing loop.
const WarpSize = 32

// The memory system that OpCount models.
const (
	SectorBytes = 32
	Banks       = 32
	BankBytes   = 4
)

// Count is what an OpCount adds to its slot, in an array of 64-bit totals that
// the launch provides. Lanes whose boolean is false take no part, except in CountSplits.
type Count uint8

// The counts.
const (
	CountLanes     Count = iota // the lanes; and to the next slot 1, if there are any
	CountSplits                 // 1 if the lanes disagree on the boolean
	CountSum                    // i64: its sum
	CountSectors                // pointer, i64 size: the distinct sectors that the lanes touch
	CountConflicts              // pointer, i64 size: the passes over the banks beyond the fewest possible
)

var countTable = [...]struct {
	name     string
	operands int
}{{"lanes", 0}, {"splits", 0}, {"sum", 1}, {"sectors", 2}, {"conflicts", 2}}

func (c Count) String() string { return countTable[c].name }

// Slots returns how many consecutive slots the count adds to.
func (c Count) Slots() int {
	if c == CountLanes {
		return 2
	}
	return 1
}

// Count returns what an OpCount adds.
func (v *Value) Count() Count { return Count(v.Imm) }
