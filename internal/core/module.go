package core

import (
	"sync"
	"time"

	"vitro/internal/compiler"
	"vitro/internal/device"
)

// Module is an executable program loaded on a device. Its kernels run on that
// device and on all that have the same root. It lasts until it is released and
// no kernel or command uses it. Its exported fields never change.
type Module struct {
	Context *Context
	Device  device.Device
	Program *compiler.Program

	count
	loaded device.Module

	mu       sync.Mutex
	onUnload []func()
	bound    map[string][]boundKernel // by name
}

// Load loads a program, and gives its variables their first values.
func (c *Context) Load(d device.Device, p *compiler.Program) (*Module, error) {
	if p.Kind != compiler.Executable {
		return nil, errorf(ErrValue, "a program of the kind %q cannot run", p.Kind)
	}
	m := &Module{Context: c, Device: d, Program: p, bound: map[string][]boundKernel{}}
	m.n.Store(1)
	var err error
	if m.loaded, err = d.Load(p, m.compiled); err != nil {
		return nil, err
	}
	for _, h := range c.Runtime.observers.Load().list() {
		if h.Loaded != nil {
			h.Loaded(m)
		}
	}
	return m, nil
}

func (m *Module) compiled(kernel string, took time.Duration) {
	for _, h := range m.Context.Runtime.observers.Load().list() {
		if h.Compiled != nil {
			h.Compiled(m, kernel, took)
		}
	}
}

// Variable returns the memory of a writable program-scope variable.
func (m *Module) Variable(name string) (addr uintptr, size int64, ok bool) {
	return m.loaded.Variable(name)
}

// At returns the place of an address in one of m's variables. A command that names it keeps m loaded.
func (m *Module) At(addr uintptr) Place { return Place{Addr: addr, module: m} }

// OnUnload has a tool's function called once nothing uses m any more. The caller must keep m alive meanwhile.
func (m *Module) OnUnload(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.onUnload = append(m.onUnload, f)
}

// Release gives up the owner's reference. A second call does nothing.
func (m *Module) Release() {
	if !m.released.Swap(true) {
		m.drop()
	}
}

func (m *Module) drop() {
	if m.n.Add(-1) == 0 {
		m.loaded.Unload()
		callEach(m.onUnload)
	}
}

// Hold keeps a module loaded until release is called, unless it is too late for that.
func (m *Module) Hold() (release func(), ok bool) { return m.drop, m.hold() }

// Assembler returns what makes routines for the module, or nil if its device has none.
func (m *Module) Assembler() device.Assembler {
	assembler, _ := m.loaded.(device.Assembler)
	return assembler
}
