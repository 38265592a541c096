// Command libvitro is built as libvitro-core.so, which libvitro.so opens when a
// program first needs a device. It joins the APIs, the devices and the tools.
package main

import (
	"sync"

	"vitro/internal/api/levelzero"
	"vitro/internal/api/opencl"
	"vitro/internal/core"
	"vitro/internal/platform"
	_ "vitro/internal/signals/hosted" // keeps the Go runtime away from the host's signals
	"vitro/internal/tools"
)

func init() {
	open := sync.OnceValue(func() *core.Runtime {
		runtime := platform.Open()
		tools.Attach(runtime)
		return runtime
	})
	measure := tools.Metrics(open)
	opencl.Serve(func() *core.Runtime {
		measure() // so that the streamers of other processes see this one's work
		return open()
	})
	levelzero.Serve(open, measure, tools.Debugger)
}

func main() {}
