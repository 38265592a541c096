package opencl

import (
	"vitro/internal/api/glue"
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
var codes = glue.Codes[cl.Error]{
	{Err: core.ErrValue, Code: cl.INVALID_VALUE},
	{Err: core.ErrAlignment, Code: cl.INVALID_VALUE},
	{Err: core.ErrBounds, Code: cl.INVALID_VALUE},
	{Err: core.ErrSize, Code: cl.INVALID_BUFFER_SIZE},
	{Err: core.ErrReleased, Code: cl.INVALID_MEM_OBJECT},
	{Err: core.ErrDevice, Code: cl.INVALID_PROGRAM_EXECUTABLE},
	{Err: core.ErrKernelName, Code: cl.INVALID_KERNEL_NAME},
	{Err: core.ErrArgIndex, Code: cl.INVALID_ARG_INDEX},
	{Err: core.ErrArgKind, Code: cl.INVALID_ARG_VALUE},
	{Err: core.ErrArgSize, Code: cl.INVALID_ARG_SIZE},
	{Err: core.ErrArgUnset, Code: cl.INVALID_KERNEL_ARGS},
	{Err: core.ErrDimensions, Code: cl.INVALID_WORK_DIMENSION},
	{Err: core.ErrGlobalSize, Code: cl.INVALID_GLOBAL_WORK_SIZE},
	{Err: core.ErrOffset, Code: cl.INVALID_GLOBAL_OFFSET},
	{Err: core.ErrGroupSize, Code: cl.INVALID_WORK_GROUP_SIZE},
	{Err: core.ErrItemSize, Code: cl.INVALID_WORK_ITEM_SIZE},
	{Err: core.ErrDependency, Code: cl.EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST},
	{Err: device.ErrOutOfMemory, Code: cl.MEM_OBJECT_ALLOCATION_FAILURE},
	{Err: device.ErrUnsupported, Code: cl.INVALID_OPERATION},
	{Err: compiler.ErrBinary, Code: cl.INVALID_BINARY},
	{Err: spirv.ErrInvalid, Code: cl.INVALID_VALUE},
	{Err: handle.ErrExhausted, Code: cl.OUT_OF_HOST_MEMORY},
}

// codeOf ends a call, and tells the tools why it failed.
func codeOf(err error) int32 {
	if err != nil {
		calls.Explain(err)
	}
	return int32(translate(err))
}

func translate(err error) cl.Error {
	if err == nil {
		return cl.SUCCESS
	}
	if code, ok := codes.Of(err); ok {
		return code
	}
	return cl.OUT_OF_RESOURCES
}
