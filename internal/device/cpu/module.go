package cpu

import (
	"encoding/binary"
	"fmt"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/device"
	"vitro/internal/device/cpu/loader"
	"vitro/internal/device/cpu/pages"
	"vitro/internal/device/kernelset"
)

// module is a program's variables, and the machine code made for it so far.
type module struct {
	kernelset.Set[*kernel]
	device    *Device
	program   *compiler.Program
	compiled  func(kernel string, took time.Duration)
	variables map[string]variable
}

type variable struct {
	device.Allocation
	size int64
}

// Load implements device.Device.
func (d *Device) Load(p *compiler.Program, compiled func(string, time.Duration)) (device.Module, error) {
	m := &module{device: d, program: p, compiled: compiled, variables: map[string]variable{}}
	m.Init(p, func(p *compiler.Program, name string) (*kernel, error) { return newKernel(m, p, name, 0) })
	for _, g := range p.Module.Globals {
		if g.ReadOnly || g.External || g.Space == ir.SpaceLocal {
			continue
		}
		if _, err := m.allocate(g); err != nil {
			m.Unload()
			return nil, fmt.Errorf("variable %s: %w", g.Name, err)
		}
	}
	return m, nil
}

// allocate gives a variable its memory and first value, and so too all that it points to.
func (m *module) allocate(g *ir.Global) (uintptr, error) {
	if v, ok := m.variables[g.Name]; ok {
		return v.Addr(), nil
	}
	if g.Size > m.device.info.MaxAllocation {
		return 0, fmt.Errorf("%w: %d bytes", device.ErrOutOfMemory, g.Size)
	}
	a, err := m.device.Alloc(device.DeviceMemory, max(g.Size, 1), int64(g.Align))
	if err != nil {
		return 0, err
	}
	m.variables[g.Name] = variable{a, g.Size}
	contents := pages.At(a.Addr(), g.Size)
	clear(contents[copy(contents, g.Init):])
	for _, r := range g.Relocs {
		target, err := m.allocate(r.Target)
		if err != nil {
			return 0, err
		}
		binary.LittleEndian.PutUint64(contents[r.Offset:], uint64(target)+uint64(r.Addend))
	}
	return a.Addr(), nil
}

func (m *module) Variable(name string) (addr uintptr, size int64, ok bool) {
	v, ok := m.variables[name]
	if !ok {
		return 0, 0, false
	}
	return v.Addr(), v.size, true
}

func (m *module) Unload() {
	m.UnloadCode()
	for _, v := range m.variables {
		v.Free()
	}
}

// load maps a variant's object, until the module is unloaded.
func (m *module) load(object []byte) (*loader.Image, error) {
	image, err := loader.Load(object, func(name string) (uintptr, bool) {
		if addr, _, ok := m.Variable(name); ok {
			return addr, true
		}
		return libraryFunction(name)
	})
	if err != nil {
		return nil, err
	}
	raiseGuard()
	return image, m.Keep(image)
}
