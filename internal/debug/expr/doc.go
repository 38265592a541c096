// Package expr is the debugger's expression language: OpenCL C over the source
// types that the IR records, with gdb's "@" for a run of objects.
//
// An expression has one meaning, because it is always compiled to IR. A
// breakpoint's condition goes into the kernel; anything else is run here, by
// package eval's definitions, over the stopped program's memory. Built-in
// functions are the compiler's own, so they round as the kernel's do.
package expr

import "fmt"

// Error is a mistake in an expression, or a reason that it has no value.
type Error struct{ Message string }

func (e *Error) Error() string { return e.Message }

// fail abandons the expression. Each exported function defers catch.
func fail(format string, args ...any) { panic(&Error{fmt.Sprintf(format, args...)}) }

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}
