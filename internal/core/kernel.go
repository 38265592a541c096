package core

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"vitro/internal/compiler"
	"vitro/internal/compiler/images"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/simt"
	"vitro/internal/device"
)

// ArgKind says how an argument is given.
type ArgKind uint8

// The kinds of argument.
const (
	ValueArg   ArgKind = iota // by SetValue
	PointerArg                // by SetMemory or SetPointer
	LocalArg                  // by SetLocal
	ImageArg                  // by SetImage
	SamplerArg                // by SetSampler
)

// Param describes a kernel's parameter.
type Param struct {
	ir.KernelArg
	simt.ArgSlot
	Kind  ArgKind
	Space ir.Space // private for a value
}

// Kernel is an entry point and the arguments of its next launch. It keeps its
// module alive, but not the memory that its arguments name. Its exported fields never change.
type Kernel struct {
	Module *Module
	Name   string
	Info   *ir.Kernel
	Params []Param
	Limits device.Limits

	// Bindings is what the code of a LaunchRecord's kernel is bound to, if it takes images or samplers.
	Bindings []images.Binding

	program      *compiler.Program // the module's, or one that is bound to a launch's images
	loaded       device.Kernel
	needsBinding bool
	released     atomic.Bool

	mu      sync.Mutex
	block   []byte // local arguments are placed only in a launch's copy
	args    []argument
	lent    bool    // a launch has args, which must be copied before it changes
	last    *launch // the latest, whose plan serves any launch of the same range
	version uint64  // rises when an argument changes
}

// argument is what the argument block does not say of an argument.
type argument struct {
	set        bool
	memory     *Memory
	localBytes int64
	image      *Image
	sampler    images.Sampler
}

// Kernel returns a new kernel object, with no argument set.
func (m *Module) Kernel(name string) (*Kernel, error) {
	f := m.Program.Module.Func(name)
	if f == nil || f.Kernel == nil {
		return nil, errorf(ErrKernelName, "%q", name)
	}
	if !m.hold() {
		return nil, ErrReleased
	}
	loaded, err := m.loaded.Kernel(name)
	if err != nil {
		m.drop()
		return nil, err
	}
	params, size := paramsOf(f)
	return &Kernel{
		Module: m, Name: name, Info: f.Kernel, Params: params, Limits: loaded.Limits(),
		program: m.Program, needsBinding: images.NeedsBinding(f.Kernel),
		loaded: loaded, block: make([]byte, size), args: make([]argument, len(params)),
	}, nil
}

func paramsOf(f *ir.Func) (params []Param, blockSize int) {
	slots, blockSize := simt.ArgLayout(f)
	for i, v := range f.Params {
		p := Param{KernelArg: f.Kernel.Args[i], ArgSlot: slots[i]}
		switch _, isImage := images.KindOf(p.Opaque); {
		case !v.Type.IsPtr() || v.Flags.Has(ir.FlagByValue):
		case p.Opaque == images.SamplerType:
			p.Kind = SamplerArg
		case isImage:
			p.Kind, p.Space = ImageArg, ir.SpaceGlobal
		case v.Type.Space == ir.SpaceLocal:
			p.Kind, p.Space = LocalArg, ir.SpaceLocal
		default:
			p.Kind, p.Space = PointerArg, v.Type.Space
		}
		params = append(params, p)
	}
	return params, blockSize
}

// Clone returns another kernel object, with the same arguments.
func (k *Kernel) Clone() (*Kernel, error) {
	clone, err := k.Module.Kernel(k.Name)
	if err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	clone.block, clone.args = slices.Clone(k.block), slices.Clone(k.args)
	return clone, nil
}

// Release lets go of the module. Commands made from k stay valid while a queue
// or list has them. A second call does nothing.
func (k *Kernel) Release() {
	if !k.released.Swap(true) {
		k.Module.drop()
	}
}

// SetValue copies the bytes of a scalar, vector or struct.
func (k *Kernel) SetValue(index int, value []byte) error {
	return k.set(index, ValueArg, value, argument{})
}

// SetMemory passes the address of m, or for nil a null pointer.
func (k *Kernel) SetMemory(index int, m *Memory) error {
	if m == nil {
		return k.setAddress(index, Place{})
	}
	return k.setAddress(index, m.At(0))
}

// SetPointer passes any address. If it is in an allocation, launches keep that alive.
func (k *Kernel) SetPointer(index int, addr uintptr) error {
	return k.setAddress(index, k.Module.Context.At(addr))
}

func (k *Kernel) setAddress(index int, p Place) error {
	var value [8]byte
	binary.LittleEndian.PutUint64(value[:], uint64(p.Addr))
	return k.set(index, PointerArg, value[:], argument{memory: p.Memory})
}

// SetLocal gives each work-group that many bytes of local memory.
func (k *Kernel) SetLocal(index int, size int64) error {
	const huge = 1 << 40 // beyond any device's limit, yet safe to add up
	if _, err := k.param(index, LocalArg); err == nil && size <= 0 {
		return errorf(ErrArgSize, "%d bytes of local memory", size)
	}
	var offset [8]byte
	return k.set(index, LocalArg, offset[:], argument{localBytes: min(size, huge)})
}

func (k *Kernel) param(index int, kind ArgKind) (*Param, error) {
	if index < 0 || index >= len(k.Params) {
		return nil, errorf(ErrArgIndex, "%s has %d arguments", k.Name, len(k.Params))
	}
	if k.Params[index].Kind != kind {
		return nil, errorf(ErrArgKind, "argument %d of %s", index, k.Name)
	}
	return &k.Params[index], nil
}

func (k *Kernel) set(index int, kind ArgKind, value []byte, arg argument) error {
	p, err := k.param(index, kind)
	if err != nil {
		return err
	}
	if len(value) != p.Size {
		return errorf(ErrArgSize, "argument %d of %s has %d bytes, not %d", index, k.Name, p.Size, len(value))
	}
	arg.set = true
	k.mu.Lock()
	if slot := k.block[p.Offset:][:p.Size]; arg != k.args[index] || string(slot) != string(value) {
		copy(slot, value)
		if k.lent && arg != k.args[index] {
			k.args, k.lent = slices.Clone(k.args), false
		}
		if !k.lent {
			k.args[index] = arg
		}
		k.version++
	}
	k.mu.Unlock()
	return nil
}

// LocalBytes returns the local memory of a work-group, with that of the arguments set so far.
func (k *Kernel) LocalBytes() int64 {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.localBytes()
}

func (k *Kernel) localBytes() int64 {
	total := k.Limits.LocalBytes
	for _, arg := range k.args {
		total += arg.localBytes
	}
	return total
}

// LocalSize suggests a work-group size that divides a global size with no zero in it.
func (k *Kernel) LocalSize(global [3]uint64) [3]uint64 {
	if required, ok := k.requiredSize(); ok {
		return required
	}
	return k.loaded.LocalSize(global)
}

func (k *Kernel) requiredSize() (size [3]uint64, ok bool) {
	for d, n := range k.Info.GroupSize {
		size[d] = uint64(n)
	}
	return size, size[0] != 0
}
