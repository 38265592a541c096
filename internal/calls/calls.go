// Package calls lets tools watch a program's calls of every API. The APIs' glue
// tells of each call when it returns.
package calls

/*
#define _GNU_SOURCE
#include <unistd.h>

static int thread_id(void)
{
	static __thread int id;
	return id ? id : (id = gettid());
}
*/
import "C"

import (
	"slices"
	"sync/atomic"

	"vitro/internal/device"
)

// Call is one finished call of an entry point.
type Call struct {
	Name       string
	Thread     int
	Start, End device.Time
	Status     int32  // zero for success, else in the codes of the entry point's API
	StatusName string // as in the API's headers

	// These are empty unless an observer wants them. They hold no control characters.
	Arguments string // separated by commas; what a pointer leads to is shown as the call left it
	Value     string // the handle or address, if the entry point returns one

	// These are empty unless an observer wants details. A call that fails then has its Arguments too.
	Reason         error     // why it failed, if the entry point said
	Made, Released []uintptr // the handles or addresses of which the program has gained or given up a reference
	Retained       uintptr
}

// An Observer is told of every call.
type Observer struct {
	// Called runs on many threads at once. The call is only lent to it.
	Called func(*Call)

	// Arguments asks for the calls' Arguments and Value, which take far longer than the rest.
	Arguments bool

	// Details asks for the reasons of failures, for changes to objects' lifetimes, and for CallersStack.
	Details bool
}

var observers atomic.Pointer[[]Observer] // nil while there are none

// Observe adds an observer for as long as the process lives. It is for the code
// that opens the runtime: the C front asks only once whether anyone watches.
func Observe(o Observer) {
	all := append(slices.Clone(list()), o)
	observers.Store(&all)
}

func list() []Observer {
	if all := observers.Load(); all != nil {
		return *all
	}
	return nil
}

// Observed reports whether there is an observer, in which case the C front must
// not answer any call unseen.
func Observed() bool { return observers.Load() != nil }

// WantArguments reports whether any observer does.
func WantArguments() bool {
	return slices.ContainsFunc(list(), func(o Observer) bool { return o.Arguments })
}

// Tell passes a call to every observer.
func Tell(c *Call) {
	for _, o := range list() {
		o.Called(c)
	}
}

// Thread returns the kernel's number for the calling thread.
func Thread() int { return int(C.thread_id()) }
