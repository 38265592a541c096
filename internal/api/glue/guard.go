// Package glue is what the entry points of every API need on the border between
// C and Go: a guard against panics, a way to be observed, and calls back into C.
package glue

import (
	"fmt"
	"os"
	"runtime/debug"

	"vitro/internal/api/glue/show"
)

// Guard keeps the panics of one API's entry points from reaching their callers.
// An entry point begins with
//
//	glue.Enter()
//	defer guard.Leave("name", &result, nil)
type Guard struct {
	Failure  int32           // the result of a call that panics
	Statuses []show.Constant // the names of the results
}

// Enter starts a call. From here on, a wild pointer from the caller is a panic
// and not the end of the process.
func Enter() { debug.SetPanicOnFault(true) }

// Leave ends a call, and must be deferred directly. Unless report is nil, the
// result is copied there, for entry points that return something else.
func (g *Guard) Leave(name string, result, report *int32) {
	if cause := recover(); cause != nil {
		*result = g.Failure
		complain(name, cause)
	}
	if report != nil {
		*report = *result
	}
}

// contain ends a panic that leaves a call's result as it is. It must be deferred directly.
func contain(name string) {
	if cause := recover(); cause != nil {
		complain(name, cause)
	}
}

func complain(name string, cause any) {
	if fault, ok := cause.(interface{ Addr() uintptr }); ok {
		fmt.Fprintf(os.Stderr, "vitro: %s: cannot access address %#x\n", name, fault.Addr())
	} else {
		fmt.Fprintf(os.Stderr, "vitro: internal error in %s: %v\n%s", name, cause, debug.Stack())
	}
}
