package opencl

import (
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
	glue.Store(count, uint32(len(names)))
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
