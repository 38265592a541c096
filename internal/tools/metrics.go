package tools

import (
	"sync"

	"vitro/internal/core"
	"vitro/internal/metrics"
	"vitro/internal/metrics/ledger"
	"vitro/internal/settings"
)

// Metrics returns a function that gives a runtime's one metrics service, or nil
// while the settings leave it off. Programs turn it on just before they initialise an API.
func Metrics(runtime func() *core.Runtime) func() *metrics.Service {
	start := sync.OnceValue(func() *metrics.Service {
		return metrics.Start(runtime(), ledger.Folder(absolute(settings.MetricsDir)))
	})
	return func() *metrics.Service {
		if settings.ZetMetrics.Get() != "1" {
			return nil
		}
		return start()
	}
}
