package profiles

import (
	"cmp"
	"slices"
	"time"
)

// Hardware is what a GPU's own counters say of a kernel's launches.
type Hardware struct {
	HardwareTotals
	HardwareRates

	// Limit is that of the launches which took the most time, if they differ.
	Limit OccupancyLimit `json:"occupancy_limit"`
	// NoFlops says why the flops of some launches are not known.
	NoFlops string `json:"no_flops,omitempty"`
}

// HardwareTotals are sums over the launches that were measured.
type HardwareTotals struct {
	Launches     uint64        `json:"launches"`
	Time         time.Duration `json:"time_ns"`
	Flops        uint64        `json:"flops"`
	FlopsTime    time.Duration `json:"flops_time_ns"` // of the launches whose flops are known
	ReadBytes    uint64        `json:"memory_read_bytes"`
	WrittenBytes uint64        `json:"memory_written_bytes"`
	L1Hits       uint64        `json:"l1_hits"` // sectors
	L1Misses     uint64        `json:"l1_misses"`
	L2Hits       uint64        `json:"l2_hits"` // requests
	L2Misses     uint64        `json:"l2_misses"`
	WarpCycles   uint64        `json:"warp_cycles"` // the warps on each compute unit, summed over its cycles
	WarpRoom     uint64        `json:"warp_room"`   // the same, had each unit been full whenever it had any
}

// Add takes other's launches into t.
func (t *HardwareTotals) Add(other *HardwareTotals) {
	*t = HardwareTotals{
		t.Launches + other.Launches, t.Time + other.Time, t.Flops + other.Flops, t.FlopsTime + other.FlopsTime,
		t.ReadBytes + other.ReadBytes, t.WrittenBytes + other.WrittenBytes, t.L1Hits + other.L1Hits, t.L1Misses + other.L1Misses,
		t.L2Hits + other.L2Hits, t.L2Misses + other.L2Misses, t.WarpCycles + other.WarpCycles, t.WarpRoom + other.WarpRoom,
	}
}

// HardwareRates follow from the totals. Each is nil if there was nothing to divide by.
type HardwareRates struct {
	Bandwidth *float64 `json:"bytes_per_second,omitempty"`
	FlopRate  *float64 `json:"flops_per_second,omitempty"`
	L1HitRate *float64 `json:"l1_hit_rate,omitempty"`
	L2HitRate *float64 `json:"l2_hit_rate,omitempty"`
	Occupancy *float64 `json:"occupancy,omitempty"`
}

// Rates works out the rates.
func (t *HardwareTotals) Rates() HardwareRates {
	over := func(amount, whole float64) *float64 {
		if whole <= 0 {
			return nil
		}
		return new(amount / whole)
	}
	hits := func(hits, misses uint64) *float64 { return over(float64(hits), float64(hits)+float64(misses)) }
	return HardwareRates{
		Bandwidth: over(float64(t.ReadBytes)+float64(t.WrittenBytes), t.Time.Seconds()), FlopRate: over(float64(t.Flops), t.FlopsTime.Seconds()),
		L1HitRate: hits(t.L1Hits, t.L1Misses), L2HitRate: hits(t.L2Hits, t.L2Misses), Occupancy: over(float64(t.WarpCycles), float64(t.WarpRoom)),
	}
}

// An OccupancyLimit is the most warps that a compute unit can hold of a launch, and why no more.
type OccupancyLimit struct {
	Warps      int    `json:"warps"`
	MaxWarps   int    `json:"max_warps"`
	By         string `json:"by,omitempty"` // empty if the unit can be full
	Registers  int    `json:"registers"`
	LocalBytes int    `json:"local_bytes"`
	GroupSize  int    `json:"group_size"`
}

// AddHardware returns the sum of two, which it leaves as they are, and nil only if both are.
func AddHardware(a, b *Hardware) *Hardware {
	if a == nil && b == nil {
		return nil
	}
	a, b = cmp.Or(a, new(Hardware)), cmp.Or(b, new(Hardware))
	sum := *a
	if b.Time > a.Time || a.Launches == 0 {
		sum.Limit = b.Limit
	}
	sum.Add(&b.HardwareTotals)
	sum.HardwareRates, sum.NoFlops = sum.Rates(), cmp.Or(a.NoFlops, b.NoFlops)
	return &sum
}

// HasHardware reports whether the hardware counters were read for any kernel.
func (p *Profile) HasHardware() bool {
	return slices.ContainsFunc(p.Kernels, func(k Kernel) bool { return k.Hardware != nil })
}
