package opencl

import (
	"errors"

	"vitro/internal/api/handle"
	"vitro/internal/api/opencl/cl"
	"vitro/internal/calls"
	"vitro/internal/compiler"
	"vitro/internal/compiler/spirv"
	"vitro/internal/core"
	"vitro/internal/device"
)

// codes translates the errors of the layers below. Those that are not here, such
// as a kernel's fault, are CL_OUT_OF_RESOURCES.
var codes = []struct {
	err  error
	code cl.Error
}{
	{core.ErrValue, cl.INVALID_VALUE},
	{core.ErrAlignment, cl.INVALID_VALUE},
	{core.ErrBounds, cl.INVALID_VALUE},
	{core.ErrSize, cl.INVALID_BUFFER_SIZE},
	{core.ErrReleased, cl.INVALID_MEM_OBJECT},
	{core.ErrDevice, cl.INVALID_PROGRAM_EXECUTABLE},
	{core.ErrKernelName, cl.INVALID_KERNEL_NAME},
	{core.ErrArgIndex, cl.INVALID_ARG_INDEX},
	{core.ErrArgKind, cl.INVALID_ARG_VALUE},
	{core.ErrArgSize, cl.INVALID_ARG_SIZE},
	{core.ErrArgUnset, cl.INVALID_KERNEL_ARGS},
	{core.ErrDimensions, cl.INVALID_WORK_DIMENSION},
	{core.ErrGlobalSize, cl.INVALID_GLOBAL_WORK_SIZE},
	{core.ErrOffset, cl.INVALID_GLOBAL_OFFSET},
	{core.ErrGroupSize, cl.INVALID_WORK_GROUP_SIZE},
	{core.ErrItemSize, cl.INVALID_WORK_ITEM_SIZE},
	{core.ErrDependency, cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST},
	{device.ErrOutOfMemory, cl.MEM_OBJECT_ALLOCATION_FAILURE},
	{device.ErrUnsupported, cl.INVALID_OPERATION},
	{compiler.ErrBinary, cl.INVALID_BINARY},
	{spirv.ErrInvalid, cl.INVALID_VALUE},
	{handle.ErrExhausted, cl.OUT_OF_HOST_MEMORY},
}

func codeOf(err error) int32 {
	if err == nil {
		return cl.SUCCESS
	}
	calls.Explain(err)
	if code, ok := errors.AsType[cl.Error](err); ok {
		return int32(code)
	}
	for _, row := range codes {
		if errors.Is(err, row.err) {
			return int32(row.code)
		}
	}
	return int32(cl.OUT_OF_RESOURCES)
}
