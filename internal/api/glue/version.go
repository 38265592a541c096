package glue

import (
	"runtime/debug"
	"strings"
)

// DriverVersion begins with a major and a minor number, which programs parse.
// The rest tells builds apart, for programs that cache binaries by it.
func DriverVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		if version, ok := strings.CutPrefix(info.Main.Version, "v"); ok {
			return version
		}
	}
	return "0.0"
}
