package core

import (
	"vitro/internal/compiler"
	"vitro/internal/device"
)

// Execution is a launch that a tool is to run itself: see Interest.Run.
type Execution struct {
	*LaunchRecord
	Launch *device.Launch // with the arguments of Running's kernel
}

// Running returns the program whose kernel is to run: another tool's Code, or else the launch's own.
func (e *Execution) Running() *compiler.Program {
	if e.Code != nil {
		return e.Code.Program
	}
	return e.Kernel.program
}

// Paused returns what that other tool has newly found, if anything.
func (e *Execution) Paused() string {
	if e.paused == nil {
		return ""
	}
	return e.paused(e.LaunchRecord)
}

// Plain has the device run the launch after all.
func (e *Execution) Plain() error { return e.Queue.stream.Launch(e.Launch) }
