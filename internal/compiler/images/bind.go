package images

import (
	"slices"

	"vitro/internal/compiler/builtins"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/opt"
)

// Binding is what a kernel's code depends on of one argument. It is zero but for images and samplers.
type Binding struct {
	Format  Format
	Large   bool // the image has offsets beyond 31 bits
	Sampler Sampler
}

// NeedsBinding reports whether a kernel takes an image or a sampler.
func NeedsBinding(k *ir.Kernel) bool {
	return slices.ContainsFunc(k.Args, func(a ir.KernelArg) bool { return a.Opaque != "" })
}

// binder holds a kernel's images by their handles, and every sampler that it has.
type binder struct {
	f        *ir.Func
	images   map[uint64]*image
	handles  []uint64 // of the images, in order
	samplers []uint64
}

// Bind specialises a kernel, with a binding for each of its parameters. It inlines
// every call, and appends for each image the parameters that Layout.AppendArguments fills.
//
// It leaves variables in memory, for the tools. One of an image's type then holds the
// argument's position, counted from 1, and one of a sampler's type holds a Sampler.
func Bind(f *ir.Func, bindings []Binding) error {
	if err := opt.Inline(f); err != nil {
		return err
	}
	bind(f, bindings)
	return nil
}

func bind(f *ir.Func, bindings []Binding) {
	kernel := *f.Kernel
	kernel.Args = slices.Clone(kernel.Args)
	f.Kernel = &kernel
	bd := &binder{f: f, images: map[uint64]*image{}}
	for i, binding := range bindings {
		p, handle := f.Params[i], uint64(binding.Sampler)
		if kind, ok := KindOf(kernel.Args[i].Opaque); ok {
			handle = uint64(i + 1)
			bd.images[handle], bd.handles = bd.describe(p, kind, binding), append(bd.handles, handle)
		} else if kernel.Args[i].Opaque != SamplerType {
			continue
		}
		p.ReplaceUses(f.Const(p.Type, handle))
	}
	var calls []*ir.Value
	for v := range f.Values() {
		if builtins.IsImageCall(v) {
			calls = append(calls, v)
		}
		for _, arg := range v.Args() {
			if bits, ok := arg.ConstBits(); ok && arg.Type == ir.Ptr(ir.SpaceConstant) && !slices.Contains(bd.samplers, bits) {
				bd.samplers = append(bd.samplers, bits)
			}
		}
	}
	for _, v := range calls {
		replace(v, bd.call(ir.Before(v), v))
	}
}

// bindTypical binds a kernel that is only to be inspected, unless it is bound already.
func bindTypical(f *ir.Func) {
	for v := range f.Values() {
		if builtins.IsImageCall(v) {
			typical := Binding{Format: Format{RGBA, Unorm8}, Sampler: AddressEdge | Nearest}
			bind(f, slices.Repeat([]Binding{typical}, len(f.Params)))
			return
		}
	}
}

// replace removes an instruction in favour of its results: one, or none.
func replace(v *ir.Value, results []*ir.Value) {
	if v.Type == ir.Void {
		v.Remove()
	} else {
		v.Replace(results[0])
	}
}

// describe adds the parameters of the image whose pixels are at base.
func (bd *binder) describe(base *ir.Value, kind Kind, binding Binding) *image {
	m := &image{kind: kind, Binding: Binding{Format: binding.Format, Large: binding.Large}, base: base}
	add := func(t ir.Type) *ir.Value {
		bd.f.Kernel.Args = append(bd.f.Kernel.Args, ir.KernelArg{})
		return bd.f.NewParam("", t)
	}
	for range kind.Axes() {
		m.size = append(m.size, add(ir.I32))
	}
	for range kind.Axes() - 1 {
		m.pitch = append(m.pitch, add(ir.I64))
	}
	return m
}

// call emits what an image function does.
func (bd *binder) call(b *ir.Builder, v *ir.Value) []*ir.Value {
	return choose(b, v.Type, v.Arg(0), bd.handles, func(handle uint64) []*ir.Value {
		m := bd.images[handle]
		a := Access{image: *m}
		switch {
		case v.Sym == builtins.ReadImageBlock:
			return []*ir.Value{m.block(b, v.Arg(1), v.Arg(2), v.Type).read()}
		case v.Sym == builtins.WriteImageBlock:
			m.block(b, v.Arg(1), v.Arg(2), v.Arg(3).Type).write(v.Arg(3))
			return nil
		case v.Sym == builtins.WriteImage:
			a.coord, a.colour = v.Arg(1), v.Arg(2)
			return a.emit(b, v.Type)
		case v.Sym == builtins.ReadImage && len(v.Args()) == 2:
			a.coord = v.Arg(1)
			return a.emit(b, v.Type)
		case v.Sym == builtins.ReadImage:
			return choose(b, v.Type, v.Arg(1), bd.samplers, func(sampler uint64) []*ir.Value {
				a.Sampler, a.coord = Sampler(sampler), v.Arg(2)
				return a.emit(b, v.Type)
			})
		}
		return []*ir.Value{b.Resize(ir.OpZExt, m.query(b, v.Sym), v.Type)}
	})
}

// choose emits the code for the candidate that a handle stands for. If that cannot be
// traced it emits a test and code for each, of which promotion usually leaves one.
func choose(b *ir.Builder, t ir.Type, handle *ir.Value, candidates []uint64, emit func(uint64) []*ir.Value) []*ir.Value {
	if known, ok := trace(handle); ok && slices.Contains(candidates, known) {
		return emit(known)
	}
	switch {
	case len(candidates) == 0 && t == ir.Void:
		return nil
	case len(candidates) == 0:
		return []*ir.Value{b.Int(t, 0)}
	case len(candidates) == 1:
		return emit(candidates[0])
	}
	isFirst := b.Cmp(ir.EQ, b.Convert(ir.OpPtrToInt, handle, ir.I64), b.Func.Const(ir.I64, candidates[0]))
	return b.If(isFirst, 0,
		func() []*ir.Value { return emit(candidates[0]) },
		func() []*ir.Value { return choose(b, t, handle, candidates[1:], emit) })
}

// trace follows a handle back to a constant, through variables that are assigned once.
func trace(v *ir.Value) (handle uint64, ok bool) {
	const maxSteps = 256 // a variable may be assigned to itself
	for step := 0; v != nil && step < maxSteps; step++ {
		switch v.Op {
		case ir.OpIntToPtr, ir.OpPtrToInt:
			v = v.Arg(0)
		case ir.OpLoad:
			v = onlyValue(v.Arg(0), v.Type)
		case ir.OpExtract:
			i, _ := v.Arg(1).ConstInt()
			v = knownElement(v.Arg(0), int(i))
		default:
			return v.ConstBits()
		}
	}
	return 0, false
}

// onlyValue returns what a private variable is assigned, if nothing else can change it.
func onlyValue(variable *ir.Value, t ir.Type) (value *ir.Value) {
	if variable.Op != ir.OpAlloca {
		return nil
	}
	for _, use := range variable.Uses() {
		switch user := use.User; {
		case user.Op == ir.OpStore && use.Index == 0 && value == nil && user.Arg(1).Type == t:
			value = user.Arg(1)
		case user.Op != ir.OpLoad && user.Op != ir.OpDeclare:
			return nil
		}
	}
	return value
}

// knownElement returns the scalar that was put into element i of a vector, or nil.
func knownElement(v *ir.Value, i int) *ir.Value {
	for v.Op == ir.OpInsert {
		at, ok := v.Arg(2).ConstInt()
		if !ok {
			return nil
		}
		if int(at) == i {
			return v.Arg(1)
		}
		v = v.Arg(0)
	}
	switch {
	case v.Op == ir.OpBuild && i >= 0 && i < v.Type.Len():
		return v.Arg(i)
	case v.Op == ir.OpSplat:
		return v.Arg(0)
	}
	return nil
}

// query answers one of the get_image_ functions. An axis that the image lacks has one pixel.
func (m *image) query(b *ir.Builder, name string) *ir.Value {
	axis := 0
	switch name {
	case builtins.ImageOrder:
		return b.Int(ir.I32, int64(m.Format.Order))
	case builtins.ImageChannelType:
		return b.Int(ir.I32, int64(m.Format.Type))
	case builtins.ImageHeight:
		axis = 1
	case builtins.ImageDepth:
		axis = 2
	case builtins.ImageLayers:
		axis = m.kind.Dims()
	}
	if axis >= len(m.size) {
		return b.Int(ir.I32, 1)
	}
	return m.size[axis]
}
