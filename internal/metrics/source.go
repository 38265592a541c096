package metrics

import (
	"time"

	"vitro/internal/core"
	"vitro/internal/device"
)

// Source is one way of measuring.
type Source interface {
	// Open returns what the source can measure on a root device, or why it is
	// missing. It is called once for each, when a tool first asks, and may load a library.
	Open(d device.Device) (Catalog, error)

	// Configure prepares to measure some of the catalog's quantities together.
	// The service keeps the result for as long as the group does not change.
	Configure(quantities []Quantity) (Configuration, error)
}

// Configuration measures a row: one number for each of its quantities.
type Configuration interface {
	NewCollector(d *Device) Collector

	// NewSampler may delay the schedule's start, and lengthen its period.
	NewSampler(d *Device, schedule *Schedule) (Sampler, error)
}

// Schedule says when a streamer's reports end.
type Schedule struct {
	Start  device.Time
	Period time.Duration
}

// Collector measures the commands of a query, any number of times.
type Collector interface {
	// Hooks see the commands between Begin and End, and no others.
	Hooks() *core.Hooks

	Begin()

	// End returns a row for each sub-device, or one if there is none.
	End() [][]uint64
}

// Sampler measures a device over intervals that follow each other. One goroutine at a time uses it.
type Sampler interface {
	// Poll takes in what has happened up to now, and returns the time up to which it knows all.
	Poll(now device.Time) (known device.Time)

	// Sample returns the row from the end of the last interval to a later time, valid until the next call.
	Sample(end device.Time, marker uint32) []uint64

	Close()
}

// Sampling is a set of the ways in which metrics can be collected.
type Sampling uint32

// The ways.
const (
	EventBased Sampling = 1 << iota // by a query
	TimeBased                       // by a streamer
)

// Quantity is a number that a source measures. The zero Quantity is none.
type Quantity struct {
	Code   uint32 // whose meaning is the source's
	Shared bool   // all sub-devices have the same number, so the device's is not their sum
}

// Kind says what sort of thing a metric tells.
type Kind uint8

// The kinds. A ratio is a float32, and every other value a uint64.
const (
	Duration Kind = iota
	Count
	Throughput
	Timestamp
	Ratio
	Raw
)

// MetricSpec defines a metric. Its value is Of or, for a ratio, Scale × Of / Per.
type MetricSpec struct {
	Name, Description, Component, Units string
	Kind                                Kind

	Of, Per Quantity
	Scale   float64
	Limit   Quantity // the most that Of could have been, if anything bounds it
}

// GroupSpec defines a group, which exists once for each way of sampling.
type GroupSpec struct {
	Name, Description string
	Domain            uint32
	Sampling          Sampling
	Metrics           []MetricSpec
}

// ProgrammableSpec defines a template for metrics.
type ProgrammableSpec struct {
	Name, Description, Component string
	Domain                       uint32
	Sampling                     Sampling
	Parameters                   []Parameter

	// Make gets one allowed value for each parameter. The user names and describes the metric.
	Make func(values []uint32) MetricSpec
}

// Parameter is a choice that a programmable leaves to the user. Its first value is the default.
type Parameter struct {
	Name   string
	Values []Choice
}

// Choice is an allowed value of a parameter.
type Choice struct {
	Value   uint32
	Meaning string
}

// Catalog is what a source offers.
type Catalog struct {
	Groups        []GroupSpec
	Programmables []ProgrammableSpec

	// Fits, if not nil, says why some metrics of the programmables cannot be collected together.
	Fits func(metrics []MetricSpec, sampling Sampling) error
}
