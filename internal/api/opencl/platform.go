// Package opencl is the OpenCL 3.0 API over the core: handles, reference counts,
// argument checks and error codes.
//
// Each entry point is a row of gen/entries.txt. Its generated glue looks up the
// handles, guards against panics, and calls the function here that has the entry
// point's name without "cl". The platform's own queries are in the C front.
package opencl

//go:generate go run ./gen

import "C"

import (
	"strconv"
	"sync"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/glue/show"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/core"
	"vitro/internal/device"
)

var guard = glue.Guard{Failure: int32(cl.OUT_OF_RESOURCES), Statuses: errorNames}

// queryName names a query or a property. Smaller numbers are flags and the like, which share their values.
func queryName(query uint32) string {
	if query < cl.DEVICE_TYPE {
		return show.Enum(nil, int64(query))
	}
	return show.Enum(queryNames, int64(query))
}

// platform does not change once the front has attached.
var platform struct {
	open     func() *core.Runtime
	handle   uintptr
	dispatch uintptr // the front's table, with which every handle begins
	core     *core.Runtime
	devices  []*clDevice
	gpus     func() []*clDevice // the others, which are found when a program first asks for them
}

// Serve says where the devices come from. Open is called when a program first needs one.
func Serve(open func() *core.Runtime) { platform.open = open }

// The front calls this once, before any entry point, with the platform's handle.
//
//export vitro_attach_opencl
func vitro_attach_opencl(h *uintptr) {
	var result int32
	defer guard.Leave("clGetDeviceIDs", &result, nil)
	platform.handle, platform.dispatch = uintptr(unsafe.Pointer(h)), *h
	platform.core = platform.open()
	platform.devices = publishRoots(platform.core.Devices, 0)
	platform.gpus = sync.OnceValue(func() []*clDevice { return publishRoots(platform.core.GPUs(), len(platform.core.Devices)) })
}

func publishRoots(found []device.Device, first int) (roots []*clDevice) {
	for i, d := range found {
		root := &clDevice{core: d, place: strconv.Itoa(first + i)}
		if _, err := publish(&devices, root); err == nil {
			roots = append(roots, root)
		}
	}
	return roots
}

//export vitro_answered_opencl
func vitro_answered_opencl(call unsafe.Pointer) { guard.Answered(call) }
