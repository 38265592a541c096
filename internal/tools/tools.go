// Package tools hangs on a runtime's hooks the tools that the settings ask for.
package tools

import (
	"fmt"
	"os"
	"path/filepath"

	"vitro/internal/core"
	"vitro/internal/filter"
	"vitro/internal/settings"
	"vitro/internal/sources"
)

// Attach adds the tools for as long as the process lives. The program runs on without any that fails.
func Attach(rt *core.Runtime) {
	attachSources(rt)
	attachProgress(rt)
	attach(rt, settings.TraceDir, "traced", startTrace)
	attach(rt, settings.CaptureDir, "captured", startCapture)
	attach(rt, settings.CheckDir, "checked", startCheck)
	Debugger(rt)
	attach(rt, settings.ProbeDir, "probed", startProbe)
	attach(rt, settings.ProfileDir, "profiled", startProfile)
}

// attachSources has sources named after their files, and saved or replaced.
func attachSources(rt *core.Runtime) {
	if dir := absolute(settings.SourceDir); dir != "" {
		rt.FileOf = func(source string) string { return sources.Name(dir, source) }
	}
	editor := sources.Editor{Dump: absolute(settings.Dump), Inject: absolute(settings.Inject), Options: settings.BuildOptions.Get()}
	if editor != (sources.Editor{}) {
		rt.Observe(editorHooks(&editor))
	}
}

func launchFilter() *filter.Filter {
	return filter.New(settings.KernelName.Get(), uint64(settings.LaunchSkip.Get()), uint64(settings.LaunchCount.Get()))
}

// absolute returns a setting's path in a form that holds after the program has changed its folder.
func absolute(s *settings.Setting[string]) string {
	path := s.Get()
	if full, err := filepath.Abs(path); path != "" && err == nil {
		return full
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
