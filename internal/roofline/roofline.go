// Package roofline measures the peak rates of a device, by running small kernels on it.
package roofline

import (
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/compiler/cache"
	"vitro/internal/core"
	"vitro/internal/device"
	"vitro/internal/report/profiles"
)

//go:embed peaks.cl
var source string

const (
	runs = 9

	// With these, a core is busy for a few milliseconds: long enough to hide the launch, and short
	// enough that some run is not interrupted.
	itemsPerUnit = 1 << 13
	madsPerItem  = 12 << 10

	// The buffer is this many times the last cache, within the limits.
	cacheMultiple  = 4
	minBufferBytes = 64 << 20
	maxBufferBytes = 1 << 30

	// Other work has disturbed a measurement whose median run took this much longer than its best.
	disturbed = 1.25

	// A roof is kept only so long, since a steady load on the machine lowers it unnoticed.
	steadyLife    = 24 * time.Hour
	disturbedLife = 10 * time.Minute
)

// An entry is a roof in the cache.
type entry struct {
	Roof    profiles.Roof
	Expires time.Time
}

// Of returns the roof of a device. Measuring takes about half a second, and the result is cached.
// A device that states its peaks is not measured.
func Of(d device.Device) (profiles.Roof, error) {
	info, store := d.Info(), d.Compiler().Cache
	if info.RatedFlops > 0 && info.RatedBandwidth > 0 {
		return profiles.Roof{
			Device:    info.Name,
			Flops:     profiles.Peak{PerSecond: info.RatedFlops, Method: "Rated: a single-precision multiply-add on every lane, at the highest clock."},
			Bandwidth: profiles.Peak{PerSecond: info.RatedBandwidth, Method: "Rated: the width of the memory's bus times its highest rate."},
		}, nil
	}
	key := cache.NewKey("roof", info.Name, info.ISA, fmt.Sprint(info.ComputeUnits, info.GlobalMemory))
	var cached entry
	if saved, ok := store.Get(key); ok && json.Unmarshal(saved, &cached) == nil && time.Now().Before(cached.Expires) {
		return cached.Roof, nil
	}
	roof, steady, err := measure(d)
	if err != nil {
		return roof, fmt.Errorf("cannot measure the peak rates of %s: %w", info.Name, err)
	}
	life := disturbedLife
	if steady {
		life = steadyLife
	}
	if saved, err := json.Marshal(entry{roof, time.Now().Add(life)}); err == nil {
		store.Put(key, saved)
	}
	return roof, nil
}

func measure(d device.Device) (roof profiles.Roof, steady bool, err error) {
	rt := &core.Runtime{Devices: []device.Device{d}}
	context, b := rt.NewContext(d), bench{info: d.Info()}
	program, err := rt.Build(d, compiler.Source{Text: source}, "")
	if err != nil {
		return roof, false, err
	}
	if b.module, err = context.Load(d, program); err != nil {
		return roof, false, err
	}
	defer b.module.Release()
	size := min(max(cacheMultiple*b.info.CacheBytes, minBufferBytes), maxBufferBytes, b.info.MaxAllocation/4)
	if b.buffer, err = context.Alloc(d, device.DeviceMemory, size&^(1<<20-1), device.MinAlign); err != nil {
		return roof, false, err
	}
	defer b.buffer.Release()
	if b.queue, err = context.NewQueue(d, core.QueueOptions{}); err != nil {
		return roof, false, err
	}
	defer b.queue.Close()

	flops, flopsErr := b.flops()
	bandwidth, bandwidthErr := b.bandwidth()
	roof = profiles.Roof{
		Device:    b.info.Name,
		Flops:     flops.peak(fmt.Sprintf("single-precision multiply-adds on %d compute units with %s", b.info.ComputeUnits, b.info.ISA)),
		Bandwidth: bandwidth.peak(fmt.Sprintf("an update in place of %d MiB", b.buffer.Size>>20)),
	}
	return roof, flops.steady && bandwidth.steady, errors.Join(flopsErr, bandwidthErr)
}

// A bench runs the kernels of the source, each of which takes the buffer and an int.
type bench struct {
	info   *device.Info
	module *core.Module
	queue  *core.Queue
	buffer *core.Memory
}

// A rate is the best of several runs.
type rate struct {
	perSecond float64
	steady    bool
}

func (r rate) peak(what string) profiles.Peak {
	method := fmt.Sprintf("Measured, as the best of %d runs of %s.", runs, what)
	if !r.steady {
		method += " The machine was busy, so the true peak may be higher."
	}
	return profiles.Peak{PerSecond: r.perSecond, Method: method}
}

func (b *bench) flops() (best rate, err error) {
	items := min(int64(b.info.ComputeUnits)*itemsPerUnit, b.buffer.Size/4)
	for _, chains := range []int{3, 6, 12} {
		r, err := b.run(fmt.Sprint("chains", chains), items, madsPerItem/chains, 2*madsPerItem*items)
		if err != nil {
			return best, err
		}
		if r.perSecond > best.perSecond {
			best = r
		}
	}
	return best, nil
}

func (b *bench) bandwidth() (rate, error) {
	return b.run("update", b.buffer.Size/4, 1, 2*b.buffer.Size)
}

// run returns the rate of a kernel that does the given amount of work in each launch.
func (b *bench) run(name string, items int64, argument int, work int64) (rate, error) {
	k, err := b.module.Kernel(name)
	if err != nil {
		return rate{}, err
	}
	defer k.Release()
	if err := errors.Join(k.SetMemory(0, b.buffer), k.SetValue(1, binary.LittleEndian.AppendUint32(nil, uint32(argument)))); err != nil {
		return rate{}, err
	}
	launch, err := k.Launch(device.Range{Dims: 1, Global: [3]uint64{uint64(items)}})
	if err != nil {
		return rate{}, err
	}
	times := make([]time.Duration, 1+runs)
	for i := range times {
		start := time.Now()
		if err := errors.Join(b.queue.Enqueue(launch, nil, nil), b.queue.Finish(core.Forever)); err != nil {
			return rate{}, err
		}
		times[i] = time.Since(start)
	}
	return rateOf(work, times[1:]), nil // the first run wakes threads and touches pages
}

func rateOf(work int64, times []time.Duration) rate {
	slices.Sort(times)
	best, median := times[0].Seconds(), times[len(times)/2].Seconds()
	return rate{float64(work) / best, median < disturbed*best}
}
