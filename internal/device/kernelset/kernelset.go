// Package kernelset is the part of a device.Module that is the same on every
// device: the kernels that have been asked for, and the machine code loaded for them.
package kernelset

import (
	"errors"
	"sync"

	"vitro/internal/compiler"
	"vitro/internal/device"
)

// Code is machine code that a device has loaded.
type Code interface {
	Unload()
}

// Set holds the kernels of one program. It is safe for concurrent use.
type Set[K device.Kernel] struct {
	program *compiler.Program
	inspect func(p *compiler.Program, name string) (K, error)

	mu       sync.Mutex
	kernels  map[string]func() (device.Kernel, error)
	code     []Code
	unloaded bool
}

// Init says how to make a kernel of p, or of a program that is derived from it.
func (s *Set[K]) Init(p *compiler.Program, inspect func(p *compiler.Program, name string) (K, error)) {
	s.program, s.inspect, s.kernels = p, inspect, map[string]func() (device.Kernel, error){}
}

// Kernel implements device.Module. It inspects each kernel once, and holds up only those who want the same one.
func (s *Set[K]) Kernel(name string) (device.Kernel, error) {
	s.mu.Lock()
	get := s.kernels[name]
	if get == nil {
		get = sync.OnceValues(func() (device.Kernel, error) { return s.newKernel(s.program, name) })
		s.kernels[name] = get
	}
	s.mu.Unlock()
	return get()
}

// Derived implements device.Module.
func (s *Set[K]) Derived(p *compiler.Program) (device.Kernel, error) {
	return s.newKernel(p, p.Module.Funcs[0].Name)
}

func (s *Set[K]) newKernel(p *compiler.Program, name string) (device.Kernel, error) {
	k, err := s.inspect(p, name)
	if err != nil {
		return nil, err
	}
	return k, nil
}

// Keep holds code until UnloadCode. Code that was compiled in the background may come
// later than that. It is then unloaded at once, with an error.
func (s *Set[K]) Keep(c Code) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unloaded {
		c.Unload()
		return errors.New("its program has been released")
	}
	s.code = append(s.code, c)
	return nil
}

// UnloadCode unloads all that has been kept.
func (s *Set[K]) UnloadCode() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.code {
		c.Unload()
	}
	s.code, s.unloaded = nil, true
}
