package levelzero

/*
// Entry points run on their caller's thread, so each caller has a text of its own.
enum { room = 1024 };
static char *last_error(void) { static __thread char text[room]; return text; }
*/
import "C"

import (
	"errors"
	"unsafe"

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
var codes = []struct {
	err  error
	code ze.Result
}{
	{core.ErrValue, ze.INVALID_ARGUMENT},
	{core.ErrSize, ze.UNSUPPORTED_SIZE},
	{core.ErrAlignment, ze.UNSUPPORTED_ALIGNMENT},
	{core.ErrBounds, ze.INVALID_SIZE},
	{core.ErrReleased, ze.INVALID_ARGUMENT},
	{core.ErrDevice, ze.INVALID_ARGUMENT},
	{core.ErrKernelName, ze.INVALID_KERNEL_NAME},
	{core.ErrArgSize, ze.INVALID_KERNEL_ARGUMENT_SIZE},
	{core.ErrArgKind, ze.INVALID_ARGUMENT},
	{core.ErrArgUnset, ze.INVALID_ARGUMENT},
	{core.ErrGlobalSize, ze.INVALID_GLOBAL_WIDTH_DIMENSION},
	{core.ErrOffset, ze.INVALID_GLOBAL_WIDTH_DIMENSION},
	{core.ErrGroupSize, ze.INVALID_GROUP_SIZE_DIMENSION},
	{core.ErrItemSize, ze.INVALID_GROUP_SIZE_DIMENSION},
	{core.ErrDependency, ze.DEVICE_LOST},
	{device.ErrOutOfMemory, ze.OUT_OF_DEVICE_MEMORY},
	{device.ErrResources, ze.OUT_OF_DEVICE_MEMORY},
	{device.ErrUnsupported, ze.UNSUPPORTED_FEATURE},
	{device.ErrLost, ze.DEVICE_LOST},
	{compiler.ErrBinary, ze.INVALID_NATIVE_BINARY},
	{metrics.ErrInvalid, ze.INVALID_ARGUMENT},
	{metrics.ErrInUse, ze.HANDLE_OBJECT_IN_USE},
	{metrics.ErrNotReady, ze.NOT_READY},
	{metrics.ErrUnavailable, ze.DEPENDENCY_UNAVAILABLE},
	{metrics.ErrShort, ze.INVALID_SIZE},
	{metrics.ErrCorrupt, ze.INVALID_ARGUMENT},
	{client.ErrNoProcess, ze.INVALID_ARGUMENT},
	{client.ErrNotEnabled, ze.NOT_AVAILABLE},
	{client.ErrGone, ze.NOT_AVAILABLE},
	{wire.ErrStranger, ze.INSUFFICIENT_PERMISSIONS},
	{wire.ErrBusy, ze.NOT_AVAILABLE},
	{wire.ErrNotStopped, ze.NOT_AVAILABLE},
	{wire.ErrAddress, ze.INVALID_ARGUMENT},
	{wire.ErrInvalid, ze.INVALID_ARGUMENT},
	{handle.ErrExhausted, ze.OUT_OF_HOST_MEMORY},
}

// codeOf ends a call. It keeps the words of an error for zeDriverGetLastErrorDescription.
func codeOf(err error) int32 {
	if err == nil {
		return 0
	}
	calls.Explain(err)
	code := translate(err)
	if code != ze.NOT_READY {
		putText(unsafe.Slice((*byte)(unsafe.Pointer(C.last_error())), C.room), err.Error())
	}
	return int32(code)
}

func translate(err error) ze.Result {
	if errors.Is(err, core.ErrTimeout) {
		return ze.NOT_READY
	}
	if code, ok := errors.AsType[ze.Result](err); ok {
		return code
	}
	for _, row := range codes {
		if errors.Is(err, row.err) {
			return row.code
		}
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
	return give(text, addressOf(C.last_error()))
}
