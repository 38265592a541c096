package device

import (
	"math/bits"
	"time"

	"vitro/internal/compiler/counters"
)

// CountedPlan is a plan whose code keeps the exact counters. Its launches must have Counts.
type CountedPlan interface {
	Plan

	// Table says what the slots mean. It is equal for all plans of a kernel, on every device.
	Table() *counters.Table
}

// Counts is what one launch counted. A stream has filled it in when the launch is done.
type Counts struct {
	Table *counters.Table

	// Parts divides the work-groups, in their linear order, into equal runs, as
	// if that many sub-devices had shared the launch. There is at least one.
	Parts []Part
}

// Part is what one run of work-groups counted.
type Part struct {
	Slots []uint64
	Time  time.Duration // that the device spent on these groups
}

// NewCounts returns counts of zero.
func NewCounts(table *counters.Table, parts int) *Counts {
	c := &Counts{Table: table, Parts: make([]Part, max(parts, 1))}
	for i := range c.Parts {
		c.Parts[i].Slots = make([]uint64, table.Slots)
	}
	return c
}

// Groups returns which of a launch's work-groups belong to a part. It may have none.
func (c *Counts) Groups(part int, groups uint64) (first, end uint64) {
	start := func(part int) uint64 {
		high, low := bits.Mul64(groups, uint64(part))
		quotient, _ := bits.Div64(high, low, uint64(len(c.Parts)))
		return quotient
	}
	return start(part), start(part + 1)
}

// Slots returns the sums over all parts. The caller must not change them.
func (c *Counts) Slots() []uint64 {
	if len(c.Parts) == 1 {
		return c.Parts[0].Slots
	}
	sums := make([]uint64, c.Table.Slots)
	for _, part := range c.Parts {
		for i, n := range part.Slots {
			sums[i] += n
		}
	}
	return sums
}

// Total returns the counters of the whole launch.
func (c *Counts) Total() counters.Values { return c.Table.Total(c.Slots()) }
