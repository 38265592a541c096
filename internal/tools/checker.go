package tools

import (
	"vitro/internal/check/record"
	"vitro/internal/core"
)

// attachChecker has the launches that the recorder picks checked.
func attachChecker(rt *core.Runtime, recorder *record.Recorder) {
	rt.Observe(&core.Hooks{Select: func(l *core.LaunchRecord) core.Interest {
		if launch := recorder.Begin(l); launch != nil {
			launch.Unchecked("kernels are not instrumented")
		}
		return core.Interest{Ignore: true}
	}})
}
