// Package tools hangs on a runtime's hooks the tools that the settings ask for.
package tools

import (
	"fmt"
	"os"
	"path/filepath"

	"vitro/internal/calls"
	"vitro/internal/core"
	"vitro/internal/filter"
	"vitro/internal/profile"
	"vitro/internal/progress"
	"vitro/internal/report"
	"vitro/internal/settings"
	"vitro/internal/sources"
)

// Attach adds the tools for as long as the process lives. The program runs on without any that fails.
func Attach(rt *core.Runtime) {
	if dir := folder(settings.SourceDir); dir != "" {
		rt.FileOf = func(source string) string { return sources.Name(dir, source) }
	}
	editor := sources.Editor{Dump: folder(settings.Dump), Inject: folder(settings.Inject), Options: settings.BuildOptions.Get()}
	if editor != (sources.Editor{}) {
		rt.Observe(editorHooks(&editor))
	}
	if dir := folder(settings.ProgressDir); dir != "" {
		if hooks, err := progress.Hooks(dir); err == nil { // a process on another machine has no such folder
			rt.Observe(hooks)
		}
	}
	if dir := folder(settings.TraceDir); dir != "" {
		attachTrace(rt, dir)
	}
	if dir := folder(settings.CaptureDir); dir != "" {
		attachCapture(rt, dir)
	}
	if dir := folder(settings.CheckDir); dir != "" {
		attachCheck(rt, dir)
	}
	Debugger(rt)
	if dir := folder(settings.ProbeDir); dir != "" {
		attachProbe(rt, dir)
	}
	if dir := folder(settings.ProfileDir); dir != "" {
		depth := profile.Depth{Counters: settings.Counters.Get() == "1", Hardware: settings.Hardware.Get() == "1"}
		recorder, err := profile.NewRecorder(dir, report.CurrentProcess(settings.Getenv), launchFilter(), depth)
		if err != nil {
			warn("this process is not profiled", err)
			return
		}
		rt.Observe(recorder.Hooks())
		calls.Observe(calls.Observer{Called: recorder.Called})
	}
}

func launchFilter() *filter.Filter {
	return filter.New(settings.KernelName.Get(), uint64(settings.LaunchSkip.Get()), uint64(settings.LaunchCount.Get()))
}

// folder returns a setting's folder by a path that holds after the program has changed its own.
func folder(s *settings.Setting[string]) string {
	path := s.Get()
	if absolute, err := filepath.Abs(path); path != "" && err == nil {
		return absolute
	}
	return path
}

func editorHooks(e *sources.Editor) *core.Hooks {
	return &core.Hooks{
		Building: func(b *core.Build) {
			var err error
			b.Source, b.Options, err = e.Edit(b.Source, b.Options)
			warn("cannot save or replace a source", err)
		},
		Built: func(b *core.Build) {
			if b.Source.Text != "" {
				warn("cannot save a build log", e.SaveLog(b.Source, b.Options, b.Log))
			}
		},
	}
}

func warn(what string, err error) {
	if err != nil {
		fmt.Fprintf(os.Stderr, "vitro: %s: %v\n", what, err)
	}
}
