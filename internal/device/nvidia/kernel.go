package nvidia

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/compiler/ptx"
	"vitro/internal/compiler/simt"
	"vitro/internal/device"
	"vitro/internal/device/nvidia/cuda"
)

// maxSpecialized is how many variants of a kernel are made for a local size. A
// program that tries more would spend its time compiling.
const maxSpecialized = 32

// kernel is an entry point and its variants.
type kernel struct {
	module  *module
	program *compiler.Program // the module's, or one derived from it
	name    string
	traits  *ptx.Traits
	slots   []simt.ArgSlot

	mu       sync.Mutex
	variants map[ptx.Spec]func() (*variant, error)

	tailor tailor
	turned func() (*kernel, error) // to traits.Axis
}

// variant is code that is ready to run.
type variant struct {
	*ptx.Code
	loaded cuda.Kernel
}

func newKernel(m *module, program *compiler.Program, name string) (*kernel, error) {
	start := time.Now()
	traits, err := ptx.Inspect(m.device.compiler, program, name)
	if errors.Is(err, simt.ErrTooLarge) {
		return nil, fmt.Errorf("%w: %w", device.ErrResources, err)
	} else if err != nil {
		return nil, err
	}
	m.compiled(name, time.Since(start))
	slots, size := simt.ArgLayout(program.Module.Func(name))
	if size > maxArgBytes {
		return nil, fmt.Errorf("%w: the arguments of %s have %d bytes, and the limit is %d", device.ErrResources, name, size, maxArgBytes)
	}
	return &kernel{
		turned: sync.OnceValues(func() (*kernel, error) {
			turned, err := ptx.Turn(program, name, traits.Axis)
			if err != nil {
				return nil, err
			}
			return newKernel(m, turned, name)
		}),
		tailor: tailor{fittings: map[ptx.Spec]*fitting{}},
		module: m, program: program, name: name, traits: traits, slots: slots, variants: map[ptx.Spec]func() (*variant, error){},
	}, nil
}

func (k *kernel) Limits() device.Limits {
	return device.Limits{
		MaxGroupSize: ptx.MaxGroupSize, GroupMultiple: ir.WarpSize, SubgroupSize: k.traits.SubgroupSize,
		LocalBytes: k.traits.LocalBytes, PrivateBytes: k.traits.PrivateBytes,
	}
}

// variant returns the code for a spec or, past the cap, for any local size.
func (k *kernel) variant(spec ptx.Spec) (*variant, error) {
	k.mu.Lock()
	if k.variants[spec] == nil && len(k.variants) >= maxSpecialized {
		spec.LocalSize = [3]int{}
	}
	get := k.variants[spec]
	if get == nil {
		get = sync.OnceValues(func() (*variant, error) { return k.build(spec) })
		k.variants[spec] = get
	}
	k.mu.Unlock()
	return get()
}

func (k *kernel) build(spec ptx.Spec) (*variant, error) {
	start := time.Now()
	code, err := ptx.Build(k.module.device.compiler, k.program, k.name, spec)
	if err != nil {
		return nil, err
	}
	v, err := k.load(code)
	if err == nil {
		k.module.compiled(k.name, time.Since(start))
	}
	return v, err
}

func (k *kernel) load(code *ptx.Code) (*variant, error) {
	loaded, err := k.module.load(code)
	if err != nil {
		return nil, fmt.Errorf("kernel %s: %w", k.name, err)
	}
	code.PTX = "" // the driver has its own copy
	return &variant{code, loaded}, nil
}

func (k *kernel) pointer(args []byte, arg int) uintptr {
	return uintptr(binary.LittleEndian.Uint64(args[k.slots[arg].Offset:]))
}

// number returns the bits of a scalar argument.
func (k *kernel) number(args []byte, arg int) uint64 {
	var word [8]byte
	copy(word[:k.slots[arg].Size], args[k.slots[arg].Offset:])
	return binary.LittleEndian.Uint64(word[:])
}

// areAligned reports whether a launch's inputs and outputs are all aligned for the widest access.
func (k *kernel) areAligned(args []byte) bool {
	isOff := func(arg int) bool { return k.pointer(args, arg)%ptx.Alignment != 0 }
	return !slices.ContainsFunc(k.traits.Inputs, isOff) && !slices.ContainsFunc(k.traits.Outputs, isOff)
}

// areApart reports whether no input of a launch is in the same allocation as an output.
func (k *kernel) areApart(args []byte) bool {
	buffer := func(arg int) (a *allocation, isNull bool) {
		addr := k.pointer(args, arg)
		return k.module.device.memory.find(addr), addr == 0
	}
	written := make([]*allocation, 0, 8)
	for _, arg := range k.traits.Outputs {
		if a, isNull := buffer(arg); !isNull {
			written = append(written, a) // memory from elsewhere is all nil, and so counts as one
		}
	}
	return !slices.ContainsFunc(k.traits.Inputs, func(arg int) bool {
		a, isNull := buffer(arg)
		return !isNull && slices.Contains(written, a)
	})
}
