// Package hosted undoes what the Go runtime does to the signals and descriptors of a program that loads
// it as a library. Only libvitro-core.so imports it. docs/host.md says what a host can then rely on.
package hosted

/*
#cgo CFLAGS: -D_GNU_SOURCE
#cgo LDFLAGS: -ldl
#include <signal.h>
*/
import "C"

import (
	"os/signal"
	"runtime"
	"syscall"

	_ "vitro/internal/signals" // for chain.h
)

// A message to a broken standard error would make Go end the process, whatever the host does
// about SIGPIPE. This tells Go not to, and leaves the action as it was.
func init() {
	var action C.struct_sigaction
	C.sigaction(C.SIGPIPE, nil, &action)
	signal.Ignore(syscall.SIGPIPE)
	C.sigaction(C.SIGPIPE, &action, nil)
}

// vitro_first_entry is a host thread's first call of Go, which gives the thread a goroutine for life.
//
// A handler that lacks SA_ONSTACK runs on that goroutine's stack if its signal comes during a call, and
// nothing checks that it fits. So the stack is grown now. The library is linked never to shrink one.
//
//export vitro_first_entry
func vitro_first_entry() { descend(headroomFrames) }

// A stack doubles, so these make one of 512 KiB.
const (
	frameBytes     = 100 << 10 // a much larger variable would be moved to the heap
	headroomFrames = 4
)

// descend calls itself with large frames, whose pages it does not touch.
//
//go:noinline
func descend(frames int) {
	switch {
	case frames < 0:
		var filler [frameBytes]byte
		runtime.KeepAlive(&filler)
	case frames > 1:
		descend(frames - 1)
	}
}
