package check

import (
	"testing"

	"vitro/internal/core"
)

func TestQuarantineLetsTheOldestGo(t *testing.T) {
	for name, c := range map[string]struct {
		size, bytes int64
		fit         int
	}{
		"many":              {1, 1, maxFreed},
		"with memory":       {maxFreedBytes / 4, maxFreedBytes / 4, 4},
		"with no pages":     {maxFreedAddresses / 2, 0, 2},
		"too large to keep": {maxFreedBytes + 1, maxFreedBytes + 1, 0},
	} {
		var q quarantine
		for i := range c.fit + 2 {
			due := q.admit(freed{Memory: &core.Memory{Addr: uintptr(i), Size: c.size}, bytes: c.bytes})
			if i < c.fit && len(due) != 0 || i >= c.fit && (len(due) != 1 || due[0].Addr != uintptr(i-c.fit)) {
				t.Errorf("%s: allocation %d let %d others go, or the wrong one", name, i, len(due))
			}
		}
	}
}
