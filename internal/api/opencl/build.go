package opencl

import (
	"errors"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"vitro/internal/api/glue"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/compiler"
	"vitro/internal/core"
	"vitro/internal/device"
)

// A step is one of the calls that make code. Each finishes, and calls its
// callback, before it returns.
type step struct {
	badOptions, failure cl.Error
	makeCode            func(options string) (*compiler.Program, error)
}

func buildProgram(p *program, list handleList, options *byte, done callback) error {
	if err := checkBuildArguments(p.devices, list, done); err != nil {
		return err
	}
	if !p.hasSource && p.il.code == nil && p.binary == nil {
		return cl.INVALID_OPERATION
	}
	return p.run(options, done, step{cl.INVALID_BUILD_OPTIONS, cl.BUILD_PROGRAM_FAILURE, func(options string) (*compiler.Program, error) {
		if p.binary != nil {
			return platform.core.Finish(p.devices[0].core, p.binary, options)
		}
		if p.il.code != nil {
			return platform.core.BuildIL(p.devices[0].core, p.specialized(), options)
		}
		return platform.core.Build(p.devices[0].core, compiler.Source{Text: p.source}, options)
	}})
}

func compileProgram(p *program, list handleList, options *byte, headers handleList, names **byte, done callback) error {
	if err := checkBuildArguments(p.devices, list, done); err != nil {
		return err
	}
	given, err := readHeaders(headers, names)
	if err != nil {
		return err
	}
	if !p.hasSource && p.il.code == nil {
		return cl.INVALID_OPERATION
	}
	return p.run(options, done, step{cl.INVALID_COMPILER_OPTIONS, cl.COMPILE_PROGRAM_FAILURE, func(options string) (*compiler.Program, error) {
		if p.il.code != nil {
			return platform.core.CompileIL(p.devices[0].core, p.specialized(), options)
		}
		return platform.core.Compile(p.devices[0].core, compiler.Source{Text: p.source, Headers: given}, options)
	}})
}

func readHeaders(list handleList, names **byte) ([]compiler.Header, error) {
	if !list.consistent() || (names == nil) != (list.count == 0) {
		return nil, cl.INVALID_VALUE
	}
	var headers []compiler.Header
	for i, h := range unsafe.Slice(list.first, list.count) {
		header := programs.Lookup(h)
		if header == nil {
			return nil, cl.INVALID_PROGRAM
		}
		headers = append(headers, compiler.Header{Name: unix.BytePtrToString(glue.Element(names, i)), Text: header.source})
	}
	return headers, nil
}

// linkProgram returns a program even if the link fails, for the sake of its log.
func linkProgram(c *context, list handleList, options *byte, inputs handleList, done callback) (uintptr, error) {
	if err := checkBuildArguments(c.devices, list, done); err != nil {
		return 0, err
	}
	units, err := linkable(inputs)
	if err != nil {
		return 0, err
	}
	chosen, _ := devicesAmong(c.devices, list)
	p := newProgram(c, chosen, nil)
	if _, err := publish(&programs, p); err != nil {
		return 0, err
	}
	err = p.run(options, done, step{cl.INVALID_LINKER_OPTIONS, cl.LINK_PROGRAM_FAILURE, func(options string) (*compiler.Program, error) {
		return platform.core.Link(chosen[0].core, units, options)
	}})
	if err != nil && !errors.Is(err, cl.LINK_PROGRAM_FAILURE) {
		drop(p)
		return 0, err
	}
	return p.handle, err
}

func linkable(inputs handleList) ([]*compiler.Program, error) {
	given, err := lookUpAll(&programs, inputs, cl.INVALID_PROGRAM)
	if err != nil {
		return nil, err
	}
	var units []*compiler.Program
	for _, p := range given {
		b := p.current()
		if b.code == nil || b.code.Kind == compiler.Executable {
			return nil, cl.INVALID_OPERATION
		}
		units = append(units, b.code)
	}
	return units, nil
}

func checkBuildArguments(allowed []*clDevice, list handleList, done callback) error {
	if !done.consistent() {
		return cl.INVALID_VALUE
	}
	_, err := devicesAmong(allowed, list)
	return err
}

// run replaces the program's build with the outcome of a step.
func (p *program) run(options *byte, done callback, s step) error {
	b := build{status: cl.BUILD_IN_PROGRESS, options: unix.BytePtrToString(options), hasOptions: options != nil}
	if err := p.begin(b); err != nil {
		return err
	}
	defer done.notify(p.handle)
	b.status = cl.BUILD_ERROR
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.latest = b
	}()

	code, err := s.makeCode(b.options)
	if err == nil && code.Kind == compiler.Executable {
		b.modules, err = p.load(code)
	}
	b.log = compiler.Log(code, err)
	if _, ok := errors.AsType[*compiler.OptionError](err); ok {
		return s.badOptions
	}
	if err != nil {
		return s.failure
	}
	b.status, b.code = cl.BUILD_SUCCESS, code
	return nil
}

// load loads an executable on each of the program's root devices.
func (p *program) load(code *compiler.Program) (modules []*core.Module, err error) {
	for _, d := range p.devices {
		root := device.Root(d.core)
		if slices.ContainsFunc(modules, func(m *core.Module) bool { return m.Device == root }) {
			continue
		}
		m, err := p.context.core.Load(root, code)
		if err != nil {
			build{modules: modules}.discard()
			return nil, err
		}
		modules = append(modules, m)
	}
	return modules, nil
}

func (p *program) begin(b build) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.attached > 0 || p.latest.status == cl.BUILD_IN_PROGRESS {
		return cl.INVALID_OPERATION
	}
	p.latest.discard()
	p.latest = b
	return nil
}
