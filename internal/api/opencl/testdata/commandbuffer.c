#include "client.h"

/* The calls as version 0.9.8 has them. Older headers declare other parameters. */
#define RECORD(...) cl_command_buffer_khr, cl_command_queue, const cl_ulong *, ##__VA_ARGS__, cl_uint, const cl_uint *, cl_uint *, void *
#define CALL(name, ...) ((cl_int(*)(__VA_ARGS__))clGetExtensionFunctionAddressForPlatform(platform, #name))
#define record_launch CALL(clCommandNDRangeKernelKHR, RECORD(cl_kernel, cl_uint, size_t *, size_t *, size_t *))
#define record_copy CALL(clCommandCopyBufferKHR, RECORD(cl_mem, cl_mem, size_t, size_t, size_t))
#define record_fill CALL(clCommandFillBufferKHR, RECORD(cl_mem, void *, size_t, size_t, size_t))
#define record_barrier CALL(clCommandBarrierWithWaitListKHR, RECORD())
#define finalize CALL(clFinalizeCommandBufferKHR, cl_command_buffer_khr)
#define release CALL(clReleaseCommandBufferKHR, cl_command_buffer_khr)
#define replay CALL(clEnqueueCommandBufferKHR, cl_uint, cl_command_queue *, cl_command_buffer_khr, cl_uint, cl_event *, cl_event *)
#define NO_POINTS 0, NULL, NULL, NULL

static cl_command_buffer_khr recording(void)
{
    EXTENSION(clCreateCommandBufferKHR_fn, clCreateCommandBufferKHR);
    return MAKE(clCreateCommandBufferKHR(1, &queue, NULL, &status));
}

/* Each run makes a[0] into 10 * a[0] + 7. Only the recording keeps the kernel and the addend alive. */
static cl_command_buffer_khr appending_seven(cl_mem a)
{
    cl_command_buffer_khr commands = recording();
    cl_kernel k = build("kernel void k(global int *a, global int *b, int n) { *b += *a * n; }", NULL);
    cl_mem addend = counting(1);
    cl_uint filled;
    set_buffer(k, 0, a);
    set_buffer(k, 1, addend);
    OK(clSetKernelArg(k, 2, sizeof(int), &(int){10}));
    OK(record_fill(commands, NULL, NULL, addend, &(int){7}, 4, 0, 4, 0, NULL, &filled, NULL));
    OK(record_launch(commands, NULL, NULL, k, 1, NULL, SIZES(1), NULL, 1, &filled, NULL, NULL));
    OK(clSetKernelArg(k, 2, sizeof(int), &(int){-1}));
    OK(record_barrier(commands, NULL, NULL, NO_POINTS));
    OK(record_copy(commands, NULL, NULL, addend, a, 0, 0, 4, NO_POINTS));
    OK(finalize(commands));
    OK(clReleaseKernel(k));
    OK(clReleaseMemObject(addend));
    return commands;
}

CASE(command_buffer_replays)
{
    cl_mem a = counting(1);
    cl_command_buffer_khr commands = appending_seven(a);
    EQ(int_at(a, 0), 0);
    for (int i = 0; i < 3; i++)
        OK(replay(0, NULL, commands, UNORDERED));
    OK(release(commands));
    EQ(int_at(a, 0), 777);
    EQ(replay(0, NULL, commands, UNORDERED), CL_INVALID_COMMAND_BUFFER_KHR);
}

CASE(command_buffer_on_another_queue)
{
    cl_mem a = counting(1);
    cl_command_buffer_khr commands = appending_seven(a);
    cl_command_queue other = MAKE(clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE, &status));
    cl_event gate = MAKE(clCreateUserEvent(context, &status)), first, second;
    OK(replay(1, &other, commands, 1, &gate, &first));
    OK(replay(1, &other, commands, 1, &first, &second));
    EQ(int_at(a, 0), 0);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &second));
    EQ(int_at(a, 0), 77);
    EQ(INFO(cl_command_type, clGetEventInfo, first, CL_EVENT_COMMAND_TYPE), CL_COMMAND_COMMAND_BUFFER_KHR);
    TRUE(INFO(cl_ulong, clGetEventProfilingInfo, first, CL_PROFILING_COMMAND_START) < INFO(cl_ulong, clGetEventProfilingInfo, first, CL_PROFILING_COMMAND_END));
}

CASE(command_buffer_after_a_failure)
{
    cl_mem a = counting(1);
    cl_event gate = MAKE(clCreateUserEvent(context, &status)), done;
    OK(replay(0, NULL, appending_seven(a), 1, &gate, &done));
    OK(clSetUserEventStatus(gate, -5));
    EQ(clWaitForEvents(1, &done), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EQ(int_at(a, 0), 0);
}

CASE(command_buffer_misuse)
{
    cl_command_buffer_khr commands = recording();
    cl_mem a = counting(2);
    EQ(replay(0, NULL, commands, UNORDERED), CL_INVALID_OPERATION);
    EQ(record_barrier(commands, queue, NULL, NO_POINTS), CL_INVALID_COMMAND_QUEUE);
    EQ(record_barrier(commands, NULL, NULL, 1, &(cl_uint){1}, NULL, NULL), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    EQ(record_barrier(commands, NULL, NULL, 1, NULL, NULL, NULL), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    EQ(record_copy(commands, NULL, NULL, a, a, 0, 4, 8, NO_POINTS), CL_INVALID_VALUE);
    OK(finalize(commands));
    EQ(finalize(commands), CL_INVALID_OPERATION);
    EQ(record_barrier(commands, NULL, NULL, NO_POINTS), CL_INVALID_OPERATION);
    cl_event done;
    OK(replay(0, NULL, commands, 0, NULL, &done));
    OK(clWaitForEvents(1, &done));
}
