package nvidia

import (
	"math"
	"time"

	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ptx"
	"vitro/internal/compiler/simt"
	"vitro/internal/device"
)

// plan is the grids that make up a range, and the code that they run.
type plan struct {
	kernel  *kernel
	shape   device.Range // with its local size
	local   [3]uint64    // that the program is told, which a kernel that cannot see it need not run with
	spec    ptx.Spec
	variant *variant
	launch  ptx.Launch // but for what differs from grid to grid

	isTailored bool // its launches look for a variant for their numbers
}

func (p *plan) LocalSize() [3]uint64   { return p.local }
func (p *plan) Table() *counters.Table { return p.variant.Counters }

func (p *plan) groups() uint64 { return product(p.launch.NumGroups) }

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

// Plan expects buffers that are apart and aligned. It tailors nothing, since it serves the kernels that tools have rewritten.
func (k *kernel) Plan(r device.Range) (device.Plan, error) {
	p, err := k.plainPlan(r).compile()
	if err != nil {
		return nil, err
	}
	return p, nil
}

// PlanFor implements device.Tailor. The general variant and the tailored one are compiled at once. The
// launch waits for the second as long again as for the first, and so hardly at all if the first is at hand.
func (k *kernel) PlanFor(r device.Range, args []byte) (device.Plan, error) {
	p, start := k.plainPlan(r), time.Now()
	p.spec, _ = p.specFor(args)
	p.isTailored = len(p.kernel.traits.Numbers) > 0 && product(r.Global) >= minTailoredItems
	f := p.fitting(p.spec, args)
	if _, err := p.compile(); err != nil {
		return nil, err
	}
	if f != nil && f.variant.Load() == nil {
		f.await(time.Since(start))
	}
	return p, nil
}

func (k *kernel) PlanCounted(r device.Range) (device.CountedPlan, error) {
	p, err := k.newPlan(r, counting).compile()
	if err != nil {
		return nil, err
	}
	return p, nil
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

func product(sizes [3]uint64) uint64 { return sizes[0] * sizes[1] * sizes[2] }

// purpose is what a plan's code is for.
type purpose int

const (
	fastest  purpose = iota
	faithful         // each work-item makes its own accesses, so that the card's counters can be set beside the exact ones
	counting
)

// newPlan returns a plan that lacks its variant.
func (k *kernel) newPlan(r device.Range, purpose purpose) *plan {
	d, counted := k.module.device, purpose == counting
	p := &plan{
		kernel: k, shape: r, local: r.Local,
		spec:   ptx.Spec{Arch: d.arch, Small: true, Counted: counted, Apart: len(k.traits.Inputs) > 0, Aligned: !counted, Textured: len(k.traits.Textures) > 0 && !counted},
		launch: ptx.Launch{GlobalSize: r.Global, GlobalOffset: r.Offset, EnqueuedSize: r.Local, WorkDim: uint64(r.Dims)},
	}
	if v := k.module.variables; v != nil {
		p.launch.Variables = v.addr
	}
	uneven := false
	for i, size := range r.Global {
		groups := (size-1)/r.Local[i] + 1
		p.launch.NumGroups[i], p.spec.LocalSize[i] = groups, int(r.Local[i])
		p.spec.Small = p.spec.Small && r.Offset[i] == 0 && groups*r.Local[i] <= math.MaxInt32 && groups <= d.maxGrid[i]
		uneven = uneven || size%r.Local[i] != 0
	}
	if p.spec.Overhang = uneven && k.traits.GroupBlind && !counted; uneven && !p.spec.Overhang {
		p.spec.LocalSize, p.spec.Small = [3]int{}, false
	}
	if p.spec.Small && !counted {
		p.chooseRounds(purpose == fastest)
	}
	return p
}

func (p *plan) compile() (_ *plan, err error) {
	p.variant, err = p.kernel.variant(p.spec)
	return p, err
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

// specFor returns the most that may be assumed of some arguments, and their textures.
func (p *plan) specFor(args []byte) (spec ptx.Spec, textures [ptx.MaxTextures]uint64) {
	k, spec := p.kernel, p.spec
	spec.Apart = len(k.traits.Inputs) > 0 && k.areApart(args)
	if !spec.Counted {
		spec.Aligned = k.areAligned(args)
		textures, spec.Textured = k.findTextures(args)
	}
	return spec, textures
}

func (p *plan) fitting(spec ptx.Spec, args []byte) *fitting {
	if !p.isTailored {
		return nil
	}
	return p.kernel.fitting(spec, args)
}

// variantFor returns the best code at hand for some arguments, which have that spec.
func (p *plan) variantFor(spec ptx.Spec, args []byte) (*variant, error) {
	if f := p.fitting(spec, args); f != nil && f.variant.Load() != nil {
		return f.variant.Load(), nil
	}
	if spec == p.spec {
		return p.variant, nil
	}
	return p.kernel.variant(spec)
}
