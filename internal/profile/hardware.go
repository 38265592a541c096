package profile

import (
	"cmp"
	"errors"
	"sync"

	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/report/profiles"
)

// The hardware counters of a profile, which fit one pass.
const (
	bytesRead = iota
	bytesWritten
	l1Hits
	l1Misses
	l2Hits
	l2Misses
	warpCycles
	busyCycles
)

var hardwareCounters = []string{
	bytesRead: "dram__bytes_read", bytesWritten: "dram__bytes_write",
	l1Hits: "l1tex__t_sectors_lookup_hit", l1Misses: "l1tex__t_sectors_lookup_miss",
	l2Hits: "lts__t_requests_srcunit_tex_lookup_hit", l2Misses: "lts__t_requests_srcunit_tex_lookup_miss",
	warpCycles: "sm__warps_active", busyCycles: "sm__cycles_active",
}

// CheckHardware says why a profile cannot have a device's hardware counters, and what to do.
func CheckHardware(d device.Device) error {
	_, err := selectCounters(d)
	return err
}

func selectCounters(d device.Device) (device.CounterSet, error) {
	meter, err := device.MeterOf(d)
	if err != nil {
		return nil, err
	}
	return meter.Select(device.PerLaunch, hardwareCounters)
}

// countersOf returns the function that selects a device's counters, once. The caller holds the lock.
func (r *Recorder) countersOf(d device.Device) func() (device.CounterSet, error) {
	if r.counterSets[d] == nil {
		r.counterSets[d] = sync.OnceValues(func() (device.CounterSet, error) { return selectCounters(d) })
	}
	return r.counterSets[d]
}

// reading returns what to ask of a launch, or nil if its device has nothing to give.
func (r *Recorder) reading(l *core.LaunchRecord) *device.Reading {
	set, err := r.countersOf(l.Queue.Device)()
	if err != nil {
		return nil
	}
	return &device.Reading{Set: set, WantFlops: true}
}

func (r *Recorder) addReading(k *kernelTallies, l *core.LaunchRecord) {
	set, err := r.countersOf(l.Queue.Device)()
	reading := l.Reading
	if err == nil && (!reading.IsMeasured() || reading.Set != set) {
		err = errors.New("another tool had the launch")
		if reading != nil {
			err = cmp.Or(reading.Err, err)
		}
	}
	if err != nil {
		if !k.unmeasured {
			k.unmeasured = true
			r.append(label{Unmeasured: &reasonLabel{k.entry, err.Error()}})
		}
		return
	}
	if totals := r.hardwareTally(k, reading); totals != nil {
		totals.Add(totalsOf(reading))
	} else {
		r.unrecorded.count++
	}
}

// hardwareTally returns nil if there is no room for another.
func (r *Recorder) hardwareTally(k *kernelTallies, reading *device.Reading) *profiles.HardwareTotals {
	o := reading.Occupancy
	key := hardwareLabel{Kernel: k.entry, Limit: profiles.OccupancyLimit{
		Warps: o.Warps, MaxWarps: o.MaxWarps, By: string(o.Limit), Registers: o.Registers, LocalBytes: o.LocalBytes, GroupSize: o.GroupSize,
	}}
	if reading.NoFlops != nil {
		key.NoFlops = reading.NoFlops.Error()
	}
	if r.hardware[key] == nil {
		_, payload, err := r.ledger.appendWith(label{Hardware: &key}, bytesOf[profiles.HardwareTotals]())
		if err != nil {
			return nil
		}
		r.hardware[key] = &arrayAt[profiles.HardwareTotals](payload)[0]
	}
	return r.hardware[key]
}

func totalsOf(r *device.Reading) *profiles.HardwareTotals {
	n := r.Counts
	t := &profiles.HardwareTotals{
		Launches: 1, Time: r.Time, ReadBytes: n[bytesRead], WrittenBytes: n[bytesWritten],
		L1Hits: n[l1Hits], L1Misses: n[l1Misses], L2Hits: n[l2Hits], L2Misses: n[l2Misses],
		WarpCycles: n[warpCycles], WarpRoom: n[busyCycles] * uint64(r.Occupancy.MaxWarps),
	}
	if r.NoFlops == nil {
		t.Flops, t.FlopsTime = r.Flops, r.Time
	}
	return t
}
