package instrument

import "unsafe"

// Header starts the hidden argument of a checked launch. A Record for each of Kernel.Recorded
// follows it, and then the table of all memory. routines.cl declares the same layout.
type Header struct {
	// A stamp says who accessed a cell of memory, when and where. From its highest bits down, it holds
	// Base, which no other launch has, then the id and the time of each level, then the site.
	Base      uint64
	Levels    [NumLevels]Level
	IDs       uint64 // the bits of all the ids
	Unordered uint64 // those, and the spare bit above each id, which stands for several of them
	SiteMask  uint64

	Releases    uint64 // the address of a Release for each space and level, times ReleaseMask+1
	ReleaseMask uint64
	Knowledge   [64]uint64 // for each class of atomic address, the classes whose releases it passes on

	TableLength uint64
	Claimed     uint64 // of the hits
	Hits        [MaxHits]Hit
}

// The levels of a stamp. The time of each counts what puts its members in order.
const (
	GroupLevel    = iota // barriers
	SubgroupLevel        // sub-group barriers
	LaneLevel            // releases
	NumLevels
)

// Level says where a stamp has one id, and the time below it. A time that reaches TimeMask stays there.
type Level struct {
	Shift, Bits, IDMask uint64
	TimeStep, TimeMask  uint64
}

// Release is the time up to which a group, sub-group or work-item has published its accesses.
type Release struct{ Stamp, Classes uint64 }

// Record describes memory that only the launch knows.
type Record struct {
	From    uint64 // in the table, the lowest address that is taken to point into it
	Base    uint64
	Size    uint64
	Room    uint64 // Size, or 0 if it is read-only
	Written uint64 // the address of a shadow with 0xff for each byte that was written; 0 if all were
	Stamps  [NumLogs]uint64
	Tracked uint64 // how many of its bytes have stamps
}

// A Log is an array with the latest stamp, of one kind of access, for each cell.
type Log uint8

// The logs.
const (
	Reads Log = iota
	Updates
	Writes
	NumLogs
)

// StampBytes is the size of a stamp.
const StampBytes = 8

// MaxRatio is the most bytes of stamps, for each byte of a buffer, at which a Record must cover all of it or none.
const MaxRatio = 4

// MaxHits is how many different bugs a launch can record.
const MaxHits = 256

// MaxAgain is the Hit.Again beyond which a kernel ends its launch with a fault.
const MaxAgain = 1 << 24

// Hit is one bug. Its details are those of the first occurrence.
type Hit struct {
	Key   uint64
	Order uint64 // from 1, and set after the details
	Count uint64
	Again uint64 // how many occurrences were the same work-item's

	Kind   HitKind
	Site   uint64
	Item   uint64 // in a race a stamp, and otherwise the group's number times 1<<ItemShift plus the local one
	Other  uint64 // the stamp of a race's other side, the site of another barrier plus 1, or an origin
	Object uint64
	Offset uint64
	Bytes  uint64
}

// ItemShift is explained at Hit.Item.
const ItemShift = 16

// HitKind says what a kernel has found.
type HitKind uint64

// The kinds of hit.
const (
	Outside HitKind = iota + 1
	Misaligned
	ReadOnly
	UnsetAddress
	UnsetBranch
	UnsetStore
	Race
	SameValue
	Diverged
	OutsideImage
	OutsideArray // Offset is the subscript, and Other the number of elements
)

const (
	headerBytes = int64(unsafe.Sizeof(Header{}))
	recordBytes = int64(unsafe.Sizeof(Record{}))
)
