package metrics

import (
	"slices"

	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/metrics/ledger"
)

// The domains of the package's own sources.
const (
	activityDomain = 1
	counterDomain  = 2
)

// activitySource measures the device's time, and the threads' share in it. Kernels run their plain code.
type activitySource struct{}

func (activitySource) Configure(quantities []Quantity) (Configuration, error) {
	return &measurement{quantities: quantities}, nil
}

func (activitySource) Open(d device.Device) (Catalog, error) {
	groups := []GroupSpec{
		group("ComputeBasic", "Time, and how busy the compute units were. Kernels run at full speed.", activityDomain, computeBasic()),
		group("Transfers", "The copies and fills that finished, and their bytes.", activityDomain, transfers()),
	}
	if d.Info().Type != device.CPU {
		groups = groups[1:] // only its hardware knows when its compute units are busy
	}
	return Catalog{Groups: groups}, nil
}

// group returns a group for both ways of sampling, with the metrics that all of the package's have.
func group(name, description string, domain uint32, own []MetricSpec) GroupSpec {
	common := within("Device", []MetricSpec{
		{Name: "GpuTime", Kind: Duration, Units: "ns", Of: elapsed,
			Description: "In a query, the run times of its launches, copies and fills, summed. In a streamer, the length of the report. Counted launches take longer than plain ones."},
		{Name: "QueryBeginTime", Kind: Timestamp, Units: "ns", Of: begin,
			Description: "When the query's first command or the streamer's report began, on the clock of kernel timestamps."},
		{Name: "StreamMarker", Kind: Raw, Units: "value", Of: marker,
			Description: "The value of a streamer's marker in the report that it made, and 0 in all others."},
		{Name: "Launches", Kind: Count, Units: "launches", Of: launches,
			Description: "Kernel launches that finished. One that spans sub-devices is in the set of each."},
		{Name: "CountedLaunches", Kind: Count, Units: "launches", Of: countedLaunches, Limit: launches,
			Description: "Those of the launches that ran the slower code which keeps the exact counters."},
	})
	return GroupSpec{name, description, domain, EventBased | TimeBased, slices.Concat(common, own)}
}

// within sets the component of some metrics.
func within(component string, metrics []MetricSpec) []MetricSpec {
	for i := range metrics {
		metrics[i].Component = component
	}
	return metrics
}

func percent(name string, part, whole Quantity, description string) MetricSpec {
	return MetricSpec{Name: name, Description: description, Kind: Ratio, Units: "percent", Of: part, Per: whole, Scale: 100, Limit: whole}
}

// The names in capitals, and those that begin with Gpu, are the ones that outside profilers look for.
func computeBasic() []MetricSpec {
	busy := total(ledger.BusyTime)
	return within("Compute units", []MetricSpec{
		percent("GPU_BUSY", kernelTime, elapsed, "The share of GpuTime in which a kernel was running, from the start and end of each launch."),
		percent("XVE_ACTIVE", busy, capacity,
			"The time for which the threads had work-groups to run (ThreadTime), as a share of GpuTime times the compute units."),
		percent("XVE_STALL", idle, capacity,
			"The time for which compute units had no work-groups while a kernel ran (waking, or waiting for the others), as a share of GpuTime times the compute units. Waits for memory are not seen."),
		{Name: "ThreadTime", Kind: Duration, Units: "ns", Of: busy, Limit: capacity,
			Description: "The time from each thread's taking up a launch's work-groups to its finding none left, summed over the threads. It includes time that the system gave to others."},
	})
}

func transfers() []MetricSpec {
	metrics := []MetricSpec{{Name: "Transfers", Kind: Count, Units: "commands", Of: total(ledger.Transfers), Description: "Copies and fills that finished."}}
	for direction, name := range [...]string{
		core.HostToDevice: "HostToDevice", core.DeviceToHost: "DeviceToHost", core.DeviceToDevice: "DeviceToDevice",
		core.HostToHost: "HostToHost", core.Filling: "Fill",
	} {
		metrics = append(metrics, MetricSpec{
			Name: name + "Bytes", Kind: Throughput, Units: "bytes", Of: total(ledger.Bytes + direction),
			Description: "The sizes of the finished commands of one kind, summed: " + core.Direction(direction).String() + ".",
		})
	}
	return within("Memory", metrics)
}
