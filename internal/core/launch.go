package core

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"vitro/internal/compiler/images"
	"vitro/internal/compiler/simt"
	"vitro/internal/device"
)

// launch is the command that runs a kernel.
type launch struct {
	traits
	device.Launch
	kernel   *Kernel
	args     []argument
	bindings []images.Binding // nil unless the kernel takes an image or a sampler
	shape    device.Range     // as given
	version  uint64           // of the kernel's arguments

	// Measured sets these.
	interest Interest
	done     func(*LaunchRecord)
}

func (l *launch) submit(s device.Stream) error {
	if l.Plan == nil {
		return nil
	}
	return s.Launch(&l.Launch)
}

// Launch returns the command that runs k over a range, with the arguments that
// it has now. It compiles whatever that needs. Sizes beyond r.Dims are ignored,
// and a range without work-items does nothing.
func (k *Kernel) Launch(r device.Range) (Command, error) {
	if r.Dims < 1 || r.Dims > 3 {
		return nil, errorf(ErrDimensions, "%d", r.Dims)
	}
	for d := r.Dims; d < 3; d++ {
		r.Offset[d], r.Global[d], r.Local[d] = 0, 1, min(r.Local[0], 1)
	}
	l, ready, err := k.recall(r)
	if err != nil {
		return nil, err
	}
	if !ready {
		if err := l.bindImages(); err != nil {
			return nil, err
		}
		if l.Plan, err = l.kernel.plan(r, l.Args); err != nil {
			return nil, err
		}
		k.mu.Lock()
		k.last = l
		k.mu.Unlock()
	}
	return l, nil
}

// LocalSizeOf returns the size of a launch's work-groups, or zeros if c runs none.
func LocalSizeOf(c Command) (size [3]uint64) {
	if l, ok := c.(*launch); ok && l.Plan != nil {
		size = l.Plan.LocalSize()
	}
	return size
}

// recall makes a launch from as much of the latest as still holds. Unless it is ready, it lacks its plan.
func (k *Kernel) recall(r device.Range) (l *launch, ready bool, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	sameRange := k.last != nil && k.last.shape == r
	if sameRange && k.last.version == k.version {
		return k.last, true, nil
	}
	if l, err = k.snapshot(r); err != nil || !sameRange || !slices.Equal(l.bindings, k.last.bindings) {
		return l, false, err
	}
	l.kernel, l.Plan, k.last = k.last.kernel, k.last.Plan, l
	return l, true, nil
}

func (k *Kernel) snapshot(r device.Range) (*launch, error) {
	l := &launch{kernel: k, args: k.args, shape: r, version: k.version}
	k.lent = true
	l.Args = slices.Clone(k.block)
	l.root = device.Root(k.Module.Device)
	l.uses = append(make([]resource, 0, len(k.args)+1), k.Module)
	for i, arg := range k.args {
		switch {
		case !arg.set:
			return nil, errorf(ErrArgUnset, "argument %d of %s", i, k.Name)
		case arg.memory != nil:
			l.uses = append(l.uses, arg.memory)
		case arg.localBytes != 0:
			binary.LittleEndian.PutUint64(l.Args[k.Params[i].Offset:], uint64(l.LocalBytes))
			l.LocalBytes += (arg.localBytes + simt.ScratchAlign - 1) &^ (simt.ScratchAlign - 1)
		}
	}
	if k.needsBinding {
		l.describeImages()
	}
	if need, have := k.localBytes(), k.Module.Device.Info().LocalMemory; need > have {
		return nil, errorf(device.ErrResources, "%s needs %d bytes of local memory, and the device has %d", k.Name, need, have)
	}
	return l, nil
}

func (k *Kernel) plan(r device.Range, args []byte) (device.Plan, error) {
	if required, ok := k.requiredSize(); ok && !r.HasLocal() {
		r.Local = required
	}
	items, err := countItems(r)
	if err == nil && r.HasLocal() {
		err = k.checkGroups(r)
	}
	if err != nil || items == 0 {
		return nil, err
	}
	if !k.Module.hold() {
		return nil, ErrReleased
	}
	defer k.Module.drop()
	if tailor, ok := k.loaded.(device.Tailor); ok {
		return tailor.PlanFor(r, args)
	}
	return k.loaded.Plan(r)
}

func countItems(r device.Range) (uint64, error) {
	items := uint64(1)
	for d, size := range r.Global {
		var high uint64
		if high, items = bits.Mul64(items, size); high != 0 || items > math.MaxInt64 {
			return 0, errorf(ErrGlobalSize, "%v is 2^63 work-items or more", r.Global)
		}
		if r.Offset[d]+size < size {
			return 0, errorf(ErrOffset, "%v and the size %v overflow", r.Offset, r.Global)
		}
	}
	return items, nil
}

// CheckGroupSize returns the error that a launch would give for work-groups of that size, if any.
func (k *Kernel) CheckGroupSize(size [3]uint64) error {
	return k.checkGroups(device.Range{Global: size, Local: size})
}

func (k *Kernel) checkGroups(r device.Range) error {
	if required, ok := k.requiredSize(); ok && r.Local != required {
		return errorf(ErrGroupSize, "%s requires %v, not %v", k.Name, required, r.Local)
	}
	most, items := uint64(k.Limits.MaxGroupSize), uint64(1)
	for _, size := range r.Local {
		items *= min(size, most+1)
	}
	if items == 0 || items > most {
		return errorf(ErrGroupSize, "%v, where %s allows 1 to %d work-items", r.Local, k.Name, most)
	}
	for d, size := range r.Local {
		if limits := k.Module.Device.Info().MaxGroupSizes; size > uint64(limits[d]) {
			return errorf(ErrItemSize, "%v, where the device allows %v", r.Local, limits)
		}
		if r.Global[d]%size != 0 && !k.Info.UnevenGroups {
			return errorf(ErrGroupSize, "%v does not divide %v", r.Local, r.Global)
		}
	}
	return nil
}
