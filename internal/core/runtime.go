// Package core is the driver without an API: contexts, memory, modules,
// kernels, commands, queues and events, and the hooks on which tools hang.
// Everything in it is safe for concurrent use.
package core

import (
	"cmp"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"vitro/internal/device"
)

// Runtime is the devices of a process, and the tools that watch them.
type Runtime struct {
	Devices []device.Device // that cost nothing to find

	// FindGPUs, if not nil, returns the other devices, or why there are none. It
	// starts their driver, so it is called only for a program that asks for them.
	FindGPUs func() ([]device.Device, error)

	// FileOf, if set before the first build, returns the name of a file with that text, or "", for
	// build logs. It is not a hook, since the first of those makes every launch keep a record.
	FileOf func(source string) string

	// AnyType says that the user chose the one device, which is then to answer
	// a request for a device of any type.
	AnyType bool

	// Gap, if set before the first allocation, is how many unused bytes are to follow each.
	Gap int64

	// Stdout takes what kernels print. If it is nil, the C library's stdout does.
	Stdout io.Writer

	queues atomic.Uint64 // how many have been made

	observing sync.Mutex
	observers atomic.Pointer[observers] // nil while there are none
}

// GPUs returns the devices that FindGPUs does, if any.
func (r *Runtime) GPUs() []device.Device {
	if r.FindGPUs == nil {
		return nil
	}
	gpus, _ := r.FindGPUs() // a machine without one is no failure
	return gpus
}

// Output returns what takes the text that kernels print.
func (r *Runtime) Output() io.Writer { return cmp.Or[io.Writer](r.Stdout, stdout{}) }

// Context is a set of devices and the memory that they share. It holds nothing
// that must be released.
type Context struct {
	Runtime *Runtime
	Devices []device.Device

	registry registry
}

// NewContext returns a context of at least one device or sub-device.
func (r *Runtime) NewContext(devices ...device.Device) *Context {
	c := &Context{Runtime: r, Devices: slices.Clone(devices)}
	for _, h := range r.observers.Load().list() {
		if h.Opened != nil {
			h.Opened(c)
		}
	}
	return c
}

// Partition returns a sub-device of d for each count of compute units.
func Partition(d device.Device, counts []int) ([]device.Device, error) {
	left := d.Info().ComputeUnits
	parts := make([]device.Device, len(counts))
	for i, units := range counts {
		if units < 1 || units > left {
			return nil, errorf(ErrValue, "cannot split %d compute units into %v", d.Info().ComputeUnits, counts)
		}
		left -= units
		var err error
		if parts[i], err = d.Part(units); err != nil {
			return nil, err
		}
	}
	return parts, nil
}
