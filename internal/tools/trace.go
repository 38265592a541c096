package tools

import (
	"vitro/internal/calls"
	"vitro/internal/core"
	"vitro/internal/report"
	"vitro/internal/settings"
	"vitro/internal/trace"
)

func attachTrace(rt *core.Runtime, dir string) {
	recorder, err := trace.NewRecorder(dir, report.CurrentProcess(settings.Getenv), launchFilter(), settings.Trace.Get())
	if err != nil {
		warn("this process is not traced", err)
		return
	}
	rt.Observe(recorder.Hooks())
	calls.Observe(recorder.Observer())
}
