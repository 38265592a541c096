package cpu

/*
#cgo nocallback vitro_pause
static void vitro_pause(void) { __builtin_ia32_pause(); }
*/
import "C"

import (
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The operations of futex(2) within one process.
const (
	futexWait = 128
	futexWake = 129
)

// beacon is a counter whose changes threads wait for, first spinning and then
// asleep. It is a bare futex, which wakes many threads in one system call, and
// sooner than Go's scheduler would.
type beacon struct {
	count    atomic.Uint32
	sleepers atomic.Int32
}

// advance changes the count, and wakes up to n sleepers.
func (b *beacon) advance(n int) {
	b.count.Add(1)
	if b.sleepers.Load() > 0 {
		_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&b.count)), futexWake, uintptr(n))
	}
}

// await returns when the count is no longer seen, or perhaps sooner. It reports false if it slept for all of patience.
func (b *beacon) await(seen uint32, spin, patience time.Duration) bool {
	for start := time.Now(); time.Since(start) < spin; C.vitro_pause() {
		if b.count.Load() != seen {
			return true
		}
	}
	b.sleepers.Add(1)
	defer b.sleepers.Add(-1)
	timeout := unix.NsecToTimespec(int64(patience))
	_, _, errno := unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&b.count)), futexWait, uintptr(seen), uintptr(unsafe.Pointer(&timeout)), 0, 0)
	return errno != unix.ETIMEDOUT
}
