package nvidia

import (
	"math"

	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ptx"
	"vitro/internal/device"
)

// plan is the grids that make up a range, and the code that they run.
type plan struct {
	kernel  *kernel
	shape   device.Range // with its local size
	spec    ptx.Spec
	variant *variant
	launch  ptx.Launch // but for what differs from grid to grid

	isTailored bool // its launches look for a variant for their numbers
}

func (p *plan) LocalSize() [3]uint64   { return p.launch.EnqueuedSize }
func (p *plan) Table() *counters.Table { return p.variant.Counters }

func (p *plan) groups() uint64 {
	n := &p.launch.NumGroups
	return n[0] * n[1] * n[2]
}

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

func (k *kernel) Plan(r device.Range) (device.Plan, error) {
	switch {
	case r.HasLocal():
	case k.traits.GroupBlind:
		r.Local = tile(r.Global, k.module.device.info.MaxGroupSizes)
	default:
		r.Local = k.LocalSize(r.Global)
	}
	p, err := k.newPlan(r, false)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (k *kernel) PlanCounted(r device.Range) (device.CountedPlan, error) {
	p, err := k.newPlan(r, true)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (k *kernel) newPlan(r device.Range, counted bool) (p *plan, err error) {
	d := k.module.device
	p = &plan{
		kernel: k, shape: r,
		spec:   ptx.Spec{Arch: d.arch, Small: true, Counted: counted, Apart: len(k.traits.Inputs) > 0, Aligned: !counted},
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
	if k.traits.Rounds > 1 && p.spec.Small && !counted {
		p.spec.Rounds = p.rounds(d.info.ComputeUnits)
	}
	items := r.Global[0] * r.Global[1] * r.Global[2]
	p.isTailored = len(k.traits.Numbers) > 0 && items >= minTailoredItems && !counted && k.program == k.module.program
	p.variant, err = k.variant(p.spec)
	return p, err
}

// rounds returns how many work-groups a block is to run, which divides those along
// x and leaves each multiprocessor many blocks, so that all finish at about one time.
func (p *plan) rounds(multiprocessors int) int {
	rounds, leastBlocks := uint64(p.kernel.traits.Rounds), 32
	if p.kernel.traits.Cooperates {
		leastBlocks = 256 // they may have loops, and take long
	}
	for rounds > 1 && (p.launch.NumGroups[0]%rounds != 0 || p.groups()/rounds < uint64(leastBlocks*multiprocessors)) {
		rounds--
	}
	return int(rounds)
}

// variantFor returns the code that is right for some arguments.
func (p *plan) variantFor(args []byte) (*variant, error) {
	k, spec := p.kernel, p.spec
	spec.Apart, spec.Aligned = spec.Apart && k.areApart(args), spec.Aligned && k.areAligned(args)
	if p.isTailored {
		if v := k.tailored(spec, args); v != nil {
			return v, nil
		}
	}
	if spec == p.spec {
		return p.variant, nil
	}
	return k.variant(spec)
}

// grid is a box of work-groups of one size, which CUDA can launch.
type grid struct {
	first, groups, local [3]uint64
}

// eachGrid covers the work-groups from first up to end, in their linear order,
// and stops at an error.
func (p *plan) eachGrid(first, end uint64, limits [3]uint64, launch func(grid) error) error {
	n := p.launch.NumGroups
	for first < end {
		box := grid{first: [3]uint64{first % n[0], first / n[0] % n[1], first / n[0] / n[1]}, groups: [3]uint64{1, 1, 1}}
		taken := uint64(1)
		for d := 0; d < 3 && (d == 0 || box.groups[d-1] == n[d-1]); d++ {
			box.groups[d] = min(n[d]-box.first[d], (end-first)/taken)
			taken *= box.groups[d]
		}
		if err := p.cut(box, 0, limits, launch); err != nil {
			return err
		}
		first += taken
	}
	return nil
}

// cut divides a box, from dimension d on, at CUDA's limits and where its groups become smaller.
func (p *plan) cut(box grid, d int, limits [3]uint64, launch func(grid) error) error {
	if d == len(limits) {
		return launch(box)
	}
	size, global := p.launch.EnqueuedSize[d], p.launch.GlobalSize[d]
	whole := global / size
	if p.spec.Overhang {
		whole = p.launch.NumGroups[d]
	}
	for end := box.first[d] + box.groups[d]; box.first[d] < end; box.first[d] += box.groups[d] {
		box.groups[d], box.local[d] = min(min(end, whole)-box.first[d], limits[d]), size
		if box.first[d] == whole {
			box.groups[d], box.local[d] = 1, global%size
		}
		if err := p.cut(box, d+1, limits, launch); err != nil {
			return err
		}
	}
	return nil
}
