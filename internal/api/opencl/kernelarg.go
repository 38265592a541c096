package opencl

import (
	"fmt"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
)

func setKernelArg(k *kernel, index uint32, size uint64, value unsafe.Pointer) error {
	i := int(index)
	if i >= len(k.Params) {
		return fmt.Errorf("%w: %s has %d parameters, so none has index %d", cl.INVALID_ARG_INDEX, k.Name, len(k.Params), i)
	}
	switch p := &k.Params[i]; {
	case p.Kind == core.LocalArg && value == nil:
		return k.setOnAll(func(c *core.Kernel) error { return c.SetLocal(i, glue.Size(size)) })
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

func (k *kernel) setImage(index int, h *uintptr) error {
	if h == nil {
		return cl.INVALID_ARG_VALUE
	}
	m := lookUpImage(*h)
	if m == nil || m.context != k.program.context {
		return cl.INVALID_MEM_OBJECT
	}
	if access := k.Params[index].Access; m.flags&cl.MEM_WRITE_ONLY != 0 && access == "read_only" || m.flags&cl.MEM_READ_ONLY != 0 && access == "write_only" {
		return cl.INVALID_ARG_VALUE
	}
	return k.setOnAll(func(c *core.Kernel) error { return c.SetImage(index, m.image) })
}

func (k *kernel) setSampler(index int, h *uintptr) error {
	if h == nil {
		return cl.INVALID_SAMPLER
	}
	s := samplers.Lookup(*h)
	if s == nil || s.context != k.program.context {
		return cl.INVALID_SAMPLER
	}
	return k.setOnAll(func(c *core.Kernel) error { return c.SetSampler(index, s.inKernel()) })
}

func setKernelArgPointer(k *kernel, index uint32, address uintptr) error {
	return k.setOnAll(func(c *core.Kernel) error { return c.SetPointer(int(index), address) })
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
