package core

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

// wakeEarly is how long before its deadline a sleeper starts to spin. The kernel may let a timer slip by half of that.
const wakeEarly = 100 * time.Microsecond

// sleepers is where threads wait for one completion, which a reset cannot take from them.
//
// Those with a deadline wait on a futex, since Go's timers may be a millisecond late.
type sleepers struct {
	woken   chan struct{}
	done    atomic.Uint32
	onFutex atomic.Bool
	err     error
}

func (s *sleepers) wake(err error) {
	s.err = err
	close(s.woken)
	s.done.Store(1)
	if s.onFutex.Load() {
		const all = 1<<31 - 1
		_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&s.done)), futexWake, all)
	}
}

// sleep returns the completion's error, or ErrTimeout once that long has passed since start.
func (s *sleepers) sleep(start time.Time, timeout time.Duration) error {
	if timeout == Forever {
		<-s.woken
		return s.err
	}
	for s.done.Load() == 0 {
		left := timeout - time.Since(start)
		if left <= 0 {
			return ErrTimeout
		}
		if left > wakeEarly {
			s.onFutex.Store(true)
			limit := unix.NsecToTimespec(int64(left - wakeEarly))
			_, _, _ = unix.Syscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(&s.done)), futexWait, 0, uintptr(unsafe.Pointer(&limit)), 0, 0)
		}
	}
	return s.err
}
