package core

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
)

// The core's errors wrap one of these. It also passes on those of packages
// device and compiler.
var (
	ErrValue      = errors.New("invalid value")
	ErrSize       = errors.New("invalid size")
	ErrAlignment  = errors.New("invalid alignment")
	ErrBounds     = errors.New("out of bounds")
	ErrReleased   = errors.New("used after its release")
	ErrDevice     = errors.New("made for another device")
	ErrKernelName = errors.New("no such kernel")
	ErrArgIndex   = errors.New("no such argument")
	ErrArgKind    = errors.New("wrong kind of argument")
	ErrArgSize    = errors.New("wrong size of argument")
	ErrArgUnset   = errors.New("argument not set")
	ErrDimensions = errors.New("invalid number of dimensions")
	ErrGlobalSize = errors.New("invalid global size")
	ErrOffset     = errors.New("invalid global offset")
	ErrGroupSize  = errors.New("invalid work-group size")
	ErrItemSize   = errors.New("work-group too large in one dimension")
	ErrDependency = errors.New("an event that the command waited for failed")
	ErrTimeout    = errors.New("not finished in time")
	ErrInternal   = errors.New("internal error")
)

func errorf(kind error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...))
}

// contain, when deferred, turns a panic into a message and, unless err is nil, an error.
func contain(err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	fmt.Fprintf(os.Stderr, "vitro: internal error: %v\n%s", cause, debug.Stack())
	if err != nil {
		*err = fmt.Errorf("%w: %v", ErrInternal, cause)
	}
}
