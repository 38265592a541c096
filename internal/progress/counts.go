package progress

import (
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"unsafe"

	"vitro/internal/core"
	"vitro/internal/journal"
	"vitro/internal/report"
)

// counts are the payload of a process's journal, whose one entry has the process's id as its label.
type counts struct{ buildsBegun, buildsDone, launchesBegun, launchesDone atomic.Uint64 }

const (
	suffix      = ".progress"
	countsBytes = int(unsafe.Sizeof(counts{}))
)

// Hooks returns hooks that count this process's builds and launches in a folder that a Follower reads.
func Hooks(folder string) (*core.Hooks, error) {
	j, err := journal.Create[int](folder, suffix, os.Getpagesize())
	if err != nil {
		return nil, err
	}
	payload, err := j.Append(os.Getpid(), make([]byte, countsBytes))
	if err != nil {
		return nil, err
	}
	c := (*counts)(unsafe.Pointer(&payload[0]))
	return &core.Hooks{
		Building: func(*core.Build) { c.buildsBegun.Add(1) },
		Built: func(b *core.Build) {
			if b.Source.Text == "" { // only a source has had its Building
				c.buildsBegun.Add(1)
			}
			c.buildsDone.Add(1)
		},
		Enqueued: func(*core.LaunchRecord) { c.launchesBegun.Add(1) },
		Launched: func(*core.LaunchRecord) { c.launchesDone.Add(1) },
	}, nil
}

// A Follower sums the counts of a program's processes.
type Follower struct {
	Folder string
	last   totals
}

type totals struct{ builds, launches, building, launching uint64 }

// State describes the work so far. It is empty if the program has done nothing since the last
// call and waits for nothing of Vitro's, since it may then be waiting for its user.
func (f *Follower) State() string {
	now, before := f.sum(), f.last
	f.last = now
	if now == before && now.building+now.launching == 0 {
		return ""
	}
	state := describe(now.builds, now.launches) + " done"
	if now.building+now.launching > 0 {
		state += ", " + describe(now.building, now.launching) + " under way"
	}
	return strings.TrimPrefix(state, " done, ")
}

func describe(builds, launches uint64) string {
	var parts []string
	if builds > 0 {
		parts = append(parts, report.Plural(int(builds), "build"))
	}
	if launches > 0 {
		parts = append(parts, report.Launches(launches))
	}
	return strings.Join(parts, " and ")
}

// sum passes over what it cannot read: progress is not worth an error.
func (f *Follower) sum() (t totals) {
	journals, _ := journal.ReadAll[int](f.Folder, suffix)
	for _, entries := range journals {
		if len(entries[0].Payload) != countsBytes {
			continue
		}
		c := (*counts)(unsafe.Pointer(&entries[0].Payload[0]))
		builds, launches := c.buildsDone.Load(), c.launchesDone.Load()
		t.builds, t.launches = t.builds+builds, t.launches+launches
		if !errors.Is(syscall.Kill(entries[0].Label, 0), syscall.ESRCH) {
			// The file is not read in an instant, so more may seem done than begun.
			t.building += max(c.buildsBegun.Load(), builds) - builds
			t.launching += max(c.launchesBegun.Load(), launches) - launches
		}
	}
	return t
}
