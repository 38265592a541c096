package host

import (
	"cmp"
	"strings"

	"vitro/internal/calls"
)

// isFailure is false for the statuses that answer a fair question.
func isFailure(c *calls.Call) bool {
	return c.StatusName != "ZE_RESULT_NOT_READY" && c.StatusName != "CL_DEVICE_NOT_FOUND" &&
		!strings.HasPrefix(c.StatusName, "ZE_RESULT_WARNING_") && c.Name != "zeDriverGetExtensionFunctionAddress"
}

// maxReasonBytes keeps the start of a build log.
const maxReasonBytes = 400

// reasonOf returns what the entry point said of a failure, or else what its status means.
func reasonOf(c *calls.Call) string {
	var text string
	if c.Reason != nil {
		text = firstError(c.Reason.Error())
	}
	// An error that is a status, or wraps one, begins with its number.
	if strings.HasPrefix(text, "OpenCL error ") || strings.HasPrefix(text, "Level Zero result ") {
		_, text, _ = strings.Cut(text, ": ")
	}
	return cmp.Or(text[:min(len(text), maxReasonBytes)], meaningOf(c.Name, bareName(c.StatusName)))
}

// firstError returns the line of a log that tells most.
func firstError(log string) string {
	for line := range strings.Lines(log) {
		if strings.Contains(line, "error: ") {
			return strings.TrimSpace(line)
		}
	}
	first, _, _ := strings.Cut(log, "\n")
	return first
}

func bareName(status string) string {
	return strings.TrimPrefix(strings.TrimPrefix(status, "CL_"), "ZE_RESULT_ERROR_")
}

func meaningOf(call, status string) string {
	if status == "INVALID_VALUE" && strings.HasPrefix(call, "clGet") && strings.Contains(call, "Info") {
		return "the query is not one that this object answers, or its result does not fit"
	}
	for _, m := range meanings {
		if m.status == status {
			return m.words
		}
	}
	return strings.ToLower(strings.ReplaceAll(status, "_", " "))
}

const stale = ", or it has been released"

// meanings serves both APIs, whose statuses agree wherever their names do.
var meanings = [...]struct{ status, words string }{
	{"INVALID_PLATFORM", "the platform is not Vitro's"},
	{"INVALID_DEVICE", "the handle is not a device, or not one of this context or program"},
	{"INVALID_CONTEXT", "the handle is not a live context, or the objects belong to different contexts"},
	{"INVALID_COMMAND_QUEUE", "the handle is not a queue" + stale},
	{"INVALID_MEM_OBJECT", "the handle is not a memory object of the right sort" + stale},
	{"INVALID_SAMPLER", "the handle is not a sampler" + stale},
	{"INVALID_PROGRAM", "the handle is not a program" + stale},
	{"INVALID_KERNEL", "the handle is not a kernel" + stale},
	{"INVALID_EVENT", "the handle is not an event of the right sort" + stale},
	{"INVALID_EVENT_WAIT_LIST", "the wait list holds something that is not a live event, or only one of its pointer and length is zero"},
	{"INVALID_VALUE", "a flag, size, offset or pointer is not one that the call allows"},
	{"INVALID_OPERATION", "the object's state or the device does not allow this"},
	{"INVALID_PROPERTY", "a property is unknown, is given twice or has a bad value"},
	{"INVALID_QUEUE_PROPERTIES", "the device has no queues with these properties"},
	{"INVALID_HOST_PTR", "a host pointer is given without a flag that uses it, or such a flag without a pointer"},
	{"INVALID_BUFFER_SIZE", "the size is zero, or more than the device can allocate at once"},
	{"MISALIGNED_SUB_BUFFER_OFFSET", "the offset is not a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN"},
	{"MEM_COPY_OVERLAP", "the source and the destination overlap"},
	{"INVALID_IMAGE_SIZE", "the image is larger than the device allows"},
	{"INVALID_BINARY", "the binary is damaged, or was not made by this Vitro"},
	{"INVALID_BUILD_OPTIONS", "a build option is unknown or malformed"},
	{"BUILD_PROGRAM_FAILURE", "the program has errors, which its build log lists"},
	{"COMPILE_PROGRAM_FAILURE", "the program has errors, which its build log lists"},
	{"LINK_PROGRAM_FAILURE", "the programs do not link; the build log says why"},
	{"INVALID_PROGRAM_EXECUTABLE", "the program has not been built for this device"},
	{"INVALID_KERNEL_NAME", "the program has no kernel of that name"},
	{"INVALID_ARG_INDEX", "the kernel has no argument of that index"},
	{"INVALID_ARG_VALUE", "the value is not of the sort that the parameter takes"},
	{"INVALID_ARG_SIZE", "the size is not that of the parameter's type"},
	{"INVALID_KERNEL_ARGS", "an argument of the kernel has not been set"},
	{"INVALID_WORK_DIMENSION", "a launch has 1 to 3 dimensions"},
	{"INVALID_WORK_GROUP_SIZE", "the local size does not divide the global size, or is not one that the kernel allows"},
	{"KERNEL_ARG_INFO_NOT_AVAILABLE", "the program was not built from source with -cl-kernel-arg-info"},
	{"PROFILING_INFO_NOT_AVAILABLE", "the queue lacks CL_QUEUE_PROFILING_ENABLE, or the command has not completed"},
	{"EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", "a command that this one waits for has failed"},
	{"INVALID_NULL_HANDLE", "a handle is null, of another type, or has been destroyed"},
	{"INVALID_NULL_POINTER", "a pointer that the call needs is null"},
	{"INVALID_ARGUMENT", "an argument is not one that the call allows"},
	{"INVALID_ENUMERATION", "a flag or an enumerator is out of range"},
	{"INVALID_SYNCHRONIZATION_OBJECT", "an event or fence cannot be used here"},
	{"HANDLE_OBJECT_IN_USE", "the object is still in use"},
	{"UNSUPPORTED_FEATURE", "Vitro does not offer this"},
	{"UNINITIALIZED", "the API, or this part of it, has not been turned on"},
}

// madeBy returns the thing that an entry point makes.
func madeBy(call string) string {
	for _, t := range things {
		if strings.Contains(call, t.inName) {
			return t.words
		}
	}
	return "an object"
}

// things is searched in order.
var things = [...]struct{ inName, words string }{
	{"Enqueue", "an event"}, {"Metric", "a metric object"}, {"EventPool", "an event pool"}, {"Event", "an event"},
	{"Context", "a context"}, {"Queue", "a queue"}, {"List", "a command list"}, {"Fence", "a fence"},
	{"Buffer", "a buffer"}, {"Image", "an image"}, {"Sampler", "a sampler"}, {"Alloc", "an allocation"},
	{"Program", "a program"}, {"Module", "a module, or its build log,"}, {"Kernel", "a kernel"},
}
