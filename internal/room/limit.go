package room

import (
	"math"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Limit is one on the process's memory.
type Limit struct {
	Option      string // of ulimit
	Bytes, Free int64
}

// kinds has each limit with the column of /proc/self/statm that counts against it.
var kinds = []struct {
	option           string
	resource, column int
}{{"-v", unix.RLIMIT_AS, 0}, {"-d", unix.RLIMIT_DATA, 5}}

// Tightest returns the limit that leaves the least free, if there is any.
func Tightest() (tightest Limit, ok bool) {
	for _, kind := range kinds {
		var set unix.Rlimit
		if unix.Getrlimit(kind.resource, &set) != nil || set.Cur > math.MaxInt64 {
			continue
		}
		limit := Limit{kind.option, int64(set.Cur), int64(set.Cur) - inUse(kind.column)}
		if !ok || limit.Free < tightest.Free {
			tightest, ok = limit, true
		}
	}
	return tightest, ok
}

// inUse returns zero if it cannot tell.
func inUse(column int) (bytes int64) {
	text, _ := os.ReadFile("/proc/self/statm")
	if columns := strings.Fields(string(text)); column < len(columns) {
		bytes, _ = strconv.ParseInt(columns[column], 10, 64)
	}
	return bytes * int64(os.Getpagesize())
}
