// Package glue is what the entry points of every API need on the border between
// C and Go: a guard against panics, a hook for tracing, and calls back into C.
package glue

import (
	"fmt"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// Call is one finished call of an entry point.
type Call struct {
	Name       string
	Start, End time.Time
	Result     int32 // in the codes of the entry point's API
}

var observer atomic.Pointer[func(Call)]

// Observe has f called at the end of every call that reaches the core, on the
// caller's thread. It must be set before the first object is made.
func Observe(f func(Call)) { observer.Store(&f) }

// Observed reports whether calls are being observed, in which case the C front
// must not be allowed to answer any by itself.
func Observed() bool { return observer.Load() != nil }

// Guard keeps the panics of one API's entry points from reaching their callers.
// An entry point begins with
//
//	defer guard.Leave("name", glue.Enter(), &result, nil)
type Guard struct {
	Failure int32 // the result of a call that panics
}

// Enter starts a call, and returns its time if it is observed. From here on, a
// wild pointer from the caller is a panic and not the end of the process.
func Enter() (start time.Time) {
	debug.SetPanicOnFault(true)
	if Observed() {
		return time.Now()
	}
	return start
}

// Leave ends a call, and must be deferred directly. Unless report is nil, the
// result is copied there, for entry points that return something else.
func (g Guard) Leave(name string, start time.Time, result, report *int32) {
	if cause := recover(); cause != nil {
		*result = g.Failure
		if fault, ok := cause.(interface{ Addr() uintptr }); ok {
			fmt.Fprintf(os.Stderr, "vitro: %s: cannot access address %#x\n", name, fault.Addr())
		} else {
			fmt.Fprintf(os.Stderr, "vitro: internal error in %s: %v\n%s", name, cause, debug.Stack())
		}
	}
	if report != nil {
		*report = *result
	}
	if !start.IsZero() {
		(*observer.Load())(Call{name, start, time.Now(), *result})
	}
}
