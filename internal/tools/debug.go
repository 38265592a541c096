package tools

import (
	"sync"

	"vitro/internal/core"
	"vitro/internal/debug/server"
	"vitro/internal/debug/wire"
	"vitro/internal/settings"
)

// debugger is the process's one debug server.
var debugger struct {
	once   sync.Once
	server *server.Server
}

// Debugger returns the debug server, or nil while the settings leave it off. Programs turn it on just
// before they initialise an API. Under `vitro debug`, the first call waits for that command.
func Debugger(rt *core.Runtime) *server.Server {
	path := settings.Debugger.Get()
	if path == "" && settings.ZetDebugging.Get() != "1" {
		return nil
	}
	debugger.once.Do(func() {
		debugger.server = server.New(rt, launchFilter())
		if path == "" {
			warn("no debugger can attach to this process", debugger.server.Listen())
		} else if conn, err := wire.Dial(path); err == nil { // otherwise the debugger has gone, and the program runs on
			debugger.server.Serve(conn)
		}
	})
	return debugger.server
}
