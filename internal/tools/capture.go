package tools

import (
	"cmp"

	"vitro/internal/capture"
	"vitro/internal/core"
	"vitro/internal/report"
	"vitro/internal/settings"
)

func attachCapture(rt *core.Runtime, dir string) {
	byDefault, _ := settings.CaptureSize.Parse(settings.CaptureSize.Default)
	size := cmp.Or(settings.CaptureSize.Get(), byDefault)
	capture.NewRecorder(dir, size, report.CurrentProcess(settings.Getenv), launchFilter(), warn).Attach(rt)
}
