package tools

import (
	"cmp"

	"vitro/internal/calls"
	"vitro/internal/capture"
	"vitro/internal/check"
	"vitro/internal/check/host"
	"vitro/internal/check/record"
	"vitro/internal/core"
	"vitro/internal/probe"
	"vitro/internal/profile"
	"vitro/internal/progress"
	"vitro/internal/report"
	"vitro/internal/report/findings"
	"vitro/internal/settings"
	"vitro/internal/trace"
)

// A recorder starts a tool that leaves its records in a folder, for the command that made the folder.
type recorder func(rt *core.Runtime, dir string, self report.Process) error

// attach starts a recorder if the setting names its folder. A warning says what the process is not, if that fails.
func attach(rt *core.Runtime, setting *settings.Setting[string], participle string, start recorder) {
	if dir := absolute(setting); dir != "" {
		warn("this process is not "+participle, start(rt, dir, report.CurrentProcess(settings.Getenv)))
	}
}

// attachProgress is silent, since a process on another machine has no such folder.
func attachProgress(rt *core.Runtime) {
	if dir := absolute(settings.ProgressDir); dir != "" {
		if hooks, err := progress.Hooks(dir); err == nil {
			rt.Observe(hooks)
		}
	}
}

func startTrace(rt *core.Runtime, dir string, self report.Process) error {
	r, err := trace.NewRecorder(dir, self, launchFilter(), settings.Trace.Get())
	if err != nil {
		return err
	}
	rt.Observe(r.Hooks())
	calls.Observe(r.Observer())
	return nil
}

func startCapture(rt *core.Runtime, dir string, self report.Process) error {
	byDefault, err := settings.CaptureSize.Parse(settings.CaptureSize.Default)
	if err != nil {
		return err
	}
	capture.NewRecorder(dir, cmp.Or(settings.CaptureSize.Get(), byDefault), self, launchFilter(), warn).Attach(rt)
	return nil
}

func startCheck(rt *core.Runtime, dir string, self report.Process) error {
	checks, err := findings.ParseChecks(settings.Checks.Get())
	if err != nil {
		settings.Checks.Reject(err)
	}
	r, err := record.New(dir, self, launchFilter(), checks)
	if err != nil {
		return err
	}
	host.Attach(rt, r)
	check.Attach(rt, r, settings.Debugger.Get() != "")
	return nil
}

func startProbe(rt *core.Runtime, dir string, self report.Process) error {
	r, err := probe.NewRecorder(dir, self, launchFilter(), absolute(settings.Probe), settings.ProbeRecords.Get())
	if err != nil {
		return err
	}
	rt.Observe(r.Hooks())
	return nil
}

func startProfile(rt *core.Runtime, dir string, self report.Process) error {
	depth := profile.Depth{Counters: settings.Counters.Get() == "1", Hardware: settings.Hardware.Get() == "1"}
	r, err := profile.NewRecorder(dir, self, launchFilter(), depth)
	if err != nil {
		return err
	}
	rt.Observe(r.Hooks())
	calls.Observe(calls.Observer{Called: r.Called})
	return nil
}
