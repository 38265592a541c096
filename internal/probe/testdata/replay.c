/* Records a launch of a SPIR-V module's kernel "diverge" in a Level Zero list, and submits that three times. */
#include <level_zero/ze_api.h>
#include <stdio.h>

#define TRY(call) if (call) return fprintf(stderr, "%s\n", #call), 1

int main(int argc, char **argv)
{
    static uint8_t il[1 << 16];
    size_t size = fread(il, 1, sizeof il, fopen(argv[1], "rb"));
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;
    ze_command_queue_handle_t queue;
    ze_command_list_handle_t list;
    void *memory;
    TRY(zeInit(0) || zeDriverGet(&(uint32_t){1}, &driver) || zeDeviceGet(driver, &(uint32_t){1}, &device));
    TRY(zeContextCreate(driver, &(ze_context_desc_t){0}, &context));
    TRY(zeModuleCreate(context, device, &(ze_module_desc_t){.inputSize = size, .pInputModule = il}, &module, NULL));
    TRY(zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = "diverge"}, &kernel));
    TRY(zeMemAllocHost(context, &(ze_host_mem_alloc_desc_t){0}, 4096, 64, &memory));
    int *inside = (int *)memory + 8;
    TRY(zeKernelSetArgumentValue(kernel, 0, sizeof inside, &inside) || zeKernelSetGroupSize(kernel, 16, 1, 1));
    TRY(zeCommandQueueCreate(context, device, &(ze_command_queue_desc_t){0}, &queue));
    TRY(zeCommandListCreate(context, device, &(ze_command_list_desc_t){0}, &list));
    TRY(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){2, 1, 1}, NULL, 0, NULL) || zeCommandListClose(list));
    for (int i = 0; i < 3; i++)
        TRY(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    TRY(zeCommandQueueSynchronize(queue, UINT64_MAX));
    printf("%d\n", inside[7]);
    return 0;
}
