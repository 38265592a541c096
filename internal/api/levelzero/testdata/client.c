#include "client.h"

struct test_case *cases;
ze_driver_handle_t driver;
ze_device_handle_t device;
ze_context_handle_t context;
ze_command_queue_handle_t queue;
ze_command_list_handle_t list, immediate;

void set_up(void)
{
    OK(zeInit(ZE_INIT_FLAG_GPU_ONLY));
    driver = MAKE(driver, zeDriverGet, &(uint32_t){1});
    device = MAKE(device, zeDeviceGet, driver, &(uint32_t){1});
    context = MAKE(context, zeContextCreate, driver, DESC(context, CONTEXT));
    queue = MAKE(command_queue, zeCommandQueueCreate, context, device, DESC(command_queue, COMMAND_QUEUE));
    list = MAKE(command_list, zeCommandListCreate, context, device, DESC(command_list, COMMAND_LIST));
    immediate = MAKE(command_list, zeCommandListCreateImmediate, context, device,
                     DESC(command_queue, COMMAND_QUEUE, .mode = ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS));
}

void execute(void)
{
    OK(zeCommandListClose(list));
    OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    OK(zeCommandQueueSynchronize(queue, FOREVER));
}

ze_command_list_handle_t new_immediate(void)
{
    return MAKE(command_list, zeCommandListCreateImmediate, context, device, DESC(command_queue, COMMAND_QUEUE));
}

int *counting(int n)
{
    int *data;
    OK(zeMemAllocShared(context, DESC(device_mem_alloc, DEVICE_MEM_ALLOC), DESC(host_mem_alloc, HOST_MEM_ALLOC),
                        n * sizeof *data, 0, device, (void **)&data));
    for (int i = 0; i < n; i++)
        data[i] = i;
    return data;
}

void *on_device(size_t size)
{
    void *data;
    OK(zeMemAllocDevice(context, DESC(device_mem_alloc, DEVICE_MEM_ALLOC), size, 0, device, &data));
    return data;
}

int int_at(const void *address)
{
    int value;
    OK(zeCommandListAppendMemoryCopy(immediate, &value, address, sizeof value, UNORDERED));
    return value;
}

ze_module_desc_t spirv(const char *path)
{
    enum { ROOM = 1 << 16 };
    FILE *file = fopen(path, "rb");
    TRUE(file);
    uint8_t *code = malloc(ROOM);
    size_t size = fread(code, 1, ROOM, file);
    fclose(file);
    return *DESC(module, MODULE, .inputSize = size, .pInputModule = code);
}

ze_module_handle_t load(ze_module_desc_t desc)
{
    ze_module_handle_t module;
    OK(zeModuleCreate(context, device, &desc, &module, NULL));
    return module;
}

ze_kernel_handle_t kernel_of(ze_module_handle_t module, const char *name)
{
    return MAKE(kernel, zeKernelCreate, module, DESC(kernel, KERNEL, .pKernelName = name));
}

ze_kernel_handle_t adder(int *data, int amount)
{
    ze_kernel_handle_t add = kernel_of(load(spirv("kernels.spv")), "add");
    SET(add, 0, data);
    SET(add, 1, amount);
    return add;
}

ze_event_handle_t new_event(ze_event_pool_flags_t flags, const void *chain)
{
    ze_event_pool_desc_t *desc = DESC(event_pool, EVENT_POOL, chain, ZE_EVENT_POOL_FLAG_HOST_VISIBLE | flags, 1);
    ze_event_pool_handle_t pool = MAKE(event_pool, zeEventPoolCreate, context, desc, 0, NULL);
    return MAKE(event, zeEventCreate, pool, DESC(event, EVENT));
}

/* Runs the case of that name or, without one, lists them. */
int main(int argc, char **argv)
{
    for (struct test_case *c = cases; c; c = c->next) {
        if (argc < 2) {
            puts(c->name);
        } else if (!strcmp(c->name, argv[1])) {
            if (!c->bare)
                set_up();
            c->run();
            return 0;
        }
    }
    return argc > 1;
}
