package nvidia

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ptx"
	"vitro/internal/device"
	"vitro/internal/device/kernelset"
	"vitro/internal/device/nvidia/cuda"
)

// module is a program's variables, and the code loaded for it so far.
type module struct {
	kernelset.Set[*kernel]
	device   *Device
	program  *compiler.Program
	compiled func(kernel string, took time.Duration)

	variables *allocation // nil if there are none
	offsets   map[string]int64
}

// Load implements device.Device.
func (d *Device) Load(p *compiler.Program, compiled func(string, time.Duration)) (device.Module, error) {
	offsets, size, align := ptx.Variables(p.Module)
	m := &module{device: d, program: p, compiled: compiled, offsets: offsets}
	m.Init(p, func(p *compiler.Program, name string) (*kernel, error) { return newKernel(m, p, name) })
	if size == 0 {
		return m, nil
	}
	var err error
	if m.variables, err = d.alloc(device.DeviceMemory, size, align); err == nil {
		err = m.initialize(size)
	}
	if err != nil {
		m.Unload()
		return nil, fmt.Errorf("the program's variables: %w", err)
	}
	return m, nil
}

// initialize gives the variables their first values.
func (m *module) initialize(size int64) error {
	c, _ := m.device.context() // it has allocated
	s, err := c.NewStream()
	if err != nil {
		return m.device.explain(err)
	}
	defer s.Destroy()
	err = s.Set(m.variables.addr, 0, 1, size)
	for _, g := range m.program.Module.Globals {
		addr, _, ok := m.Variable(g.Name)
		if ok && len(g.Init) > 0 {
			err = cmp.Or(err, s.Write(addr, g.Init))
		}
		for _, r := range g.Relocs {
			target, _, _ := m.Variable(r.Target.Name)
			err = cmp.Or(err, s.Write(addr+uintptr(r.Offset), binary.LittleEndian.AppendUint64(nil, uint64(target)+uint64(r.Addend))))
		}
	}
	return m.device.explain(cmp.Or(err, s.Wait()))
}

func (m *module) Variable(name string) (addr uintptr, size int64, ok bool) {
	offset, ok := m.offsets[name]
	if !ok {
		return 0, 0, false
	}
	return m.variables.addr + uintptr(offset), m.program.Module.Global(name).Size, true
}

func (m *module) Unload() {
	m.UnloadCode()
	if m.variables != nil {
		m.variables.Free()
	}
}

// load hands a variant to the driver, until the module is unloaded.
func (m *module) load(code *ptx.Code) (cuda.Kernel, error) {
	c, err := m.device.ready()
	if err != nil {
		return cuda.Kernel{}, err
	}
	k, err := c.Load(code.PTX, code.Symbol, int(m.device.info.LocalMemory))
	if err != nil {
		return k, m.device.explain(err)
	}
	return k, m.Keep(k)
}
