#include <level_zero/ze_api.h>

#include "guest.h"

#define DESC(type, TYPE, ...) (&(ze_##type##_desc_t){ZE_STRUCTURE_TYPE_##TYPE##_DESC, __VA_ARGS__})

static ze_device_handle_t ze_device;
static ze_context_handle_t ze_context;
static uint8_t code[1 << 14];
static size_t code_size;

void ze_set_up(void)
{
    ze_driver_handle_t driver;
    OK(zeInit(0));
    OK(zeDriverGet(&(uint32_t){1}, &driver));
    OK(zeDeviceGet(driver, &(uint32_t){1}, &ze_device));
    OK(zeContextCreate(driver, DESC(context, CONTEXT), &ze_context));
    FILE *file = fopen("add.spv", "rb");
    TRUE(file);
    code_size = fread(code, 1, sizeof code, file);
    fclose(file);
}

void ze_work(int amount)
{
    enum { GROUPS = 16, ITEMS = 64 * GROUPS };
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;
    ze_command_list_handle_t list;
    ze_event_pool_handle_t pool;
    ze_event_handle_t done;
    int *data;
    OK(zeModuleCreate(ze_context, ze_device, DESC(module, MODULE, .inputSize = code_size, .pInputModule = code), &module, NULL));
    OK(zeKernelCreate(module, DESC(kernel, KERNEL, .pKernelName = "k"), &kernel));
    OK(zeCommandListCreateImmediate(ze_context, ze_device, DESC(command_queue, COMMAND_QUEUE), &list));
    OK(zeEventPoolCreate(ze_context, DESC(event_pool, EVENT_POOL, NULL, ZE_EVENT_POOL_FLAG_HOST_VISIBLE, 1), 0, NULL, &pool));
    OK(zeEventCreate(pool, DESC(event, EVENT), &done));
    OK(zeMemAllocHost(ze_context, DESC(host_mem_alloc, HOST_MEM_ALLOC), ITEMS * sizeof *data, 0, (void **)&data));
    memset(data, 0, ITEMS * sizeof *data);
    OK(zeKernelSetArgumentValue(kernel, 0, sizeof data, &data));
    OK(zeKernelSetArgumentValue(kernel, 1, sizeof amount, &amount));
    OK(zeKernelSetGroupSize(kernel, ITEMS / GROUPS, 1, 1));
    OK(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){GROUPS, 1, 1}, done, 0, NULL));
    OK(zeEventHostSynchronize(done, UINT64_MAX));
    EQ(data[ITEMS - 1], amount);
    OK(zeMemFree(ze_context, data));
    OK(zeCommandListDestroy(list));
    OK(zeEventDestroy(done));
    OK(zeEventPoolDestroy(pool));
    OK(zeKernelDestroy(kernel));
    OK(zeModuleDestroy(module));
}

void ze_be_refused(void)
{
    void *data;
    EQ(zeMemAllocHost(ze_context, DESC(host_mem_alloc, HOST_MEM_ALLOC), 64, 0, &data), ZE_RESULT_ERROR_UNINITIALIZED);
    EQ(zeContextDestroy(ze_context), ZE_RESULT_ERROR_UNINITIALIZED);
}
