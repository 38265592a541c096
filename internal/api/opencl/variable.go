package opencl

import (
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
	"vitro/internal/device"
)

// This file has Intel's calls that give the host a program's variables, as SYCL's device_global needs.

// variable is the memory of a writable program-scope variable on one device.
type variable struct {
	module  *core.Module
	address uintptr
	size    uint64
}

func (p *program) variable(d *clDevice, name *byte) (variable, error) {
	if name == nil {
		return variable{}, cl.INVALID_VALUE
	}
	modules := p.current().modules
	i := slices.IndexFunc(modules, func(m *core.Module) bool { return m.Device == device.Root(d.core) })
	if i < 0 {
		return variable{}, cl.INVALID_PROGRAM_EXECUTABLE
	}
	address, size, ok := modules[i].Variable(unix.BytePtrToString(name))
	if !ok {
		return variable{}, cl.INVALID_ARG_VALUE
	}
	return variable{modules[i], address, uint64(size)}, nil
}

func getVariablePointer(d *clDevice, p *program, name *byte, size *uint64, address *uintptr) error {
	if address == nil {
		return cl.INVALID_VALUE
	}
	v, err := p.variable(d, name)
	if err != nil {
		return err
	}
	if *address = v.address; size != nil {
		*size = v.size
	}
	return nil
}

// inVariable checks a transfer between the host and a part of a variable, and returns that part's place.
func (q *queue) inVariable(p *program, name *byte, size, offset uint64, host unsafe.Pointer) (core.Place, error) {
	if p.context != q.context {
		return core.Place{}, cl.INVALID_CONTEXT
	}
	v, err := p.variable(q.device, name)
	if err != nil {
		return core.Place{}, err
	}
	if host == nil || !within(offset, size, v.size) {
		return core.Place{}, cl.INVALID_VALUE
	}
	return v.module.At(v.address + uintptr(offset)), nil
}

func enqueueReadVariable(q *queue, p *program, name *byte, blocking bool, size, offset uint64, host unsafe.Pointer, o order) error {
	from, err := q.inVariable(p, name, size, offset, host)
	if err != nil {
		return err
	}
	return q.copy(o, blocking, q.place(host), from, size)
}

func enqueueWriteVariable(q *queue, p *program, name *byte, blocking bool, size, offset uint64, host unsafe.Pointer, o order) error {
	to, err := q.inVariable(p, name, size, offset, host)
	if err != nil {
		return err
	}
	return q.copy(o, blocking, to, q.place(host), size)
}
