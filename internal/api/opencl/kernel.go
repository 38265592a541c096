package opencl

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
	"vitro/internal/device"
)

type kernel struct {
	object
	*core.Kernel                // the first of instances, for what they have in common
	instances    []*core.Kernel // one for each of the program's modules
	program      *program
	staged       glue.Staged // the by-value arguments that have been set
}

// applyStaged gives the staged values to one of the kernel's instances.
func (k *kernel) applyStaged(instance *core.Kernel) error {
	for i, value := range k.staged.Values {
		if value != nil {
			if err := instance.SetValue(i, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// attachKernel makes a kernel of the program's present build, with an instance for each module.
func (p *program) attachKernel(instance func(i int, m *core.Module) (*core.Kernel, error)) (*kernel, error) {
	modules := p.attach()
	k := &kernel{program: p}
	for i, m := range modules {
		made, err := instance(i, m)
		if err != nil {
			k.destroy()
			return nil, err
		}
		k.instances = append(k.instances, made)
	}
	if modules == nil {
		k.destroy()
		return nil, cl.INVALID_PROGRAM_EXECUTABLE
	}
	if err := p.context.tool.KernelCreated(k.instances); err != nil {
		k.destroy()
		return nil, err
	}
	k.Kernel = k.instances[0]
	return k, nil
}

func (p *program) kernelNamed(name string) (*kernel, error) {
	return p.attachKernel(func(_ int, m *core.Module) (*core.Kernel, error) { return m.Kernel(name) })
}

func (k *kernel) destroy() {
	kernels.Remove(k.handle)
	k.staged.Free()
	for _, instance := range k.instances {
		instance.Release()
	}
	k.program.detach()
}

// on returns the instance that runs on d, or nil.
func (k *kernel) on(d *clDevice) *core.Kernel {
	root := device.Root(d.core)
	for _, instance := range k.instances {
		if instance.Module.Device == root {
			return instance
		}
	}
	return nil
}

func createKernel(p *program, name *byte) (uintptr, error) {
	if name == nil {
		return 0, cl.INVALID_VALUE
	}
	k, err := p.kernelNamed(unix.BytePtrToString(name))
	if err != nil {
		return 0, p.context.explain(err)
	}
	return publish(&kernels, k)
}

func createKernelsInProgram(p *program, room uint32, first *uintptr, count *uint32) error {
	names, err := p.kernelNames()
	if err != nil {
		return err
	}
	if first != nil && int(room) < len(names) {
		return cl.INVALID_VALUE
	}
	store(count, uint32(len(names)))
	if first == nil {
		return nil
	}
	return p.context.explain(publishAll(&kernels, first, len(names), func(i int) (*kernel, error) { return p.kernelNamed(names[i]) }))
}

func cloneKernel(k *kernel) (uintptr, error) {
	clone, err := k.program.attachKernel(func(i int, _ *core.Module) (*core.Kernel, error) {
		if err := k.applyStaged(k.instances[i]); err != nil {
			return nil, err
		}
		return k.instances[i].Clone()
	})
	if err != nil {
		return 0, err
	}
	return publish(&kernels, clone)
}

// setOnAll sets an argument of every instance.
func (k *kernel) setOnAll(set func(*core.Kernel) error) error {
	for _, instance := range k.instances {
		if err := set(instance); err != nil {
			return err
		}
	}
	return nil
}

func setKernelArg(k *kernel, index uint32, size uint64, value unsafe.Pointer) error {
	i := int(index)
	if i >= len(k.Params) {
		return fmt.Errorf("%w: %s has %d parameters, so none has index %d", cl.INVALID_ARG_INDEX, k.Name, len(k.Params), i)
	}
	switch p := &k.Params[i]; {
	case p.Kind == core.LocalArg && value == nil:
		return k.setOnAll(func(c *core.Kernel) error { return c.SetLocal(i, int64(min(size, hostLimit))) })
	case p.Kind == core.LocalArg, p.Kind == core.ValueArg && value == nil:
		return cl.INVALID_ARG_VALUE
	case size != uint64(p.Size):
		return fmt.Errorf("%w: parameter %d of %s takes %d bytes, not %d", cl.INVALID_ARG_SIZE, i, k.Name, p.Size, size)
	case p.Kind == core.PointerArg:
		return k.setBuffer(i, (*uintptr)(value))
	case p.Kind == core.ImageArg:
		return k.setImage(i, (*uintptr)(value))
	case p.Kind == core.SamplerArg:
		return k.setSampler(i, (*uintptr)(value))
	}
	copy(k.staged.Place(k.handle, len(k.Params), i, int(size)), bytesAt(value, size))
	return nil
}

func (k *kernel) setBuffer(index int, h *uintptr) error {
	var memory *core.Memory
	if h != nil && *h != 0 {
		m := mems.Lookup(*h)
		if m == nil || m.image != nil || m.context != k.program.context {
			return cl.INVALID_MEM_OBJECT
		}
		memory = m.core
	}
	return k.setOnAll(func(c *core.Kernel) error { return c.SetMemory(index, memory) })
}

func setKernelArgPointer(k *kernel, index uint32, address uintptr) error {
	return k.setOnAll(func(c *core.Kernel) error { return c.SetPointer(int(index), address) })
}

// setKernelExecInfo only checks, since a kernel reaches all memory without being told of it.
func setKernelExecInfo(_ *kernel, name uint32, size uint64, value unsafe.Pointer) error {
	switch name {
	case cl.KERNEL_EXEC_INFO_SVM_PTRS, cl.KERNEL_EXEC_INFO_SVM_PTRS_ARM, cl.KERNEL_EXEC_INFO_USM_PTRS_INTEL:
		if size%8 == 0 && (value != nil || size == 0) {
			return nil
		}
	case cl.KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, cl.KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM_ARM,
		cl.KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, cl.KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
		cl.KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
		if size == 4 && value != nil {
			return nil
		}
	}
	return cl.INVALID_VALUE
}
