package cpu

import (
	"math/bits"
	"time"

	"vitro/internal/compiler/simt"
	"vitro/internal/compiler/x86"
	"vitro/internal/device"
)

const (
	// A range that the kernel lets us cut freely gets this many tiles for each
	// thread, to balance the load, but none longer than maxTileLength.
	tilesPerThread = 64
	maxTileLength  = 16 << 10

	// A local size of our choice aims at this many groups for each thread, and
	// stays within what kernels that were written for GPUs expect.
	groupsPerThread = 4
	maxChosenItems  = 256

	// A range this narrow gets a variant of its own, if that many rows can share a group.
	maxColumnWidth = 3
	minColumnRows  = 8

	// Otherwise, if it has this many work-items, it gets a narrower gang.
	minNarrowItems = 1 << 14
	minLanes       = 4

	// A launch of a bulky kernel with more work-items than this waits for good code.
	maxQuickItems = 1 << 17
)

// plan is a variant and the work-groups that it is to run.
type plan struct {
	kernel  *kernel
	variant *variant
	shape   simt.Launch
	groups  uint64
	items   float64
	local   [3]uint64 // as the program sees it
}

func (p *plan) LocalSize() [3]uint64 { return p.local }

func (k *kernel) Plan(r device.Range) (device.Plan, error) {
	if p := k.planTurned(r); p != nil {
		return p, nil
	}
	p, err := k.plan(r)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (k *kernel) plan(r device.Range) (*plan, error) {
	config := &k.module.device.config
	spec := x86.Spec{ISA: config.ISA, Axis: k.axis, Width: config.Width, Small: !config.Generic && isSmall(&r)}
	spec.Streaming = k.outgrowsCache(&r)
	local := r.Local
	if k.traits.GroupBlind && !config.Generic {
		local, spec = k.cut(r.Global, spec)
	} else {
		if !r.HasLocal() {
			local = k.chooseLocal(r.Global, k.info.UnevenGroups)
		}
		spec = k.specialize(spec, local, r.Global)
	}
	spec.Quick = k.program.Bulky && config.TuneAfter != 0 && config.Width == 0 && r.Global[0]*r.Global[1]*r.Global[2] <= maxQuickItems
	return k.newPlan(r, local, spec)
}

// cut chooses the work-groups of a kernel that cannot observe them, and the variant that suits them.
func (k *kernel) cut(global [3]uint64, spec x86.Spec) ([3]uint64, x86.Spec) {
	items, threads := global[0]*global[1]*global[2], uint64(k.module.device.info.ComputeUnits)
	lanes, tile := uint64(spec.ISA.Lanes()), k.traits.Tile
	if spec.Width != 0 {
		return k.tile(global, tile), spec
	}
	// So few work-items cannot fill half a register on each thread. Their own loops may.
	if k.traits.HasLoops && items < lanes/2*threads {
		spec.Width = 1
		return [3]uint64{1, 1, 1}, spec
	}
	if local, ok := k.column(global); ok {
		return local, k.specialize(spec, local, global)
	}
	if global[0]*2 <= uint64(tile[0]) && items >= minNarrowItems {
		spec.Width = 1 << (bits.Len64(global[0]) - 1)
		if spec.Width < minLanes {
			spec.Width = 1
		}
		tile = [3]int{spec.Width, 1, 1}
	}
	return k.tile(global, tile), spec
}

// specialize gives a spec the local size, if all groups have it.
func (k *kernel) specialize(spec x86.Spec, local, global [3]uint64) x86.Spec {
	if !k.module.device.config.Generic && divides(local, global) {
		spec.LocalSize = [3]int{int(local[0]), int(local[1]), int(local[2])}
	}
	return spec
}

// newPlan returns the plan that cuts a range into groups of the size local.
func (k *kernel) newPlan(r device.Range, local [3]uint64, spec x86.Spec) (*plan, error) {
	v, err := k.variant(spec)
	if err != nil {
		return nil, err
	}
	p := &plan{kernel: k, variant: v, groups: 1, items: 1, local: r.Local}
	if !r.HasLocal() {
		p.local = local
	}
	p.shape = simt.Launch{GlobalSize: r.Global, GlobalOffset: r.Offset, LocalSize: local, WorkDim: uint64(r.Dims)}
	for d, size := range r.Global {
		p.shape.NumGroups[d] = ceilDiv(size, local[d])
		p.groups *= p.shape.NumGroups[d]
		p.items *= float64(size)
	}
	return p, nil
}

// outgrowsCache reports whether a launch writes more than the last cache holds.
func (k *kernel) outgrowsCache(r *device.Range) bool {
	items := float64(r.Global[0]) * float64(r.Global[1]) * float64(r.Global[2])
	return items*float64(k.traits.OutputBytes) > float64(k.module.device.info.CacheBytes)
}

func isSmall(r *device.Range) bool {
	return r.Offset == [3]uint64{} && max(r.Global[0], r.Global[1], r.Global[2]) < 1<<31
}

func divides(local, global [3]uint64) bool {
	return global[0]%local[0] == 0 && global[1]%local[1] == 0 && global[2]%local[2] == 0
}

func ceilDiv(n, d uint64) uint64 { return (n + d - 1) / d }

// column cuts a range whose rows would leave most lanes idle into groups of whole rows, if some
// divide it. The gangs of a variant for that size run on across the ends of the rows.
func (k *kernel) column(global [3]uint64) (local [3]uint64, ok bool) {
	if global[0] > maxColumnWidth || global[0]*2 > uint64(k.traits.Tile[0]) {
		return local, false
	}
	groups := uint64(k.module.device.info.ComputeUnits) * groupsPerThread
	rows := max(min(global[1]*global[2]/groups, maxChosenItems/global[0]), 1)
	height := bestDivisor(global[1], rows, minColumnRows)
	depth := bestDivisor(global[2], rows/height, minColumnRows)
	return [3]uint64{global[0], height, depth}, height*depth >= minColumnRows
}

// tile cuts a range into long rows, which the hardware's prefetchers follow best. Short ones are stacked.
func (k *kernel) tile(global [3]uint64, gang [3]int) [3]uint64 {
	width, height := uint64(gang[0]), uint64(gang[1])
	threads := uint64(k.module.device.info.ComputeUnits)
	// Half a gang on each of two threads takes no longer than the whole on one.
	for width > minLanes && k.traits.HasLoops && ceilDiv(global[0], width)*ceilDiv(global[1], height)*global[2] < threads {
		width /= 2
	}
	rows := ceilDiv(global[1], height) * global[2]
	tiles := threads * tilesPerThread
	perRow := max(ceilDiv(tiles, rows), ceilDiv(global[0], maxTileLength))
	length := ceilDiv(ceilDiv(global[0], perRow), width) * width
	stack := max(min(rows/tiles, maxTileLength/(length*height)), 1)
	tall := min(stack, ceilDiv(global[1], height))
	return [3]uint64{min(length, global[0]), min(tall*height, global[1]), min(stack/tall, global[2])}
}

func (k *kernel) LocalSize(global [3]uint64) [3]uint64 { return k.chooseLocal(global, false) }

// chooseLocal picks the largest groups that fill the vector lanes and still give each thread several.
func (k *kernel) chooseLocal(global [3]uint64, uneven bool) (local [3]uint64) {
	tile := k.traits.Tile
	groups := uint64(k.module.device.info.ComputeUnits) * groupsPerThread
	budget := max(min(global[0]*global[1]*global[2]/groups, maxChosenItems), uint64(tile[0]*tile[1]))
	for d, size := range global {
		most := budget
		if d == 0 {
			most /= min(uint64(tile[1]), global[1])
		}
		step := uint64(tile[d])
		local[d] = bestDivisor(size, most, step)
		if uneven && local[d]%step != 0 && size > most && most >= step {
			local[d] = most / step * step
		}
		budget /= local[d]
	}
	return local
}

// bestDivisor returns the largest divisor of n, up to most, that is a multiple
// of step or, if none is, the largest of all.
func bestDivisor(n, most, step uint64) uint64 {
	if n%step != 0 || step > most {
		step = 1
	}
	divisor := min(n, most) / step * step
	for n%divisor != 0 {
		divisor -= step
	}
	return divisor
}

// seemsShort reports whether the variant's latest speed would end the launch within soloLimit.
func (p *plan) seemsShort() bool {
	each := p.variant.itemPicoseconds.Load()
	return each != 0 && float64(each)*p.items < 1000*float64(soloLimit)
}

// note records that some of the plan's groups took that long on one thread.
func (p *plan) note(took time.Duration, groups uint64) {
	items := p.items * float64(groups) / float64(p.groups)
	p.variant.itemPicoseconds.Store(int64(1000*float64(took)/items) + 1)
}
