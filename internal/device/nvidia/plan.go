package nvidia

import (
	"math"
	"time"

	"vitro/internal/compiler/counters"
	"vitro/internal/compiler/ptx"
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
