package tools

import (
	"vitro/internal/check"
	"vitro/internal/check/host"
	"vitro/internal/check/record"
	"vitro/internal/core"
	"vitro/internal/report"
	"vitro/internal/report/findings"
	"vitro/internal/settings"
)

func attachCheck(rt *core.Runtime, dir string) {
	checks, err := findings.ParseChecks(settings.Checks.Get())
	if err != nil {
		settings.Checks.Reject(err)
	}
	recorder, err := record.New(dir, report.CurrentProcess(settings.Getenv), launchFilter(), checks)
	if err != nil {
		warn("this process is not checked", err)
		return
	}
	host.Attach(rt, recorder)
	check.Attach(rt, recorder, settings.Debugger.Get() != "")
}
