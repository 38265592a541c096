package core

import (
	"errors"
	"strings"

	"vitro/internal/compiler"
	"vitro/internal/device"
)

// Build describes the making of a program, for hooks.
type Build struct {
	Device  device.Device
	Source  compiler.Source // zero unless the input is OpenCL C
	Options string

	// The rest is set once the build is over.
	Program    *compiler.Program // nil if it failed
	Log        string
	Err        error
	Start, End device.Time
}

// Build makes an executable of one source. Its errors, like those of Compile,
// Link and Finish, are package compiler's, and compiler.Log gives the log.
func (r *Runtime) Build(d device.Device, src compiler.Source, options string) (*compiler.Program, error) {
	return r.translate(&Build{Device: d, Source: src, Options: options}, d.Compiler().Build)
}

// Compile makes an object of one source.
func (r *Runtime) Compile(d device.Device, src compiler.Source, options string) (*compiler.Program, error) {
	return r.translate(&Build{Device: d, Source: src, Options: options}, d.Compiler().Compile)
}

// BuildIL makes an executable of one SPIR-V module.
func (r *Runtime) BuildIL(d device.Device, il compiler.IL, options string) (*compiler.Program, error) {
	return r.record(&Build{Device: d, Options: options}, func() (*compiler.Program, error) {
		return d.Compiler().BuildIL(il, options)
	})
}

// CompileIL makes an object of one SPIR-V module.
func (r *Runtime) CompileIL(d device.Device, il compiler.IL, options string) (*compiler.Program, error) {
	return r.record(&Build{Device: d, Options: options}, func() (*compiler.Program, error) {
		return d.Compiler().CompileIL(il, options)
	})
}

// Link joins objects and libraries.
func (r *Runtime) Link(d device.Device, inputs []*compiler.Program, options string) (*compiler.Program, error) {
	return r.record(&Build{Device: d, Options: options}, func() (*compiler.Program, error) {
		p, err := compiler.Link(inputs, options)
		if failed, ok := errors.AsType[*compiler.BuildError](err); ok && failed.Unit != nil && r.FileOf != nil {
			compiler.NameInLog(p, err, func() string { return r.FileOf(failed.Unit.Text) })
		}
		return p, err
	})
}

// Finish makes an executable of a program that came from a binary or another front end.
func (r *Runtime) Finish(d device.Device, p *compiler.Program, options string) (*compiler.Program, error) {
	return r.record(&Build{Device: d, Options: options}, func() (*compiler.Program, error) {
		return compiler.Finish(p, options)
	})
}

func (r *Runtime) translate(b *Build, step func(compiler.Source, string) (*compiler.Program, error)) (*compiler.Program, error) {
	tell(r.observers.Load(), func(h *Hooks) func(*Build) { return h.Building }, b)
	if r.FileOf != nil && b.Source.Name == "" && strings.Contains(b.Source.Text, "__FILE__") {
		b.Source.Name = r.FileOf(b.Source.Text) // for other sources, the search waits until a name is shown
	}
	return r.record(b, func() (*compiler.Program, error) {
		p, err := step(b.Source, b.Options)
		if r.FileOf != nil {
			compiler.NameInLog(p, err, func() string { return r.FileOf(b.Source.Text) })
		}
		return p, err
	})
}

func (r *Runtime) record(b *Build, step func() (*compiler.Program, error)) (*compiler.Program, error) {
	b.Start = device.Now()
	p, err := step()
	b.Program, b.Err, b.Log, b.End = p, err, compiler.Log(p, err), device.Now()
	tell(r.observers.Load(), func(h *Hooks) func(*Build) { return h.Built }, b)
	return p, err
}
