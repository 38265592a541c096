/* Allocations, transfers and virtual memory. */
#include "client.h"

CASE(allocations_are_found_by_any_address)
{
    int *data = counting(100);
    void *base;
    size_t size;
    OK(zeMemGetAddressRange(context, data + 99, &base, &size));
    TRUE(base == data && size == 400);
    ze_memory_allocation_properties_t p = {ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    TRUE(MAKE(device, zeMemGetAllocProperties, context, data + 1, &p) == device && p.type == ZE_MEMORY_TYPE_SHARED);

    FAILS(zeMemFree(context, data + 1), INVALID_ARGUMENT);
    OK(zeMemFree(context, data));
    FAILS(zeMemFree(context, data), INVALID_ARGUMENT);
    OK(zeMemGetAllocProperties(context, data, &p, NULL));
    EQ(p.type, ZE_MEMORY_TYPE_UNKNOWN);
    FAILS(zeMemAllocHost(context, DESC(host_mem_alloc, HOST_MEM_ALLOC), 0, 0, &base), UNSUPPORTED_SIZE);
    FAILS(zeMemAllocHost(context, DESC(host_mem_alloc, HOST_MEM_ALLOC), 8, 3, &base), UNSUPPORTED_ALIGNMENT);
}

CASE(small_allocation_has_a_page_to_itself)
{
    for (int i = 0; i < 8; i++)
        EQ((uintptr_t)counting(16) % 4096, 0);
}

CASE(copies_and_fills_stay_in_bounds)
{
    int *data = counting(16), corner[4];
    ze_copy_region_t to = {0, 0, 0, 8, 2, 0}, from = {8, 2, 0, 8, 2, 0};
    OK(zeCommandListAppendMemoryFill(list, data + 14, &(int){-1}, 4, 8, UNORDERED));
    OK(zeCommandListAppendMemoryCopyRegion(list, corner, &to, 8, 0, data, &from, 16, 0, UNORDERED));
    FAILS(zeCommandListAppendMemoryCopy(list, data + 15, corner, 8, UNORDERED), INVALID_SIZE);
    execute();
    EQ(memcmp(corner, (int[]){10, 11, -1, -1}, sizeof corner), 0);
}

/* A GPU stages these in pieces. */
CASE(long_copies_of_ordinary_memory_come_back)
{
    enum { COUNT = (11 << 20) + 3, SIZE = COUNT * sizeof(int) };
    int *sent = malloc(SIZE), *back = calloc(COUNT + 1, sizeof *back), *there = on_device(SIZE);
    for (int i = 0; i < COUNT; i++)
        sent[i] = i;
    OK(zeCommandListAppendMemoryCopy(list, there, sent, SIZE, UNORDERED));
    OK(zeCommandListAppendMemoryCopy(list, back, there + 1, SIZE - sizeof(int), UNORDERED));
    OK(zeCommandListAppendMemoryCopy(list, there, back, SIZE, UNORDERED));
    OK(zeCommandListAppendMemoryCopy(list, sent, there, SIZE, UNORDERED));
    execute();
    for (int i = 0; i < COUNT; i++)
        EQ(sent[i], (i + 1) % COUNT);
    EQ(back[COUNT], 0);
}

CASE(physical_memory_outlives_its_mappings)
{
    size_t page, alike;
    char *range;
    OK(zeVirtualMemQueryPageSize(context, device, 1, &page));
    OK(zeVirtualMemReserve(context, &page /* taken, so only a hint */, 3 * page, (void **)&range));
    ze_physical_mem_handle_t memory =
        MAKE(physical_mem, zePhysicalMemCreate, context, device, DESC(physical_mem, PHYSICAL_MEM, .size = page));
    OK(zeVirtualMemMap(context, range, page, memory, 0, ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
    OK(zeCommandListAppendMemoryFill(immediate, range, &(int){0}, sizeof(int), page, UNORDERED));
    OK(zeCommandListAppendLaunchKernel(immediate, adder((int *)range, 9), GROUPS(1), UNORDERED));
    OK(zeVirtualMemUnmap(context, range, page));
    OK(zeVirtualMemMap(context, range + 2 * page, page, memory, 0, ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY));
    EQ(int_at(range + 2 * page), 9);

    ze_memory_access_attribute_t access;
    OK(zeVirtualMemGetAccessAttribute(context, range, 3 * page, &access, &alike));
    TRUE(access == ZE_MEMORY_ACCESS_ATTRIBUTE_NONE && alike == 2 * page);
    FAILS(zeVirtualMemMap(context, range + 3 * page, page, memory, 0, ZE_MEMORY_ACCESS_ATTRIBUTE_NONE), INVALID_ARGUMENT);
    FAILS(zeVirtualMemFree(context, range, page), INVALID_ARGUMENT);
    OK(zeVirtualMemFree(context, range, 3 * page));
    OK(zePhysicalMemDestroy(context, memory));
}
