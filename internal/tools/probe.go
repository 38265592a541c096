package tools

import (
	"vitro/internal/core"
	"vitro/internal/probe"
	"vitro/internal/report"
	"vitro/internal/settings"
)

func attachProbe(rt *core.Runtime, dir string) {
	recorder, err := probe.NewRecorder(dir, report.CurrentProcess(settings.Getenv), launchFilter(), folder(settings.Probe), settings.ProbeRecords.Get())
	if err != nil {
		warn("this process is not probed", err)
		return
	}
	rt.Observe(recorder.Hooks())
}
