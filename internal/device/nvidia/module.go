package nvidia

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ptx"
	"vitro/internal/device"
	"vitro/internal/device/nvidia/cuda"
)

// module is a program's variables, and the code loaded for it so far.
type module struct {
	device   *Device
	program  *compiler.Program
	compiled func(kernel string, took time.Duration)

	variables *allocation // nil if there are none
	offsets   map[string]int64

	mu      sync.Mutex
	kernels map[string]func() (*kernel, error)
	loaded  []cuda.Kernel
	gone    bool // it has been unloaded
}

// Load implements device.Device.
func (d *Device) Load(p *compiler.Program, compiled func(string, time.Duration)) (device.Module, error) {
	offsets, size, align := ptx.Variables(p.Module)
	m := &module{device: d, program: p, compiled: compiled, offsets: offsets, kernels: map[string]func() (*kernel, error){}}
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

// Kernel inspects each kernel once, and holds up only those who want the same one.
func (m *module) Kernel(name string) (device.Kernel, error) {
	m.mu.Lock()
	get := m.kernels[name]
	if get == nil {
		get = sync.OnceValues(func() (*kernel, error) { return newKernel(m, m.program, name) })
		m.kernels[name] = get
	}
	m.mu.Unlock()
	k, err := get()
	if err != nil {
		return nil, err
	}
	return k, nil
}

func (m *module) Derived(p *compiler.Program) (device.Kernel, error) {
	k, err := newKernel(m, p, p.Module.Funcs[0].Name)
	if err != nil {
		return nil, err
	}
	return k, nil
}

func (m *module) Unload() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.gone = true
	for _, k := range m.loaded {
		k.Unload()
	}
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
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.gone { // a tailor has outlasted it
		k.Unload()
		return k, errors.New("the module is unloaded")
	}
	m.loaded = append(m.loaded, k)
	return k, nil
}
