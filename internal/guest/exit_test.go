package guest

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"vitro/internal/compiler/toolchain"
	"vitro/internal/debug/wire"
	"vitro/internal/must"
)

// stallingClang waits while the file "stall" exists, and meanwhile has its process id in "stalled".
const stallingClang = `#!/bin/sh
if [ -e stall ]; then
	echo $$ >id && mv id stalled
	while [ -e stall ]; do sleep 0.02; done
	REAL "$@"
	exec rm stalled
fi
exec REAL "$@"
`

// The services that keep sockets and shared files are on.
func TestExitLeavesNothing(t *testing.T) {
	client := compile(t, "exit.c")
	clang, err := toolchain.Find(os.Getenv("VITRO_CLANG"))
	must.Do(t, err)
	forEachCase(t, client, func(t *testing.T, name, pattern string) {
		s := sandbox(t)
		s.Setenv("VITRO_CLANG", s.WriteFile("clang", strings.ReplaceAll(stallingClang, "REAL", clang.Path)))
		s.Setenv("ZET_ENABLE_METRICS", "1")
		s.Setenv("VITRO_METRICS_DIR", s.Temp)
		if !strings.Contains(name, "rival") { // a kernel that can be debugged has none
			s.Setenv("ZET_ENABLE_PROGRAM_DEBUGGING", "1")
		}
		match(t, s.MustRun("sh", "-c", `printf %s $$ >pid && exec "$@"`, "sh", client, name).Stderr, pattern)
		pid, err := strconv.Atoi(s.ReadFile("pid"))
		must.Do(t, err)
		if _, err := os.Lstat(wire.SocketOf(pid)); err == nil {
			t.Error("it left the debugger's socket")
		}
		if left, _ := filepath.Glob(filepath.Join(s.Temp, "*")); len(left) > 0 {
			t.Errorf("it left %q", left)
		}
		if id, err := os.ReadFile(filepath.Join(s.Dir, "stalled")); err == nil && !ends(strings.TrimSpace(string(id)), s.Timeout) {
			t.Error("its clang lives on")
		}
	})
}

// A process that is left would keep a case from ending.
func TestChildProcesses(t *testing.T) {
	client := compile(t, "children.c")
	forEachCase(t, client, func(t *testing.T, name, pattern string) { match(t, sandbox(t).MustRun(client, name).Stderr, pattern) })
}

// ends reports whether a process is gone, or a zombie, before the time is up.
func ends(id string, within time.Duration) bool {
	for start := time.Now(); time.Since(start) < within; time.Sleep(10 * time.Millisecond) {
		if status, err := os.ReadFile("/proc/" + id + "/status"); err != nil || strings.Contains(string(status), "(zombie)") {
			return true
		}
	}
	return false
}
