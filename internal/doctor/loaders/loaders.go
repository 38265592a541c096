// Package loaders asks the system's OpenCL and Level Zero loaders what a program would find.
// That runs other vendors' drivers, and a loader reads its settings once, so each question wants a process of its own.
package loaders

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

// Each function that is used takes integers and pointers only, and on x86-64 ignores any extra.
static int32_t vitro_loader_call(void *function, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e) {
	return ((int32_t (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t))function)(a, b, c, d, e);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An API names a loader by its library.
type API string

// The loaders.
const (
	OpenCL    API = "libOpenCL.so.1"
	LevelZero API = "libze_loader.so.1"
)

// Vitro is the name of Vitro's OpenCL platform.
const Vitro = "Vitro"

// An Answer is what a program finds through a loader.
type Answer struct {
	Missing   bool     // the loader itself is
	Platforms []string // OpenCL's, in order
	Devices   int      // of Vitro's platform, or of Level Zero's first driver
	Old       bool     // Level Zero's loader lacks zeInitDrivers
}

// Ask opens a loader, for the life of the process.
func Ask(api API) (Answer, error) {
	ask := map[API]func(library) (Answer, error){OpenCL: askOpenCL, LevelZero: askLevelZero}[api]
	if ask == nil {
		return Answer{}, fmt.Errorf("%s is not a loader", api)
	}
	name := C.CString(string(api))
	defer C.free(unsafe.Pointer(name))
	handle := C.dlopen(name, C.RTLD_NOW|C.RTLD_LOCAL)
	if handle == nil {
		return Answer{Missing: true}, nil
	}
	return ask(library{handle})
}

func askOpenCL(l library) (a Answer, err error) {
	const platformName, allDevices = 0x0902, 0xffffffff
	var platforms [64]uintptr
	var count, devices uint32
	if err := l.call("clGetPlatformIDs", uintptr(len(platforms)), uintptr(unsafe.Pointer(&platforms)), uintptr(unsafe.Pointer(&count))); err != nil {
		return a, unlessRefused(err)
	}
	for _, platform := range platforms[:min(int(count), len(platforms))] {
		var text [1024]byte
		if err := l.call("clGetPlatformInfo", platform, platformName, uintptr(len(text)), uintptr(unsafe.Pointer(&text))); err != nil {
			return a, err
		}
		name := unix.ByteSliceToString(text[:])
		if name == Vitro && devices == 0 {
			var first uintptr
			err = l.call("clGetDeviceIDs", platform, allDevices, 1, uintptr(unsafe.Pointer(&first)), uintptr(unsafe.Pointer(&devices)))
		}
		a.Platforms, a.Devices = append(a.Platforms, name), int(devices)
	}
	return a, unlessRefused(err)
}

func askLevelZero(l library) (a Answer, err error) {
	var driver uintptr
	drivers, devices := uint32(1), uint32(0)
	if err = l.call("zeInit", 0); err == nil {
		err = l.call("zeDriverGet", uintptr(unsafe.Pointer(&drivers)), uintptr(unsafe.Pointer(&driver)))
	}
	if err == nil && driver != 0 {
		err = l.call("zeDeviceGet", driver, uintptr(unsafe.Pointer(&devices)))
	}
	return Answer{Devices: int(devices), Old: l.find("zeInitDrivers") == nil}, unlessRefused(err)
}

// errRefused stands for any status but success, which is how both APIs say that there is nothing to list.
var errRefused = errors.New("the call fails")

func unlessRefused(err error) error {
	if errors.Is(err, errRefused) {
		return nil
	}
	return err
}

type library struct{ handle unsafe.Pointer }

func (l library) find(name string) unsafe.Pointer {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return C.dlsym(l.handle, text)
}

// call runs a function of the library. Arguments that are left out are zero.
//
//go:uintptrescapes
func (l library) call(name string, args ...uintptr) error {
	function := l.find(name)
	if function == nil {
		return fmt.Errorf("it lacks %s", name)
	}
	var a [5]C.uintptr_t
	for i, arg := range args {
		a[i] = C.uintptr_t(arg)
	}
	if status := C.vitro_loader_call(function, a[0], a[1], a[2], a[3], a[4]); status != 0 {
		return fmt.Errorf("%s: %w with %d", name, errRefused, status)
	}
	return nil
}
