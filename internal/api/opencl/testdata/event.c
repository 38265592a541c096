#include "client.h"

static cl_event user_event(void) { return MAKE(clCreateUserEvent(context, &status)); }

static cl_event fill_after(cl_mem buffer, int value, cl_event wait)
{
    cl_event done;
    OK(clEnqueueFillBuffer(queue, buffer, &value, 4, 0, 4, wait != NULL, wait ? &wait : NULL, &done));
    return done;
}

CASE(user_events_hold_back_a_queue)
{
    cl_mem b = counting(1);
    cl_event gate = user_event(), first = fill_after(b, 1, gate), second = fill_after(b, 2, NULL);
    OK(clFlush(queue));
    EQ(status_of(gate), CL_SUBMITTED);
    TRUE(status_of(second) > CL_RUNNING);
    EQ(INFO(cl_command_type, clGetEventInfo, gate, CL_EVENT_COMMAND_TYPE), CL_COMMAND_USER);
    EQ(INFO(cl_command_queue, clGetEventInfo, gate, CL_EVENT_COMMAND_QUEUE), NULL);
    EQ(INFO(cl_command_type, clGetEventInfo, first, CL_EVENT_COMMAND_TYPE), CL_COMMAND_FILL_BUFFER);
    EQ(INFO(cl_command_queue, clGetEventInfo, first, CL_EVENT_COMMAND_QUEUE), queue);
    EQ(clSetUserEventStatus(first, CL_COMPLETE), CL_INVALID_EVENT);
    EQ(clSetUserEventStatus(gate, CL_RUNNING), CL_INVALID_VALUE);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EQ(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    OK(clWaitForEvents(1, &second));
    EQ(status_of(first), CL_COMPLETE);
    EQ(int_at(b, 0), 2);
    EQ(clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
    EQ(clEnqueueMarkerWithWaitList(queue, 0, &gate, NULL), CL_INVALID_EVENT_WAIT_LIST);
    context = MAKE(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
    EQ(clEnqueueMarkerWithWaitList(queue, 1, (cl_event[]){user_event()}, NULL), CL_INVALID_CONTEXT);
}

CASE(failure_passes_to_waiters)
{
    cl_mem b = counting(1);
    cl_event gate = user_event(), fill = fill_after(b, 1, gate);
    OK(clSetUserEventStatus(gate, -1234));
    EQ(clWaitForEvents(1, &fill), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EQ(status_of(gate), -1234);
    TRUE(status_of(fill) < 0);
    int value;
    EQ(clEnqueueReadBuffer(queue, b, CL_TRUE, 0, 4, &value, 1, &fill, NULL), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EQ(int_at(b, 0), 0);
}

CASE(out_of_order_queues)
{
    queue = MAKE(clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status));
    cl_mem a = counting(1), b = counting(1);
    cl_event gate = user_event(), held = fill_after(a, 1, gate), marker;
    OK(clEnqueueMarker(queue, &marker));
    OK(clWaitForEvents(1, (cl_event[]){fill_after(b, 2, NULL)}));
    OK(clEnqueueBarrier(queue));
    cl_event behind = fill_after(a, 3, NULL);
    OK(clFlush(queue));
    TRUE(status_of(held) > CL_RUNNING && status_of(marker) > CL_RUNNING && status_of(behind) > CL_RUNNING);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    EQ(status_of(marker), CL_COMPLETE);
    EQ(int_at(a, 0), 3);
}

static atomic_int calls;

static void CL_CALLBACK note_status(cl_event event, cl_int reached, void *want)
{
    EQ(reached, want);
    TRUE(status_of(event) <= reached);
    calls++;
}

static void CL_CALLBACK open_gate(cl_event event, cl_int reached, void *gate)
{
    OK(clSetUserEventStatus(gate, reached));
    (void)event;
}

CASE(event_callbacks)
{
    cl_mem b = counting(1);
    cl_event gate = user_event(), next = user_event(), fill = fill_after(b, 1, gate);
    for (long when = CL_SUBMITTED; when >= CL_COMPLETE; when--)
        OK(clSetEventCallback(fill, when, note_status, (void *)when));
    EQ(clSetEventCallback(fill, CL_QUEUED, note_status, NULL), CL_INVALID_VALUE);
    EQ(clSetEventCallback(fill, CL_COMPLETE, NULL, NULL), CL_INVALID_VALUE);
    OK(clSetEventCallback(fill, CL_COMPLETE, open_gate, next));
    OK(clReleaseEvent(fill));
    OK(clFlush(queue));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &next));
    await_count(&calls, 3);
    OK(clSetEventCallback(next, CL_COMPLETE, note_status, (void *)CL_COMPLETE));
    await_count(&calls, 4);

    cl_event doomed = user_event();
    OK(clSetEventCallback(doomed, CL_COMPLETE, note_status, (void *)-7));
    OK(clSetUserEventStatus(doomed, -7));
    await_count(&calls, 5);
}

CASE(work_proceeds_without_a_blocking_call)
{
    cl_mem b = counting(1);
    for (cl_event polled = fill_after(b, 1, NULL); status_of(polled) != CL_COMPLETE;)
        usleep(100);
    OK(clSetEventCallback(fill_after(b, 2, NULL), CL_COMPLETE, note_status, (void *)CL_COMPLETE));
    OK(clReleaseCommandQueue(queue));
    await_count(&calls, 1);
}

CASE(profiling)
{
    cl_mem b = counting(1);
    cl_event plain = fill_after(b, 1, NULL);
    OK(clFinish(queue));
    EQ(clGetEventProfilingInfo(plain, CL_PROFILING_COMMAND_END, 0, NULL, NULL), CL_PROFILING_INFO_NOT_AVAILABLE);

    cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}, kept[3];
    queue = MAKE(clCreateCommandQueueWithProperties(context, device, timed, &status));
    OK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof kept, kept, NULL));
    EQ(memcmp(kept, timed, sizeof kept), 0);
    cl_ulong last, end, host;
    OK(clGetDeviceAndHostTimer(device, &last, &host));
    cl_event gate = user_event(), fill = fill_after(b, 1, gate);
    EQ(clGetEventProfilingInfo(fill, CL_PROFILING_COMMAND_END, 0, NULL, NULL), CL_PROFILING_INFO_NOT_AVAILABLE);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    OK(clGetDeviceAndHostTimer(device, &end, &host));
    for (cl_uint name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; name++) {
        cl_ulong time = INFO(cl_ulong, clGetEventProfilingInfo, fill, name);
        TRUE(last <= time && time <= end);
        last = time;
    }
}
