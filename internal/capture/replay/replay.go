// Package replay runs captured launches again, and compares their results with those captured. It
// goes through package core as an API does, so every tool sees the launches.
package replay

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"vitro/internal/capture"
	"vitro/internal/capture/archive"
	"vitro/internal/compiler"
	"vitro/internal/core"
	"vitro/internal/device"
)

// Options says how launches are run and judged.
type Options struct {
	// Source, if not nil, is built with the captured options in place of each program.
	Source *compiler.Source
	// A floating-point result is equal if it is within Absolute + Relative × |captured|.
	Absolute, Relative float64
	// Untyped is the type of the memory for which a program names none.
	Untyped Element
}

// A Player runs the launches of one file on one device, each from its own captured state.
type Player struct {
	Options
	file  *archive.File
	queue *core.Queue

	modules map[string]*core.Module // by the ids of their programs' chunks
	chunk   bytes.Buffer            // from the file
	seen    []byte                  // from the device
}

// maxModules bounds the programs that stay loaded.
const maxModules = 64

// NewPlayer returns a player, which must be closed.
func NewPlayer(rt *core.Runtime, d device.Device, file *archive.File, o Options) (*Player, error) {
	queue, err := rt.NewContext(d).NewQueue(d, core.QueueOptions{})
	if err != nil {
		return nil, err
	}
	return &Player{Options: o, file: file, queue: queue, modules: map[string]*core.Module{}}, nil
}

// Close frees all that the player holds.
func (p *Player) Close() {
	p.unload()
	p.queue.Close()
}

func (p *Player) unload() {
	for _, m := range p.modules {
		m.Release()
	}
	clear(p.modules)
}

// An Outcome is how a launch went.
type Outcome struct {
	Fault       error        // that stopped the kernel
	Differences []Difference // none, unless both runs finished
	// Changes lists what was not as in the captured run, and may explain a difference.
	Changes []string
}

// Play runs a launch of the player's file. An error says that it could not be run or compared.
func (p *Player) Play(l *capture.Launch) (o Outcome, err error) {
	module, err := p.module(l)
	if err != nil {
		return o, err
	}
	k, err := module.Kernel(l.Kernel)
	if err != nil {
		return o, err
	}
	defer k.Release()
	s := &stage{Player: p, launch: l, kernel: k, parts: map[capture.Buffer]*core.Memory{}}
	defer s.release()
	if err := s.set(); err != nil {
		return o, err
	}
	command, err := s.command(&o)
	if err != nil {
		return o, err
	}
	if o.Fault = p.run(command); o.Fault != nil || !l.Finished {
		return o, nil
	}
	o.Differences, err = s.compare()
	return o, err
}

func (p *Player) run(c core.Command) error {
	if err := p.queue.Enqueue(c, nil, nil); err != nil {
		return err
	}
	return p.queue.Finish(core.Forever)
}

func (p *Player) module(l *capture.Launch) (*core.Module, error) {
	key := fmt.Sprint(l.Program.Chunks)
	if m := p.modules[key]; m != nil {
		return m, nil
	}
	program, err := p.program(l)
	if err != nil {
		return nil, err
	}
	if len(p.modules) == maxModules {
		p.unload()
	}
	m, err := p.queue.Context.Load(p.queue.Device, program)
	if err == nil {
		p.modules[key] = m
	}
	return m, err
}

func (p *Player) program(l *capture.Launch) (*compiler.Program, error) {
	binary, err := p.file.Program(l)
	if err != nil {
		return nil, err
	}
	program, err := compiler.Load(binary)
	if err != nil {
		return nil, err
	}
	rt := p.queue.Context.Runtime
	if p.Source == nil {
		return rt.Finish(p.queue.Device, program, "")
	}
	if len(program.Sources) != 1 {
		return nil, errors.New("its program was not built from one source of OpenCL C")
	}
	source := *p.Source
	source.Headers = slices.Clone(program.Sources[0].Headers)
	return rt.Build(p.queue.Device, source, program.Options.Text)
}

// command keeps a local size that the driver chose if it can, since results may depend on it.
func (s *stage) command(o *Outcome) (core.Command, error) {
	l := s.launch
	if size := s.kernel.Limits.SubgroupSize; size != l.SubgroupSize {
		o.Changes = append(o.Changes, fmt.Sprintf("sub-groups have %d work-items here, and had %d", size, l.SubgroupSize))
	}
	for _, a := range l.Arguments {
		if a.Lost {
			o.Changes = append(o.Changes, a.Name+" is null here, since the memory that it pointed to was not captured")
		}
	}
	r := device.Range{Dims: l.Dimensions, Offset: l.Offset, Global: l.Global, Local: l.Local}
	command, err := s.kernel.Launch(r)
	if err == nil || !l.LocalIsChosen {
		return command, err
	}
	o.Changes = append(o.Changes, "this device chose another local size")
	r.Local = [3]uint64{}
	return s.kernel.Launch(r)
}
