package nvidia

import (
	"math"

	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/simt"
	"vitro/internal/device"
)

// This file decides which work-items each of the card's blocks and threads runs.

// LocalSize suggests what a counted launch would use: whole warps along x, in groups of up to 256.
func (k *kernel) LocalSize(global [3]uint64) [3]uint64 { return counters.LocalSize(global) }

// tile returns the work-group for a kernel that cannot see its groups. It need not divide the range.
func tile(global [3]uint64, limits [3]int) (local [3]uint64) {
	room := uint64(256)
	for d, size := range global {
		local[d] = 1
		for local[d] < min(size, room, uint64(limits[d])) {
			local[d] *= 2
		}
		if d == 0 && global[1] >= 8 {
			local[d] = min(local[d], ir.WarpSize) // rows share what they read
		}
		room /= local[d]
	}
	return local
}

// plainPlan returns the fastest plan. If a kernel cannot see its groups, a
// large range gets blocks whose warps are full, and lie along the best axis.
func (k *kernel) plainPlan(r device.Range) *plan {
	const leastItems = 1 << 16
	limits, axis := k.module.device.info.MaxGroupSizes, k.traits.Axis
	switch {
	case r.HasLocal():
	case k.traits.GroupBlind:
		r.Local = tile(r.Global, limits)
	default:
		r.Local = k.LocalSize(r.Global)
	}
	local := r.Local
	if k.traits.GroupBlind && product(r.Global) >= leastItems {
		if axis != 0 && r.Global[axis] >= ir.WarpSize {
			if turned, err := k.turned(); err == nil { // or else the kernel runs as it was written
				k, r.Offset, r.Global, r.Local = turned, simt.Turned(r.Offset, axis), simt.Turned(r.Global, axis), [3]uint64{}
			}
		}
		if !r.HasLocal() || product(r.Local)%ir.WarpSize != 0 {
			r.Local = tile(r.Global, limits)
		}
	}
	p := k.newPlan(r, fastest)
	p.local = local
	return p
}

// chooseRounds has each thread run several work-items, if the kernel gains from that and enough threads are left.
func (p *plan) chooseRounds(mayShare bool) {
	// Each multiprocessor is to have so many blocks, or threads, that all finish at about one time.
	const leastBlocks, leastCooperatingBlocks, leastJointThreads = 32, 256, 3072
	t, units, size := p.kernel.traits, uint64(p.kernel.module.device.info.ComputeUnits), p.shape.Local
	perUnit := p.groups() / units
	dim, most := 0, min(uint64(t.Rounds), perUnit/leastBlocks)
	if t.Cooperates {
		most = min(uint64(t.Rounds), perUnit/leastCooperatingBlocks) // they may have loops, and take long
	}
	for d, joint := range t.Joint {
		if rounds := min(uint64(joint), p.launch.NumGroups[d], perUnit*product(size)/leastJointThreads); rounds > 1 && mayShare {
			dim, most = d, rounds
		}
	}
	// The last blocks may overhang the range, if they are few among many.
	const leastOverhung = 16
	groups := p.launch.NumGroups[dim]
	mayOverhang := t.GroupBlind && groups >= leastOverhung*most && (groups+most)*size[dim] <= math.MaxInt32
	for most > 1 && groups%most != 0 && !mayOverhang {
		most--
	}
	if most > 1 {
		p.spec.Rounds, p.spec.RoundsDim, p.spec.Overhang = int(most), dim, p.spec.Overhang || groups%most != 0
	}
}

// blocks returns the size of the grid that runs a box of work-groups.
func (p *plan) blocks(groups [3]uint64) [3]uint64 {
	if rounds := uint64(p.spec.Rounds); rounds > 1 {
		groups[p.spec.RoundsDim] = (groups[p.spec.RoundsDim] + rounds - 1) / rounds
	}
	return groups
}
