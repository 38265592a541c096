package device

import (
	"errors"
	"time"
)

// Metered is a Device with performance counters in its hardware.
type Metered interface {
	// Meter loads what reads them, once. An error says what is missing, and what to do.
	Meter() (Meter, error)
}

// MeterOf returns the meter of any device that has one.
func MeterOf(d Device) (Meter, error) {
	if m, ok := d.(Metered); ok {
		return m.Meter()
	}
	return nil, errors.New("only a GPU has hardware counters that Vitro reads")
}

// MeterMode is a way of reading hardware counters. Each has its own, and a device does one at a time.
type MeterMode uint8

// The modes.
const (
	PerLaunch MeterMode = iota // see Reading
	Sampled                    // see CounterSet.Sample
)

// Meter reads hardware counters, which have their vendor's names. It is safe for concurrent use.
type Meter interface {
	Counters(mode MeterMode) []string

	// MaxWarps returns how many a compute unit holds at once.
	MaxWarps() int

	// Units returns what a counter counts, in the singular.
	Units(counter string) string

	// Fits returns the error that Select would, and keeps nothing.
	Fits(mode MeterMode, counters []string) error

	// Select fails unless the hardware can read the counters at once. It gives equal sets for equal arguments.
	Select(mode MeterMode, counters []string) (CounterSet, error)
}

// CounterSet is counters that are read together, in the order in which they were selected.
type CounterSet interface {
	// Sample starts to read a set of the mode Sampled at intervals, of at least MinSampleInterval.
	Sample(interval time.Duration) (Samples, error)
}

// MinSampleInterval is the shortest with which the host keeps up.
const MinSampleInterval = time.Millisecond

// Samples is a series of counts for all that a device does, whoever asked for it. One goroutine at a time uses it.
type Samples interface {
	// Next returns the oldest that it has not yet. After an error there will be no more.
	Next() ([]Sample, error)

	Close()
}

// Sample is the counts of an interval.
type Sample struct {
	Start, End Time
	Counts     []uint64
}

// Reading asks that a launch run alone on its device, under hardware counters. The stream has
// filled it in when the launch is done. The launch runs once on the program's memory whatever happens.
type Reading struct {
	Set       CounterSet // of the mode PerLaunch
	WantFlops bool

	// Err says why nothing was measured. Without it, what ran was plain code, even if the launch has Counts.
	Err       error
	Counts    []uint64
	Start     Time
	Time      time.Duration // as the hardware has it
	Occupancy Occupancy

	// Flops is the exact counter, if it was wanted and NoFlops does not say why there is none. It
	// comes, as do the launch's Counts, from a second run, on copies of the memory that the kernel writes.
	Flops   uint64
	NoFlops error
}

// IsMeasured reports whether there is a reading, and it has its counts.
func (r *Reading) IsMeasured() bool { return r != nil && r.Err == nil && r.Counts != nil }

// Occupancy says how many of a launch's warps a compute unit can hold at once, and why no more.
type Occupancy struct {
	Warps, MaxWarps int
	Limit           OccupancyLimit

	Registers  int // of a work-item
	LocalBytes int // of a work-group
	GroupSize  int
}

// OccupancyLimit is what runs out first.
type OccupancyLimit string

// The limits.
const (
	Unlimited          OccupancyLimit = ""
	LimitedByRegisters OccupancyLimit = "registers"
	LimitedByLocal     OccupancyLimit = "local memory"
	LimitedByGroupSize OccupancyLimit = "group size"
	LimitedByRange     OccupancyLimit = "too few work-groups"
)
