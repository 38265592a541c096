package room

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// ForFile returns an error unless a file may grow to size bytes. Past ulimit -f the system does not
// merely refuse a write: it sends SIGXFSZ, which ends the host. That holds for files in memory too.
func ForFile(size int64) error {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil && uint64(size) > limit.Cur {
		return fmt.Errorf("a file of %d bytes is over the process's limit of %d (ulimit -f)", size, limit.Cur)
	}
	return nil
}
