package levelzero

/*
#include "../../calls/perthread.h"

// Entry points run on their caller's thread, so each caller has a text of its own.
enum { room = 1024 };
static char *last_error(void) { return thread_block(room); }
*/
import "C"

import (
	"errors"
	"unsafe"

	"vitro/internal/api/glue"
	"vitro/internal/api/handle"
	"vitro/internal/api/levelzero/ze"
	"vitro/internal/calls"
	"vitro/internal/compiler"
	"vitro/internal/core"
	"vitro/internal/debug/client"
	"vitro/internal/debug/wire"
	"vitro/internal/device"
	"vitro/internal/metrics"
)

// codes translates the errors of the layers below.
var codes = glue.Codes[ze.Result]{
	{Err: core.ErrValue, Code: ze.INVALID_ARGUMENT},
	{Err: core.ErrSize, Code: ze.UNSUPPORTED_SIZE},
	{Err: core.ErrAlignment, Code: ze.UNSUPPORTED_ALIGNMENT},
	{Err: core.ErrBounds, Code: ze.INVALID_SIZE},
	{Err: core.ErrReleased, Code: ze.INVALID_ARGUMENT},
	{Err: core.ErrDevice, Code: ze.INVALID_ARGUMENT},
	{Err: core.ErrKernelName, Code: ze.INVALID_KERNEL_NAME},
	{Err: core.ErrArgSize, Code: ze.INVALID_KERNEL_ARGUMENT_SIZE},
	{Err: core.ErrArgKind, Code: ze.INVALID_ARGUMENT},
	{Err: core.ErrArgUnset, Code: ze.INVALID_ARGUMENT},
	{Err: core.ErrGlobalSize, Code: ze.INVALID_GLOBAL_WIDTH_DIMENSION},
	{Err: core.ErrOffset, Code: ze.INVALID_GLOBAL_WIDTH_DIMENSION},
	{Err: core.ErrGroupSize, Code: ze.INVALID_GROUP_SIZE_DIMENSION},
	{Err: core.ErrItemSize, Code: ze.INVALID_GROUP_SIZE_DIMENSION},
	{Err: core.ErrDependency, Code: ze.DEVICE_LOST},
	{Err: device.ErrOutOfMemory, Code: ze.OUT_OF_DEVICE_MEMORY},
	{Err: device.ErrResources, Code: ze.OUT_OF_DEVICE_MEMORY},
	{Err: device.ErrUnsupported, Code: ze.UNSUPPORTED_FEATURE},
	{Err: device.ErrLost, Code: ze.DEVICE_LOST},
	{Err: compiler.ErrBinary, Code: ze.INVALID_NATIVE_BINARY},
	{Err: metrics.ErrInvalid, Code: ze.INVALID_ARGUMENT},
	{Err: metrics.ErrInUse, Code: ze.HANDLE_OBJECT_IN_USE},
	{Err: metrics.ErrNotReady, Code: ze.NOT_READY},
	{Err: metrics.ErrUnavailable, Code: ze.DEPENDENCY_UNAVAILABLE},
	{Err: metrics.ErrShort, Code: ze.INVALID_SIZE},
	{Err: metrics.ErrCorrupt, Code: ze.INVALID_ARGUMENT},
	{Err: client.ErrNoProcess, Code: ze.INVALID_ARGUMENT},
	{Err: client.ErrNotEnabled, Code: ze.NOT_AVAILABLE},
	{Err: client.ErrGone, Code: ze.NOT_AVAILABLE},
	{Err: wire.ErrStranger, Code: ze.INSUFFICIENT_PERMISSIONS},
	{Err: wire.ErrBusy, Code: ze.NOT_AVAILABLE},
	{Err: wire.ErrNotStopped, Code: ze.NOT_AVAILABLE},
	{Err: wire.ErrAddress, Code: ze.INVALID_ARGUMENT},
	{Err: wire.ErrInvalid, Code: ze.INVALID_ARGUMENT},
	{Err: handle.ErrExhausted, Code: ze.OUT_OF_HOST_MEMORY},
}

// codeOf ends a call. It keeps the words of an error for zeDriverGetLastErrorDescription.
func codeOf(err error) int32 {
	if err == nil {
		return 0
	}
	calls.Explain(err)
	code := translate(err)
	if code == ze.NOT_READY {
		return int32(code)
	}
	if text := C.last_error(); text != nil {
		putText(unsafe.Slice((*byte)(unsafe.Pointer(text)), C.room), err.Error())
	}
	return int32(code)
}

func translate(err error) ze.Result {
	if errors.Is(err, core.ErrTimeout) {
		return ze.NOT_READY
	}
	if code, ok := codes.Of(err); ok {
		return code
	}
	if _, ok := errors.AsType[*compiler.BuildError](err); ok {
		return ze.MODULE_BUILD_FAILURE
	}
	if _, ok := errors.AsType[*device.Fault](err); ok {
		return ze.DEVICE_LOST
	}
	return ze.UNKNOWN
}

func driverGetLastErrorDescription(_ *driver, text *uintptr) error {
	last := C.last_error()
	if last == nil {
		return ze.OUT_OF_HOST_MEMORY
	}
	return give(text, addressOf(last))
}
