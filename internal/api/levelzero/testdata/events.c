/* Events, fences and timestamps. */
#include "client.h"

CASE(events_hold_back_a_replayed_list)
{
    int *data = counting(1);
    ze_event_handle_t gate = new_event(0, NULL);
    ze_fence_handle_t fence = MAKE(fence, zeFenceCreate, queue, DESC(fence, FENCE));
    OK(zeCommandListAppendLaunchKernel(list, adder(data, 1), GROUPS(1), NULL, 1, &gate));
    OK(zeCommandListAppendEventReset(list, gate));
    OK(zeCommandListClose(list));
    for (int round = 0; round < 3; round++) {
        OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
        PENDING(zeFenceHostSynchronize(fence, 2000000));
        EQ(*data, round);
        OK(zeEventHostSignal(gate));
        OK(zeFenceHostSynchronize(fence, FOREVER));
        PENDING(zeEventQueryStatus(gate));
        OK(zeFenceReset(fence));
        PENDING(zeFenceQueryStatus(fence));
    }
    EQ(*data, 3);
}

CASE(waiting_for_no_events_needs_no_array)
{
    ze_result_t result = zeCommandListAppendWaitOnEvents(immediate, 0, NULL);
    EQ(result, getenv("ZE_ENABLE_PARAMETER_VALIDATION") ? ZE_RESULT_ERROR_INVALID_NULL_POINTER : ZE_RESULT_SUCCESS);
    FAILS(zeCommandListAppendWaitOnEvents(immediate, 1, NULL), INVALID_NULL_POINTER);
}

CASE(counter_based_events_stand_for_their_latest_use)
{
    struct { ze_base_desc_t base; uint32_t flags; } counter_based = {{0x20014}, 3};
    ze_event_handle_t counter = new_event(0, &counter_based), gate = new_event(0, NULL), seen = new_event(0, NULL);
    OK(zeEventQueryStatus(counter));
    FAILS(zeEventHostReset(counter), INVALID_ARGUMENT);

    OK(zeCommandListAppendBarrier(list, counter, 1, &gate));
    OK(zeCommandListClose(list));
    OK(zeEventQueryStatus(counter));
    OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    PENDING(zeEventQueryStatus(counter));

    OK(zeCommandListAppendBarrier(new_immediate(), seen, 1, &counter));
    OK(zeCommandListAppendSignalEvent(immediate, counter));
    OK(zeEventQueryStatus(counter));
    PENDING(zeEventHostSynchronize(seen, 2000000));
    OK(zeEventHostSignal(gate));
    OK(zeEventHostSynchronize(seen, FOREVER));
}

CASE(timestamps_are_in_order_on_the_hosts_clock)
{
    ze_event_handle_t done = new_event(ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, NULL);
    ze_kernel_timestamp_result_t asked, *stored = (void *)counting(8);
    uint64_t before, after, ticks, *written = (void *)counting(2);
    OK(zeCommandListAppendLaunchKernel(list, adder(counting(64), 1), GROUPS(64), done, 0, NULL));
    OK(zeCommandListAppendWriteGlobalTimestamp(list, written, UNORDERED));
    OK(zeCommandListAppendQueryKernelTimestamps(list, 1, &done, stored, NULL, UNORDERED));
    PENDING(zeEventQueryKernelTimestamp(done, &asked));
    OK(zeDeviceGetGlobalTimestamps(device, &before, &ticks));
    execute();
    OK(zeDeviceGetGlobalTimestamps(device, &after, &ticks));
    OK(zeEventQueryKernelTimestamp(done, &asked));
    EQ(memcmp(&asked, stored, sizeof asked), 0);
    TRUE(before <= asked.global.kernelStart && asked.global.kernelStart < asked.global.kernelEnd);
    TRUE(asked.global.kernelEnd <= *written && *written <= after);
}

CASE(fault_is_reported)
{
    int *data = counting(1);
    ze_kernel_handle_t add = adder(NULL, 1);
    FAILS(zeCommandListAppendLaunchKernel(immediate, add, GROUPS(1), UNORDERED), DEVICE_LOST);
    SET(add, 0, data);
    ze_device_properties_t p = {ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    OK(zeDeviceGetProperties(device, &p));
    if (!(p.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED)) { /* a card stays lost */
        FAILS(zeCommandListAppendLaunchKernel(immediate, add, GROUPS(1), UNORDERED), DEVICE_LOST);
        return;
    }
    OK(zeCommandListAppendLaunchKernel(immediate, add, GROUPS(1), UNORDERED));
    EQ(*data, 1);
}
