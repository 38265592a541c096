package core

import (
	"encoding/binary"
	"slices"
	"sync"

	"vitro/internal/compiler"
	"vitro/internal/compiler/images"
	"vitro/internal/device"
)

// Image is memory seen as pixels, from its first byte. It never changes, and keeps nothing alive.
type Image struct {
	images.Layout
	Memory *Memory
}

// Region is a block of pixels. Beyond an image's axes it has an origin of 0 and a size of 1.
type Region struct {
	Origin, Size [3]int64
}

// Whole returns the region of all the pixels.
func (m *Image) Whole() Region { return Region{Size: m.Size} }

// Rect returns the rows of a region, which must be within the image and not empty.
func (m *Image) Rect(r Region) (Rect, device.Extent, error) {
	for axis, size := range m.Size {
		if r.Size[axis] < 1 || r.Origin[axis] < 0 || r.Origin[axis] > size-r.Size[axis] {
			return Rect{}, device.Extent{}, errorf(ErrBounds, "%v pixels at %v of %v", r.Size, r.Origin, m.Layout)
		}
	}
	extent := device.Extent{r.Size[0] * m.Format.PixelBytes(), r.Size[1], r.Size[2]}
	return Rect{m.Memory.At(m.Offset(r.Origin)), m.Pitch[0], m.Pitch[1]}, extent, nil
}

// SetImage passes an image, which must be of the parameter's kind.
func (k *Kernel) SetImage(index int, m *Image) error {
	p, err := k.param(index, ImageArg)
	if err != nil {
		return err
	}
	if kind, _ := images.KindOf(p.Opaque); kind != m.Kind {
		return errorf(ErrArgKind, "argument %d of %s is an %s, not an %v", index, k.Name, p.Opaque, m.Kind)
	}
	return k.set(index, ImageArg, binary.LittleEndian.AppendUint64(nil, uint64(m.Memory.Addr)), argument{memory: m.Memory, image: m})
}

// SetSampler passes a sampler.
func (k *Kernel) SetSampler(index int, s images.Sampler) error {
	return k.set(index, SamplerArg, binary.LittleEndian.AppendUint64(nil, uint64(s)), argument{sampler: s})
}

// describeImages gives a launch its bindings, and the arguments that binding adds to its kernel.
func (l *launch) describeImages() {
	l.bindings = make([]images.Binding, len(l.args))
	for i, arg := range l.args {
		if l.bindings[i].Sampler = arg.sampler; arg.image != nil {
			l.bindings[i], l.Args = arg.image.Binding(), arg.image.AppendArguments(l.Args)
		}
	}
}

// bindImages gives a new launch the kernel for its bindings, if it has any.
func (l *launch) bindImages() (err error) {
	if l.bindings != nil {
		l.kernel, err = l.kernel.bound(l.bindings)
	}
	return err
}

// boundKernel is a kernel's code for some formats and samplers.
type boundKernel struct {
	bindings []images.Binding
	get      func() (*Kernel, error)
}

// bound returns the kernel that stands for k in launches with these bindings. It
// has k's exported fields, no arguments, and lasts as long as the module.
func (k *Kernel) bound(bindings []images.Binding) (*Kernel, error) {
	m := k.Module
	if !m.hold() {
		return nil, ErrReleased
	}
	defer m.drop()
	m.mu.Lock()
	known := m.bound[k.Name]
	i := slices.IndexFunc(known, func(b boundKernel) bool { return slices.Equal(b.bindings, bindings) })
	if i < 0 {
		i, known = len(known), append(known, boundKernel{bindings, sync.OnceValues(func() (*Kernel, error) { return k.bind(bindings) })})
		m.bound[k.Name] = known
	}
	m.mu.Unlock()
	return known[i].get()
}

func (k *Kernel) bind(bindings []images.Binding) (*Kernel, error) {
	p, err := compiler.BindImages(k.program, k.Name, bindings)
	if err != nil {
		return nil, err
	}
	loaded, err := k.Module.loaded.Derived(p)
	if err != nil {
		return nil, err
	}
	return &Kernel{Module: k.Module, Name: k.Name, Info: k.Info, Params: k.Params, Limits: k.Limits, Bindings: bindings, program: p, loaded: loaded}, nil
}
