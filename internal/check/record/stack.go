package record

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vitro/internal/calls"
	"vitro/internal/report/findings"
)

// A mapping is a run of a file's bytes that the process can execute.
type mapping struct {
	start, end, offset uint64
	path               string
}

// mappings asks the kernel rather than the dynamic loader, whose lock may be held by a thread that
// waits for us.
func mappings() (all []mapping) {
	table, _ := os.ReadFile("/proc/self/maps") // a report can do without
	for line := range strings.Lines(string(table)) {
		slash := strings.IndexByte(line, '/')
		if slash < 0 || !strings.Contains(line[:slash], "xp ") {
			continue
		}
		m, permissions := mapping{path: strings.TrimSuffix(line[slash:], "\n")}, ""
		if _, err := fmt.Sscanf(line, "%x-%x %s %x", &m.start, &m.end, &permissions, &m.offset); err == nil {
			all = append(all, m)
		}
	}
	return all
}

// locate returns the file and offset of each call in a stack, from the program's call of the API outwards.
func locate(stack *calls.Stack) (frames []findings.HostFrame) {
	if stack[0] == 0 {
		return nil
	}
	all := mappings()
	for _, returnsTo := range stack {
		call := uint64(returnsTo) - 1
		i := slices.IndexFunc(all, func(m mapping) bool { return m.start <= call && call < m.end })
		if i >= 0 && (frames != nil || !isDriver(all[i].path)) {
			frames = append(frames, findings.HostFrame{Module: all[i].path, Offset: call - all[i].start + all[i].offset})
		}
	}
	return frames
}

// isDriver reports whether a library is Vitro's, or a loader's.
func isDriver(path string) bool {
	return slices.ContainsFunc([]string{"libvitro", "libOpenCL.", "libze_"}, func(prefix string) bool {
		return strings.HasPrefix(filepath.Base(path), prefix)
	})
}
