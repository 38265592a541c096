package device

import (
	"errors"
	"fmt"

	"vitro/internal/filter"
)

// The errors of a device wrap one of these, or are a *Fault or the compiler's.
var (
	ErrOutOfMemory = errors.New("out of memory")
	ErrResources   = errors.New("out of resources")
	ErrUnsupported = errors.New("not supported by the device")
	ErrLost        = errors.New("the device is lost")
)

// Fault says that the hardware stopped a kernel or a transfer.
type Fault struct {
	Kernel string // empty for a transfer
	Cause  string
	Addr   *uintptr // that could not be accessed, if the device tells
}

func (f *Fault) Error() string {
	if f.Kernel == "" {
		return "a transfer failed: " + f.Cause
	}
	return fmt.Sprintf("kernel %q failed: %s", filter.KernelName(f.Kernel), f.Cause)
}
