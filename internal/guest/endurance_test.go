package guest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"vitro/internal/e2e"
	"vitro/internal/must"
)

// What a process holds, in the order in which the client prints it, and by how much each may wander. A run of clang has descriptors.
var holdings = []struct {
	name  string
	slack int64
}{{"bytes", 6 << 20}, {"threads", 6}, {"descriptors", 10}, {"mappings", 48}}

func TestLongRunsAreFlat(t *testing.T) {
	client := compile(t, "endurance.c")
	// Contexts get many rounds, since the pages that stay at the edges of the checker's quarantined buffers take thousands to level off.
	rounds := map[string]int{
		"launches": length(200_000, 1_000_000), "programs": length(300, 10_000), "contexts_on_threads": length(200, 20_000),
		"new_programs": length(30, 200),
	}
	tools := []string{"run"}
	if *long {
		tools = append(tools, "profile", "profile --counters", "trace -o trace.json", "check --error-exitcode 0",
			"capture -o capture --launch-count 100", "run --probe "+e2e.Source(t, "examples/probes/opcode-mix.cl"),
			"run env ZET_ENABLE_PROGRAM_DEBUGGING=1", "run env ZET_ENABLE_METRICS=1")
	}
	for _, tool := range tools {
		t.Run(tool, func(t *testing.T) {
			forEachCase(t, client, func(t *testing.T, name, _ string) {
				if name == "new_programs" && tool != "run" {
					t.Skip("a tool has something to report of each program")
				}
				s := sandbox(t)
				s.Timeout = 30 * time.Minute
				s.Setenv("ROUNDS", strconv.Itoa(rounds[name]))
				wantFlat(t, s.MustRun(e2e.Built(t, "vitro"), append(strings.Fields(tool), client, name)...).Stdout)
			})
		})
	}
}

// wantFlat compares the least of the last samples with the most of those after a warm-up, so that only a trend counts.
func wantFlat(t *testing.T, samples string) {
	t.Helper()
	columns := make([][]int64, len(holdings))
	for i, field := range strings.Fields(samples) {
		n, err := strconv.ParseInt(field, 10, 64)
		must.Do(t, err)
		columns[i%len(holdings)] = append(columns[i%len(holdings)], n)
	}
	for i, column := range columns {
		report := fmt.Sprint(holdings[i].name, ": ", column)
		if len(column) != 10 || slices.Min(column[8:]) > slices.Max(column[:3])+holdings[i].slack {
			t.Error("growth of", report)
		} else {
			t.Log(report)
		}
	}
}
