package calls

/*
#include <execinfo.h>

#include "perthread.h"

enum { depth = 48 };
struct stack { int size; void *returns[depth]; };

// The front calls this before it enters Go, across whose frames no C unwinder can walk.
void vitro_note_stack(void)
{
	struct stack *latest = thread_block(sizeof *latest);
	if (latest)
		latest->size = backtrace(latest->returns, depth);
}

static struct stack latest_stack(void)
{
	struct stack *latest = thread_block(sizeof *latest);
	return latest ? *latest : (struct stack){0};
}
*/
import "C"

import (
	"slices"
	"sync"
)

// A Stack has the return addresses of a host's thread, innermost first, and then zeros.
type Stack [C.depth]uintptr

// CallersStack returns the stack with which the calling thread last entered an API. It is empty
// unless an observer wants details.
func CallersStack() (s Stack) {
	latest := C.latest_stack()
	for i := range latest.size {
		s[i] = uintptr(latest.returns[i])
	}
	return s
}

// WantDetails reports whether any observer does.
func WantDetails() bool {
	return slices.ContainsFunc(list(), func(o Observer) bool { return o.Details })
}

// reasons holds an error for each thread whose present call is failing.
var reasons = struct {
	sync.Mutex
	byThread map[int]error
}{byThread: map[int]error{}}

// Explain gives the reason why the calling thread's present call fails. The first is the nearest to the cause, and stays.
func Explain(reason error) {
	if !WantDetails() {
		return
	}
	thread := Thread()
	reasons.Lock()
	defer reasons.Unlock()
	if reasons.byThread[thread] == nil {
		reasons.byThread[thread] = reason
	}
}

// TakeReason returns what a thread gave to Explain, if anything, and forgets it.
func TakeReason(thread int) error {
	reasons.Lock()
	defer reasons.Unlock()
	reason := reasons.byThread[thread]
	delete(reasons.byThread, thread)
	return reason
}
