package server

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"vitro/internal/compiler"
	"vitro/internal/compiler/ir"
	"vitro/internal/core"
	"vitro/internal/debug/expr"
	"vitro/internal/debug/stepper"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
)

// module is a loaded program, and the code that has been made to debug it. Each part is made when first needed.
type module struct {
	*core.Module
	id   wire.ModuleID
	part int

	symbols func() *symbols

	mu      sync.Mutex // held while compiling
	kernels map[kernelName]*stepper.Kernel
	builds  map[buildName]build
	whole   atomic.Pointer[device.Assembly]
}

// symbols is what a program says of its source.
type symbols struct {
	sites     []stepper.Site
	variables []*ir.Variable
	numbers   map[*ir.Variable]int
	macros    []string
	types     *expr.Types
}

// kernelName tells a kernel from another tool's rewrite of it.
type kernelName struct {
	program *compiler.Program
	name    string
}

type buildName struct {
	kernel  *stepper.Kernel
	variant string
}

// build is a variant that is ready to run.
type build struct {
	routine    device.Routine
	frameBytes int64
}

func newModule(loaded *core.Module) *module {
	m := &module{Module: loaded, kernels: map[kernelName]*stepper.Kernel{}, builds: map[buildName]build{}}
	m.symbols = sync.OnceValue(func() *symbols {
		s := &symbols{sites: stepper.Sites(m.Program), variables: stepper.Variables(m.Program.Module), numbers: map[*ir.Variable]int{}}
		for i, v := range s.variables {
			s.numbers[v] = i
		}
		s.macros = m.Device.Compiler().Macros(m.Program)
		s.types = expr.TypesOf(s.variables, s.macros)
		return s
	})
	return m
}

func (m *module) describe(native bool) *wire.Module {
	description := &wire.Module{ID: m.id}
	for _, f := range m.Program.Kernels() {
		description.Kernels = append(description.Kernels, f.Name)
	}
	if native {
		if whole, err := m.assembleWhole(); err == nil { // otherwise its launches say what is wrong
			description.Code, description.ELF = stepper.SpanOf(whole.Code), stepper.SpanOf(whole.Object)
		}
		return description
	}
	texts, files := stepper.Texts(m.Program), map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		description.Sources = append(description.Sources, wire.Source{Name: name, Text: texts[name]})
	}
	for _, site := range m.symbols().sites {
		files[site.Pos.File()] = true
	}
	description.Files, description.Macros = slices.Sorted(maps.Keys(files)), m.symbols().macros
	description.SetVariables(m.symbols().variables)
	return description
}

func (m *module) kernel(p *compiler.Program, name string) (*stepper.Kernel, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if k := m.kernels[kernelName{p, name}]; k != nil {
		return k, nil
	}
	k, err := stepper.Analyze(p, name, m.Assembler().Expand)
	if err == nil {
		m.kernels[kernelName{p, name}] = k
	}
	return k, err
}

// variant is a stepper.Variant with the texts of its conditions, which name it.
type variant struct {
	stepper.Variant
	texts map[int][]string
}

func (v *variant) nameFor(k *stepper.Kernel) buildName {
	return buildName{k, fmt.Sprintf("%#v %d %t", v.texts, v.Watches, v.Addresses)}
}

func (m *module) build(k *stepper.Kernel, v *variant) (build, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, ok := m.builds[v.nameFor(k)]; !ok {
		if _, err := m.assemble([]*stepper.Kernel{k}, v); err != nil {
			return build{}, err
		}
	}
	return m.builds[v.nameFor(k)], nil
}

// assemble adds one variant of some kernels to the builds.
func (m *module) assemble(kernels []*stepper.Kernel, v *variant) (*device.Assembly, error) {
	funcs, frames := make([]*ir.Func, len(kernels)), make([]int64, len(kernels))
	for i, k := range kernels {
		machine, err := k.Generate(v.Variant, m.Assembler().Expand)
		if err != nil {
			return nil, err
		}
		funcs[i], frames[i] = machine.Func, machine.FrameBytes
	}
	assembly, err := m.Assembler().Assemble(funcs)
	if err != nil {
		return nil, err
	}
	for i, k := range kernels {
		m.builds[v.nameFor(k)] = build{assembly.Routines[i], frames[i]}
	}
	return assembly, nil
}

// assembleWhole makes one object of the code that a native session's launches run. It leaves out kernels that cannot run.
func (m *module) assembleWhole() (whole *device.Assembly, err error) {
	var kernels []*stepper.Kernel
	for _, f := range m.Program.Kernels() {
		if k, err := m.kernel(m.Program, f.Name); err == nil {
			kernels = append(kernels, k)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if whole = m.whole.Load(); whole == nil {
		whole, err = m.assemble(kernels, &variant{Variant: stepper.Variant{Addresses: true}})
		m.whole.Store(whole)
	}
	return whole, err
}

// DebugInfo returns the ELF file that a native session gets for a module, or would get.
func DebugInfo(loaded *core.Module) ([]byte, error) {
	if loaded.Assembler() == nil {
		return nil, fmt.Errorf("%w: only CPU kernels have debug information", device.ErrUnsupported)
	}
	whole, err := newModule(loaded).assembleWhole()
	if err != nil {
		return nil, err
	}
	return whole.Object, nil
}
